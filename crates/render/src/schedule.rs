//! Where the plugins' work falls in `PostUpdate`, declared once.

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems as Stock;
use bevy::light::SimulationLightSystems;
use bevy::pbr::check_entities_needing_specialization;
use bevy::prelude::*;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OptimiseSystems {
    /// Takes in finished work: new meshes, and the entities that show them.
    Build,
    /// Sums up what the app changed this frame.
    Notice,
    /// Undoes what those changes have made wrong, in time for this frame.
    Repair,
    /// Brings the sphere tree up to date.
    Index,
    /// Adds to the views' lists of visible entities.
    Cull,
    /// Puts levels of detail into those lists.
    Select,
}

struct SharedPlugin;

impl Plugin for SharedPlugin {
    fn build(&self, app: &mut App) {
        use OptimiseSystems::*;
        app.configure_sets(
            PostUpdate,
            (
                (Build, Notice, Repair, Index, Cull, Select).chain(),
                Build.before(TransformSystems::Propagate).before(AssetEventSystems),
                Notice.after(Stock::VisibilityPropagate).after(AssetEventSystems),
                Repair
                    .before(Stock::CalculateBounds)
                    .before(check_entities_needing_specialization::<StandardMaterial>),
                Index.after(Stock::CalculateBounds).before(Stock::CheckVisibility),
                Cull.after(SimulationLightSystems::CheckLightVisibility),
                Select.before(Stock::MarkNewlyHiddenEntitiesInvisible),
            ),
        )
        .add_plugins((
            crate::stand_in::plugin,
            crate::material_swap::plugin,
            crate::mesh_splitting::plugin,
        ));
    }
}

/// Adds what the plugins have in common, once.
pub(crate) fn add_shared(app: &mut App) {
    if !app.is_plugin_added::<SharedPlugin>() {
        app.add_plugins(SharedPlugin);
    }
}
