//! The rules of a course: what each floor's result does to lives, score and the way on.

use tiltlab_sim::{Outcome, PlayerFrame};

/// With the one in play.
const LIVES: u32 = 4;
const CONTINUES: u32 = 3;
const BANANAS_FOR_A_LIFE: u32 = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub floor: usize,
    pub floors: usize,
    pub lives: u32,
    pub continues: u32,
    /// Toward the next life. Only those of a floor that is left behind count, so falling gains nothing.
    pub bananas: u32,
    pub score: u32,
}

/// What follows a floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Onward,
    Complete,
    Again,
    /// The last life is gone, and there is a continue to use.
    Continue,
    GameOver,
}

impl Progress {
    pub fn new(floors: usize) -> Self {
        Self { floor: 0, floors, lives: LIVES, continues: CONTINUES, bananas: 0, score: 0 }
    }

    /// A bonus floor is left behind however it ends.
    pub fn finish(&mut self, player: &PlayerFrame, bonus: bool) -> Step {
        if !bonus && !matches!(player.outcome, Some((Outcome::Goal, _))) {
            self.lives -= 1;
            return match (self.lives, self.continues) {
                (1.., _) => Step::Again,
                (0, 1..) => Step::Continue,
                (0, 0) => Step::GameOver,
            };
        }
        // A warp pays for the floors that it skips as if each had gone as well.
        let passed = 1 + u32::from(player.skip);
        self.score = self.score.saturating_add(player.score.saturating_mul(passed));
        self.bananas += player.bananas;
        self.lives += self.bananas / BANANAS_FOR_A_LIFE;
        self.bananas %= BANANAS_FOR_A_LIFE;
        self.floor = self.floors.min(self.floor + passed as usize);
        if self.floor == self.floors { Step::Complete } else { Step::Onward }
    }

    /// Goes on from the same floor, with the score back at nothing.
    pub fn use_continue(&mut self) {
        *self = Self { floor: self.floor, continues: self.continues - 1, ..Self::new(self.floors) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ended(outcome: Outcome, bananas: u32, skip: u8) -> PlayerFrame {
        PlayerFrame { outcome: Some((outcome, 60)), bananas, score: 1000, skip, ..Default::default() }
    }

    #[test]
    fn falls_use_up_lives_and_then_continues() {
        let mut progress = Progress::new(8);
        assert_eq!(progress.finish(&ended(Outcome::Goal, 5, 0), false), Step::Onward);
        for last in [Step::Continue, Step::Continue, Step::Continue, Step::GameOver] {
            let steps = [Outcome::Fall, Outcome::Timeout, Outcome::Fall, Outcome::Fall]
                .map(|outcome| progress.finish(&ended(outcome, 99, 0), false));
            assert_eq!(steps, [Step::Again, Step::Again, Step::Again, last]);
            if last == Step::Continue {
                progress.use_continue();
                assert_eq!((progress.floor, progress.lives, progress.score), (1, 4, 0));
            }
        }
    }

    #[test]
    fn a_hundred_bananas_give_a_life_and_a_bonus_floor_takes_none() {
        let mut progress = Progress::new(8);
        progress.finish(&ended(Outcome::Goal, 70, 0), false);
        assert_eq!(progress.finish(&ended(Outcome::Fall, 45, 0), true), Step::Onward);
        assert_eq!((progress.floor, progress.lives, progress.bananas, progress.score), (2, 5, 15, 2000));
    }

    #[test]
    fn a_warp_skips_floors_and_stops_at_the_end() {
        let mut progress = Progress::new(5);
        assert_eq!(progress.finish(&ended(Outcome::Goal, 0, 2), false), Step::Onward);
        assert_eq!((progress.floor, progress.score), (3, 3000));
        assert_eq!(progress.finish(&ended(Outcome::Goal, 0, 9), false), Step::Complete);
        assert_eq!(progress.floor, 5);
    }
}
