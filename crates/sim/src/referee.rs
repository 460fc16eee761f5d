//! The rules that every mode shares: how a player's run ends, who comes back, and when it is all over.

use crate::contest::Contest;
use crate::player::Player;
use crate::simulation::State;
use crate::spawn::{spawn, start_of};
use crate::{Event, Input, Outcome, Setup, Stage, TICK_HZ, elements};
use tiltlab_level::Level;

/// A second: long enough to see the ball go.
const RESPAWN_TICKS: u32 = 60;
const POINTS_PER_SECOND_LEFT: u64 = 100;

impl State {
    /// Ends the runs that are over, and brings back the balls that are due.
    pub(crate) fn judge(&mut self, stage: &Stage, setup: Setup, inputs: &[Input]) {
        let level = stage.level();
        let will_return =
            |player: &Player| setup.respawn && matches!(player.outcome, Some((Outcome::Fall, _)));
        for (index, &input) in inputs.iter().enumerate().take(self.players.len()) {
            let player = &self.players[index];
            if player.is_loose() {
                if let Some(outcome) = self.outcome_of(level, index, input) {
                    self.finish(level, index, outcome);
                } else if elements::teleport(level, &self.movers, &mut self.players[index]) {
                    self.events.push(Event::Teleport { player: index as u8 });
                }
            } else if will_return(player) && player.idle_ticks >= RESPAWN_TICKS {
                self.respawn(stage, index);
            }
            let (player, left) = (&self.players[index], input == Input::ABSENT);
            if (left || self.ticks_left() == Some(0)) && (player.is_playing() || will_return(player)) {
                if left && let Contest::Race(race) = &mut self.contest {
                    race.withdraw(index);
                }
                self.finish(level, index, Outcome::Timeout);
            }
        }

        match &mut self.contest {
            Contest::Floor => {}
            Contest::Race(race) => {
                race.rank();
                self.elements.time_limit = self.elements.time_limit.into_iter().chain(race.deadline()).min();
            }
            Contest::Golf(golf) => golf.pass_turn(stage, &self.movers, &mut self.players, &mut self.events),
        }

        if self.players.iter().all(|player| !player.is_playing() && !will_return(player)) {
            let players = &self.players[..setup.players.into()];
            let anyone = |wanted| players.iter().any(|p| p.outcome.is_some_and(|(had, _)| had == wanted));
            self.outcome = [Outcome::Goal, Outcome::Timeout, Outcome::Fall].into_iter().find(|&o| anyone(o));
        }
    }

    /// How a ball's way through this tick ends its run, if it does.
    fn outcome_of(&mut self, level: &Level, index: usize, input: Input) -> Option<Outcome> {
        let Self { contest, elements, movers, players, events, clock, .. } = self;
        let (number, player) = (index as u8, &mut players[index]);
        let outcome = elements.outcome(level, movers, player);
        let fall = outcome.filter(|&outcome| outcome == Outcome::Fall);
        match contest {
            Contest::Floor => outcome
                .inspect(|_| player.skip = elements.goal(level, movers, player).map_or(0, |goal| goal.skip)),
            Contest::Race(race) => race.judge(level, (number, player, input), *clock, events).or(fall),
            Contest::Golf(golf) => golf.judge(level, movers, (number, player, fall.is_some()), events),
        }
    }

    fn finish(&mut self, level: &Level, index: usize, outcome: Outcome) {
        let cleared = outcome == Outcome::Goal && matches!(self.contest, Contest::Floor);
        let bonus = if cleared { self.clear_bonus() } else { 0 };
        if let Contest::Golf(golf) = &mut self.contest {
            golf.finish(level, index, outcome);
        }
        let player = &mut self.players[index];
        player.score = player.score.saturating_add(bonus);
        player.finish(outcome, self.clock);
        if player.crushed && outcome == Outcome::Fall {
            self.events.push(Event::Crushed { player: index as u8 });
        }
        self.events.push(Event::Finished { player: index as u8, outcome });
    }

    /// Points for the time left, doubled if that is over half of it.
    fn clear_bonus(&self) -> u32 {
        let left = self.ticks_left().unwrap_or(0);
        let points = u64::from(left) * POINTS_PER_SECOND_LEFT / u64::from(TICK_HZ);
        (if left > self.clock { 2 * points } else { points }).try_into().unwrap_or(u32::MAX)
    }

    fn respawn(&mut self, stage: &Stage, index: usize) {
        let start = match &mut self.contest {
            Contest::Race(race) => race.put_back(stage.level(), index),
            _ => start_of(stage.level(), index),
        };
        let mut fresh = spawn(stage, &self.movers, start, &self.players);
        let player = &mut self.players[index];
        (fresh.bananas, fresh.score, fresh.jumped) = (player.bananas, player.score, true);
        *player = fresh;
        self.events.push(Event::Respawn { player: index as u8 });
    }
}
