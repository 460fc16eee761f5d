//! Which runs can set a record: a person's own, offline, in time that nothing has meddled with.

use bevy::prelude::*;

use super::{Script, Session};
use crate::records::Reason;
use crate::schedule::FrameSystems;
use crate::settings::{Settings, Timestep};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, watch_clock.after(FrameSystems::Load).before(FrameSystems::Logic));
}

impl Session {
    /// Why the run can set no record, if it can't.
    pub fn ineligible(&self) -> Option<Reason> {
        match self.script {
            Script::Play { people: 0, .. } | Script::Demo { .. } => Some(Reason::Bot),
            Script::Replay(_) => Some(Reason::Replay),
            Script::Match { .. } => Some(Reason::Online),
            Script::Play { .. } | Script::Practice => self.taint,
        }
    }
}

/// Seeking, lending and rewinding taint the run as they do it.
fn watch_clock(mut session: If<ResMut<Session>>, settings: Res<Settings>) {
    if session.paused || session.waiting || session.is_decided() {
        return;
    }
    if session.held || session.slowdown > 1 || session.speed != 1.0 {
        session.taint.get_or_insert(Reason::TimeControls);
    } else if settings.timestep == Timestep::Coupled {
        session.taint.get_or_insert(Reason::Coupled);
    }
}
