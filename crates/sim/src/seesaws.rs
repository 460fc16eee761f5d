//! Seesaws. Each is a damped spring, which the weight on it pulls aside.
//!
//! To Rapier one is a mover like any other, so a ball can't be squeezed through it. Its angle is written to its
//! rotation clock, which is what poses it and what a replay's track keeps.

use std::f32::consts::TAU;

use glam::Vec3;
use serde::Serialize;
use tiltlab_level::{Level, MoverId, MoverKind, Seesaw};

use crate::TICK;
use crate::contacts::Part;
use crate::movers::Movers;
use crate::player::Player;
use crate::world::World;

/// The share of critical damping: a plank swings once past level, and settles.
const DAMPING: f32 = 0.6;
/// In radians, and radians/s. A swing that is smaller is over, so that what lies on the plank can sleep.
const STILL: f32 = 1e-4;
/// A ball weighs on what it touches if the normal there rises by more than this.
const UNDERFOOT: f32 = 0.3;

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Swing {
    pub mover: MoverId,
    /// In radians.
    angle: f32,
    /// In radians/s.
    rate: f32,
    /// The weight on it in balls, times its distance from the axis.
    moment: f32,
}

/// One for each seesaw, in the order of the movers.
pub(crate) fn at_rest(level: &Level) -> Vec<Swing> {
    let seesaws = (0..).zip(&level.movers).filter(|(_, mover)| matches!(mover.kind, MoverKind::Seesaw(_)));
    seesaws.map(|(index, _)| Swing { mover: MoverId(index), angle: 0.0, rate: 0.0, moment: 0.0 }).collect()
}

impl Swing {
    /// Swings for a tick, and gives the share of the way from one limit to the other.
    pub fn advance(&mut self, seesaw: &Seesaw) -> f32 {
        let frequency = TAU / seesaw.seconds;
        let aside = seesaw.tip * self.moment - self.angle;
        self.rate += (frequency * aside - 2.0 * DAMPING * self.rate) * frequency * TICK;
        let free = self.angle + self.rate * TICK;
        self.angle = free.clamp(-seesaw.limit, seesaw.limit);
        if self.angle != free || aside.abs().max(self.rate.abs()) < STILL {
            self.rate = 0.0;
        }
        (1.0 + self.angle / seesaw.limit) / 2.0
    }
}

/// Finds what lies on each seesaw, for the coming tick.
pub(crate) fn weigh(level: &Level, movers: &mut Movers, players: &[Player], world: &World) {
    for swing in &mut movers.swings {
        let MoverKind::Seesaw(seesaw) = level.movers[swing.mover].kind else { continue };
        let is_on = |player: &&Player| {
            let mut underfoot = player.touches.iter().filter(|touch| touch.normal.y > UNDERFOOT);
            underfoot
                .any(|touch| matches!(touch.part, Part::Surface(mover) if rides(level, mover, swing.mover)))
        };
        let balls = players.iter().filter(is_on).map(|player| (player.position, 1.0));
        let pose = movers.motions[swing.mover.index()].to;
        let lever = |(at, mass): (Vec3, f32)| (at - pose.translation).cross(Vec3::NEG_Y) * mass;
        let turning: Vec3 = balls.chain(world.props_on(swing.mover)).map(lever).sum();
        swing.moment = turning.dot(pose.rotation * seesaw.axis);
    }
}

/// Whether a mover is `seesaw`, or is carried by it.
fn rides(level: &Level, mover: Option<MoverId>, seesaw: MoverId) -> bool {
    let carrier = |&mover: &MoverId| level.keys[level.movers[mover].position].carrier;
    std::iter::successors(mover, carrier).any(|mover| mover == seesaw)
}
