//! Elements that place other elements.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use serde::Deserialize;

use super::Element;
use crate::ron::builder::{Builder, Context, Done, Frame};
use crate::ron::node::Node;
use crate::ron::values::{Copies, Distance, Name, Number, Point, Seconds, Seed, Size};
use crate::shapes::{forward, mix, share};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Group {
    with: Vec<Node>,
}

impl Element for Group {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        builder.nodes(&self.with, context)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Part {
    name: Name,
}

impl Element for Part {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        builder.nodes(self.name.look_up("part", builder.parts)?, context)
    }
}

/// Builds `count` copies of `nodes`, each in the frame that `frame` gives for its number.
fn copies(
    builder: &mut Builder,
    context: &Context,
    (count, stagger, nodes): (Copies, Seconds, &[Node]),
    mut frame: impl FnMut(usize) -> Frame,
) -> Done {
    (0..count.get()).try_for_each(|copy| {
        let mut context = context.moved(frame(copy));
        context.delay += stagger.0 * copy as f32;
        builder.nodes(nodes, &context)
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Repeat {
    count: Copies,
    step: Point,
    #[serde(default)]
    stagger: Seconds,
    with: Vec<Node>,
}

impl Element for Repeat {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        copies(builder, context, (self.count, self.stagger, &self.with), |copy| {
            Frame::rigid(self.step.0 * copy as f32, Quat::IDENTITY)
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Around {
    count: Copies,
    #[serde(default)]
    radius: Distance,
    angle: Option<Number>,
    #[serde(default)]
    rise: Number,
    #[serde(default)]
    stagger: Seconds,
    with: Vec<Node>,
}

impl Element for Around {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let step = self.angle.map_or(TAU * share(1, self.count.get()), |angle| angle.0.to_radians());
        copies(builder, context, (self.count, self.stagger, &self.with), |copy| {
            let heading = step * copy as f32;
            let at = forward(heading) * self.radius.0 + Vec3::Y * self.rise.0 * copy as f32;
            Frame::rigid(at, Quat::from_rotation_y(heading))
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scatter {
    count: Copies,
    #[serde(default)]
    seed: Seed,
    #[serde(default)]
    size: [Distance; 3],
    #[serde(default)]
    ring: [Distance; 2],
    scales: Option<[Size; 2]>,
    #[serde(default)]
    aligned: bool,
    with: Vec<Node>,
}

impl Element for Scatter {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        // Only the generator's raw output is used, because that is what its crate keeps stable.
        let mut generator = Pcg32::new(self.seed.0.into(), 0);
        let size = Vec3::from(self.size.map(|side| side.0));
        let [inner, outer] = self.ring.map(|radius| radius.0 * radius.0);
        let [least, most] = self.scales.map_or([1.0; 2], |scales| scales.map(|scale| scale.0));
        copies(builder, context, (self.count, Seconds(0.0), &self.with), |_| {
            let [x, y, z, bearing, area, heading, scale] =
                std::array::from_fn(|_| share((generator.next_u32() >> 8) as usize, 1 << 24));
            let at =
                (Vec3::new(x, y, z) - 0.5) * size + forward(bearing * TAU) * mix(inner, outer, area).sqrt();
            let rotation = Quat::from_rotation_y(if self.aligned { 0.0 } else { heading * TAU });
            Frame::new(at, rotation, Vec3::splat(least + (most - least) * scale))
        })
    }
}
