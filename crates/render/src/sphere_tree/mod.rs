//! Culls with a hierarchy of bounding spheres, in place of Bevy's scan of every entity for every view.
//!
//! Bevy's scans pass over entities that have no `InheritedVisibility`, and its renderer doesn't need one. So
//! the meshes in the tree go without it, and the tree adds them to each view's list after the stock systems.
//! Parents, and meshes with `NoFrustumCulling`, `NoCpuCulling` or `VisibilityRange`, stay with Bevy.

mod cull;
mod members;
mod tree;

use bevy::prelude::*;

use crate::OptimiseSystems;
pub use members::SphereIndex;

pub struct SphereTreePlugin;

impl Plugin for SphereTreePlugin {
    fn build(&self, app: &mut App) {
        crate::schedule::add_shared(app);
        app.init_resource::<SphereTreeCulling>()
            .init_resource::<SphereIndex>()
            .init_resource::<CullingDiagnostics>()
            .add_observer(members::release_parent)
            .add_systems(
                PostUpdate,
                (
                    (members::release, members::follow).chain().in_set(OptimiseSystems::Index),
                    (cull::cull, cull::check.run_if(resource_exists::<CullingCheck>))
                        .chain()
                        .in_set(OptimiseSystems::Cull),
                ),
            );
    }
}

/// The switch.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct SphereTreeCulling(pub bool);

impl Default for SphereTreeCulling {
    fn default() -> Self {
        Self(true)
    }
}

/// The last frame, over all cameras, cascades and other shadow views.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CullingDiagnostics {
    pub views: usize,
    pub spheres_tested: usize,
    pub found: usize,
}

/// While it exists, every frame's lists are compared with Bevy's own test of every mesh in the tree.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CullingCheck {
    pub frames: u64,
    /// The times that a view saw a mesh by brute force.
    pub seen: u64,
    /// The times that its list lacked one of those.
    pub missed: u64,
}
