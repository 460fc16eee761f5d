//! Golf waits for one player at a time, so a player who takes too long has the stroke played for them.
//!
//! Each peer times its own player, and sends the bot's inputs as theirs. So the rules and replays know nothing of it.

use tiltlab_sim::{Bot, Frame, Input, Simulation, Swing, TICK_HZ};

/// Several times what a careful stroke takes.
const TURN_TICKS: u32 = 60 * TICK_HZ;
/// For a player who ran out of time, and has touched nothing since.
const AWAY_TURN_TICKS: u32 = 5 * TICK_HZ;

#[derive(Default)]
pub struct ShotClock {
    /// The tick at which this player's turn began.
    began: Option<u32>,
    away: bool,
    stand_in: Option<Bot>,
}

impl ShotClock {
    /// The player's own input, unless their time is up.
    pub fn input(&mut self, own: Input, me: u8, shown: &Frame, simulation: &Simulation) -> Input {
        self.away &= own == Input::default();
        if !shown.golf.is_some_and(|golf| golf.turn == me && golf.swing != Swing::Rolling) {
            (self.began, self.stand_in) = (None, None);
            return own;
        }
        let taken = shown.tick.saturating_sub(*self.began.get_or_insert(shown.tick));
        if taken < if self.away { AWAY_TURN_TICKS } else { TURN_TICKS } {
            self.stand_in = None;
            return own;
        }
        self.away = true;
        let new = || Bot::new(simulation.stage().level(), me, shown.tick.into());
        self.stand_in.get_or_insert_with(new).input(simulation)
    }
}
