//! What each command does.

mod bench;
mod draw;
mod levels;
mod net;
mod output;
mod play;
mod replays;

use std::path::Path;

use tiltlab_level::Loaded;

use crate::cli::{Cli, Command};
use crate::settings::{Assignment, QualityMode, Settings};
use output::Output;

pub fn run(Cli { command, assignments, json }: Cli) -> anyhow::Result<()> {
    let output = Output { json };
    // Only the game reads the saved settings, so that the other commands give the same on every account.
    let settings = with(Settings { quality: QualityMode::Fixed, ..Settings::default() }, &assignments);
    match command {
        None => play::menu(&assignments),
        Some(Command::Play { level, players, bots }) => play::level(level, players, bots, &assignments),
        Some(Command::Levels) => levels::list(output),
        Some(Command::Check { levels }) => levels::check(&levels, output),
        Some(Command::Solve { level, out }) => replays::solve(&level, &out, &settings, output),
        Some(Command::Replay { file, headless: true }) => replays::verify(&file, &settings, output),
        Some(Command::Replay { file, headless: false }) => play::replay(&file, &assignments, output),
        Some(Command::Shot { scene, out, tick }) => draw::shot(&scene, &out, tick, settings, output),
        Some(Command::Profile(profile)) => draw::profile(&profile, settings, output),
        Some(Command::Host(hosting)) => net::host(hosting, &assignments, output),
        Some(Command::Join(joining)) => net::join(joining, &assignments, output),
        Some(Command::Spar { level, bots, peer }) => net::spar(level, bots, peer, &assignments, output),
        Some(Command::Bench { suite, levels }) => bench::run(suite, &levels, settings, output),
    }
}

fn with(mut settings: Settings, assignments: &[Assignment]) -> Settings {
    assignments.iter().for_each(|assignment| assignment.apply(&mut settings));
    settings
}

/// Loads a level and prints its warnings.
fn load(level: &Path) -> anyhow::Result<Loaded> {
    let loaded = tiltlab_level::load(level, &Default::default())?;
    loaded.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(loaded)
}
