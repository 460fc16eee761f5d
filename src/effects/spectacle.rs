//! All the effects of one run, from moment to moment.

use std::ops::Range;
use std::sync::Arc;

use bevy::prelude::*;
use rand::SeedableRng;
use rand_pcg::Pcg32;
use tiltlab_sim::{Event, Frame, Stage};

use super::Clatter;
use super::bits::Bits;
use super::bursts::Bursts;
use super::physics::Physics;
use super::scatter::Scatter;
use crate::math::ToBevy;

/// In seconds. A frame is one step if it can be, so that the balls and movers are just where they are drawn.
/// Less than the shortest is saved up.
const STEPS: Range<f32> = 0.002..0.04;

/// A frame that needs more leaves the effects behind, and doesn't make the next one slower still.
const MOST_STEPS: u32 = 2;

pub struct Moment<'a> {
    pub frame: &'a Frame,
    /// Of the run.
    pub seconds: f32,
    /// The players that have views.
    pub viewed: Range<usize>,
}

pub struct Spectacle {
    pub bits: Bits,
    pub scatter: Scatter,
    /// Only while there is a body, so that nothing is stepped or kept in between.
    pub physics: Option<Box<Physics>>,
    /// The hardest knock since it was last taken.
    pub clatter: Option<Clatter>,
    pub budget: usize,
    stage: Arc<Stage>,
    bursts: Bursts,
    random: Pcg32,
    /// The last moment, and where the balls were then.
    seconds: Option<f32>,
    balls: Vec<Vec3>,
}

impl Spectacle {
    pub fn new(stage: Arc<Stage>) -> Self {
        Self {
            bits: Bits::default(),
            scatter: Scatter::new(stage.level()),
            physics: None,
            clatter: None,
            budget: 0,
            stage,
            bursts: Bursts::default(),
            random: Pcg32::seed_from_u64(0),
            seconds: None,
            balls: Vec::new(),
        }
    }

    pub fn bodies(&self) -> usize {
        self.bits.len() + self.scatter.loose()
    }

    /// Returns whether anything looks different.
    pub fn advance(&mut self, moment: &Moment, events: &[Event], budget: usize) -> bool {
        let mut changed = self.seconds.is_none() || budget != self.budget;
        self.budget = budget;
        if let Some(physics) = &mut self.physics {
            while self.bits.len() + self.scatter.loose() > budget {
                _ = self.bits.remove_oldest(physics) || self.scatter.give_up_oldest(physics, 0.0);
            }
        }
        if budget > 0 {
            events.iter().for_each(|&event| self.bursts.start(event, moment, self.stage.level(), budget));
        } else {
            self.bursts = Bursts::default();
        }

        let elapsed = moment.seconds - *self.seconds.get_or_insert(moment.seconds);
        if elapsed.abs() < STEPS.start && !self.balls.is_empty() {
            return changed;
        }
        self.seconds = Some(moment.seconds);
        if elapsed > 0.0 && budget > 0 {
            changed |= self.play(moment.frame, elapsed);
        }
        self.balls.clear();
        self.balls.extend(moment.frame.players.iter().map(|player| player.ball.pose.translation.to_bevy()));
        if self.bodies() == 0 {
            self.physics = None;
        }
        changed
    }

    fn play(&mut self, frame: &Frame, elapsed: f32) -> bool {
        let disturbed = self.scatter.disturbed(&self.stage, frame, &self.balls);
        if self.physics.is_none() && self.bursts.is_empty() && disturbed.is_empty() {
            return false;
        }
        let physics = self.physics.get_or_insert_with(|| {
            Box::new(Physics::new(self.stage.clone(), frame, &self.balls, self.scatter.largest))
        });
        self.scatter.loosen(disturbed, physics, &mut self.bits, self.budget);

        let steps = ((elapsed / STEPS.end).ceil() as u32).min(MOST_STEPS);
        let seconds = (elapsed / steps as f32).min(STEPS.end);
        let played = seconds * steps as f32;
        for steps_left in (1..=steps).rev() {
            physics.step(frame, seconds, steps_left);
        }
        self.bits.follow(physics, played);
        if let Some((at, speed)) = self.scatter.follow(physics, played, &mut self.random) {
            let apart = |player: &usize| self.balls[*player].distance(at);
            let nearest = (0..self.balls.len()).min_by(|a, b| apart(a).total_cmp(&apart(b)));
            self.clatter = nearest.map(|player| Clatter { player: player as u8, speed });
        }

        // Last, because they start from where the balls are now.
        let room = self.budget - self.scatter.loose();
        self.bursts.fire(&self.stage, frame, played, &mut self.random, |launch, random| {
            if self.bits.len() < room || self.bits.remove_oldest(physics) {
                self.bits.add(launch, physics, random);
            }
        });
        true
    }
}
