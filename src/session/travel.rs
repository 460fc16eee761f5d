//! Going back and forth in the run, for the DebugWindow.

use std::ops::Range;

use bevy::prelude::*;

use super::{Run, Session, Tick};
use crate::input::Sticks;
use crate::octree_collision::MethodInForce;
use crate::records::{Reason, Verdict};

/// The run has jumped to another tick, so whatever was easing or fading should start afresh.
#[derive(Message)]
pub struct Jumped;

/// Where the player was before a comparison borrowed the run.
pub struct Loan {
    tick: u32,
    paused: bool,
    held: bool,
}

impl Session {
    /// Stops the ticks, and closes the pause menu.
    pub fn hold(&mut self) {
        (self.held, self.paused) = (true, false);
    }

    /// Holds the run, but for one tick in the next frame.
    pub fn step_once(&mut self) {
        self.hold();
        self.step_wanted = true;
    }

    /// Whether a tick was asked for since the last call.
    pub fn take_step(&mut self) -> bool {
        std::mem::take(&mut self.step_wanted)
    }
}

/// Goes to a tick of the run so far, and holds it there.
pub fn seek(world: &mut World, tick: u32) {
    go_to(world, tick);
    world.resource_mut::<Session>().hold();
}

pub(super) fn go_to(world: &mut World, tick: u32) {
    let method = world.resource::<MethodInForce>().0;
    travel(world, |run| {
        // The last tick is played as usual, so that the counters are its own.
        let before = tick.min(run.ticks_playable()).checked_sub(1);
        run.seek(before.unwrap_or(0));
        before.and_then(|_| run.step(&[], method, default()))
    });
}

/// Readies some ticks to be played again and again with [`seek`] and [`Session::step_once`], without a trace in the
/// replay. Bots play those that the people have not reached.
pub fn lend(world: &mut World, ticks: Range<u32>) -> Loan {
    travel(world, |_| None);
    let session = world.resource::<Session>();
    let loan = Loan { tick: session.latest.frame.tick, paused: session.paused, held: session.held };
    let mut session = world.resource_mut::<Session>();
    if let Some(live) = session.run.lock().unwrap().live() {
        live.lend(ticks);
    }
    session.hold();
    session.lent = true;
    loan
}

pub fn take_back(world: &mut World, Loan { tick, paused, held }: Loan) {
    seek(world, tick);
    let session = world.resource_mut::<Session>().into_inner();
    if let Some(live) = session.run.lock().unwrap().live() {
        live.take_back();
    }
    (session.paused, session.held, session.lent) = (paused, held, false);
}

/// Moves the run, and shows where it has got to. The movement returns its last tick, if it has one.
fn travel(world: &mut World, movement: impl FnOnce(&mut Run) -> Option<Tick>) {
    // Any record has to get the run that set it.
    if world.contains_resource::<Verdict>() && !world.resource::<Session>().lent {
        super::saving::save_run(world);
    }
    let session = world.resource_mut::<Session>().into_inner();
    session.slow_tick.take().and_then(|mut job| job.wait());
    let mut run = session.run.lock().unwrap();
    let last = movement(&mut run).unwrap_or_default();
    let mut frame = run.frame();
    frame.players.iter_mut().for_each(|player| player.ball.jumped = true);
    session.previous = frame.clone();
    session.latest = Tick { frame, ticks: run.ticks(), findings: session.latest.findings, ..last };
    (session.out_of_ticks, session.step_wanted, session.rewind) = (false, false, None);
    session.taint.get_or_insert(Reason::TimeControls);
    drop(run);
    world.insert_resource(Sticks::default());
    world.write_message(Jumped);
}
