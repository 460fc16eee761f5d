//! A round of golf: every bundled hole in turn, on one scorecard.

use std::path::PathBuf;

use bevy::prelude::*;
use tiltlab_level::{Level, Mode};
use tiltlab_sim::Frame;

use crate::loading::{self, CurrentLevel};
use crate::records::{self, Verdict};
use crate::session::{Script, Session};

/// Exists while one is played.
#[derive(Resource)]
pub struct Round {
    pub holes: Vec<PathBuf>,
    /// The holes that are finished.
    pub card: Vec<Hole>,
    /// Once the last hole is played.
    pub verdict: Verdict,
    /// The run that was counted last.
    settled: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hole {
    pub par: u8,
    /// By player.
    pub strokes: Vec<u8>,
}

impl Hole {
    pub fn of(level: &Level, frame: &Frame) -> Self {
        Self { par: level.rules.par, strokes: frame.players.iter().map(|player| player.strokes).collect() }
    }

    /// A player's strokes over several holes, and how many that is above par.
    pub fn total(holes: &[Self], player: usize) -> (u32, i32) {
        let sum = |of: &dyn Fn(&Self) -> u8| holes.iter().map(|hole| u32::from(of(hole))).sum::<u32>();
        let strokes = sum(&|hole| hole.strokes[player]);
        (strokes, strokes as i32 - sum(&|hole| hole.par) as i32)
    }
}

impl Round {
    pub fn holes() -> Vec<String> {
        let holes = tiltlab_level::bundled().into_iter().filter(|level| level.mode == Mode::Golf);
        holes.map(|hole| hole.name).collect()
    }

    pub fn start(world: &mut World, script: Script) {
        let holes: Vec<PathBuf> = Self::holes().into_iter().map(Into::into).collect();
        records::begin_course(world, records::GOLF_ROUND);
        loading::start(world, holes[0].clone(), script);
        world.insert_resource(Self { holes, card: Vec::new(), verdict: default(), settled: None });
    }

    pub fn next_hole(&self) -> Option<&PathBuf> {
        self.holes.get(self.card.len())
    }
}

pub fn settle(
    mut commands: Commands,
    mut round: ResMut<Round>,
    session: Res<Session>,
    current: Res<CurrentLevel>,
) {
    if round.settled.replace(session.number()) == Some(session.number()) {
        return;
    }
    round.card.push(Hole::of(current.level(), &session.latest().frame));
    let best = (0..session.script.people()).map(|person| Hole::total(&round.card, person).0).min();
    if let (None, Some(strokes)) = (round.next_hole(), best) {
        commands.queue(move |world: &mut World| {
            world.resource_mut::<Round>().verdict = records::submit_round(world, strokes)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_count_against_par() {
        let card = [Hole { par: 3, strokes: vec![2, 5] }, Hole { par: 4, strokes: vec![4, 4] }];
        assert_eq!([0, 1].map(|player| Hole::total(&card, player)), [(6, -1), (9, 2)]);
    }
}
