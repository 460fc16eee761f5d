//! Showing a replay.

use std::sync::Arc;

use super::Replay;
use super::track::{MAX_PROPS, TrackReader};
use crate::{
    CollisionDiagnostics, Frame, Method, PHYSICS_VERSION, Simulation, Snapshot, Stage, StateHash, TICK_HZ,
};

/// The most places that are kept to seek from, which bounds the memory. They are a second apart, or evenly spread.
const BOOKMARKS: u32 = 256;
/// The same, where there are more props than the track holds and a snapshot can be megabytes.
const CROWDED_BOOKMARKS: u32 = 32;
/// The most ticks that a seek simulates, when the track could show everything sooner: about a frame's work.
const LONGEST_CATCH_UP: u32 = 10 * TICK_HZ;
/// Where the track can't show everything, the simulation makes for it by this many ticks in a seek, and in a step.
const CROWDED_SEEK_TICKS: u32 = 2 * TICK_HZ;
const CROWDED_STEP_TICKS: u32 = 3;

/// Gives a replay's frames. It simulates them if it can, and reads them from the track if the physics version
/// differs, the simulation strays from the stored hashes, or a seek has left the simulation far behind.
pub struct Playback {
    replay: Arc<Replay>,
    stage: Arc<Stage>,
    /// It gives the frames while it is at the track's tick.
    simulation: Option<Simulation>,
    track: TrackReader,
    /// The ticks from one bookmark to the next.
    period: u32,
    /// Each list goes from tick 0 as far as it has been played.
    bookmarks: Vec<TrackReader>,
    snapshots: Vec<Snapshot>,
}

impl Playback {
    pub fn new(replay: Arc<Replay>, stage: Arc<Stage>) -> Self {
        let mut track = TrackReader::new(&replay.track, stage.level());
        track.advance(&replay.track, stage.level());
        let simulation = (replay.physics_version() == PHYSICS_VERSION)
            .then(|| Simulation::new(stage.clone(), replay.setup()))
            .filter(|simulation| replay.check(simulation).is_ok());
        let most = if is_crowded(&stage) { CROWDED_BOOKMARKS } else { BOOKMARKS };
        let period = replay.ticks().div_ceil(most).max(TICK_HZ);
        let (bookmarks, snapshots) =
            (vec![track.clone()], simulation.iter().map(Simulation::snapshot).collect());
        Self { replay, stage, simulation, track, period, bookmarks, snapshots }
    }

    /// The next tick's frame, or `None` at the end.
    pub fn step(&mut self) -> Option<Frame> {
        let simulated = self.simulated().is_some();
        self.read()?;
        if simulated || is_crowded(&self.stage) {
            self.catch_up(CROWDED_STEP_TICKS);
        }
        Some(self.frame())
    }

    /// Goes to a tick, or to the end if that comes first, and gives its frame.
    pub fn seek(&mut self, tick: u32) -> Frame {
        let tick = tick.min(self.replay.ticks());
        let (bookmark, from) = self.latest(&self.bookmarks, tick);
        if !(from..=tick).contains(&self.tick()) {
            self.track = self.bookmarks[bookmark].clone();
        }
        while self.tick() < tick && self.read().is_some() {}

        let tick = self.tick();
        let (snapshot, from) = self.latest(&self.snapshots, tick);
        if let Some(simulation) = &mut self.simulation {
            if !(from..=tick).contains(&simulation.tick()) {
                simulation.restore(&self.snapshots[snapshot]);
            }
            if is_crowded(&self.stage) {
                self.catch_up(CROWDED_SEEK_TICKS);
            } else if tick - simulation.tick() <= LONGEST_CATCH_UP {
                self.catch_up(LONGEST_CATCH_UP);
            }
        }
        self.frame()
    }

    /// The last of some bookmarks that is not past a tick, and its own tick.
    fn latest<T>(&self, bookmarks: &[T], tick: u32) -> (usize, u32) {
        let index = (tick / self.period).min(bookmarks.len().saturating_sub(1) as u32);
        (index as usize, index * self.period)
    }

    /// Moves the track on a tick.
    fn read(&mut self) -> Option<()> {
        if self.tick() == self.replay.ticks() {
            return None;
        }
        self.track.advance(&self.replay.track, self.stage.level())?;
        if self.tick() == self.bookmarks.len() as u32 * self.period {
            self.bookmarks.push(self.track.clone());
        }
        Some(())
    }

    /// Steps the simulation toward the track by at `most` some ticks, and drops it if it strays.
    fn catch_up(&mut self, most: u32) {
        let tick = self.tick().min(self.simulation.as_ref().map_or(0, Simulation::tick) + most);
        while let Some(simulation) = self.simulation.as_mut().filter(|simulation| simulation.tick() < tick) {
            simulation.step(self.replay.inputs(simulation.tick()));
            if self.replay.check(simulation).is_err() {
                (self.simulation, self.snapshots) = (None, Vec::new());
            } else if simulation.tick() == self.snapshots.len() as u32 * self.period {
                self.snapshots.push(simulation.snapshot());
            }
        }
    }

    fn simulated(&self) -> Option<&Simulation> {
        self.simulation.as_ref().filter(|simulation| simulation.tick() == self.tick())
    }

    pub fn tick(&self) -> u32 {
        self.track.sample().tick
    }

    pub fn frame(&self) -> Frame {
        self.simulated().map_or_else(|| self.track.frame(self.stage.level()), Simulation::frame)
    }

    pub fn set_method(&mut self, method: Method) {
        if let Some(simulation) = &mut self.simulation {
            simulation.set_method(method);
        }
    }

    /// Of the last tick. All zero while the frames come from the track.
    pub fn diagnostics(&self) -> CollisionDiagnostics {
        self.simulated().map(Simulation::diagnostics).unwrap_or_default()
    }

    /// `None` while the frames come from the track.
    pub fn hash(&self) -> Option<StateHash> {
        self.simulated().map(Simulation::hash)
    }
}

fn is_crowded(stage: &Stage) -> bool {
    stage.level().props.len() > MAX_PROPS
}
