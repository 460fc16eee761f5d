//! The `load` and `memory` suites.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;
use bevy::prelude::*;
use tiltlab_level::Mode;
use tiltlab_profiler::percentile;
use tiltlab_sim::Stage;

use super::render::{counted, empty_level, script};
use super::{Bench, Measured};
use crate::loading::{CurrentLevel, Loading, Prepared};
use crate::offscreen::Offscreen;
use crate::session::Script;
use crate::settings::{self, Preset, Settings};

const ROUNDS: usize = 3;

/// One piece of background work leads to the next within this many frames.
const IDLE_FRAMES: usize = 3;

/// From the file's name to the first whole frame, and then the frames while work goes on in the background.
pub fn load(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    const NAME: &str = "preset=stock";
    let sides = [bench.preset(Preset::Stock), bench.settings.clone()];
    let mut game = bench.show(empty_level(bench.settings)?, bench.settings);
    let [mut playable, mut finished, mut frames] = [(); 3].map(|()| [Vec::new(), Vec::new()]);
    // The first loads compile shaders, so they aren't counted.
    for settings in &sides {
        game.app.insert_resource(settings.clone());
        enter(&mut game, bench.level, settings)?;
    }
    for round in 0..ROUNDS {
        (bench.progress)(round as f32 / ROUNDS as f32);
        for (side, settings) in sides.iter().enumerate() {
            game.app.insert_resource(settings.clone());
            empty_level(settings)?.enter(game.app.world_mut(), Script::BACKDROP);
            game.settle();
            let start = Instant::now();
            enter(&mut game, bench.level, settings)?;
            playable[side].push(start.elapsed());
            let (end, mut meanwhile) = draw_until_idle(&mut game, Offscreen::play_frame);
            finished[side].push(end - start);
            // A side with no background work has only its idle frames to show.
            if meanwhile.len() > IDLE_FRAMES {
                meanwhile.truncate(meanwhile.len() - IDLE_FRAMES);
            }
            frames[side].extend(meanwhile);
        }
    }
    let row = |metric, times: &[Vec<Duration>; 2], percent| {
        counted(metric, "ms", NAME, times.each_ref().map(|times| percentile(times.iter().copied(), percent)))
    };
    // `preset=stock` builds our indexes, to keep the hash. A stock game would build Rapier's meshes instead.
    let level = game.app.world().resource::<CurrentLevel>().stage.level().clone();
    let index = || {
        let start = Instant::now();
        Stage::new(level.clone()).prepare(sides[0].collision);
        start.elapsed()
    };
    let indexes = percentile((0..ROUNDS).map(|_| index()), 50);
    let meshes = tiltlab_sim::bench::stock_build(&game.app.world().resource::<CurrentLevel>().stage);
    let [stock, ours] = playable.map(|times| percentile(times, 50));
    Ok(vec![
        counted("playable", "ms", "preset=stock with Rapier's meshes", [stock - indexes + meshes, ours]),
        counted(
            "playable_uncollided",
            "ms",
            "preset=stock with no collision at all",
            [stock - indexes, ours],
        ),
        row("finished", &finished, 50),
        row("frame_meanwhile", &frames, 50),
        row("worst_frame_meanwhile", &frames, 100),
    ])
}

/// Returns when the last background work showed, which is now if there is none, and the frames' times.
pub fn draw_until_idle(
    game: &mut Offscreen,
    draw: fn(&mut Offscreen) -> Duration,
) -> (Instant, Vec<Duration>) {
    let (mut end, mut frames, mut idle) = (Instant::now(), Vec::new(), 0);
    while idle < IDLE_FRAMES {
        let world = game.app.world_mut();
        let busy = world.contains_resource::<Loading>() || !settings::busy(world).is_empty();
        frames.push(draw(game));
        (end, idle) = if busy { (Instant::now(), 0) } else { (end, idle + 1) };
    }
    (end, frames)
}

/// Loads a level and draws its first frame.
fn enter(game: &mut Offscreen, level: &Path, settings: &Settings) -> anyhow::Result<()> {
    let prepared = Prepared::load(level, settings, &default())?;
    let script = script(prepared.current.level());
    prepared.enter(game.app.world_mut(), script);
    game.play_frame();
    Ok(())
}

/// Level changes go in laps: through some bundled levels, and then to the one that is measured.
const LAPS: usize = 10;
const LAP_LEVELS: usize = 10;

/// By then every shader has been compiled, and the allocator has met every size.
const FIRST_LAPS: usize = 2;

pub fn memory(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    const NAME: &str = "after 20 of the 100 level changes";
    let others: Vec<_> =
        tiltlab_level::bundled().into_iter().filter(|level| level.mode == Mode::Main).collect();
    let others = (1..LAP_LEVELS).map(|step| Path::new(&others[step * others.len() / LAP_LEVELS].name));
    let mut game = bench.show(empty_level(bench.settings)?, bench.settings);
    let (mut peak, mut laps) = (0.0_f64, Vec::new());
    for lap in 0..LAPS {
        (bench.progress)(lap as f32 / LAPS as f32);
        for level in others.clone().chain([bench.level]) {
            enter(&mut game, level, bench.settings)?;
            peak = peak.max(resident()?);
            game.settle();
            peak = peak.max(resident()?);
        }
        let world = game.app.world();
        let assets = world.resource::<Assets<Mesh>>().len()
            + world.resource::<Assets<Image>>().len()
            + world.resource::<Assets<StandardMaterial>>().len();
        laps.push([resident()?, peak, assets as f64, world.entities().count_spawned().into()]);
    }
    let metrics = [("memory", "MiB"), ("peak_memory", "MiB"), ("assets", "in all"), ("entities", "in all")];
    let sides = laps[FIRST_LAPS - 1].into_iter().zip(laps[LAPS - 1]);
    Ok(metrics
        .into_iter()
        .zip(sides)
        .map(|((metric, unit), sides)| counted(metric, unit, NAME, sides.into()))
        .collect())
}

/// In MiB. A software renderer's textures and buffers are part of it.
fn resident() -> anyhow::Result<f64> {
    let bytes = memory_stats::memory_stats().context("this system doesn't report memory")?.physical_mem;
    Ok((bytes >> 20) as f64)
}
