//! Watching a replay, perhaps with the run that it is of set aside.

use bevy::prelude::*;

use super::{Script, Session, saving, travel};
use crate::loading::Loading;
use crate::storage::Disk;

/// Shows the replay of a run that is decided, until [`stop_watching`].
pub fn watch_replay(world: &mut World) {
    if !world.resource::<Session>().is_decided() {
        return;
    }
    saving::save_run(world);
    let session = world.resource::<Session>();
    let (number, Some(filed)) = (session.number, session.filed.clone()) else { return };
    let watch = move |world: &mut World, replay| {
        let is_wanted = world.get_resource::<Session>().is_some_and(|session| session.number == number);
        if is_wanted && !world.contains_resource::<Loading>() {
            let set_aside = world.remove_resource::<Session>().map(Box::new);
            super::begin(world, Script::Replay(replay));
            world.resource_mut::<Session>().set_aside = set_aside;
        }
    };
    world.resource::<Disk>().run(move || (*filed.replay).clone(), watch);
}

/// Brings back the run that was set aside. It is a new resource again, with the number that it had.
pub fn stop_watching(world: &mut World) {
    if let Some(session) = world.resource_mut::<Session>().set_aside.take() {
        world.remove_resource::<Session>();
        world.insert_resource(*session);
    }
}

/// Goes to a tick of the replay, and plays on from there unless paused.
pub fn scrub(world: &mut World, tick: u32) {
    travel::go_to(world, tick);
}

impl Session {
    pub fn is_replay(&self) -> bool {
        matches!(self.script, Script::Replay(_))
    }

    pub fn has_run_set_aside(&self) -> bool {
        self.set_aside.is_some()
    }

    /// Whether what shows is in place of a run that will come back as it was.
    pub fn is_stand_in(&self) -> bool {
        self.lent || self.has_run_set_aside()
    }
}
