//! Every played run is saved as a replay: when it has its result, or when it is left.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bevy::prelude::*;
use bevy::window::ExitSystems;
use tiltlab_sim::Phase;

use super::Session;
use super::live::Live;
use crate::job::Job;
use crate::loading::CurrentLevel;
use crate::ui::Notices;

pub fn plugin(app: &mut App) {
    app.init_resource::<Saving>().add_systems(
        Last,
        (save_run.run_if(just_ended.or_else(on_message::<AppExit>)), report).chain().after(ExitSystems),
    );
}

/// Without it, nothing is saved.
#[derive(Resource)]
pub struct ReplayFolder(pub PathBuf);

#[derive(Resource, Default)]
struct Saving(Vec<Job<anyhow::Result<()>>>);

fn just_ended(session: Option<Res<Session>>, mut was_over: Local<bool>) -> bool {
    if session.as_ref().is_some_and(|session| session.lent) {
        return false;
    }
    let over = session.is_some_and(|session| session.latest.frame.phase == Phase::Over);
    !std::mem::replace(&mut *was_over, over) && over
}

/// Call it before the current level changes.
pub fn save_run(world: &mut World) {
    let (Some(session), Some(ReplayFolder(folder))) = (world.get_resource::<Session>(), world.get_resource())
    else {
        return;
    };
    let Some(replay) = session.run.lock().unwrap().live().and_then(Live::take_replay) else { return };
    let current = world.resource::<CurrentLevel>();
    let (folder, source) = (folder.clone(), current.source.clone());
    let path = folder.join(file_name(&current.path, SystemTime::now()));
    world.resource_mut::<Saving>().0.push(Job::start(move || {
        std::fs::create_dir_all(folder)?;
        Ok(replay().save(&path, &source)?)
    }));
}

/// Sorts by time, and is unique to the millisecond.
pub fn file_name(level: &Path, now: SystemTime) -> String {
    let millis = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis();
    // Forty characters of any script fit in a file name's 255 bytes.
    let name: String = level.file_stem().unwrap_or_default().to_string_lossy().chars().take(40).collect();
    format!("{millis}-{name}.replay")
}

fn report(mut saving: ResMut<Saving>, exits: MessageReader<AppExit>, mut notices: ResMut<Notices>) {
    saving.0.retain_mut(|job| {
        let result = if exits.is_empty() { job.poll() } else { job.wait() };
        if let Some(Err(error)) = &result {
            notices.flash(format!("The replay was not saved: {error}"));
        }
        result.is_none()
    });
}
