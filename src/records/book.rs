//! The records file: one entry for each thing measured on each version of a level or a course.

use serde::{Deserialize, Serialize};
use tiltlab_level::ContentHash;
use tiltlab_sim::PHYSICS_VERSION;

use crate::storage::{Hex, Version};

/// A misspelt field is refused, since the next save would drop it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Book {
    version: Version<1>,
    pub records: Vec<Record>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// Of the level or the course. It is `content` that tells them apart.
    pub name: String,
    pub measure: Measure,
    pub value: u32,
    /// A file in the replays folder. A course has none.
    pub replay: Option<String>,
    /// Who set it, among the replay's players.
    pub player: u8,
    pub physics: u32,
    pub content: Hex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// In ticks, as is a lap.
    Time,
    Lap,
    Score,
    Strokes,
    /// Cleared in one go at a course.
    Floors,
}

impl Record {
    pub fn new(name: &str, content: ContentHash, measure: Measure, value: u32) -> Self {
        let (name, content) = (name.into(), Hex(content));
        Self { name, measure, value, replay: None, player: 0, physics: PHYSICS_VERSION, content }
    }

    fn key(&self) -> (Hex, u32, Measure) {
        (self.content, self.physics, self.measure)
    }

    fn beats(&self, other: &Self) -> bool {
        match self.measure {
            Measure::Time | Measure::Lap | Measure::Strokes => self.value < other.value,
            Measure::Score | Measure::Floors => self.value > other.value,
        }
    }
}

impl Book {
    /// With this release's physics.
    pub fn get(&self, content: ContentHash, measure: Measure) -> Option<&Record> {
        self.records.iter().find(|record| record.key() == (Hex(content), PHYSICS_VERSION, measure))
    }

    /// Enters a result if it is the best so far, and says whether it was. A tie stays with whoever was first, but
    /// gives its replay to a record that has none.
    pub fn offer(&mut self, result: Record) -> bool {
        let Some(held) = self.records.iter_mut().find(|held| held.key() == result.key()) else {
            self.records.push(result);
            return true;
        };
        let better = result.beats(held);
        if better || result.value == held.value && held.replay.is_none() {
            *held = result;
        }
        better
    }

    pub fn merge(&mut self, records: impl IntoIterator<Item = Record>) {
        records.into_iter().for_each(|record| _ = self.offer(record));
    }
}
