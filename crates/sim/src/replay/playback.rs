//! Showing a replay.

use std::sync::Arc;

use super::Replay;
use super::track::TrackReader;
use crate::{CollisionDiagnostics, Frame, Method, PHYSICS_VERSION, Simulation, Stage, StateHash};

/// Gives a replay's frames in turn. It simulates them if it can, and reads them from the track if the physics
/// version differs or the simulation strays from the stored hashes.
pub struct Playback {
    replay: Arc<Replay>,
    stage: Arc<Stage>,
    tick: u32,
    simulation: Option<Simulation>,
    /// Kept in step, ready to take over.
    track: TrackReader,
}

impl Playback {
    pub fn new(replay: Arc<Replay>, stage: Arc<Stage>) -> Self {
        let mut track = TrackReader::new(&replay.track, replay.setup.players, stage.level());
        track.advance(&replay.track, stage.level());
        let simulation = (replay.physics_version == PHYSICS_VERSION)
            .then(|| Simulation::new(stage.clone(), replay.setup))
            .filter(|simulation| replay.check(simulation).is_ok());
        Self { replay, stage, tick: 0, simulation, track }
    }

    /// The next tick's frame, or `None` at the end.
    pub fn step(&mut self) -> Option<Frame> {
        if self.tick == self.replay.ticks() {
            return None;
        }
        self.track.advance(&self.replay.track, self.stage.level())?;
        if let Some(simulation) = &mut self.simulation {
            simulation.step(self.replay.inputs(self.tick));
        }
        self.simulation.take_if(|simulation| self.replay.check(simulation).is_err());
        self.tick += 1;
        Some(self.frame())
    }

    pub fn frame(&self) -> Frame {
        self.simulation.as_ref().map_or_else(|| self.track.frame(self.stage.level()), Simulation::frame)
    }

    pub fn set_method(&mut self, method: Method) {
        if let Some(simulation) = &mut self.simulation {
            simulation.set_method(method);
        }
    }

    /// Of the last tick. All zero while the frames come from the track.
    pub fn diagnostics(&self) -> CollisionDiagnostics {
        self.simulation.as_ref().map(Simulation::diagnostics).unwrap_or_default()
    }

    /// `None` while the frames come from the track.
    pub fn hash(&self) -> Option<StateHash> {
        self.simulation.as_ref().map(Simulation::hash)
    }
}
