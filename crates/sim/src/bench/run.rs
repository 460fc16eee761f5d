//! The bot's run of a level, which every side then repeats.

use std::sync::Arc;

use crate::player::Player;
use crate::{Bot, Input, READY_TICKS, Setup, Simulation, Stage, TICK_HZ};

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
    input: Input,
}

impl Run {
    pub fn play(stage: &Arc<Stage>) -> Self {
        let level = stage.level();
        let setup = Setup { players: 1, respawn: true };
        let length = (MOST_BODY_TICKS / (1 + level.props.len())).clamp(1, MOST_TICKS);
        let lead_in = READY_TICKS as usize + if length < MOST_TICKS { LEAD_IN_TICKS } else { 0 };

        let mut simulation = Simulation::new(stage.clone(), setup);
        let mut bot = Bot::new(level, 0, 0);
        let mut ticks = Vec::new();
        while ticks.len() <= lead_in || (ticks.len() < lead_in + length && simulation.outcome().is_none()) {
            let input = bot.input(&simulation);
            ticks.push(Tick { players: simulation.state.players.clone(), input });
            simulation.step(&[input]);
        }
        let measured = ticks.split_off(lead_in);
        Self { stage: stage.clone(), setup, lead_in: ticks, measured }
    }
}

impl Tick {
    /// Puts the player where the bot had it, since other contacts would soon lead it elsewhere, and gives the
    /// input to step with.
    pub fn cue(&self, simulation: &mut Simulation) -> [Input; 1] {
        simulation.state.players.clone_from(&self.players);
        [self.input]
    }

    pub fn play(&self, simulation: &mut Simulation) {
        let inputs = self.cue(simulation);
        simulation.step(&inputs);
    }
}
