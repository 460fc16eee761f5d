//! What the players are competing at, which is where the modes' rules differ.

use serde::Serialize;
use tiltlab_level::{Level, Mode};

use crate::golf::Golf;
use crate::movers::Movers;
use crate::player::Player;
use crate::race::{self, Race};
use crate::{Frame, Stage};

#[derive(Clone, Serialize)]
pub(crate) enum Contest {
    /// Getting to a goal.
    Floor,
    Race(Race),
    Golf(Golf),
}

/// The balls in a run for this many players. The simulation drives those that have no player.
pub fn balls(mode: Mode, players: u8) -> u8 {
    if mode == Mode::Race { players.max(race::BALLS) } else { players }
}

impl Contest {
    pub fn new(stage: &Stage, movers: &Movers, players: &mut [Player]) -> Self {
        match stage.level().mode {
            Mode::Main | Mode::Lab => Self::Floor,
            Mode::Race => Race::new(stage, movers, players).map_or(Self::Floor, Self::Race),
            Mode::Golf => Self::Golf(Golf::new(stage, movers, players)),
        }
    }

    /// Adds its part to a frame.
    pub fn show(&self, level: &Level, frame: &mut Frame) {
        let players = frame.players.iter_mut().enumerate();
        match self {
            Self::Floor => {}
            Self::Race(race) => {
                players.for_each(|(index, one)| one.race = Some(race.racers[index].frame(level)))
            }
            Self::Golf(golf) => {
                players.for_each(|(index, one)| golf.show(index, one));
                frame.golf = Some(golf.frame());
            }
        }
    }
}
