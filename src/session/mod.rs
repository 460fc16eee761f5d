//! The run in progress: who plays it, its ticks, and its replay.

mod checks;
mod fairness;
mod history;
mod live;
mod rewind;
mod run;
mod saving;
#[cfg(test)]
pub mod tests;
mod travel;
mod watching;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::Color32;
use tiltlab_level::Mode;
use tiltlab_profiler::{FrameLog, Moment, Part};
use tiltlab_sim::{Event, Frame, Outcome, Phase, StateHash};

use crate::fixed_logic::{Clock, LOGIC_BUDGET, Logic};
use crate::input::Sticks;
use crate::job::Job;
use crate::loading::CurrentLevel;
use crate::octree_collision::MethodInForce;
use crate::records::{Reason, Verdict};
pub use checks::{Checks, Findings};
pub use rewind::rewind;
use run::Run;
pub use run::{Script, Tick};
pub use saving::keep_replay;
pub use travel::{Jumped, Loan, lend, seek, take_back};
pub use watching::{scrub, stop_watching, watch_replay};

pub fn plugin(app: &mut App) {
    let mut log = app.world_mut().resource_mut::<FrameLog>();
    let parts = TickParts {
        logic: log.add_part("logic", Color32::from_rgb(120, 214, 110)),
        collision: log.add_part("collision", Color32::from_rgb(255, 170, 60)),
    };
    app.insert_resource(parts).add_message::<Happened>().add_message::<Jumped>();
    app.add_plugins((crate::storage::plugin, crate::records::plugin, saving::plugin, fairness::plugin));
    app.add_systems(Logic, tick).add_systems(Last, mark_moment);
}

/// An event of the simulation, for drawing to react to.
#[derive(Message, Clone, Copy)]
pub struct Happened(pub Event);

#[derive(Resource)]
struct TickParts {
    logic: Part,
    collision: Part,
}

#[derive(Resource)]
pub struct Session {
    pub script: Script,
    /// By the player, with the menu up.
    pub paused: bool,
    /// For the opening fly-over. No tick runs, and that is neither a pause nor a time control.
    pub waiting: bool,
    /// By the DebugWindow, with no menu.
    pub held: bool,
    /// Ticks come this many times slower.
    pub slowdown: u32,
    /// And this many times faster, in the replay viewer.
    pub speed: f64,
    /// The player in the first view, except in golf.
    pub followed: u8,
    pub checks: Checks<bool>,
    number: u64,
    mode: Mode,
    /// The first thing that was done to the run that rules out a record.
    taint: Option<Reason>,
    rewind: Option<rewind::Rewind>,
    filed: Option<Arc<saving::Filed>>,
    /// The player wants the replay spared from pruning.
    kept: bool,
    /// The run whose replay this is.
    set_aside: Option<Box<Session>>,
    step_wanted: bool,
    /// To a comparison.
    lent: bool,
    run: Arc<Mutex<Run>>,
    /// A tick that is too slow for a frame to wait for.
    slow_tick: Option<Job<Option<Tick>>>,
    previous: Frame,
    latest: Tick,
    out_of_ticks: bool,
}

impl Session {
    /// A run condition.
    pub fn is_running(session: Option<Res<Self>>) -> bool {
        session.is_some_and(|session| {
            !session.paused && !session.waiting && !session.out_of_ticks && !session.script.is_networked()
        })
    }

    /// Tells this run from every other.
    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn views(&self) -> usize {
        if self.mode == Mode::Golf { 1 } else { self.script.views() }
    }

    /// The player in the first view. Any further views have the next ones.
    pub fn first_viewed(&self) -> usize {
        self.latest.frame.golf.as_ref().map_or(self.followed, |golf| golf.turn).into()
    }

    /// The players who have views.
    pub fn viewed(&self) -> std::ops::Range<usize> {
        self.first_viewed()..self.first_viewed() + self.views()
    }

    /// Whether the run is over, or has only bots still to finish.
    pub fn is_decided(&self) -> bool {
        let Frame { phase, players, .. } = &self.latest.frame;
        let people = &players[..if self.script.is_networked() { 0 } else { self.script.people() }];
        let all_home = people.iter().all(|person| matches!(person.outcome, Some((Outcome::Goal, _))));
        *phase == Phase::Over || !people.is_empty() && all_home
    }

    /// Whether [`keep_replay`] has been called for this run, and has not failed.
    pub fn is_kept(&self) -> bool {
        self.kept
    }

    /// Whether ticks come at the rate that the clock asks for.
    pub fn is_keeping_up(&self) -> bool {
        self.latest.cost <= LOGIC_BUDGET
    }

    /// Whether a replay has been shown to its end.
    pub fn is_out_of_ticks(&self) -> bool {
        self.out_of_ticks
    }

    pub fn last_two_frames(&self) -> (&Frame, &Frame) {
        (&self.previous, &self.latest.frame)
    }

    pub fn latest(&self) -> &Tick {
        &self.latest
    }

    /// `None` while a slow tick is under way, or when a replay is shown from its track.
    pub fn hash(&self) -> Option<StateHash> {
        self.run.try_lock().ok()?.hash()
    }
}

/// Saves the run's replay and drops the run. Every run is thus a new resource, for `resource_added`.
pub fn end(world: &mut World) {
    saving::save_run(world);
    world.remove_resource::<Session>();
    world.remove_resource::<Verdict>();
}

/// Starts a run of the current level.
pub fn start(world: &mut World, script: Script) {
    end(world);
    begin(world, script);
}

fn begin(world: &mut World, script: Script) {
    // Those of the last run may name players that this one lacks.
    world.resource_mut::<Messages<Happened>>().clear();
    static RUNS: AtomicU64 = AtomicU64::new(0);
    let current = world.resource::<CurrentLevel>();
    let (run, mode) = (Run::new(current, &script), current.level().mode);
    let latest = Tick { frame: run.frame(), ticks: run.ticks(), ..default() };
    let previous = latest.frame.clone();
    let run = Arc::new(Mutex::new(run));
    world.insert_resource(Session {
        followed: if let Script::Match { me, .. } = script { me } else { 0 },
        script,
        paused: false,
        waiting: false,
        speed: 1.0,
        mode,
        taint: None,
        rewind: None,
        filed: None,
        kept: false,
        set_aside: None,
        held: false,
        slowdown: 1,
        checks: default(),
        number: RUNS.fetch_add(1, Ordering::Relaxed),
        step_wanted: false,
        lent: false,
        run,
        slow_tick: None,
        previous,
        latest,
        out_of_ticks: false,
    });
    world.insert_resource(Clock::default());
}

pub fn retry(world: &mut World) {
    start(world, world.resource::<Session>().script.clone());
}

/// Runs ticks at once, with nobody at the controls.
pub fn skip(world: &mut World, ticks: u32) {
    let method = world.resource::<MethodInForce>().0;
    let session = world.resource_mut::<Session>().into_inner();
    let mut run = session.run.lock().unwrap();
    if let Some(last) = (0..ticks).map_while(|_| run.step(&[], method, default())).last() {
        session.previous = last.frame.clone();
        session.latest =
            Tick { frame: last.frame, ticks: last.ticks, is_unsaved: last.is_unsaved, ..default() };
    }
}

/// Shows a tick of a networked match.
pub fn relay(world: &mut World, tick: Tick) {
    let show = |In(tick), mut session: ResMut<Session>, mut showing: Showing| {
        showing.show(&mut session, tick, FrameLog::charge)
    };
    world.run_system_cached_with(show, tick).expect("a match has a session");
}

/// Where a tick's cost and events go.
#[derive(SystemParam)]
struct Showing<'w> {
    happened: MessageWriter<'w, Happened>,
    log: ResMut<'w, FrameLog>,
    parts: Res<'w, TickParts>,
}

impl Showing<'_> {
    fn show(&mut self, session: &mut Session, tick: Tick, charge: fn(&mut FrameLog, Part, Duration)) {
        charge(&mut self.log, self.parts.collision, tick.collision.time);
        charge(&mut self.log, self.parts.logic, tick.cost.saturating_sub(tick.collision.time));
        self.happened.write_batch(tick.frame.events.iter().copied().map(Happened));
        session.previous = std::mem::replace(&mut session.latest, tick).frame;
    }
}

fn mark_moment(session: Option<Res<Session>>, mut log: ResMut<FrameLog>) {
    log.moment = session.map(|session| Moment { run: session.number, tick: session.latest.frame.tick });
}

fn tick(
    mut session: ResMut<Session>,
    mut sticks: ResMut<Sticks>,
    method: Res<MethodInForce>,
    mut showing: Showing,
) {
    if session.is_rewinding() {
        // A tap while time runs backwards is not meant for the tick after.
        sticks.take();
        return session.step_back();
    }
    let (run, method) = (session.run.clone(), method.0);
    let (held, checks) = (session.held, if session.lent { default() } else { session.checks });
    // A tick that was asked for singly is waited for, however slow.
    let at_once = session.slow_tick.is_none() && (held || session.is_keeping_up());
    let (tick, charge): (_, fn(&mut FrameLog, _, _)) = if at_once {
        (run.lock().unwrap().step(&sticks.take(), method, checks), FrameLog::charge)
    } else {
        let job = session.slow_tick.get_or_insert_with(|| {
            let inputs = sticks.take();
            Job::start(move || run.lock().unwrap().step(&inputs, method, checks))
        });
        let Some(tick) = (if held { job.wait() } else { job.poll() }) else { return };
        session.slow_tick = None;
        (tick, FrameLog::charge_background)
    };
    let Some(tick) = tick else {
        session.out_of_ticks = true;
        return;
    };
    showing.show(&mut session, tick, charge);
}
