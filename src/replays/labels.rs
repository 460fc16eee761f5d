//! What the browser says about a replay.

use std::path::Path;

use tiltlab_level::Mode;
use tiltlab_sim::{Outcome, PHYSICS_VERSION, ReplayHeader, ready_ticks};

use super::catalogue::Entry;
use super::folder::parse_name;
use crate::messages::{level_title, t};
use crate::records::Measure;
use crate::ui::card::Line;
use crate::ui::list::Row;
use crate::ui::paint::{GREEN, WHITE, YELLOW};
use crate::ui::words;

impl Entry {
    pub fn row(&self) -> Row<Self> {
        let row = Row::new(format!("{}   {}", self.date("%m-%d %H:%M"), self.title()), self.clone());
        row.detail(self.header.as_ref().map(result).unwrap_or_default())
    }

    pub fn card(&self) -> Vec<Line> {
        let line = |name, value| [(WHITE, name), (YELLOW, value)];
        let mut lines =
            vec![line(self.title(), String::new()), line(t!("browser.played"), self.date("%Y-%m-%d %H:%M"))];
        let Ok(header) = &self.header else { return lines };
        lines.push(line(t!("browser.result"), result(header)));
        let facts = [
            (t!("browser.place"), header.place.map(words::place)),
            (t!("browser.score"), (header.score > 0).then(|| header.score.to_string())),
            (t!("browser.players"), (header.players > 1).then(|| header.players.to_string())),
            (t!("browser.length"), Some(words::time(header.ticks))),
            (
                t!("browser.physics"),
                (header.physics_version != PHYSICS_VERSION).then(|| t!("browser.other_physics")),
            ),
        ];
        lines.extend(facts.into_iter().filter_map(|(name, value)| Some(line(name, value?))));
        lines.extend(self.records.iter().map(|record| {
            let (name, value) = match record.measure {
                Measure::Time => (t!("result.best_time"), words::time(record.value)),
                Measure::Lap => (t!("result.best_lap"), words::time(record.value)),
                Measure::Strokes => (t!("result.fewest_strokes"), record.value.to_string()),
                Measure::Score | Measure::Floors => (t!("result.best_score"), record.value.to_string()),
            };
            [(GREEN, name), (GREEN, value)]
        }));
        lines
    }

    /// The level's, or the file's name if the game did not give it.
    fn title(&self) -> String {
        match (parse_name(&self.path), &self.header) {
            // Format 1 has no title.
            (Some((_, level)), Ok(header)) if header.title.is_empty() => level_title(Path::new(level), level),
            (Some(_), Ok(header)) => level_title(Path::new(&header.name), &header.title),
            _ => self.file(),
        }
    }

    /// In local time.
    fn date(&self, format: &str) -> String {
        jiff::Zoned::try_from(self.played).map(|date| date.strftime(format).to_string()).unwrap_or_default()
    }
}

/// The first player's.
fn result(header: &ReplayHeader) -> String {
    let ending =
        header.outcome.map(|outcome| (outcome, header.ticks.saturating_sub(ready_ticks(header.mode))));
    // A fall that a respawn would have undone is no result.
    match header.result.filter(|&(outcome, _)| outcome != Outcome::Fall).or(ending) {
        Some(_) if header.mode == Mode::Golf => t!("result.strokes", strokes = header.strokes),
        Some((Outcome::Goal, clock)) => words::time(clock),
        Some((Outcome::Fall, _)) => t!("browser.fell"),
        Some((Outcome::Timeout, _)) => t!("banner.time_up"),
        None => t!("browser.unfinished"),
    }
}
