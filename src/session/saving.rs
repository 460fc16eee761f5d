//! Every played run is saved as a replay, with any records that it set: when it has its result, or when it is left.

use std::sync::{Arc, LazyLock, OnceLock};

use bevy::prelude::*;
use tiltlab_level::Source;
use tiltlab_sim::{Phase, Replay};

use super::Session;
use super::live::{Live, MakeReplay};
use crate::loading::CurrentLevel;
use crate::messages::t;
use crate::records::{self, Records, Verdict};
use crate::replays::{MOST_RECENT, ReplayFolder};
use crate::storage::{Disk, SaveSystems};
use crate::ui::Notices;

pub fn plugin(app: &mut App) {
    app.add_systems(Last, save_run.run_if(is_over.or_else(on_message::<AppExit>)).in_set(SaveSystems));
}

/// A run whose recording has ended.
pub struct Filed {
    /// Made on the disk's thread, since that of a rewound run has to be simulated again.
    pub replay: LazyLock<Arc<Replay>, MakeReplay>,
    source: Arc<Source>,
    /// Once it is on disk.
    file: OnceLock<String>,
}

fn is_over(session: Option<Res<Session>>) -> bool {
    session.is_some_and(|session| {
        session.latest.frame.phase == Phase::Over && session.latest.is_unsaved && !session.lent
    })
}

/// Does nothing if the run is saved as it stands. Call it before the current level changes.
pub fn save_run(world: &mut World) {
    let Some(mut session) = world.get_resource_mut::<Session>() else { return };
    session.latest.is_unsaved = false;
    let replay = session.run.lock().unwrap().live().and_then(Live::take_replay);
    let Some(replay) = replay else { return };
    if !world.contains_resource::<Verdict>() {
        records::enter(world);
    }
    file(world, replay, world.resource::<CurrentLevel>().source.clone());
}

fn file(world: &mut World, replay: MakeReplay, source: Arc<Source>) {
    let filed = Arc::new(Filed { replay: LazyLock::new(replay), source, file: default() });
    let mut session = world.resource_mut::<Session>();
    session.filed = Some(filed.clone());
    let (kept, entry) = (session.kept, world.resource_mut::<Records>().take_entry());
    let Some(folder) = world.get_resource::<ReplayFolder>().cloned() else { return };
    let save = move || {
        let file = folder.add(&filed.replay, &filed.source, "");
        let name = file.as_ref().ok().map(|file| filed.file.get_or_init(|| file.clone()));
        let pruned = (name.filter(|_| !kept && entry.is_none()))
            .map(|file| folder.expire_in_turn(file, filed.source.hash(), MOST_RECENT));
        (entry.map(|entry| entry.save(name.cloned())), file.err(), pruned.and_then(Result::err))
    };
    world.resource::<Disk>().run(save, |world, (book, unsaved, unpruned)| {
        book.into_iter().for_each(|book| records::saved(world, book));
        let mut notices = world.resource_mut::<Notices>();
        unsaved.into_iter().for_each(|failure| notices.flash(t!("replays.not_saved", reason = failure)));
        unpruned.into_iter().for_each(|failure| notices.flash(t!("replays.not_pruned", reason = failure)));
    });
}

/// Spares an offline run's replay from pruning. That of a run still going is saved when the run ends.
pub fn keep_replay(world: &mut World) {
    let mut session = world.resource_mut::<Session>();
    session.kept = true;
    let (number, filed) = (session.number, session.filed.clone().filter(|_| !session.latest.is_unsaved));
    let (Some(filed), Some(folder)) = (filed, world.get_resource::<ReplayFolder>().cloned()) else {
        return world.resource_mut::<Notices>().tell(t!("replays.will_be_kept"));
    };
    // It may not have been saved, or another copy of the game may have pruned it.
    let keep = move || match filed.file.get().filter(|file| folder.0.join(file).exists()) {
        Some(file) => folder.keep(file),
        None => folder.add(&filed.replay, &filed.source, "").map(drop),
    };
    world.resource::<Disk>().run(keep, move |world, kept| match kept {
        Ok(()) => world.resource_mut::<Notices>().tell(t!("replays.kept")),
        Err(failure) => {
            world.resource_mut::<Notices>().flash(t!("replays.not_saved", reason = failure));
            if let Some(mut session) = world.get_resource_mut::<Session>() {
                session.kept &= session.number != number;
            }
        }
    });
}
