//! Recorded runs. A replay holds the inputs, which give the run again exactly while the physics is the same, and
//! a track of what there was to see, which shows it when the physics is not.

mod file;
mod format_1;
mod header;
mod playback;
mod track;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tiltlab_level::{Level, Source};

pub use self::file::{ReplayError, ReplayFault};
pub use self::header::ReplayHeader;
pub use self::playback::Playback;
use self::track::{Track, TrackReader, TrackWriter};
use crate::{
    BodyFrame, Input, Method, Outcome, PHYSICS_VERSION, Setup, Simulation, Stage, StateHash, TICK_HZ,
};

/// The ticks between stored hashes, which place a divergence to within a second.
const HASH_PERIOD: u32 = 60;
/// Four hours. A recording keeps the start of a run that goes on for longer.
const MAX_TICKS: u32 = 4 * 3600 * TICK_HZ;
/// A recording also stops when its track has this many bytes: over two hours of 64 restless props.
const MAX_TRACK_BYTES: usize = 200 << 20;

/// The fields, in this order, are the body of a file of format 2.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    header: ReplayHeader,
    respawn: bool,
    /// After the last tick.
    hash: StateHash,
    /// At tick 0, and after each `HASH_PERIOD` ticks.
    hashes: Vec<StateHash>,
    /// Each tick's, for one player after another.
    inputs: Vec<Input>,
    track: Track,
}

/// A ball in one tick of a replay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GhostFrame {
    pub ball: BodyFrame,
    pub radius: f32,
    pub heading: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VerifyError {
    #[error(
        "it was recorded with physics version {recorded} and this release has version {PHYSICS_VERSION}, so it \
         can be watched but not verified"
    )]
    PhysicsVersion { recorded: u32 },
    #[error("by tick {tick} the simulation has hash {found}, and the recording has {recorded}")]
    Diverged { tick: u32, recorded: StateHash, found: StateHash },
    #[error("the run does not end as the recording says")]
    Outcome,
}

impl Replay {
    pub fn header(&self) -> &ReplayHeader {
        &self.header
    }

    pub fn ticks(&self) -> u32 {
        self.header.ticks
    }

    /// One player's ball in each tick from 0. It comes from the track, so it needs no level and no simulation.
    pub fn ghost(&self, player: u8) -> Vec<GhostFrame> {
        let nowhere = Level::default();
        let mut reader = TrackReader::new(&self.track, &nowhere);
        let next = |_| {
            reader.advance(&self.track, &nowhere)?;
            let player = reader.sample().players.get(usize::from(player))?;
            Some(GhostFrame { ball: player.ball, radius: player.radius, heading: player.heading })
        };
        (0..=self.ticks()).map_while(next).collect()
    }

    /// The state hash after the last tick.
    pub fn hash(&self) -> StateHash {
        self.hash
    }

    /// `None` if the recording stops before the run does.
    pub fn outcome(&self) -> Option<Outcome> {
        self.header.outcome
    }

    pub fn setup(&self) -> Setup {
        Setup { players: self.header.players, respawn: self.respawn }
    }

    pub fn physics_version(&self) -> u32 {
        self.header.physics_version
    }

    /// The inputs of the step that starts at `tick`. Past the end there are none.
    pub fn inputs(&self, tick: u32) -> &[Input] {
        self.inputs.chunks(self.header.players.into()).nth(tick as usize).unwrap_or_default()
    }

    /// Simulates the run again and checks it against every stored hash. Gives the last hash.
    pub fn verify(&self, stage: Arc<Stage>, method: Method) -> Result<StateHash, VerifyError> {
        if self.header.physics_version != PHYSICS_VERSION {
            return Err(VerifyError::PhysicsVersion { recorded: self.header.physics_version });
        }
        let mut simulation = Simulation::new(stage, self.setup());
        simulation.set_method(method);
        simulation.set_timed(false);
        self.check(&simulation)?;
        for tick in 0..self.ticks() {
            simulation.step(self.inputs(tick));
            self.check(&simulation)?;
        }
        if simulation.outcome() == self.header.outcome {
            Ok(simulation.hash())
        } else {
            Err(VerifyError::Outcome)
        }
    }

    /// Compares a simulation with the hash stored for its tick, if there is one.
    fn check(&self, simulation: &Simulation) -> Result<(), VerifyError> {
        let tick = simulation.tick();
        let recorded = match tick {
            _ if tick == self.ticks() => self.hash,
            _ if tick.is_multiple_of(HASH_PERIOD) => self.hashes[(tick / HASH_PERIOD) as usize],
            _ => return Ok(()),
        };
        let found = simulation.hash();
        if found == recorded { Ok(()) } else { Err(VerifyError::Diverged { tick, recorded, found }) }
    }

    /// Whether the parts agree in length, as the methods above assume.
    fn is_consistent(&self) -> bool {
        (1..=crate::MAX_PLAYERS).contains(&self.header.players.into())
            && self.ticks() <= MAX_TICKS
            && self.inputs.len() == self.ticks() as usize * usize::from(self.header.players)
            && self.track.balls >= self.header.players
            && self.hashes.len() == (self.ticks() / HASH_PERIOD) as usize + 1
            && self.track.is_consistent()
    }
}

/// Writes down a run as it is played.
pub struct Recorder {
    replay: Replay,
    writer: TrackWriter,
}

impl Recorder {
    /// # Panics
    /// If the simulation has been stepped, since a replay starts at the start.
    pub fn new(simulation: &Simulation, source: &Source) -> Self {
        assert_eq!(simulation.tick(), 0, "a recording starts before the first step");
        let (track, writer) = TrackWriter::start(simulation);
        let replay = Replay {
            header: ReplayHeader::new(simulation, source),
            respawn: simulation.setup().respawn,
            hash: simulation.hash(),
            hashes: vec![simulation.hash()],
            inputs: Vec::new(),
            track,
        };
        Self { replay, writer }
    }

    /// Call it after each step, with that step's inputs.
    pub fn record(&mut self, inputs: &[Input], simulation: &Simulation) {
        let replay = &mut self.replay;
        if replay.ticks() == MAX_TICKS || replay.track.bytes() > MAX_TRACK_BYTES {
            return;
        }
        let padded = inputs.iter().copied().chain(std::iter::repeat(Input::default()));
        replay.inputs.extend(padded.take(replay.header.players.into()));
        replay.header.ticks += 1;
        replay.header.outcome = simulation.outcome();
        replay.hash = simulation.hash();
        if replay.ticks().is_multiple_of(HASH_PERIOD) {
            replay.hashes.push(replay.hash);
        }
        replay.header.note(&self.writer.append(&mut replay.track, simulation));
    }

    /// The run so far.
    pub fn replay(&self) -> Replay {
        self.replay.clone()
    }
}

#[cfg(test)]
impl Replay {
    pub(crate) fn with_physics_version(self, physics_version: u32) -> Self {
        Self { header: ReplayHeader { physics_version, ..self.header }, ..self }
    }
}
