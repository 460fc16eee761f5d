//! The suites that draw. Times come from the DebugWindow's Compare, and counts from the renderer.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use tiltlab_level::{Level, Mode, Source};
use tiltlab_profiler::{Estimate, Outcome, Part};
use tiltlab_render::StandIn;
use tiltlab_render::counters::FrameCounts;
use tiltlab_sim::bench::Row;
use tiltlab_sim::ready_ticks;

use super::{Bench, Measured};
use crate::debug;
use crate::loading::{CurrentLevel, Prepared};
use crate::offscreen::Offscreen;
use crate::scene::Scenery;
use crate::session::{self, Script};
use crate::settings::{Culling, Detail, Preset, Settings, Shading, Toggle};
use crate::views::MAX_VIEWS;

const SIZE: UVec2 = UVec2::new(1280, 720);

/// For each comparison. Slow frames take longer, since it needs three pairs of blocks.
const BUDGET: Duration = Duration::from_secs(8);

/// Counts are the mean of this many frames, this many ticks apart, from "go".
const SAMPLES: u32 = 3;
const SAMPLE_TICKS: u32 = 150;

/// A lab level has a view for each of its starts, up to four.
pub(super) fn script(level: &Level) -> Script {
    let views = if level.mode == Mode::Lab { level.starts.len().min(MAX_VIEWS) as u8 } else { 1 };
    Script::Demo { views, balls: views }
}

pub(super) fn empty_level(settings: &Settings) -> anyhow::Result<Prepared> {
    let source = Source::from_ron("Level(elements: [Start()])");
    Ok(Prepared::new(Path::new("empty"), source.read()?, source, settings))
}

impl Bench<'_> {
    pub(super) fn open(&mut self, settings: &Settings) -> anyhow::Result<Offscreen> {
        Ok(self.show(Prepared::load(self.level, settings, &default())?, settings))
    }

    pub(super) fn show(&mut self, level: Prepared, settings: &Settings) -> Offscreen {
        let script = script(level.current.level());
        let game = Offscreen::new(level, script, SIZE, settings.clone());
        *self.hardware = game.hardware();
        game
    }

    pub(super) fn preset(&self, preset: Preset) -> Settings {
        let mut settings = self.settings.clone();
        settings.apply_preset(preset);
        settings
    }

    /// `share` is the part of the progress bar that it fills.
    fn compare(
        &self,
        game: &mut Offscreen,
        [baseline, ours]: [&Settings; 2],
        share: std::ops::Range<f32>,
    ) -> anyhow::Result<Outcome> {
        let sides = [debug::variant("baseline", baseline.clone()), debug::variant("ours", ours.clone())];
        let outcome =
            game.compare(sides, BUDGET, |done| (self.progress)(share.start.lerp(share.end, done)))?;
        ensure!(
            outcome.hashes_matched != Some(false),
            "{}: the two sides' state hashes differ",
            self.level.display()
        );
        Ok(outcome)
    }
}

/// Bevy's GPU culling keeps a record of every mesh for every view, and four views of the largest levels
/// overflow the buffers of some devices.
fn in_one_view(game: &mut Offscreen) -> &mut Offscreen {
    session::start(game.app.world_mut(), Script::Demo { views: 1, balls: 1 });
    game
}

pub(super) fn timed(
    metric: &str,
    baseline_name: &'static str,
    Estimate { baseline, ours, margin }: Estimate,
) -> Measured {
    (Row { metric: metric.into(), unit: "ms", baseline_name, baseline, ours }, Some(margin))
}

pub(super) fn counted(
    metric: &str,
    unit: &'static str,
    baseline_name: &'static str,
    [baseline, ours]: [f64; 2],
) -> Measured {
    (Row { metric: metric.into(), unit, baseline_name, baseline, ours }, None)
}

fn sample(game: &mut Offscreen, settings: &Settings, prepare: fn(&mut World)) -> Vec<FrameCounts> {
    game.app.insert_resource(settings.clone());
    session::retry(game.app.world_mut());
    game.settle();
    prepare(game.app.world_mut());
    let ready = ready_ticks(game.app.world().resource::<CurrentLevel>().level().mode);
    let ticks = (0..SAMPLES).map(|sample| if sample == 0 { ready } else { SAMPLE_TICKS });
    let counts = ticks.map(|ticks| {
        game.skip(ticks);
        game.settle();
        game.counts()
    });
    let counts = counts.collect();
    session::retry(game.app.world_mut());
    counts
}

/// `None` if the device can't report it.
fn means(sides: [&[FrameCounts]; 2], figure: impl Fn(&FrameCounts) -> Option<u64>) -> Option<[f64; 2]> {
    let [baseline, ours] = sides
        .map(|frames| Some(frames.iter().map(&figure).sum::<Option<u64>>()? as f64 / frames.len() as f64));
    Some([baseline?, ours?])
}

/// Nothing else is optimised, so that both sides cull the same entities.
pub fn culling(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    let with = |culling| Settings { culling, shading: Shading::Full, ..bench.preset(Preset::Stock) };
    let [stock, gpu, ours] = [Culling::Stock, Culling::Gpu, Culling::SphereTree].map(with);
    let mut game = bench.open(&ours)?;
    let cpu = bench.compare(&mut game, [&stock, &ours], 0.0..0.5)?;
    let gpu = bench.compare(in_one_view(&mut game), [&gpu, &ours], 0.5..1.0)?;
    Ok(vec![
        timed("visibility", "Bevy's CPU culling", cpu.part(Part::Culling).context("no culling was timed")?),
        timed("frame", "Bevy's CPU culling", cpu.frame()),
        timed("frame_vs_gpu", "Bevy's GPU culling, in one view", gpu.frame()),
    ])
}

pub fn batching(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    const NAME: &str = "Bevy's automatic batching";
    let [stock, ours] =
        [Toggle::Off, Toggle::On].map(|batching| Settings { batching, ..bench.settings.clone() });
    let mut game = bench.open(&ours)?;
    let outcome = bench.compare(&mut game, [&stock, &ours], 0.0..1.0)?;
    let [stock, ours] = [stock, ours].map(|settings| sample(&mut game, &settings, leave_only_scenery));
    let counts = [
        ("draw_calls", means([&stock, &ours], |frame| Some(frame.draw_calls()))),
        ("material_switches", means([&stock, &ours], |frame| Some(frame.material_switches()))),
        ("sub_draws", means([&stock, &ours], |frame| Some(frame.drawn()?.sub_draws))),
    ];
    let rows = counts
        .into_iter()
        .filter_map(|(metric, sides)| Some(counted(metric, "for the scenery", NAME, sides?)));
    Ok(rows.chain([timed("frame", NAME, outcome.frame())]).collect())
}

/// Takes the balls, the bananas, the sky and so on out of every view.
fn leave_only_scenery(world: &mut World) {
    let mut figures = world.query_filtered::<Entity, (With<MeshMaterial3d<StandardMaterial>>, Without<Scenery>, Without<StandIn>)>();
    let figures: Vec<_> = figures.iter(world).map(|entity| (entity, RenderLayers::none())).collect();
    world.insert_batch(figures);
}

pub fn lod(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    const NAMES: [&str; 2] = ["full meshes", "VisibilityRange with our meshes"];
    let [full, ranges, ours] =
        [Detail::Off, Detail::Ranges, Detail::On].map(|lod| Settings { lod, ..bench.settings.clone() });
    let mut game = bench.open(&ours)?;
    let outcomes = [
        bench.compare(&mut game, [&full, &ours], 0.0..0.5)?,
        bench.compare(&mut game, [&ranges, &ours], 0.5..1.0)?,
    ];
    let [full, ranges, ours] = [full, ranges, ours].map(|settings| sample(&mut game, &settings, |_| ()));
    let mut rows = Vec::new();
    for (((suffix, name), baseline), outcome) in
        ["", "_vs_ranges"].into_iter().zip(NAMES).zip([full, ranges]).zip(outcomes)
    {
        let triangles = means([&baseline, &ours], |frame| Some(frame.drawn()?.triangles));
        rows.extend(
            triangles
                .map(|sides| counted(&format!("triangles{suffix}"), "a frame", name, sides.map(f64::round))),
        );
        rows.push(timed(&format!("frame{suffix}"), name, outcome.frame()));
    }
    Ok(rows)
}

pub fn frame(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    let (stock, ours) = (bench.preset(Preset::Stock), bench.settings.clone());
    let best = Settings { culling: Culling::Gpu, lod: Detail::Ranges, ..stock.clone() };
    let mut game = bench.open(&ours)?;
    let stock = bench.compare(&mut game, [&stock, &ours], 0.0..0.5)?;
    let best = bench.compare(in_one_view(&mut game), [&best, &ours], 0.5..1.0)?;
    Ok(vec![
        timed("frame", "preset=stock", stock.frame()),
        timed(
            "frame_vs_gpu_ranges",
            "GPU culling and VisibilityRange with our meshes, in one view",
            best.frame(),
        ),
    ])
}

pub fn profiler(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    let mut game = bench.open(&bench.settings.clone())?;
    let outcomes = debug::bench::outcomes(&mut game, 4 * BUDGET, bench.progress)?;
    Ok(outcomes.map(|(metric, outcome)| timed(metric, "not recording", outcome.frame())).into())
}
