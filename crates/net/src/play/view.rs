//! What the screen gets: the predicted run with its corrections eased in, each event once, and only confirmed
//! results. Nothing here reaches a simulation.

use glam::Vec3;
use tiltlab_sim::{Event, Frame, Phase, Simulation};

use crate::PREDICTION_WINDOW;

/// The share of a correction that is left after a tick: a tenth after a quarter of a second.
const EASING: f32 = 0.86;
/// In radii. A ball that was further than this from the truth jumps there, and doesn't glide through the stage.
const LONGEST_GLIDE: f32 = 12.0;

pub struct View {
    pub frame: Frame,
    /// As simulated.
    predicted: Frame,
    /// For each player, where it is drawn less where it is.
    offsets: Vec<Vec3>,
    /// The players that have jumped since the last frame.
    jumped: Vec<bool>,
    shown: Vec<Shown>,
    fresh: Vec<Event>,
}

/// An event that has been on the screen.
struct Shown {
    event: Event,
    tick: u32,
    /// A rollback has undone it. When it happens again, even at another tick, it is not new.
    undone: bool,
}

impl View {
    pub fn new(frame: Frame) -> Self {
        let (offsets, jumped) = (vec![Vec3::ZERO; frame.players.len()], vec![false; frame.players.len()]);
        Self { predicted: frame.clone(), frame, offsets, jumped, shown: Vec::new(), fresh: Vec::new() }
    }

    pub fn rewind(&mut self, to: u32) {
        self.shown.iter_mut().for_each(|shown| shown.undone |= shown.tick > to);
    }

    pub fn note_predicted(&mut self, tick: u32, events: &[Event]) {
        for &event in events.iter().filter(|event| !is_result(event)) {
            match self.shown.iter_mut().find(|shown| shown.undone && is_same(shown.event, event)) {
                Some(shown) => (shown.tick, shown.undone) = (tick, false),
                None => {
                    self.shown.push(Shown { event, tick, undone: false });
                    self.fresh.push(event);
                }
            }
        }
    }

    pub fn note_confirmed(&mut self, events: &[Event]) {
        self.fresh.extend(events.iter().copied().filter(is_result));
    }

    /// A rollback has come back to the tick that was last predicted.
    pub fn correct(&mut self, simulation: &Simulation) {
        for (index, (was, is)) in self.predicted.players.iter().zip(simulation.frame().players).enumerate() {
            self.offsets[index] += was.ball.pose.translation - is.ball.pose.translation;
            self.jumped[index] |= self.offsets[index].length() > LONGEST_GLIDE * is.radius;
        }
    }

    /// The prediction has gone a tick further.
    pub fn advance(&mut self, simulation: &Simulation) {
        self.predicted = simulation.frame();
        for (index, player) in self.predicted.players.iter().enumerate() {
            self.jumped[index] |= player.ball.jumped;
            self.offsets[index] *= if self.jumped[index] { 0.0 } else { EASING };
        }
        self.shown.retain(|shown| shown.tick + 2 * PREDICTION_WINDOW > simulation.tick());
    }

    /// Makes the next frame.
    pub fn compose(&mut self, confirmed: &Frame) {
        let before = std::mem::replace(&mut self.frame, self.predicted.clone());
        let frame = &mut self.frame;
        frame.events = std::mem::take(&mut self.fresh);
        if frame.phase == Phase::Over && confirmed.phase != Phase::Over {
            frame.phase = Phase::Rolling;
        }
        for (index, (player, confirmed)) in frame.players.iter_mut().zip(&confirmed.players).enumerate() {
            player.ball.pose.translation += self.offsets[index];
            player.ball.jumped = std::mem::take(&mut self.jumped[index]);
            if player.outcome.is_some() {
                player.outcome = confirmed.outcome;
                // The bonus for the goal is part of the result.
                player.score =
                    if confirmed.outcome.is_some() { confirmed.score } else { before.players[index].score };
            }
        }
    }
}

/// A rollback can change how hard something happened, and it is still the same event.
fn is_same(a: Event, b: Event) -> bool {
    match (a, b) {
        (Event::Impact { player: a, .. }, Event::Impact { player: b, .. })
        | (Event::Stroke { player: a, .. }, Event::Stroke { player: b, .. }) => a == b,
        _ => a == b,
    }
}

fn is_result(event: &Event) -> bool {
    matches!(event, Event::Finished { .. } | Event::Crushed { .. })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_that_a_rollback_only_makes_harder_is_not_shown_again() {
        let events =
            |player, force| [Event::Stroke { player, power: force }, Event::Impact { player, speed: force }];
        let mut view = View::new(Frame::default());
        view.note_predicted(5, &events(0, 0.5));
        view.rewind(3);
        view.note_predicted(6, &[events(1, 0.7), events(0, 0.6)].concat());
        assert_eq!(view.fresh, [events(0, 0.5), events(1, 0.7)].concat());
    }
}
