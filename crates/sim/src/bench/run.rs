//! The bot's run of a level, which every side then repeats.

use std::sync::Arc;
use std::time::Duration;

use super::stopwatch::lap;
use crate::contest::Contest;
use crate::player::Player;
use crate::{Bot, Input, Outcome, Setup, Simulation, Stage, TICK_HZ, ready_ticks};

/// The longest run that is measured.
const MOST_TICKS: usize = 30 * TICK_HZ as usize;
/// Ticks times loose bodies. It shortens the run of a crowded level, to keep the benchmark to a few seconds.
const MOST_BODY_TICKS: usize = 60_000;
/// A shortened run starts this late, so that it isn't spent watching the crowd fall.
const LEAD_IN_TICKS: usize = 3 * TICK_HZ as usize;

pub struct Run {
    pub stage: Arc<Stage>,
    pub setup: Setup,
    /// The ticks before measuring starts.
    pub lead_in: Vec<Tick>,
    pub measured: Vec<Tick>,
}

pub struct Tick {
    players: Vec<Player>,
    contest: Contest,
    inputs: Vec<Input>,
}

impl Run {
    /// It stops when the first bot is out for good.
    pub fn play(stage: &Arc<Stage>, players: u8) -> Self {
        let level = stage.level();
        let setup = Setup { players, respawn: true };
        let length = (MOST_BODY_TICKS / (1 + level.props.len())).clamp(1, MOST_TICKS);
        let lead_in = ready_ticks(level.mode) as usize + if length < MOST_TICKS { LEAD_IN_TICKS } else { 0 };

        let mut simulation = Simulation::new(stage.clone(), setup);
        let mut bots: Vec<_> = (0..players).map(|player| Bot::new(level, player, 0)).collect();
        let is_out = |player: &Player| player.outcome.is_some_and(|(outcome, _)| outcome != Outcome::Fall);
        let mut ticks = Vec::new();
        while ticks.len() <= lead_in
            || (ticks.len() < lead_in + length && !simulation.state.players.iter().any(is_out))
        {
            let inputs: Vec<_> = bots.iter_mut().map(|bot| bot.input(&simulation)).collect();
            let (players, contest) = (simulation.state.players.clone(), simulation.state.contest.clone());
            simulation.step(&inputs);
            ticks.push(Tick { players, contest, inputs });
        }
        let measured = ticks.split_off(lead_in);
        Self { stage: stage.clone(), setup, lead_in: ticks, measured }
    }
}

impl Tick {
    /// Puts the players where the bots had them, since other contacts would soon lead them elsewhere, and gives
    /// the inputs to step with.
    fn cue(&self, simulation: &mut Simulation) -> &[Input] {
        simulation.state.players.clone_from(&self.players);
        simulation.state.contest.clone_from(&self.contest);
        &self.inputs
    }

    pub fn time(&self, simulation: &mut Simulation) -> Duration {
        let inputs = self.cue(simulation);
        lap(|| simulation.step(inputs))
    }

    pub fn play(&self, simulation: &mut Simulation) {
        let inputs = self.cue(simulation);
        simulation.step(inputs);
    }
}
