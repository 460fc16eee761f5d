//! The `scenery` suite: what a frame pays for things that no view sees.

use std::sync::Arc;

use anyhow::Context;
use tiltlab_level::glam::{Affine3A, Vec3};
use tiltlab_level::{Level, Loaded, Object};
use tiltlab_profiler::Estimate;
use tiltlab_sim::ready_ticks;

use super::render::{counted, timed};
use super::{Bench, Measured};
use crate::loading::Prepared;

const NAME: &str = "without ten more copies of the scenery out of sight";
const COPIES: u16 = 10;

/// The two games take turns this often, for this many frames each.
const BLOCKS: usize = 12;
const BLOCK_FRAMES: usize = 10;

pub fn measure(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    let Loaded { level, source, .. } = crate::commands::load(bench.level)?;
    let settings = bench.settings;
    let mut games = [level.clone(), Arc::new(with_copies_overhead(&level))].map(|level| {
        let ready = ready_ticks(level.mode);
        let mut game = bench.show(Prepared::new(bench.level, level, source.clone(), settings), settings);
        game.skip(ready);
        game.settle();
        game
    });
    let blocks = (0..BLOCKS).map(|block| {
        (bench.progress)(block as f32 / BLOCKS as f32);
        games
            .each_mut()
            .map(|game| (0..BLOCK_FRAMES).map(|_| game.play_frame().as_secs_f64() * 1e3).collect())
    });
    let frame = Estimate::from_pairs(blocks).context("too few frames were timed")?;
    // The copies add none. A larger scene has wider batches, though, which cull a little worse.
    let [few, many] = games.each_mut().map(|game| Some(game.counts().drawn()?.triangles as f64));
    let triangles = few.zip(many).map(|sides| counted("triangles", "a frame", NAME, sides.into()));
    Ok([timed("frame", NAME, frame)].into_iter().chain(triangles).collect())
}

/// A chase camera never looks that far up, whichever way it turns.
fn with_copies_overhead(level: &Level) -> Level {
    let scenery =
        || level.objects.iter().filter(|object| object.material.is_some() && object.mover.is_none());
    let reach = |object: &Object| {
        let positions = level.meshes[object.mesh].positions.iter();
        positions.map(|&at| object.transform.transform_point3(at).length()).fold(0.0, f32::max)
    };
    let reach = scenery().map(reach).fold(0.0, f32::max);
    let copies = (0..COPIES).flat_map(|copy| {
        let lift = Affine3A::from_translation(Vec3::Y * reach * f32::from(5 + copy));
        scenery().map(move |object| Object {
            transform: lift * object.transform,
            solid: false,
            ..object.clone()
        })
    });
    Level { objects: level.objects.iter().cloned().chain(copies).collect(), ..level.clone() }
}

#[cfg(test)]
mod tests {
    use tiltlab_level::Source;

    use super::*;

    #[test]
    fn the_copies_are_ten_times_the_scenery_and_nothing_can_hit_them() {
        let level = Source::from_ron("Level(elements: [Start(), Floor(size: (12, 12))])").read().unwrap();
        let larger = with_copies_overhead(&level);
        assert_eq!(larger.triangle_count(), 11 * level.triangle_count());
        let copies = &larger.objects[level.objects.len()..];
        assert!(copies.iter().all(|copy| !copy.solid && copy.transform.translation.y > 24.0));
    }
}
