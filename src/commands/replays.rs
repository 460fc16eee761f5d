//! `solve` and `replay --headless`.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use serde_json::json;
use tiltlab_level::{Level, Source};
use tiltlab_sim::{Replay, Stage};

use super::output::Output;
use crate::settings::Settings;

pub fn solve(level: &Path, out: &Path, settings: &Settings, output: Output) -> anyhow::Result<()> {
    let loaded = super::load(level)?;
    let replay = tiltlab_sim::solve(Arc::new(Stage::new(loaded.level)), &loaded.source, settings.method());
    replay.save(out, &loaded.source)?;
    report(&replay, output)
}

pub fn verify(file: &Path, settings: &Settings, output: Output) -> anyhow::Result<()> {
    let (replay, level, _) = open(file)?;
    replay
        .verify(Arc::new(Stage::new(level)), settings.method())
        .with_context(|| file.display().to_string())?;
    report(&replay, output)
}

pub fn open(file: &Path) -> anyhow::Result<(Replay, Arc<Level>, Source)> {
    let (replay, source) = Replay::open(file)?;
    let level = source.read().with_context(|| format!("{}: its level", file.display()))?;
    Ok((replay, level, source))
}

pub fn report(replay: &Replay, output: Output) -> anyhow::Result<()> {
    let (ticks, hash, outcome) = (replay.ticks(), replay.hash().to_string(), replay.outcome());
    let ending = outcome.map_or("unfinished".into(), |outcome| outcome.to_string());
    output.row(
        json!({ "ticks": ticks, "hash": hash, "outcome": outcome }),
        format_args!("{ending} after {ticks} ticks, hash {hash}"),
    )
}
