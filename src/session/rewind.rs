//! Running time backwards, in practice.

use bevy::prelude::*;
use tiltlab_sim::{Frame, Phase, TICK_HZ, ready_ticks};

use super::{Jumped, Session, saving};
use crate::records::{Reason, Verdict};

/// The rewind starts at the speed of play, for small corrections, and adds that much again after each such stretch.
const TICKS_TO_SPEED_UP: u32 = 3 * TICK_HZ / 2;
const TOP_SPEED: u32 = 4;

/// However long the results have been up, the rewind starts at most this long after the run ended.
const AFTERMATH_TICKS: u32 = TICK_HZ / 3;

#[derive(Default)]
pub struct Rewind {
    /// How long it has gone on.
    ticks: u32,
    /// Of the ticks just before the one shown, the latest last.
    earlier: Vec<Frame>,
    /// The one shown, as the simulation gave it.
    shown: Option<Frame>,
}

impl Session {
    pub fn is_rewinding(&self) -> bool {
        self.rewind.is_some()
    }

    /// Whether there is any play to go back into.
    pub fn can_rewind(&self) -> bool {
        self.latest.frame.clock > 0 && !self.lent
    }

    /// Shows an earlier tick, in place of a step. The simulation only goes forward, so the frames are made a stretch
    /// at a time, from the keyframe before.
    pub(super) fn step_back(&mut self) {
        let mut run = self.run.lock().unwrap();
        let (Some(rewind), Some(live)) = (&mut self.rewind, run.live()) else { return };
        let (later, go) = (&self.latest.frame, ready_ticks(self.mode));
        let speed = (1 + rewind.ticks / TICKS_TO_SPEED_UP).min(TOP_SPEED);
        let latest = if later.phase == Phase::Over { go + later.clock + AFTERMATH_TICKS } else { u32::MAX };
        let tick = later.tick.saturating_sub(speed).min(latest).max(go);
        rewind.ticks += 1;

        let mut passed: Vec<_> = rewind.shown.take().into_iter().collect();
        let mut frame = loop {
            match rewind.earlier.pop() {
                Some(frame) if frame.tick == tick => break frame,
                Some(frame) => passed.push(frame),
                None => rewind.earlier = live.frames_until(tick),
            }
        };
        rewind.shown = Some(frame.clone());
        frame.events.clear();
        // A jump is marked on the tick after it, and is now crossed the other way.
        for (index, player) in frame.players.iter_mut().enumerate() {
            player.ball.jumped = passed.iter().any(|frame| frame.players[index].ball.jumped);
        }
        for (index, mover) in frame.movers.iter_mut().enumerate() {
            mover.jumped = passed.iter().any(|frame| frame.movers[index].jumped);
        }
        self.previous = std::mem::replace(&mut self.latest.frame, frame);
    }
}

/// Call it in each frame, to start, go on or stop rewinding. Play goes on from where it stops, and what came after is forgotten.
pub fn rewind(world: &mut World, wanted: bool) {
    if world.resource::<Session>().is_rewinding() {
        world.write_message(Jumped);
    }
    let session = world.resource::<Session>();
    if wanted == session.is_rewinding() || wanted && !session.can_rewind() {
        return;
    }
    if world.contains_resource::<Verdict>() {
        saving::save_run(world);
    }
    let session = world.resource_mut::<Session>().into_inner();
    session.slow_tick.take().and_then(|mut job| job.wait());
    session.taint.get_or_insert(Reason::Rewound);
    session.rewind = wanted.then(Rewind::default);
    // It was the ending before that the player wanted to keep.
    session.kept &= session.filed.is_none();
    if let (false, Some(live)) = (wanted, session.run.lock().unwrap().live()) {
        live.seek(session.latest.frame.tick);
        live.forget_the_rest();
    }
}
