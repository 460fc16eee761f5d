//! Whether the run that has just ended set a record.

use bevy::prelude::*;
use tiltlab_level::{Level, Mode};
use tiltlab_sim::{Outcome, PlayerFrame};

use super::{Measure, Record, Records};
use crate::loading::CurrentLevel;
use crate::messages::t;
use crate::session::Session;

/// Exists while the run [is decided](Session::is_decided).
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdict {
    pub best_time: bool,
    pub best_score: bool,
    pub best_strokes: bool,
    pub best_lap: bool,
    pub best_floors: bool,
    pub ineligible: Option<Reason>,
}

/// Why a run can set no record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Bot,
    Replay,
    Online,
    Rewound,
    /// The DebugWindow held, stepped, slowed, scrubbed or borrowed it.
    TimeControls,
    Coupled,
}

impl Reason {
    pub fn text(self) -> String {
        match self {
            Self::Bot => t!("records.reason.bot"),
            Self::Replay => t!("records.reason.replay"),
            Self::Online => t!("records.reason.online"),
            Self::Rewound => t!("records.reason.rewound"),
            Self::TimeControls => t!("records.reason.time_controls"),
            Self::Coupled => t!("records.reason.coupled"),
        }
    }
}

impl Verdict {
    pub fn is_record(&self) -> bool {
        self.best_time || self.best_score || self.best_strokes || self.best_lap || self.best_floors
    }

    pub(super) fn award(&mut self, measure: Measure) {
        *match measure {
            Measure::Time => &mut self.best_time,
            Measure::Lap => &mut self.best_lap,
            Measure::Score => &mut self.best_score,
            Measure::Strokes => &mut self.best_strokes,
            Measure::Floors => &mut self.best_floors,
        } = true;
    }
}

/// Gives a decided run its verdict, once, and takes it away from one that has been wound back.
pub fn judge(world: &mut World) {
    // A run that is set aside for its replay, or for a comparison, comes back as it was.
    let Some(session) = world.get_resource::<Session>().filter(|session| !session.is_stand_in()) else {
        return;
    };
    if !session.is_decided() {
        world.remove_resource::<Verdict>();
    } else if !world.contains_resource::<Verdict>() {
        enter(world);
    }
}

/// Enters the results of the people who have finished. A run that is left early needs this too.
pub fn enter(world: &mut World) {
    let (session, current) = (world.resource::<Session>(), world.resource::<CurrentLevel>());
    let mut verdict = Verdict { ineligible: session.ineligible(), ..default() };
    let people = if verdict.ineligible.is_none() { session.script.people() } else { 0 };
    let mut results = Vec::new();
    for (player, frame) in (0..).zip(session.latest().frame.players.iter().take(people)) {
        results.extend(measure(current.level(), frame).into_iter().map(|(measure, value)| Record {
            player,
            ..Record::new(current.source.name(), current.source.hash(), measure, value)
        }));
    }
    let mut records = world.resource_mut::<Records>();
    for result in results {
        if records.book.offer(result.clone()) {
            verdict.award(result.measure);
            records.unfiled.push(result);
        }
    }
    world.insert_resource(verdict);
}

fn measure(level: &Level, player: &PlayerFrame) -> Vec<(Measure, u32)> {
    let Some((Outcome::Goal, clock)) = player.outcome else {
        // A bonus floor can't be failed.
        let scored = level.rules.bonus && player.outcome.is_some() && player.score > 0;
        return Vec::from_iter(scored.then_some((Measure::Score, player.score)));
    };
    let lap = player.race.as_ref().and_then(|race| race.best_lap).map(|lap| (Measure::Lap, lap));
    match level.mode {
        Mode::Main | Mode::Lab => vec![(Measure::Time, clock), (Measure::Score, player.score)],
        Mode::Race => std::iter::once((Measure::Time, clock)).chain(lap).collect(),
        Mode::Golf => vec![(Measure::Strokes, player.strokes.into())],
    }
}

#[cfg(test)]
mod tests {
    use tiltlab_level::Rules;
    use tiltlab_sim::RaceFrame;

    use super::*;

    #[test]
    fn each_mode_has_its_measures_and_only_a_bonus_floor_counts_a_fall() {
        let of = |mode, bonus, outcome| {
            let race = (mode == Mode::Race).then(|| RaceFrame { best_lap: Some(20), ..default() });
            let player =
                PlayerFrame { outcome: Some((outcome, 70)), score: 900, strokes: 3, race, ..default() };
            measure(&Level { mode, rules: Rules { bonus, ..default() }, ..default() }, &player)
        };
        assert_eq!(of(Mode::Race, false, Outcome::Goal), [(Measure::Time, 70), (Measure::Lap, 20)]);
        assert_eq!(of(Mode::Golf, false, Outcome::Goal), [(Measure::Strokes, 3)]);
        assert_eq!(of(Mode::Golf, false, Outcome::Timeout), []);
        assert_eq!(of(Mode::Main, false, Outcome::Fall), []);
        assert_eq!(of(Mode::Main, true, Outcome::Fall), [(Measure::Score, 900)]);
    }
}
