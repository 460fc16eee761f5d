//! Ready-made moving groups: seesaws, conveyors and pushers.

use glam::{Quat, Vec3};
use serde::Deserialize;

use super::Element;
use super::moving::{Axis, Keyframe, Moving, carry, chain};
use super::solids::{Box, Floor};
use crate::ron::builder::{Builder, Context, Done, Frame};
use crate::ron::materials::Paint;
use crate::ron::node::Node;
use crate::ron::values::{Distance, Extent, Name, Point, Seconds, Size, Speed};
use crate::shapes::seen_rotation;
use crate::validate::{MAX_SECONDS, SEESAW_LIMITS, SEESAW_SWINGS, require, within};
use crate::{Ease, Key, KeyId, Mover, MoverKind};

/// A key at the element's place that is never left, turned by `rotation`.
fn halt(context: &Context, rotation: Quat) -> Result<Key, String> {
    Ok(Key {
        position: context.frame.point(Vec3::ZERO)?,
        rotation,
        carrier: context.mover,
        next: KeyId(0),
        seconds: 1.0,
        ease: Ease::Linear,
        running: false,
    })
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Seesaw {
    size: Option<[Size; 2]>,
    thickness: Option<Size>,
    axis: Axis,
    limit: Size,
    tip: Distance,
    seconds: Seconds,
    with: Vec<Node>,
}

impl Default for Seesaw {
    fn default() -> Self {
        let (limit, tip, seconds) = (Size(20.0), Distance(3.0), Seconds(2.0));
        Self { size: None, thickness: None, axis: Axis::X, limit, tip, seconds, with: Vec::new() }
    }
}

impl Element for Seesaw {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        require(
            self.size.is_some() || !self.with.is_empty(),
            "a seesaw needs a `size`, or shapes in `with`",
        )?;
        require(self.axis != Axis::Y, "weight can't turn a seesaw about Y; its `axis` is X or Z")?;
        within("`limit`", self.limit.0, SEESAW_LIMITS)?;
        within("`seconds`", self.seconds.0, SEESAW_SWINGS)?;
        let (axis, limit) = (self.axis.unit(), self.limit.0.to_radians());
        let level = context.frame.rotation;
        let end = |angle| halt(context, level * Quat::from_axis_angle(axis, angle));
        let keys = chain(builder, vec![end(-limit)?, end(limit)?], 0.0, true)?;
        let seesaw = crate::Seesaw { axis, limit, tip: self.tip.0.to_radians(), seconds: self.seconds.0 };
        let mover = Mover { position: keys, rotation: keys, kind: MoverKind::Seesaw(seesaw) };
        let inside = carry(builder, context, mover, level, level)?;
        if let Some(size) = self.size {
            Floor { size, thickness: self.thickness }.build(builder, &inside)?;
        }
        builder.nodes(&self.with, &inside)
    }
}

/// In units/s: a belt that a ball can still climb with half its tilt.
const BELT_SPEED: f32 = 5.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Conveyor {
    size: [Size; 2],
    thickness: Option<Size>,
    speed: Option<Speed>,
    belt: Option<Name>,
    #[serde(default)]
    with: Vec<Node>,
}

impl Element for Conveyor {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let speed = self.speed.map_or(BELT_SPEED, |speed| speed.0);
        let rotation = seen_rotation(&context.frame.transform);
        let key = chain(builder, vec![halt(context, rotation)?], 0.0, true)?;
        let mover = Mover { position: key, rotation: key, kind: MoverKind::Conveyor { speed } };
        let inside = carry(builder, context, mover, rotation, rotation)?;

        let around = builder.paint_of(context)?;
        let (trim, border) = around.trim.unwrap_or((around.face, 0.0));
        let width = self.size[0].0;
        let face = builder.belt(self.belt.as_ref(), width, speed / context.frame.scale().z)?;
        // Patterns point along +V, which a floor lays toward +Z.
        let belt = inside.moved(Frame::rigid(Vec3::ZERO, Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)));
        let belt = belt.painted(Paint { face, trim: Some((trim, border)) }, Vec3::X * width / 2.0);
        Floor { size: self.size, thickness: self.thickness }.build(builder, &belt)?;
        builder.nodes(&self.with, context)
    }
}

/// The shares of its cycle for which a pusher rests and then shoves, and holds and then draws back.
const RHYTHM: [[f32; 2]; 2] = [[0.4, 0.15], [0.15, 0.3]];

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Pusher {
    size: Extent,
    reach: Size,
    seconds: Seconds,
    delay: Seconds,
    name: Option<Name>,
    paused: bool,
    with: Vec<Node>,
}

impl Default for Pusher {
    fn default() -> Self {
        Self {
            size: Extent(Vec3::new(2.0, 1.0, 2.0)),
            reach: Size(3.0),
            seconds: Seconds(3.0),
            delay: Seconds(0.0),
            name: None,
            paused: false,
            with: Vec::new(),
        }
    }
}

impl Element for Pusher {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        // Any quicker and the shove would be over within a tick.
        within("`seconds`", self.seconds.0, 0.2..=MAX_SECONDS)?;
        let key = |(at, shares): (Vec3, [f32; 2])| {
            let [wait, seconds] = shares.map(|share| Seconds(share * self.seconds.0));
            Keyframe { at: Point(at), wait, seconds: Some(seconds), ..Keyframe::default() }
        };
        let keys = [Vec3::ZERO, Vec3::NEG_Z * self.reach.0].into_iter().zip(RHYTHM).map(key).collect();
        let group = Moving::sliding(keys, self.delay, self.name.clone(), self.paused);
        let inside = group.start(builder, context)?;
        Box { size: self.size }.build(builder, &inside)?;
        builder.nodes(&self.with, &inside)
    }
}
