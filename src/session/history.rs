//! The run so far, kept so that it can be gone back into.

use tiltlab_sim::{Bot, Input, Simulation, Snapshot, TICK_HZ};

/// When there are this many keyframes, every other one goes, so that a long run takes no more memory.
const MOST_KEYFRAMES: usize = 48;

pub struct History {
    players: usize,
    /// Each tick's, for one player after another.
    inputs: Vec<Input>,
    /// In order, from tick 0.
    keyframes: Vec<Keyframe>,
    /// The ticks between keyframes.
    period: u32,
}

pub struct Keyframe {
    pub tick: u32,
    pub snapshot: Snapshot,
    pub bots: Vec<Bot>,
}

impl History {
    pub fn new(simulation: &Simulation, bots: &[Bot]) -> Self {
        let players = simulation.setup().players.into();
        let mut history = Self { players, inputs: Vec::new(), keyframes: Vec::new(), period: TICK_HZ };
        history.add_keyframe(simulation, bots);
        history
    }

    pub fn ticks(&self) -> u32 {
        (self.inputs.len() / self.players) as u32
    }

    /// Of the step that starts at `tick`, if it has been played.
    pub fn inputs(&self, tick: u32) -> Option<&[Input]> {
        self.inputs.chunks(self.players).nth(tick as usize)
    }

    /// The inputs of the first `ticks` ticks, one player after another.
    pub fn inputs_until(&self, ticks: u32) -> &[Input] {
        &self.inputs[..ticks as usize * self.players]
    }

    /// Call it after each new step.
    pub fn push(&mut self, inputs: &[Input], simulation: &Simulation, bots: &[Bot]) {
        self.inputs.extend(inputs);
        if simulation.tick().is_multiple_of(self.period) {
            self.add_keyframe(simulation, bots);
        }
    }

    /// Makes the simulation's present tick quick to return to, for a while.
    pub fn add_keyframe(&mut self, simulation: &Simulation, bots: &[Bot]) {
        if self.keyframes.len() >= MOST_KEYFRAMES {
            self.period = self
                .period
                .max((self.ticks() / MOST_KEYFRAMES as u32 / TICK_HZ + 1).next_power_of_two() * TICK_HZ);
            self.keyframes.retain(|keyframe| keyframe.tick.is_multiple_of(self.period));
        }
        let tick = simulation.tick();
        if let Err(at) = self.keyframes.binary_search_by_key(&tick, |keyframe| keyframe.tick) {
            self.keyframes
                .insert(at, Keyframe { tick, snapshot: simulation.snapshot(), bots: bots.to_vec() });
        }
    }

    /// The last at or before `tick`.
    pub fn keyframe(&self, tick: u32) -> &Keyframe {
        &self.keyframes[self.keyframes.partition_point(|keyframe| keyframe.tick <= tick) - 1]
    }

    /// Forgets all after `tick`.
    pub fn truncate(&mut self, tick: u32) {
        self.inputs.truncate(tick as usize * self.players);
        self.keyframes.retain(|keyframe| keyframe.tick <= tick);
    }
}
