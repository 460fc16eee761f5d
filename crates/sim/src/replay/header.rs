//! What a list of replays shows of each.

use serde::{Deserialize, Serialize};
use tiltlab_level::{ContentHash, Mode, Source};

use crate::{Frame, Outcome, PHYSICS_VERSION, Simulation};

/// In characters: a file name's usual limit, and more of a title than a list can show.
const LONGEST_NAME: usize = 255;

/// The fields, in this order, are the header of a file of format 2.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplayHeader {
    pub physics_version: u32,
    pub level: ContentHash,
    /// Of the level's file, without folders or extension. Format 1 has no name, title or mode: they are empty and
    /// `Main`.
    pub name: String,
    pub title: String,
    pub mode: Mode,
    /// Those who gave inputs.
    pub players: u8,
    pub ticks: u32,
    /// Of the run. `None` if the recording stops first.
    pub outcome: Option<Outcome>,
    /// The rest is the first player's, as in the last frame.
    pub result: Option<(Outcome, u32)>,
    pub score: u32,
    pub strokes: u8,
    /// In a race.
    pub place: Option<u8>,
}

impl ReplayHeader {
    /// Of a recording of no ticks, of a level with no name.
    pub(super) fn blank(level: ContentHash, players: u8) -> Self {
        Self {
            physics_version: PHYSICS_VERSION,
            level,
            name: String::new(),
            title: String::new(),
            mode: Mode::Main,
            players,
            ticks: 0,
            outcome: None,
            result: None,
            score: 0,
            strokes: 0,
            place: None,
        }
    }

    pub(super) fn new(simulation: &Simulation, source: &Source) -> Self {
        let level = simulation.stage().level();
        let [name, title] =
            [source.name(), &level.title].map(|text| text.chars().take(LONGEST_NAME).collect());
        Self { name, title, mode: level.mode, ..Self::blank(source.hash(), simulation.setup().players) }
    }

    /// Takes in the latest frame.
    pub(super) fn note(&mut self, frame: &Frame) {
        let player = &frame.players[0];
        (self.result, self.score, self.strokes) = (player.outcome, player.score, player.strokes);
        self.place = player.race.map(|race| race.place);
    }
}
