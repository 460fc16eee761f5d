//! `bench`: runs the suites and prints their rows.

mod hitches;
mod loading;
mod render;
mod scenery;
mod textures;
mod waits;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use tiltlab_level::Mode;
use tiltlab_net::PREDICTION_WINDOW;
use tiltlab_sim::Stage;
use tiltlab_sim::bench::{self, Row};

use super::output::Output;
use crate::cli::Suite;
use crate::settings::Settings;

/// The steps of the progress bar for each level.
const STEPS: u64 = 1000;

/// A row, and the half-width of the 99% confidence interval of its difference, if it was timed by Compare.
type Measured = (Row, Option<f64>);

/// What the suites of one level share.
struct Bench<'a> {
    level: &'a Path,
    settings: &'a Settings,
    /// From 0 to 1.
    progress: &'a dyn Fn(f32),
    /// Set by the suites that draw.
    hardware: &'a mut String,
}

impl Suite {
    /// The metrics to sum up over the levels.
    fn headlines(self) -> &'static [&'static str] {
        match self {
            Self::Collision => &["contacts", "tick"],
            Self::Culling => &["visibility"],
            Self::Batching => &["draw_calls"],
            Self::Lod => &["triangles"],
            Self::Textures => &["texture_bytes", "load"],
            Self::Frame | Self::Profiler | Self::Scenery => &["frame"],
            Self::Load => &["playable"],
            Self::Hitches => &["worst_frame"],
            Self::Memory => &["memory"],
            Self::Waits => &[],
            Self::Rollback => &["rollback"],
        }
    }

    /// The lab level made for it and the smallest floor, or every bundled level, or every floor and circuit.
    fn default_levels(self) -> Vec<PathBuf> {
        let bundled = |wanted: fn(Mode) -> bool| {
            let levels = tiltlab_level::bundled().into_iter().filter(|level| wanted(level.mode));
            levels.map(|level| level.name.into()).collect()
        };
        let names: &[&str] = match self {
            Self::Collision | Self::Frame => return bundled(|_| true),
            Self::Rollback => return bundled(|mode| matches!(mode, Mode::Main | Mode::Race)),
            Self::Culling => &["backdrop", "ferries"],
            Self::Batching | Self::Textures => &["town", "ferries"],
            Self::Lod => &["forest", "ferries"],
            Self::Profiler => &["ferries"],
            Self::Scenery => &["forest", "town"],
            Self::Load => &["backdrop", "lopsided"],
            Self::Hitches | Self::Waits => &["pinball"],
            Self::Memory => &["town"],
        };
        names.iter().map(PathBuf::from).collect()
    }

    fn measure(self, bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
        match self {
            Self::Collision => {
                let stage = Arc::new(Stage::new(super::load(bench.level)?.level));
                let rows = bench::collision(&stage).with_context(|| bench.level.display().to_string())?;
                Ok(rows.into_iter().map(|row| (row, None)).collect())
            }
            Self::Culling => render::culling(bench),
            Self::Batching => render::batching(bench),
            Self::Lod => render::lod(bench),
            Self::Textures => textures::measure(bench),
            Self::Frame => render::frame(bench),
            Self::Rollback => {
                let stage = Arc::new(Stage::new(super::load(bench.level)?.level));
                Ok(bench::rollback(&stage, PREDICTION_WINDOW).into_iter().map(|row| (row, None)).collect())
            }
            Self::Profiler => render::profiler(bench),
            Self::Scenery => scenery::measure(bench),
            Self::Load => loading::load(bench),
            Self::Hitches => hitches::measure(bench),
            Self::Memory => loading::memory(bench),
            Self::Waits => waits::measure(bench),
        }
    }
}

pub fn run(only: Option<Suite>, named: &[PathBuf], settings: Settings, output: Output) -> anyhow::Result<()> {
    let settings = Settings { far_plane: Default::default(), backdrop: Default::default(), ..settings };
    let mut hardware = crate::offscreen::processor();
    for &suite in Suite::value_variants().iter().filter(|&&suite| only.is_none_or(|only| only == suite)) {
        let levels = if named.is_empty() { suite.default_levels() } else { named.to_vec() };
        output.remark(format_args!(
            "{:<12} {:<30} {:>12} {:>12} {:>8}  unit, baseline",
            suite.to_string(),
            "metric",
            "baseline",
            "ours",
            "ratio"
        ))?;
        let bar = ProgressBar::new(levels.len() as u64 * STEPS)
            .with_style(ProgressStyle::with_template("{msg:12} {wide_bar} {percent}%")?);
        let mut all = Vec::new();
        for (done, level) in (0..).zip(&levels) {
            let name = level.to_string_lossy();
            bar.set_message(short(&name));
            let progress = |share: f32| bar.set_position(done * STEPS + (share * STEPS as f32) as u64);
            progress(0.0);
            let rows = suite.measure(&mut Bench {
                level,
                settings: &settings,
                progress: &progress,
                hardware: &mut hardware,
            })?;
            bar.suspend(|| rows.iter().try_for_each(|row| print(suite, &name, row, &hardware, output)))?;
            all.extend(rows.into_iter().map(|(row, _)| row));
        }
        bar.finish_and_clear();
        let scaling = match suite {
            Suite::Collision => Some(bench::area_scaling()),
            Suite::Rollback => Some(bench::snapshot_scaling()),
            _ => None,
        };
        scaling.into_iter().try_for_each(|row| print(suite, "generated", &(row, None), &hardware, output))?;
        for metric in suite.headlines() {
            let logs: Vec<_> =
                all.iter().filter(|row| row.metric == *metric).map(|row| row.ratio().ln()).collect();
            if logs.len() > 1 {
                let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
                output.remark(format_args!(
                    "{metric}: {mean:.2}x, as a geometric mean over {} levels",
                    logs.len()
                ))?;
            }
        }
        output.remark(format_args!("On {hardware}\n"))?;
    }
    Ok(())
}

fn short(level: &str) -> String {
    Path::new(level).file_stem().unwrap_or_default().to_string_lossy().into()
}

fn print(
    suite: Suite,
    level: &str,
    (row, margin): &Measured,
    hardware: &str,
    output: Output,
) -> anyhow::Result<()> {
    let Row { metric, unit, baseline_name, baseline, ours } = row;
    let ratio = row.ratio();
    let decimals = if baseline.fract() == 0.0 && ours.fract() == 0.0 { 0 } else { 3 };
    let within = margin.map(|margin| format!(" (difference ±{margin:.2})")).unwrap_or_default();
    output.row(
        json!({
            "suite": suite.to_string(), "level": level, "metric": metric, "unit": unit,
            "baseline_name": baseline_name, "baseline": baseline, "ours": ours, "ratio": ratio,
            "margin": margin, "hardware": hardware,
        }),
        format_args!(
            "{:<12} {metric:<30} {baseline:>12.decimals$} {ours:>12.decimals$} {ratio:>7.2}x  {unit}{within}, {baseline_name}",
            short(level),
        ),
    )
}
