//! Everything that a level can list. A new element is a struct that implements [`Element`], and its name in
//! the list below.

mod groups;
mod items;
mod loose;
mod machines;
mod model;
mod moving;
mod racing;
mod solids;
mod terrain;
mod track;

use serde::{Deserialize, Deserializer};

pub(super) use self::model::Template;
pub(super) use self::moving::Wiring;
use super::builder::{Builder, Context, Done};

pub(super) trait Element {
    /// Adds one copy to the level. `context` already holds the element's own `at`, `turn` and so on.
    fn build(&self, builder: &mut Builder, context: &Context) -> Done;
}

macro_rules! elements {
    ($($module:ident: $($name:ident),*;)*) => {
        pub(super) const NAMES: &[&str] = &[$($(stringify!($name),)*)*];

        pub(super) fn parse<'de, D: Deserializer<'de>>(kind: &str, fields: D) -> Result<Box<dyn Element>, D::Error> {
            // A function for each keeps its fields off this one's stack frame, which nesting multiplies.
            #[inline(never)]
            fn boxed<'de, T, D>(fields: D) -> Result<Box<dyn Element>, D::Error>
            where
                T: Element + Deserialize<'de> + 'static,
                D: Deserializer<'de>,
            {
                Ok(Box::new(T::deserialize(fields)?))
            }

            match kind {
                $($(stringify!($name) => boxed::<$module::$name, D>(fields),)*)*
                _ => Err(serde::de::Error::unknown_variant(kind, NAMES)),
            }
        }
    };
}

elements! {
    solids: Floor, Box, Disc, Bowl, Cylinder, Cone, Sphere, Rail, Arch, Water;
    track: Track, Ramp, Curve, Pipe, HalfPipe;
    terrain: Heightfield;
    model: Model;
    groups: Group, Part, Repeat, Around, Scatter, Rack, Heap;
    moving: Moving, Switch;
    machines: Seesaw, Conveyor, Pusher;
    loose: Ball, Crate, Pin;
    racing: Checkpoint, Boost;
    items: Start, Goal, Banana, Bunch, Grow, Shrink, Clock, Bumper, Teleporter, FallZone, Waypoint;
}
