//! Turns the time that frames take into ticks.

use std::time::Duration;

use bevy::prelude::*;
use tiltlab_sim::TICK_HZ;

pub const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICK_HZ as u64);

/// The most ticks that one frame makes up for: a quarter of a second. The rest of a stall is forgotten.
const MAX_CATCH_UP: u32 = 15;

#[derive(Resource, Clone, Debug)]
pub struct Clock {
    /// Always less than a tick.
    owed: Duration,
}

impl Default for Clock {
    /// Starts half way, so that jitter in frames of about one or two ticks doesn't cross a tick's edge.
    fn default() -> Self {
        Self { owed: TICK / 2 }
    }
}

impl Clock {
    /// Returns the ticks that are due.
    pub fn advance(&mut self, elapsed: Duration) -> u32 {
        let owed = self.owed + elapsed.min(MAX_CATCH_UP * TICK);
        let due = (owed.as_nanos() / TICK.as_nanos()) as u32;
        self.owed = owed - due * TICK;
        due
    }

    /// How far the present is from the last tick to the next.
    pub fn fraction(&self) -> f32 {
        self.owed.div_duration_f32(TICK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_frame_rate_gives_sixty_ticks_a_second() {
        for rate in [5, 24, 30, 59, 60, 75, 144, 1000] {
            let mut clock = Clock::default();
            let ticks: u32 = (0..100 * rate).map(|_| clock.advance(Duration::from_secs(1) / rate)).sum();
            assert_eq!(ticks, 6000, "at {rate} frames a second");
        }
    }

    #[test]
    fn thirty_uneven_frames_a_second_run_two_ticks_each() {
        let mut clock = Clock::default();
        for micros in [31_000, 35_667, 34_000, 32_666].repeat(100) {
            assert_eq!(clock.advance(Duration::from_micros(micros)), 2);
        }
    }

    #[test]
    fn a_stall_is_not_made_up_for_later() {
        let mut clock = Clock::default();
        assert_eq!(clock.advance(Duration::from_secs(10)), MAX_CATCH_UP);
        assert_eq!(clock.advance(TICK), 1);
    }
}
