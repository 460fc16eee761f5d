//! What circuits are furnished with. Each faces -Z.

use glam::{Vec2, Vec3};
use serde::Deserialize;

use super::Element;
use super::items::scaled;
use crate::limits::Limit;
use crate::ron::builder::{Builder, Context, Done};
use crate::ron::values::{Size, Speed};
use crate::shapes::seen_rotation;

/// In units.
const LINE_WIDTH: f32 = 8.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Checkpoint {
    pub width: Option<Size>,
}

impl Element for Checkpoint {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        builder.spend(Limit::Elements, 1)?;
        let world = context.world();
        builder.level.checkpoints.push(crate::Checkpoint {
            at: world.point(Vec3::ZERO)?,
            heading: crate::Start::heading_toward(world.transform.transform_vector3(Vec3::NEG_Z)),
            width: scaled(self.width.map_or(LINE_WIDTH, |width| width.0), world.scale().x)?,
        });
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Boost {
    size: Option<[Size; 2]>,
    speed: Option<Speed>,
}

impl Element for Boost {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let (own, scale) = (
            self.size.map_or(crate::Boost::SIZE, |size| size.map(|side| side.0).into()),
            context.frame.scale(),
        );
        let size = Vec2::new(scaled(own.x, scale.x)?, scaled(own.y, scale.z)?);
        let (place, speed) =
            (builder.place(context, Vec3::ZERO)?, self.speed.map_or(crate::Boost::SPEED, |speed| speed.0));
        builder.level.boosts.push(crate::Boost::turned(
            place,
            seen_rotation(&context.frame.transform),
            size,
            speed,
        ));
        Ok(())
    }
}
