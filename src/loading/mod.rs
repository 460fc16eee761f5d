//! From a level's name to playing it, without holding up the window.

mod hot_reload;
mod prepared;
mod warm_up;

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use bevy::prelude::*;
use tiltlab_level::{LoadError, Progress};

use crate::job::Job;
use crate::schedule::FrameSystems;
use crate::session::{Script, Session};
use crate::settings::Settings;
use crate::ui::{Notices, TitleMenu};
use hot_reload::Watched;
pub use prepared::{CurrentLevel, Prepared};

pub fn plugin(app: &mut App) {
    app.add_plugins((hot_reload::plugin, warm_up::plugin))
        .add_systems(Update, finish.run_if(resource_exists::<Loading>).in_set(FrameSystems::Load));
}

pub fn first_floor() -> PathBuf {
    tiltlab_level::courses().swap_remove(0).floors.swap_remove(0).into()
}

/// Exists while a level loads. The level before it goes on meanwhile.
#[derive(Resource)]
pub struct Loading {
    pub progress: Progress,
    /// `None` for a hot reload, which keeps whoever is playing.
    script: Option<Script>,
    watched: Watched,
    job: Job<Result<Prepared, LoadError>>,
}

impl Loading {
    /// Whether it is only to run behind a menu.
    pub fn is_backdrop(&self) -> bool {
        matches!(self.script, Some(Script::Demo { .. }))
    }
}

/// Gets the error, and the game quits, if there is no level to go on with after a load fails.
#[derive(Resource)]
pub struct FirstLoadFailed(pub Sender<LoadError>);

/// Replaces any load under way.
pub fn start(world: &mut World, path: PathBuf, script: Script) {
    begin(world, Watched::new(path), Some(script));
}

fn begin(world: &mut World, watched: Watched, script: Option<Script>) {
    let (path, settings, progress) =
        (watched.level.clone(), world.resource::<Settings>().clone(), Progress::default());
    let reported = progress.clone();
    let job = Job::start(move || Prepared::load(&path, &settings, &reported));
    world.insert_resource(Loading { progress, script, watched, job });
}

fn finish(world: &mut World) {
    let Some(result) = world.resource_mut::<Loading>().job.poll() else { return };
    let Loading { script, watched, .. } = world.remove_resource().expect("just polled");
    match result {
        Ok(prepared) => {
            world.insert_resource(watched.now_on(&prepared.files));
            let mut notices = world.resource_mut::<Notices>();
            notices.level_error = None;
            prepared.warnings.iter().for_each(|warning| notices.flash(warning));
            let script = script.unwrap_or_else(|| world.resource::<Session>().script.clone());
            if !matches!(script, Script::Demo { .. }) {
                world.remove_resource::<TitleMenu>();
            }
            prepared.enter(world, script);
        }
        Err(error) if script.is_none() => {
            world.insert_resource(watched.now_on(error.watch()));
            eprintln!("error: {error}");
            world.resource_mut::<Notices>().level_error = Some(error.to_string());
        }
        Err(error) if world.contains_resource::<Session>() => world.resource_mut::<Notices>().flash(error),
        Err(error) => {
            _ = world.resource::<FirstLoadFailed>().0.send(error);
            world.write_message(AppExit::error());
        }
    }
}
