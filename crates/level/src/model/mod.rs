//! What a level is, once read. Y is up, and a heading of zero faces -Z.

mod elements;
mod id;
mod look;
mod motion;
mod rules;
mod scene;

pub use elements::*;
pub use id::*;
pub use look::*;
pub use motion::*;
pub use rules::*;
pub use scene::*;

/// A whole level. The readers guarantee that every id is in range and every number is finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    pub title: String,
    /// A line or two that tell the player what the level is about.
    pub hint: String,
    pub mode: Mode,
    pub rules: Rules,
    pub physics: Physics,
    pub sky: Sky,
    pub music: Music,

    pub images: Vec<Image>,
    pub materials: Vec<Material>,
    pub meshes: Vec<Mesh>,
    pub objects: Vec<Object>,

    pub keys: Vec<Key>,
    /// Ordered so that a mover comes after every mover that carries one of its keys.
    pub movers: Vec<Mover>,

    /// At least one. Players beyond the last start line up beside it.
    pub starts: Vec<Start>,
    pub goals: Vec<Goal>,
    pub pickups: Vec<Pickup>,
    pub bumpers: Vec<Bumper>,
    pub switches: Vec<Switch>,
    pub teleporters: Vec<Teleporter>,
    pub fall_zones: Vec<FallZone>,
    /// In order. The first is the start and finish line.
    pub checkpoints: Vec<Checkpoint>,
    pub boosts: Vec<Boost>,
    pub props: Vec<Prop>,
    /// Scenery that scatters when it is hit. It is only an effect, and never in the simulation.
    pub scatter: Vec<Prop>,
    /// The bot's way to the goal. With none, the bot wanders.
    pub route: Vec<Waypoint>,
}

impl Level {
    /// The triangles of all objects, counting a mesh once for each time it is placed.
    pub fn triangle_count(&self) -> usize {
        self.objects.iter().map(|object| self.meshes[object.mesh].triangles.len()).sum()
    }

    /// The pickups that are bananas. A bunch counts once.
    pub fn banana_count(&self) -> usize {
        self.pickups.iter().filter(|pickup| matches!(pickup.kind, PickupKind::Bananas(_))).count()
    }
}
