//! One run, live or replayed. Nothing here depends on frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tiltlab_sim::{
    Bot, CollisionDiagnostics, Frame, Input, Method, Playback, Recorder, Replay, Setup, Simulation, StateHash,
};

use crate::loading::CurrentLevel;
use crate::views::MAX_VIEWS;

/// Who is at the controls.
#[derive(Clone)]
pub enum Script {
    /// Recorded. The people come first among the players.
    Play {
        people: u8,
        bots: u8,
    },
    /// Bots alone, not recorded. The first balls have views.
    Demo {
        views: u8,
        balls: u8,
    },
    Replay(Arc<Replay>),
}

impl Script {
    pub fn people(&self) -> usize {
        if let Self::Play { people, .. } = *self { people.into() } else { 0 }
    }

    pub fn views(&self) -> usize {
        match self {
            Self::Play { people, .. } => usize::from(*people).max(1),
            Self::Demo { views, .. } => (*views).into(),
            Self::Replay(replay) => usize::from(replay.setup().players).min(MAX_VIEWS),
        }
    }
}

/// What a tick gave, and what it cost.
#[derive(Default)]
pub struct Tick {
    pub frame: Frame,
    pub cost: Duration,
    pub collision: CollisionDiagnostics,
}

pub enum Run {
    Live(Box<Live>),
    Replayed(Box<Playback>),
}

pub struct Live {
    simulation: Simulation,
    people: usize,
    bots: Vec<Bot>,
    recorder: Option<Recorder>,
}

impl Run {
    pub fn new(current: &CurrentLevel, script: &Script) -> Self {
        let (people, balls, recorded) = match *script {
            Script::Play { people, bots } => (people, people + bots, true),
            Script::Demo { balls, .. } => (0, balls, false),
            Script::Replay(ref replay) => {
                return Self::Replayed(Box::new(Playback::new(replay.clone(), current.stage.clone())));
            }
        };
        let simulation = Simulation::new(current.stage.clone(), Setup::for_level(current.level(), balls));
        Self::Live(Box::new(Live {
            people: people.into(),
            bots: (people..balls).map(|player| Bot::new(current.level(), player, player.into())).collect(),
            recorder: recorded.then(|| Recorder::new(&simulation, &current.source)),
            simulation,
        }))
    }

    /// `None` at the end of a replay.
    pub fn step(&mut self, sticks: &[Input], method: Method) -> Option<Tick> {
        let start = Instant::now();
        let (frame, collision) = match self {
            Self::Live(live) => {
                live.step(sticks, method);
                (live.simulation.frame(), live.simulation.diagnostics())
            }
            Self::Replayed(playback) => {
                playback.set_method(method);
                (playback.step()?, playback.diagnostics())
            }
        };
        Some(Tick { frame, collision, cost: start.elapsed() })
    }

    pub fn frame(&self) -> Frame {
        match self {
            Self::Live(live) => live.simulation.frame(),
            Self::Replayed(playback) => playback.frame(),
        }
    }

    pub fn hash(&self) -> Option<StateHash> {
        match self {
            Self::Live(live) => Some(live.simulation.hash()),
            Self::Replayed(playback) => playback.hash(),
        }
    }

    /// Ends the recording. `None` if there is none, or it is empty.
    pub fn take_replay(&mut self) -> Option<Replay> {
        let Self::Live(live) = self else { return None };
        Some(live.recorder.take()?.replay()).filter(|replay| replay.ticks() > 0)
    }
}

impl Live {
    fn step(&mut self, sticks: &[Input], method: Method) {
        let people = (0..self.people).map(|person| sticks.get(person).copied().unwrap_or_default());
        let inputs: Vec<_> =
            people.chain(self.bots.iter_mut().map(|bot| bot.input(&self.simulation))).collect();
        self.simulation.set_method(method);
        self.simulation.step(&inputs);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&inputs, &self.simulation);
        }
    }
}
