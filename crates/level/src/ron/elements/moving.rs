//! Moving groups, and the switches that start and stop them.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};
use serde::Deserialize;

use super::Element;
use super::items::{PAD, pad};
use crate::limits::{Budget, Limit};
use crate::ron::builder::{Builder, Context, Done, Frame};
use crate::ron::mistake::Mistake;
use crate::ron::node::Node;
use crate::ron::values::{Name, Number, Point, Seconds, Size, rotation};
use crate::validate::{MAX_SECONDS, require, within};
use crate::{Ease, Key, KeyId, Level, Mover, MoverId};

/// From a key to the next, when the level doesn't say.
const TRAVEL_SECONDS: f32 = 2.0;
/// In degrees a second. At the top, a quarter turn still takes three ticks.
const SPINS: std::ops::RangeInclusive<f32> = 0.01..=1800.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Moving {
    name: Option<Name>,
    #[serde(default)]
    keys: Vec<Keyframe>,
    spin: Option<Number>,
    #[serde(default)]
    axis: Axis,
    #[serde(default)]
    delay: Seconds,
    #[serde(default)]
    once: bool,
    #[serde(default)]
    paused: bool,
    with: Vec<Node>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub(super) enum Axis {
    X,
    #[default]
    Y,
    Z,
}

impl Axis {
    pub fn unit(self) -> Vec3 {
        Vec3::AXES[self as usize]
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename = "Key", default, deny_unknown_fields)]
pub(super) struct Keyframe {
    pub at: Point,
    pub turn: Number,
    pub pitch: Number,
    pub roll: Number,
    pub wait: Seconds,
    pub seconds: Option<Seconds>,
    pub ease: Ease,
}

impl Keyframe {
    fn rotation(&self) -> Quat {
        rotation([self.turn, self.pitch, self.roll])
    }
}

impl Moving {
    pub fn sliding(keys: Vec<Keyframe>, delay: Seconds, name: Option<Name>, paused: bool) -> Self {
        Self { name, keys, spin: None, axis: Axis::Y, delay, once: false, paused, with: Vec::new() }
    }

    /// Adds the mover, and gives the context of what rides it.
    pub fn start(&self, builder: &mut Builder, context: &Context) -> Result<Context, Mistake> {
        let delay = context.delay + self.delay.0;
        let position = chain(builder, self.travel(context)?, delay, self.once)?;
        let rotation = match self.spin {
            Some(rate) => chain(builder, self.spinning(context, rate)?, delay, false)?,
            None => position,
        };
        if let Some(name) = &self.name {
            let clocks = builder.wiring.groups.entry(name.text.clone()).or_default();
            clocks.extend([position].into_iter().chain(self.spin.map(|_| rotation)));
        }
        let at_first = builder.level.keys[rotation].rotation;
        carry(builder, context, Mover::keyed(position, rotation), context.frame.rotation, at_first)
    }

    /// A key that leads nowhere yet.
    fn key(
        &self,
        context: &Context,
        at: Vec3,
        rotation: Quat,
        seconds: f32,
        ease: Ease,
    ) -> Result<Key, String> {
        Ok(Key {
            position: context.frame.point(at)?,
            rotation: context.frame.rotation * rotation,
            carrier: context.mover,
            next: KeyId(0),
            seconds,
            ease,
            running: !self.paused,
        })
    }

    fn travel(&self, context: &Context) -> Result<Vec<Key>, String> {
        let mut keys = Vec::new();
        let still = self.keys.is_empty().then(Keyframe::default);
        for frame in self.keys.iter().chain(&still) {
            let wait = Some(frame.wait.0).filter(|wait| *wait > 0.0);
            for seconds in wait.into_iter().chain([frame.seconds.map_or(TRAVEL_SECONDS, |time| time.0)]) {
                keys.push(self.key(context, frame.at.0, frame.rotation(), seconds, frame.ease)?);
            }
        }
        Ok(keys)
    }

    /// Quarter turns, because a key turns by the shorter way.
    fn spinning(&self, context: &Context, Number(rate): Number) -> Result<Vec<Key>, String> {
        within("`spin`, either way,", rate.abs(), SPINS)?;
        let turned = self.keys.iter().any(|frame| frame.rotation() != Quat::IDENTITY);
        require(!turned, "a group that has `spin` can't turn in its keys too; put one group inside another")?;
        let axis = self.axis.unit() * rate.signum();
        let quarter = |quarter: u8| Quat::from_axis_angle(axis, FRAC_PI_2 * f32::from(quarter));
        (0..4)
            .map(|index| self.key(context, Vec3::ZERO, quarter(index), 90.0 / rate.abs(), Ease::Linear))
            .collect()
    }
}

/// Adds the keys, each leading to the next, and returns where a clock begins.
pub(super) fn chain(
    builder: &mut Builder,
    mut keys: Vec<Key>,
    delay: f32,
    once: bool,
) -> Result<KeyId, Mistake> {
    within("the delay", delay, 0.0..=MAX_SECONDS)?;
    let lead_in = delay > 0.0;
    if lead_in {
        keys.insert(0, Key { seconds: delay, ..keys[0] });
    }
    builder.spend(Limit::Keys, keys.len())?;
    let first = builder.level.keys.len() as u32;
    let last = first + keys.len() as u32 - 1;
    let after_last = if once { last } else { first + u32::from(lead_in) };
    let link =
        |(id, key): (u32, Key)| Key { next: KeyId(if id == last { after_last } else { id + 1 }), ..key };
    builder.level.keys.extend((first..).zip(keys).map(link));
    Ok(KeyId(first))
}

/// Adds a mover, and gives the context of what rides it. That stands as it would in `context` while the mover's
/// rotation is `unturned`, and the rotation is `at_first` when play begins.
pub(super) fn carry(
    builder: &mut Builder,
    context: &Context,
    mover: Mover,
    unturned: Quat,
    at_first: Quat,
) -> Result<Context, Mistake> {
    builder.spend(Limit::Movers, 1)?;
    // A mover is rigid, so any scaling passes to what it carries.
    let scaling =
        Affine3A::from_quat(unturned.inverse()) * Affine3A::from_mat3(context.frame.transform.matrix3.into());
    let mut inside = *context;
    inside.rest = context.rest.then(Frame::rigid(builder.level.keys[mover.position].position, at_first));
    inside.frame = Frame { transform: scaling, rotation: Quat::IDENTITY };
    inside.mover = Some(MoverId::push(&mut builder.level.movers, mover));
    Ok(inside)
}

impl Element for Moving {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        require(self.keys.len() >= 2 || self.spin.is_some(), "a moving group needs two `keys`, or `spin`")?;
        let inside = self.start(builder, context)?;
        builder.nodes(&self.with, &inside)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Switch {
    group: Name,
    seconds: Option<Seconds>,
    radius: Option<Size>,
    height: Option<Size>,
}

impl Element for Switch {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let pad = pad(builder, context, [self.radius, self.height], PAD)?;
        let seconds = self.seconds.map(|time| time.0);
        builder.wiring.switches.push((builder.level.switches.len(), self.group.clone()));
        builder.level.switches.push(crate::Switch {
            pad,
            keys: Vec::new(),
            on: false,
            seconds,
            visible: context.visible,
        });
        Ok(())
    }
}

/// Which switch works which groups. It is settled last, so that either may come first in the file.
#[derive(Default)]
pub(in crate::ron) struct Wiring {
    groups: BTreeMap<String, Vec<KeyId>>,
    switches: Vec<(usize, Name)>,
}

impl Wiring {
    pub fn connect(&self, level: &mut Level, budget: &mut Budget) -> Done {
        for (index, group) in &self.switches {
            let clocks = group.look_up("moving group", &self.groups)?;
            budget.spend(Limit::Keys, clocks.len()).map_err(|limit| group.mistake(limit))?;
            let switch = &mut level.switches[*index];
            switch.keys.clone_from(clocks);
            switch.on = level.keys[clocks[0]].running;
        }
        Ok(())
    }
}
