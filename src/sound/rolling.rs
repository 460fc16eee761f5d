//! The rumble of a ball: noise that rises with its speed, over the hum of its hollow shell.

use std::f32::consts::TAU;

use super::voice::{BLOCK, BLOCK_SECONDS, Bus, INAUDIBLE, Noise, RATE, TURN, sine};

/// In radians a second: the spin at the top speed on the flat, where the rumble stops growing.
const FULL_SPIN: f32 = 46.0;

/// The share of the way to a new speed that a block goes. It bridges the ticks that a ball spends off a bump.
const RESPONSE: f32 = BLOCK_SECONDS / 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Roll {
    /// In radians a second, and zero off the ground.
    pub spin: f32,
    pub pan: f32,
}

pub struct Rumble {
    spin: f32,
    level: f32,
    /// Of the ball's turning, and of the hum.
    phases: [u32; 2],
    noise: Noise,
    /// The noise, with its hiss smoothed off.
    dulled: f32,
}

impl Rumble {
    pub fn new(seed: u32) -> Self {
        Self { spin: 0.0, level: 0.0, phases: [0; 2], noise: Noise::new(seed), dulled: 0.0 }
    }

    pub fn play(&mut self, roll: Roll, bus: &mut Bus) {
        let target = 0.14 * (roll.spin / FULL_SPIN).min(1.0).powf(0.7);
        if target == 0.0 && self.level < 0.1 * INAUDIBLE {
            return;
        }
        // A ball that leaves the ground goes quiet at the pitch that it had.
        if roll.spin > 0.0 {
            self.spin += (roll.spin.min(1.5 * FULL_SPIN) - self.spin) * RESPONSE;
        }
        let pace = self.spin / FULL_SPIN;
        let mut samples = [0.0; BLOCK];
        self.noise.fill(&mut samples, 130.0 + 420.0 * pace, 1.0);
        // The shell's seam meets the floor twice a turn.
        let steps =
            [2.0 * self.spin / TAU, 62.0 + 70.0 * pace].map(|hertz| (hertz / RATE as f32 * TURN) as u32);
        let slope = (target - self.level) * RESPONSE / BLOCK as f32;
        for sample in &mut samples {
            self.phases = [self.phases[0].wrapping_add(steps[0]), self.phases[1].wrapping_add(steps[1])];
            self.level += slope;
            self.dulled += 0.15 * (*sample - self.dulled);
            *sample =
                (self.dulled + 0.2 * sine(self.phases[1])) * (0.8 + 0.2 * sine(self.phases[0])) * self.level;
        }
        bus.add(&samples, roll.pan, 0.0);
    }
}
