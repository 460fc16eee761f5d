//! The commands that open a window.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use anyhow::{bail, ensure};
use bevy::prelude::*;
use tiltlab_sim::MAX_PLAYERS;

use super::output::Output;
use crate::loading::{self, FirstLoadFailed, Prepared};
use crate::messages::t;
use crate::replays::ReplayFolder;
use crate::session::Script;
use crate::settings::{Assignment, Settings, Store};
use crate::ui::{Notices, TitleMenu};
use crate::{app, folders};

pub fn menu(assignments: &[Assignment]) -> anyhow::Result<()> {
    run(assignments, TitleMenu::open)
}

pub fn level(level: PathBuf, people: u8, bots: u8, assignments: &[Assignment]) -> anyhow::Result<()> {
    let balls = usize::from(people) + usize::from(bots);
    ensure!(
        (1..=MAX_PLAYERS).contains(&balls),
        "players and bots must come to 1 to {MAX_PLAYERS}, not {balls}"
    );
    if !has_display() {
        // What is wrong with the level matters more.
        super::load(&level)?;
    }
    run(assignments, |world| loading::start(world, level, Script::Play { people, bots }))
}

pub fn replay(file: &Path, assignments: &[Assignment], output: Output) -> anyhow::Result<()> {
    let (replay, level, source) = super::replays::open(file)?;
    let replay = Arc::new(replay);
    run(assignments, |world| {
        Prepared::new(source.name().as_ref(), level, source.clone(), world.resource::<Settings>())
            .enter(world, Script::Replay(replay.clone()));
    })?;
    super::replays::report(&replay, output)
}

pub fn has_display() -> bool {
    let named = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(named)
}

pub fn run(assignments: &[Assignment], begin: impl FnOnce(&mut World)) -> anyhow::Result<()> {
    ensure!(
        has_display(),
        "there is no display to open a window on; `shot`, `profile` and `solve` need none"
    );
    let store = Store(folders::settings_file()?);
    let saved = store.load();
    let mut app =
        app::new(app::Output::Window, super::with(saved.as_ref().cloned().unwrap_or_default(), assignments));
    if let Err(error) = saved {
        app.world_mut()
            .resource_mut::<Notices>()
            .flash_at_start(move || t!("notice.settings_not_used", error = format!("{error:#}")));
    }
    let (send, failure) = mpsc::channel();
    app.insert_resource(store)
        .insert_resource(ReplayFolder(folders::replays()?))
        .insert_resource(tiltlab_profiler::ExportFolder(folders::profiles()?))
        .insert_resource(FirstLoadFailed(send));
    crate::records::open(app.world_mut(), folders::records_file()?);
    begin(app.world_mut());
    match (app.run(), failure.try_recv()) {
        (_, Ok(error)) => Err(error.into()),
        (AppExit::Error(code), _) => bail!("the game stopped with code {code}"),
        (AppExit::Success, _) => Ok(()),
    }
}
