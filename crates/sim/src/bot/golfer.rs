//! Playing golf: the caddie's advice, and a hand that is not quite steady.

use glam::Vec2;

use crate::golf::{Advice, Golf, HELD_RATES, METER_TICKS, Step};
use crate::player::Player;
use crate::{Input, camera};

/// In radians, and as a share of the power: the most that a stroke is off.
const UNSTEADINESS: Vec2 = Vec2::new(3_f32.to_radians(), 0.05);
/// In radians: an aim that is near enough.
const TOLERANCE: f32 = 0.2_f32.to_radians();

#[derive(Clone, Copy)]
pub(super) struct Stroke {
    heading: f32,
    /// Of the meter.
    ticks: u32,
    /// The ticks for which it still looks the shot over. They differ, so that a mover is not met the same way twice.
    pondering: u32,
}

impl Stroke {
    /// Each number in `luck` is from 0 to 1.
    pub fn plan(advice: Advice, luck: [f32; 3]) -> Self {
        let error = (Vec2::new(luck[0], luck[1]) * 2.0 - 1.0) * UNSTEADINESS;
        Self {
            heading: advice.heading + error.x,
            ticks: ((METER_TICKS as f32 * advice.power * (1.0 + error.y)).round() as u32).min(METER_TICKS),
            pondering: crate::ticks_in(0.5 + luck[2]),
        }
    }

    pub fn input(&mut self, golf: &Golf, player: &Player) -> Input {
        self.pondering = self.pondering.saturating_sub(1);
        let astray = camera::wrap(player.camera.heading - self.heading);
        let ready = match golf.step {
            // Gently enough not to swing past, even when its inputs arrive late over a network.
            Step::Aiming if astray.abs() > TOLERANCE => {
                return Input::from_stick(astray / (8.0 * HELD_RATES.x), 0.0);
            }
            Step::Aiming => self.pondering == 0,
            Step::Charging { ticks } => ticks >= self.ticks,
            Step::Rolling { .. } | Step::Pausing { .. } => false,
        };
        Input { button: ready && !golf.held, ..Input::default() }
    }
}
