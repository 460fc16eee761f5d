//! The rules of a race: checkpoints in order, laps and places.

mod circuit;

use std::cmp::Ordering;
use std::sync::Arc;

use serde::Serialize;
use tiltlab_level::{Level, Start};

pub(crate) use self::circuit::Circuit;
use crate::movers::Movers;
use crate::player::Player;
use crate::{Event, Input, Outcome, RaceFrame, SPEED_CAP, Stage, TICK, TICK_HZ};

/// Bots take the places that people leave empty.
pub(crate) const BALLS: u8 = 6;
/// After the winner, the rest get half of its time again, and at least this long.
const LEAST_GRACE_TICKS: u32 = 20 * TICK_HZ;
/// In units: how far a ball's place on the line can move in a tick. It runs ahead of a ball inside a turn.
const TRACKING: f32 = 4.0 * SPEED_CAP * TICK;
/// In ball radii a second along the line. A slower ball is going neither way.
const HEADWAY: f32 = 3.0;
/// In ball radii. Less than this is only creeping along a wall.
pub(crate) const PROGRESS: f32 = 10.0;
/// Longer than a rebound lasts.
const WRONG_WAY_TICKS: u32 = TICK_HZ;
/// Holding the button this long asks to be put back at the last checkpoint.
const RECALL_TICKS: u32 = TICK_HZ;

#[derive(Clone, Serialize)]
pub(crate) struct Race {
    #[serde(skip)]
    pub circuit: Arc<Circuit>,
    pub racers: Vec<Racer>,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Racer {
    /// The checkpoints passed since the start line.
    pub passed: u32,
    /// Where the ball is on the circuit's line, counting on from lap to lap.
    pub along: f32,
    /// Where it last made progress or was put down, and the ticks since then.
    furthest: f32,
    pub stalled_ticks: u32,
    backward_ticks: u32,
    button_ticks: u32,
    /// The clock when this lap began.
    lap_began: u32,
    best_lap: Option<u32>,
    /// The clock at the finish, and the share of that tick which had passed.
    finished: Option<(u32, f32)>,
    left: bool,
    place: u8,
}

impl Race {
    /// `None` if the level has no way round.
    pub fn new(stage: &Stage, movers: &Movers, players: &[Player]) -> Option<Self> {
        let circuit = Arc::new(Circuit::new(stage, movers)?);
        let (start, half) = (circuit.mark(0), circuit.line.length() / 2.0);
        let racer = |player: &Player| {
            let along = circuit.line.nearest(player.position, start - half..start + half);
            Racer { along, furthest: along, ..Racer::default() }
        };
        let mut race = Self { racers: players.iter().map(racer).collect(), circuit };
        race.rank();
        Some(race)
    }

    /// Follows a playing ball through a tick. A fall is anything that puts it back at its last checkpoint.
    pub fn judge(
        &mut self,
        level: &Level,
        (index, player, input): (u8, &Player, Input),
        clock: u32,
        events: &mut Vec<Event>,
    ) -> Option<Outcome> {
        let (circuit, racer) = (&*self.circuit, &mut self.racers[usize::from(index)]);
        let count = level.checkpoints.len() as u32;
        let crossing = |number| circuit::crossing(&level.checkpoints[(number % count) as usize], player);
        while let Some(share) = crossing(racer.passed + 1) {
            racer.passed += 1;
            racer.along = circuit.mark(racer.passed);
            if !racer.passed.is_multiple_of(count) {
                events.push(Event::Checkpoint { player: index });
                continue;
            }
            let lap = clock - std::mem::replace(&mut racer.lap_began, clock);
            racer.best_lap = Some(racer.best_lap.map_or(lap, |best| best.min(lap)));
            if racer.passed / count >= level.rules.laps.into() {
                (racer.finished, racer.backward_ticks) = (Some((clock, share)), 0);
                return Some(Outcome::Goal);
            }
            events.push(Event::Lap { player: index, lap: racer.lap(level) });
        }
        racer.track(circuit, player);
        racer.button_ticks = if input.button { racer.button_ticks + 1 } else { 0 };
        // Better to be put back at once than to find out a lap later.
        let missed_one = count > 2 && crossing(racer.passed + 2).is_some();
        (missed_one || racer.button_ticks >= RECALL_TICKS).then_some(Outcome::Fall)
    }

    /// Where a fallen ball is put down: at its last checkpoint.
    pub fn put_back(&mut self, level: &Level, index: usize) -> Start {
        let racer = &mut self.racers[index];
        racer.along = self.circuit.mark(racer.passed);
        (racer.furthest, racer.stalled_ticks) = (racer.along, 0);
        (racer.backward_ticks, racer.button_ticks) = (0, 0);
        let checkpoint = level.checkpoints[racer.passed as usize % level.checkpoints.len()];
        Start { at: checkpoint.at, heading: checkpoint.heading }
    }

    pub fn withdraw(&mut self, index: usize) {
        self.racers[index].left = true;
    }

    /// The clock at which the race ends for those who are still out.
    pub fn deadline(&self) -> Option<u32> {
        let won = self.racers.iter().filter_map(|racer| Some(racer.finished?.0)).min()?;
        Some(won + (won / 2).max(LEAST_GRACE_TICKS))
    }

    /// Those who have finished come first, then the rest by how far they have come, then those who left.
    pub fn rank(&mut self) {
        let reach = |racer: &Racer| racer.along.clamp(f32::MIN, self.circuit.mark(racer.passed + 1));
        let order = |a: &Racer, b: &Racer| match (a.finished, b.finished) {
            (Some(a), Some(b)) => a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => {
                a.left.cmp(&b.left).then(b.passed.cmp(&a.passed)).then(reach(b).total_cmp(&reach(a)))
            }
        };
        let mut ranked: Vec<_> = (0..self.racers.len()).collect();
        ranked.sort_by(|&a, &b| order(&self.racers[a], &self.racers[b]));
        for (place, index) in (1..).zip(ranked) {
            self.racers[index].place = place;
        }
    }
}

impl Racer {
    /// Moves along the line with the ball. Looking only nearby keeps it from jumping where the circuit crosses itself.
    fn track(&mut self, circuit: &Circuit, player: &Player) {
        let within = if player.teleported {
            circuit.mark(self.passed)..circuit.mark(self.passed + 1)
        } else {
            self.along - TRACKING..self.along + TRACKING
        };
        self.along = circuit.line.nearest(player.position, within);

        let headway = player.travel().dot(circuit.line.leg_at(self.along).direction()) / player.radius;
        if headway.abs() > HEADWAY {
            self.backward_ticks = if headway < 0.0 { self.backward_ticks + 1 } else { 0 };
        }
        self.stalled_ticks += 1;
        if self.along > self.furthest + PROGRESS * player.radius {
            (self.furthest, self.stalled_ticks) = (self.along, 0);
        }
    }

    pub fn lap(&self, level: &Level) -> u8 {
        (self.passed / level.checkpoints.len() as u32 + 1).min(level.rules.laps.into()) as u8
    }

    pub fn frame(&self, level: &Level) -> RaceFrame {
        RaceFrame {
            lap: self.lap(level),
            next_checkpoint: (self.passed + 1) % level.checkpoints.len() as u32,
            place: self.place,
            best_lap: self.best_lap,
            wrong_way: self.backward_ticks >= WRONG_WAY_TICKS,
        }
    }
}
