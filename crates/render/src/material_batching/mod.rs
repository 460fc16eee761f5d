//! Equal materials become one, and small meshes that stand still merge by material and place.
//!
//! A batch falls apart in the very frame that one of its members moves, hides, changes or goes. Its other
//! members are merged again a little later.

mod batches;
mod cells;
mod equal_materials;

use bevy::prelude::*;

use crate::{OptimiseSystems, StandIn};
pub use batches::Batches;
pub use equal_materials::EqualMaterials;

pub struct MaterialBatchingPlugin;

impl Plugin for MaterialBatchingPlugin {
    fn build(&self, app: &mut App) {
        crate::schedule::add_shared(app);
        app.init_resource::<MaterialBatching>()
            .init_resource::<Batches>()
            .init_resource::<EqualMaterials>()
            .add_observer(batches::note_leaver)
            .add_systems(
                PostUpdate,
                (
                    batches::finish.in_set(OptimiseSystems::Build),
                    equal_materials::find.in_set(OptimiseSystems::Notice),
                    (batches::dissolve, batches::plan).chain().in_set(OptimiseSystems::Repair),
                ),
            );
    }
}

/// The switch.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaterialBatching(pub bool);

impl Default for MaterialBatching {
    fn default() -> Self {
        Self(true)
    }
}

/// Keeps an entity's mesh out of batches. An entity that breaks a batch gets it; give it beforehand to those
/// that will move, and no work is wasted.
#[derive(Component, Clone, Copy, Default)]
pub struct Moves;

/// An entity that draws its members' meshes as one.
#[derive(Component)]
#[require(StandIn, Transform, Visibility)]
pub struct Batch {
    members: Vec<(Entity, AssetId<Mesh>)>,
    bytes: usize,
}

impl Batch {
    pub fn members(&self) -> usize {
        self.members.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
