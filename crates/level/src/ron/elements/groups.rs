//! Elements that place other elements.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use serde::Deserialize;

use super::Element;
use crate::ron::builder::{Builder, Context, Done, Frame};
use crate::ron::node::Node;
use crate::ron::values::{Copies, Distance, Name, Number, Point, Seconds, Seed, Size, Whole};
use crate::shapes::{forward, mix, share};

/// In units: the spacing at which one falling pin can just reach the next.
const RACK_SPACING: f32 = 0.9;
const RACK_ROWS: usize = 4;
const HEAP_LAYERS: usize = 3;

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

/// Builds one copy of `nodes` at each place.
fn at_each(
    builder: &mut Builder,
    context: &Context,
    nodes: &[Node],
    mut places: impl Iterator<Item = Vec3>,
) -> Done {
    places.try_for_each(|at| builder.nodes(nodes, &context.moved(Frame::rigid(at, Quat::IDENTITY))))
}

/// `count` places a unit apart, centred on zero.
fn row(count: usize) -> impl Iterator<Item = f32> {
    (0..count).map(move |index| index as f32 - (count - 1) as f32 / 2.0)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rack {
    rows: Option<Whole<1, 1000>>,
    spacing: Option<Size>,
    with: Vec<Node>,
}

impl Element for Rack {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let spacing = self.spacing.map_or(RACK_SPACING, |size| size.0);
        let places = (0..self.rows.map_or(RACK_ROWS, Whole::get)).flat_map(|back| {
            row(back + 1).map(move |x| Vec3::new(x, 0.0, -0.75_f32.sqrt() * back as f32) * spacing)
        });
        at_each(builder, context, &self.with, places)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Heap {
    layers: Option<Whole<1, 1000>>,
    step: Option<[Distance; 3]>,
    with: Vec<Node>,
}

impl Element for Heap {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let layers = self.layers.map_or(HEAP_LAYERS, Whole::get);
        let step = self.step.map_or(Vec3::ONE, |step| step.map(|side| side.0).into());
        let places = (0..layers).flat_map(|layer| {
            let along = move |step: f32| row(if step > 0.0 { layers - layer } else { 1 });
            along(step.z).flat_map(move |z| along(step.x).map(move |x| Vec3::new(x, layer as f32, z) * step))
        });
        at_each(builder, context, &self.with, places)
    }
}
