//! One run, live or replayed. Nothing here depends on frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tiltlab_sim::{CollisionDiagnostics, Frame, Input, Method, Playback, Replay, StateHash};

use super::checks::{Checks, Findings};
use super::live::Live;
use crate::loading::CurrentLevel;

/// Who is at the controls.
#[derive(Clone)]
pub enum Script {
    /// Recorded. The people come first among the players.
    Play {
        people: u8,
        bots: u8,
    },
    /// Recorded. One person, who may [rewind](super::rewind).
    Practice,
    /// Bots alone, not recorded. The first balls have views.
    Demo {
        views: u8,
        balls: u8,
    },
    Replay(Arc<Replay>),
    /// A networked match, whose ticks are [relayed](super::relay). This machine has player `me`.
    Match {
        round: u64,
        me: u8,
        first: Arc<Frame>,
    },
}

impl Script {
    /// What runs behind menus.
    pub const BACKDROP: Self = Self::Demo { views: 1, balls: 1 };

    pub fn people(&self) -> usize {
        match *self {
            Self::Play { people, .. } => people.into(),
            Self::Practice | Self::Match { .. } => 1,
            Self::Demo { .. } | Self::Replay(_) => 0,
        }
    }

    pub fn is_networked(&self) -> bool {
        matches!(self, Self::Match { .. })
    }

    /// Outside golf.
    pub(super) fn views(&self) -> usize {
        match self {
            Self::Play { people, .. } => usize::from(*people).max(1),
            Self::Demo { views, .. } => (*views).into(),
            Self::Practice | Self::Replay(_) | Self::Match { .. } => 1,
        }
    }
}

/// What a tick gave, and what it cost.
#[derive(Default)]
pub struct Tick {
    pub frame: Frame,
    pub cost: Duration,
    pub collision: CollisionDiagnostics,
    /// The ticks that the run can go to.
    pub ticks: u32,
    pub findings: Checks<Findings>,
    /// Whether there is play that no replay has yet.
    pub is_unsaved: bool,
}

pub enum Run {
    Live(Box<Live>),
    Replayed(Box<Playback>, Arc<Replay>),
    /// It is played elsewhere, so there is only its first frame here.
    Relayed(Arc<Frame>),
}

impl Run {
    pub fn new(current: &CurrentLevel, script: &Script) -> Self {
        // A lab level is a set scene, so bots take whichever of its starts are left.
        let level = current.level();
        let least = if level.mode == tiltlab_level::Mode::Lab {
            level.starts.len().min(tiltlab_sim::MAX_PLAYERS) as u8
        } else {
            0
        };
        match *script {
            Script::Play { people, bots } => {
                Self::Live(Box::new(Live::new(current, people, least.max(people + bots), true)))
            }
            Script::Practice => Self::Live(Box::new(Live::new(current, 1, least.max(1), true))),
            Script::Demo { balls, .. } => {
                Self::Live(Box::new(Live::new(current, 0, least.max(balls), false)))
            }
            Script::Replay(ref replay) => {
                Self::Replayed(Box::new(Playback::new(replay.clone(), current.stage.clone())), replay.clone())
            }
            Script::Match { ref first, .. } => Self::Relayed(first.clone()),
        }
    }

    /// `None` at the end of a replay.
    pub fn step(&mut self, sticks: &[Input], method: Method, checks: Checks<bool>) -> Option<Tick> {
        let _span = bevy::log::info_span!("simulation").entered();
        let start = Instant::now();
        let (collision, frame, findings) = match self {
            Self::Live(live) => {
                (live.step(sticks, method, checks), live.simulation.frame(), live.checker.findings)
            }
            Self::Replayed(playback, _) => {
                playback.set_method(method);
                let frame = playback.step()?;
                (playback.diagnostics(), frame, Checks::default())
            }
            Self::Relayed(_) => return None,
        };
        let is_unsaved = self.live().is_some_and(|live| live.is_recording());
        Some(Tick { frame, collision, findings, is_unsaved, ticks: self.ticks(), cost: start.elapsed() })
    }

    /// Goes to a tick, or as near as the run has got.
    pub fn seek(&mut self, tick: u32) {
        match self {
            Self::Live(live) => live.seek(tick),
            Self::Replayed(playback, _) => {
                playback.set_method(Method::default());
                playback.seek(tick);
            }
            Self::Relayed(_) => {}
        }
    }

    pub fn ticks(&self) -> u32 {
        match self {
            Self::Live(live) => live.ticks(),
            Self::Replayed(_, replay) => replay.ticks(),
            Self::Relayed(_) => 0,
        }
    }

    /// With any that a loan has added.
    pub fn ticks_playable(&self) -> u32 {
        if let Self::Live(live) = self { live.ticks_playable() } else { self.ticks() }
    }

    pub fn frame(&self) -> Frame {
        match self {
            Self::Live(live) => live.simulation.frame(),
            Self::Replayed(playback, _) => playback.frame(),
            Self::Relayed(first) => Frame::clone(first),
        }
    }

    pub fn hash(&self) -> Option<StateHash> {
        match self {
            Self::Live(live) => Some(live.simulation.hash()),
            Self::Replayed(playback, _) => playback.hash(),
            Self::Relayed(_) => None,
        }
    }

    pub fn live(&mut self) -> Option<&mut Live> {
        if let Self::Live(live) = self { Some(live) } else { None }
    }
}
