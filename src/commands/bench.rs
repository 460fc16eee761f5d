//! `bench`: runs the suites and prints their rows.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use clap::ValueEnum;
use indicatif::ProgressBar;
use serde_json::json;
use tiltlab_sim::Stage;
use tiltlab_sim::bench::{self, Row};

use super::output::Output;
use crate::cli::Suite;

pub fn run(suite: Option<Suite>, mut levels: Vec<PathBuf>, output: Output) -> anyhow::Result<()> {
    if levels.is_empty() {
        levels = tiltlab_level::bundled().into_iter().map(|level| level.name.into()).collect();
    }
    output.remark(format_args!(
        "{:<12} {:<22} {:>11} {:>11} {:>8}  unit, baseline",
        "level", "metric", "baseline", "ours", "ratio"
    ))?;
    for &suite in Suite::value_variants().iter().filter(|&&each| suite.is_none_or(|named| named == each)) {
        let progress = ProgressBar::new(levels.len() as u64);
        let mut all = Vec::new();
        for level in &levels {
            let stage = Arc::new(Stage::new(super::load(level)?.level));
            let name = level.to_string_lossy();
            let rows = bench::collision(&stage).with_context(|| name.to_string())?;
            progress.suspend(|| rows.iter().try_for_each(|row| print(suite, &name, row, output)))?;
            progress.inc(1);
            all.extend(rows);
        }
        progress.finish_and_clear();
        print(suite, "generated", &bench::area_scaling(), output)?;
        for metric in ["contacts", "tick"] {
            let logs: Vec<_> =
                all.iter().filter(|row| row.metric == metric).map(|row| row.ratio().ln()).collect();
            let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
            output.remark(format_args!(
                "{suite}: {metric} {mean:.2}x, as a geometric mean over {} levels",
                logs.len()
            ))?;
        }
    }
    Ok(())
}

fn print(suite: Suite, level: &str, row: &Row, output: Output) -> anyhow::Result<()> {
    let Row { metric, unit, baseline_name, baseline, ours } = row;
    let ratio = row.ratio();
    let short = std::path::Path::new(level).file_stem().unwrap_or_default().to_string_lossy();
    output.row(
        json!({
            "suite": suite.to_string(), "level": level, "metric": metric, "unit": unit,
            "baseline_name": baseline_name, "baseline": baseline, "ours": ours, "ratio": ratio,
        }),
        format_args!(
            "{short:<12} {metric:<22} {baseline:>11.3} {ours:>11.3} {ratio:>7.2}x  {unit}, {baseline_name}"
        ),
    )
}
