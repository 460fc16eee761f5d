//! Loose bodies. Each `at` is a point on the floor.

use glam::Vec3;
use serde::Deserialize;

use super::Element;
use super::items::scaled;
use crate::limits::Limit;
use crate::ron::builder::{Builder, Context, Done};
use crate::ron::values::{Extent, Point, Size};
use crate::validate::{MAX_SPEED, within};
use crate::{Prop, PropShape};

/// In units.
const BALL_RADIUS: f32 = 0.5;
/// The radius and height, in units. A ball strikes it below its middle.
const PIN: [f32; 2] = [0.25, 1.3];

/// `height` is before scaling.
fn place(
    builder: &mut Builder,
    context: &Context,
    shape: PropShape,
    height: f32,
    velocity: Point,
    scatter: bool,
) -> Done {
    builder.spend(if scatter { Limit::Scatter } else { Limit::Props }, 1)?;
    let world = context.world();
    let rotation = world.rotation;
    let velocity = rotation * velocity.0;
    within("a speed", velocity.length(), 0.0..=MAX_SPEED)?;
    let material = builder.paint_of(context)?.face.material;
    let table = if scatter { &mut builder.level.scatter } else { &mut builder.level.props };
    table.push(Prop { shape, at: world.point(Vec3::Y * height / 2.0)?, rotation, velocity, material });
    Ok(())
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Ball {
    radius: Option<Size>,
    velocity: Point,
    scatter: bool,
}

impl Element for Ball {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let radius = self.radius.map_or(BALL_RADIUS, |size| size.0);
        let shape = PropShape::Ball { radius: scaled(radius, context.frame.scale().y)? };
        place(builder, context, shape, radius * 2.0, self.velocity, self.scatter)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Crate {
    size: Option<Extent>,
    velocity: Point,
    scatter: bool,
}

impl Element for Crate {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let (own, scale) = (self.size.map_or(Vec3::ONE, |size| size.0), context.frame.scale());
        let size = Vec3::new(scaled(own.x, scale.x)?, scaled(own.y, scale.y)?, scaled(own.z, scale.z)?);
        place(builder, context, PropShape::Crate { size }, own.y, self.velocity, self.scatter)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Pin {
    radius: Option<Size>,
    height: Option<Size>,
    scatter: bool,
}

impl Element for Pin {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let (radius, height) =
            (self.radius.map_or(PIN[0], |size| size.0), self.height.map_or(PIN[1], |size| size.0));
        let scale = context.frame.scale();
        let shape = PropShape::Pin { radius: scaled(radius, scale.x)?, height: scaled(height, scale.y)? };
        place(builder, context, shape, height, Point::default(), self.scatter)
    }
}
