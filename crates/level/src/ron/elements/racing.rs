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

/// How far along a track each of its checkpoints is, so that those written in it can go among the spaced ones.
pub(super) struct Order {
    /// The level's checkpoints from before the track.
    earlier: usize,
    length: f32,
    distances: Vec<f32>,
}

impl Order {
    pub fn new(builder: &Builder, length: f32) -> Self {
        Self { earlier: builder.level.checkpoints.len(), length, distances: Vec::new() }
    }

    /// Takes in those just built at a station `along` the track. They keep their own order.
    pub fn note(&mut self, builder: &Builder, station: &Context, along: f32) {
        let mut furthest = f32::MIN;
        for line in &builder.level.checkpoints[self.earlier + self.distances.len()..] {
            let distance = along - station.world().transform.inverse().transform_point3(line.at).z;
            furthest = if distance > furthest { distance } else { furthest };
            // One behind the start line comes at the end of the lap.
            self.distances.push(if furthest < 0.0 { furthest + self.length } else { furthest });
        }
    }

    /// The start line stays first.
    pub fn sort(self, builder: &mut Builder) {
        let checkpoints = &mut builder.level.checkpoints;
        let mut own: Vec<_> = self.distances.into_iter().zip(checkpoints.drain(self.earlier..)).collect();
        own.get_mut(1..).unwrap_or_default().sort_by(|a, b| a.0.total_cmp(&b.0));
        checkpoints.extend(own.into_iter().map(|(_, line)| line));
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
