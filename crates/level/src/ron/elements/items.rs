//! The things that the rules act on. Each `at` is a point on the floor.

use glam::Vec3;
use serde::Deserialize;

use super::Element;
use crate::extent::Bounds;
use crate::limits::Limit;
use crate::ron::builder::{Builder, Context, Done};
use crate::ron::mistake::Mistake;
use crate::ron::values::{Extent, Point, Size, Speed, Whole};
use crate::validate::{self, MAX_PICKUP_VALUE, SIZES, within};
use crate::{Pad, Pickup, PickupKind};

/// The radius and height of a switch or a teleporter, in units.
pub(super) const PAD: [f32; 2] = [1.5, 2.0];
/// In units.
const PICKUP_HEIGHT: f32 = 0.6;
const BUNCH: u32 = 10;
const CLOCK_SECONDS: u32 = 10;
/// In units/s: a brisk pace at which the bot can still stop in a few ball lengths.
const WAYPOINT_SPEED: f32 = 8.0;

pub(super) fn scaled(size: f32, factor: f32) -> Result<f32, String> {
    within("a scaled size", size * factor, SIZES).map(|()| size * factor)
}

/// `given` and `usual` are a radius and a height.
pub(super) fn pad(
    builder: &mut Builder,
    context: &Context,
    given: [Option<Size>; 2],
    usual: [f32; 2],
) -> Result<Pad, Mistake> {
    let scale = context.frame.scale();
    let size = |axis: usize| scaled(given[axis].map_or(usual[axis], |size| size.0), scale[axis]);
    Ok(Pad { place: builder.place(context, Vec3::ZERO)?, radius: size(0)?, height: size(1)? })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {}

impl Element for Start {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        start(builder, context, crate::Start::default())
    }
}

pub(super) fn start(builder: &mut Builder, context: &Context, start: crate::Start) -> Done {
    builder.spend(Limit::Elements, 1)?;
    let world = context.world();
    let ahead = world.transform.transform_vector3(crate::shapes::forward(start.heading));
    builder
        .level
        .starts
        .push(crate::Start { at: world.point(start.at)?, heading: crate::Start::heading_toward(ahead) });
    Ok(())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Goal {
    #[serde(default)]
    skip: Whole<0, 99>,
    radius: Option<Size>,
    height: Option<Size>,
}

impl Element for Goal {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let pad = pad(builder, context, [self.radius, self.height], crate::Goal::SIZE)?;
        builder.level.goals.push(crate::Goal { pad, skip: self.skip.0 as u8 });
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bumper {
    radius: Option<Size>,
    height: Option<Size>,
}

impl Element for Bumper {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let Pad { place, radius, height } =
            pad(builder, context, [self.radius, self.height], crate::Bumper::SIZE)?;
        builder.level.bumpers.push(crate::Bumper { place, radius, height });
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Teleporter {
    to: Point,
    radius: Option<Size>,
    height: Option<Size>,
}

impl Element for Teleporter {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let pad = pad(builder, context, [self.radius, self.height], PAD)?;
        let to = context.rest.then(context.outer).point(self.to.0)?;
        builder.level.teleporters.push(crate::Teleporter { pad, to });
        Ok(())
    }
}

fn pickup(builder: &mut Builder, context: &Context, kind: PickupKind) -> Done {
    let place = builder.place(context, Vec3::Y * PICKUP_HEIGHT)?;
    builder.level.pickups.push(Pickup {
        place,
        radius: scaled(Pickup::RADIUS, context.frame.scale().x)?,
        kind,
    });
    Ok(())
}

macro_rules! pickups {
    ($($name:ident { $($field:ident = $usual:expr)? } => $kind:expr;)*) => {$(
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            $($field: Option<Whole<1, MAX_PICKUP_VALUE>>)?
        }

        impl Element for $name {
            fn build(&self, builder: &mut Builder, context: &Context) -> Done {
                $(let $field = self.$field.map_or($usual, |given| given.0);)?
                pickup(builder, context, $kind)
            }
        }
    )*};
}

pickups! {
    Banana {} => PickupKind::Bananas(1);
    Bunch { count = BUNCH } => PickupKind::Bananas(count);
    Grow {} => PickupKind::Grow;
    Shrink {} => PickupKind::Shrink;
    Clock { seconds = CLOCK_SECONDS } => PickupKind::Clock(seconds);
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FallZone {
    size: Extent,
}

impl Element for FallZone {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        builder.spend(Limit::Elements, 1)?;
        let own = Bounds { min: self.size.0 / -2.0, max: self.size.0 / 2.0 };
        let corners: Vec<_> = own.corners(&context.world().transform).collect();
        corners.iter().copied().try_for_each(validate::point)?;
        let Bounds { min, max } = Bounds::around(&corners);
        builder.level.fall_zones.push(crate::FallZone { min, max });
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Waypoint {
    speed: Option<Speed>,
    wait_within: Option<Size>,
}

impl Element for Waypoint {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let place = builder.place(context, Vec3::ZERO)?;
        let speed = self.speed.map_or(WAYPOINT_SPEED, |speed| speed.0);
        builder.level.route.push(crate::Waypoint {
            place,
            speed,
            wait_within: self.wait_within.map(|size| size.0),
        });
        Ok(())
    }
}
