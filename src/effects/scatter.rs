//! Scenery that scatters. A piece has a body only from just before it is hit until it lies still again, so a
//! level may have more pieces than the budget has bodies, and they cost nothing while they stand.

use bevy::math::bounding::{Aabb3d, BoundingVolume};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_rapier3d::rapier::prelude::{ColliderBuilder, RigidBodyBuilder, RigidBodyHandle};
use rand::RngExt;
use rand_pcg::Pcg32;
use tiltlab_level::{Level, Prop, PropShape};
use tiltlab_sim::{Frame, Pose, Stage};

use super::bits::{Bits, direction};
use super::ground::{self, cell_of, cells_in};
use super::physics::{Layer, Physics, to_pose};
use crate::math::{ToBevy, to_sim};

/// Of the grid that finds standing pieces, in ball radii.
const CELL: f32 = 6.0;

/// In ball radii a second: what disturbs the pieces in the way, and a gain of speed that counts as a knock.
const STIRRING: f32 = 1.5;
const KNOCK: f32 = 7.0;

/// The share of a knock that goes upward. A light thing that only slid away would be no fun to hit.
const LOFT: f32 = 0.55;

/// How far ahead of a moving piece others are loosened, in seconds. It is a slow frame.
const WARNING: f32 = 0.05;

/// A piece that has been loose for this many seconds gives way to a new one when the budget is spent.
const HAD_ITS_TURN: f32 = 0.4;

/// The most pieces that come loose in a frame.
const MOST_AT_ONCE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Standing,
    Loose,
    Gone,
}

pub struct Piece {
    pub place: Transform,
    pub state: State,
    /// From its centre to its furthest point.
    reach: f32,
}

struct Loose {
    piece: usize,
    body: RigidBodyHandle,
    /// In seconds.
    age: f32,
    /// The greatest so far, in units/s.
    speed: f32,
}

pub struct Scatter {
    /// In the level's order.
    pub pieces: Vec<Piece>,
    pub largest: f32,
    /// Oldest first.
    loose: Vec<Loose>,
    cell: f32,
    /// By the cell of their centre.
    standing: HashMap<IVec3, Vec<usize>>,
    /// Those to loosen next.
    stirred: Vec<usize>,
    movers: Vec<Transform>,
}

impl Scatter {
    pub fn new(level: &Level) -> Self {
        let piece = |prop: &Prop| Piece {
            place: Pose::from_parts(prop.at, prop.rotation).to_bevy(),
            state: State::Standing,
            reach: if let PropShape::Ball { radius } = prop.shape {
                radius
            } else {
                prop.shape.half_extents().length()
            },
        };
        let pieces: Vec<_> = level.scatter.iter().map(piece).collect();
        let largest = pieces.iter().map(|piece| piece.reach).fold(0.0, f32::max);
        let thrown = (0..pieces.len()).filter(|&index| level.scatter[index].velocity.length() > 0.0);
        let mut scatter = Self {
            stirred: thrown.collect(),
            pieces,
            largest,
            loose: Vec::new(),
            cell: (CELL * level.physics.ball_radius).max(2.0 * largest),
            standing: default(),
            movers: Vec::new(),
        };
        (0..scatter.pieces.len()).for_each(|index| scatter.stand(index));
        scatter
    }

    pub fn loose(&self) -> usize {
        self.loose.len()
    }

    fn stand(&mut self, index: usize) {
        self.pieces[index].state = State::Standing;
        self.standing
            .entry(cell_of(self.pieces[index].place.translation, self.cell))
            .or_default()
            .push(index);
    }

    /// Adds the standing pieces in or near a box that pass a test.
    fn find(&self, region: Aabb3d, found: &mut Vec<usize>, test: impl Fn(&Piece) -> bool) {
        let region = region.grow(Vec3::splat(self.largest));
        let wanted = |&index: &usize| {
            let (piece, at) = (&self.pieces[index], self.pieces[index].place.translation.into());
            piece.state == State::Standing && region.closest_point(at) == at && test(piece)
        };
        if (Vec3::from(region.max - region.min) / self.cell + 1.0).element_product()
            > self.pieces.len() as f32
        {
            found.extend((0..self.pieces.len()).filter(wanted));
        } else {
            let cells = cells_in(region, self.cell).filter_map(|cell| self.standing.get(&cell));
            found.extend(cells.flatten().copied().filter(wanted));
        }
    }

    /// Adds the standing pieces that a sphere meets on its way.
    fn sweep(&self, from: Vec3, to: Vec3, radius: f32, found: &mut Vec<usize>) {
        let region = Aabb3d::new(from.midpoint(to), (to - from).abs() / 2.0 + radius);
        let path = Segment3d::new(from, to);
        self.find(region, found, |piece| {
            path.closest_point(piece.place.translation).distance(piece.place.translation)
                < radius + piece.reach
        });
    }

    /// The standing pieces that something is about to move, now that the balls have come from `balls`.
    pub fn disturbed(&mut self, stage: &Stage, frame: &Frame, balls: &[Vec3]) -> Vec<usize> {
        let mut found = std::mem::take(&mut self.stirred);
        if self.pieces.is_empty() {
            return found;
        }
        for (&from, player) in balls.iter().zip(&frame.players) {
            let to = player.ball.pose.translation.to_bevy();
            if from != to && !player.ball.jumped {
                // Half as much again takes in the plough's skirt.
                self.sweep(from, to, 1.5 * player.radius, &mut found);
            }
        }
        for ((mover, pose), was) in ground::movers(frame).zip(&self.movers) {
            let moving = pose != *was || ground::belt(&stage.level().movers[mover]).is_some();
            let Some(bounds) = ground::bounds(stage, Some(mover)).filter(|_| moving) else { continue };
            let travel = pose.translation.distance(was.translation);
            let region = bounds.grow(Vec3::splat(travel)).transformed_by(pose.translation, pose.rotation);
            self.find(region, &mut found, |piece| {
                let local = pose.rotation.inverse() * (piece.place.translation - pose.translation);
                let (reach, mut near) = (1.1 * piece.reach + travel, false);
                stage.piece_triangles_in(Some(mover), to_sim(local - reach), to_sim(local + reach), |_| {
                    near = true
                });
                near
            });
        }
        self.movers.clear();
        self.movers.extend(ground::movers(frame).map(|(_, pose)| pose));
        found
    }

    /// Gives bodies to pieces, and to all that are stacked with them. Those that there is no room for wait, so that
    /// none is left standing on air.
    pub fn loosen(&mut self, mut wanted: Vec<usize>, physics: &mut Physics, bits: &mut Bits, budget: usize) {
        let (mut next, mut loosened) = (0, 0);
        while let Some(&index) = wanted.get(next) {
            next += 1;
            let Piece { place, reach, state: State::Standing } = self.pieces[index] else { continue };
            let room = loosened < MOST_AT_ONCE
                && (bits.len() + self.loose() < budget
                    || bits.remove_oldest(physics)
                    || self.give_up_oldest(physics, HAD_ITS_TURN));
            if !room {
                self.stirred = wanted.split_off(next - 1);
                self.stirred.sort_unstable();
                self.stirred.dedup();
                return;
            }
            let (body, collider) = build(&physics.level().scatter[index], place);
            let body = physics.insert(body, collider, Layer::Scenery);
            self.loose.push(Loose { piece: index, body, age: 0.0, speed: 0.0 });
            self.pieces[index].state = State::Loose;
            let cell = cell_of(place.translation, self.cell);
            self.standing.get_mut(&cell).expect("it stood there").retain(|&other| other != index);
            loosened += 1;

            self.find(Aabb3d::new(place.translation, Vec3::splat(reach)), &mut wanted, |other| {
                let apart = other.place.translation - place.translation;
                apart.length() < 1.05 * (reach + other.reach) && apart.y.abs() > 0.3 * reach.min(other.reach)
            });
        }
    }

    /// Takes away the piece that has been loose longest, if that is `age` seconds or more. Returns whether it did.
    pub fn give_up_oldest(&mut self, physics: &mut Physics, age: f32) -> bool {
        let due = self.loose.first().is_some_and(|oldest| oldest.age >= age);
        if due {
            let oldest = self.loose.remove(0);
            physics.remove(oldest.body);
            self.pieces[oldest.piece].state = State::Gone;
        }
        due
    }

    /// Brings the pieces to where their bodies have got in `seconds`. Returns the hardest knock's place and speed.
    pub fn follow(&mut self, physics: &mut Physics, seconds: f32, random: &mut Pcg32) -> Option<(Vec3, f32)> {
        let (radius, fall_out) = (physics.level().physics.ball_radius, physics.level().rules.fall_out);
        let (mut loose, mut stirred) = (std::mem::take(&mut self.loose), std::mem::take(&mut self.stirred));
        let mut hardest: Option<(Vec3, f32)> = None;
        loose.retain_mut(|loose| {
            let body = physics.body(loose.body);
            let (at, velocity, asleep) = (body.translation(), body.linvel(), body.is_sleeping());
            let piece = &mut self.pieces[loose.piece];
            piece.place = Transform::from_translation(at).with_rotation(*body.rotation());
            loose.age += seconds;
            // The camera hangs back at the level's limit, so a piece falls well past it before it goes.
            if asleep || at.y < fall_out - 100.0 * radius {
                physics.remove(loose.body);
                piece.state = State::Gone;
                if asleep {
                    self.stand(loose.piece);
                }
                return false;
            }
            let (reach, speed) = (piece.reach, velocity.xz().length());
            if speed - loose.speed > KNOCK * radius {
                let body = physics.body_mut(loose.body);
                let lift = LOFT * (speed - loose.speed) * random.random_range(0.4..1.2);
                body.set_linvel(velocity + Vec3::Y * lift, true);
                body.set_angvel(body.angvel() + direction(random) * 0.5 * lift / reach, true);
                hardest = hardest.filter(|&(_, other)| other > speed).or(Some((at, speed)));
            }
            loose.speed = loose.speed.max(speed);
            if velocity.length() > STIRRING * radius {
                self.sweep(at, at + velocity * WARNING, reach, &mut stirred);
            }
            true
        });
        (self.loose, self.stirred) = (loose, stirred);
        hardest
    }
}

fn build(prop: &Prop, place: Transform) -> (RigidBodyBuilder, ColliderBuilder) {
    let half = prop.shape.half_extents().to_bevy();
    let (collider, spin_damping) = match prop.shape {
        // Undamped, it would roll for ever and never give its body back.
        PropShape::Ball { radius } => (ColliderBuilder::ball(radius).restitution(0.7), 3.0),
        // Rapier's cylinders, once on their sides, roll on by themselves.
        PropShape::Crate { .. } | PropShape::Pin { .. } => {
            (ColliderBuilder::cuboid(half.x, half.y, half.z).restitution(0.3), 0.3)
        }
    };
    let untouched = place.translation == prop.at.to_bevy();
    let velocity = if untouched { prop.velocity.to_bevy() } else { Vec3::ZERO };
    let body = RigidBodyBuilder::dynamic().pose(to_pose(place)).linvel(velocity);
    (body.linear_damping(0.3).angular_damping(spin_damping), collider.friction(0.6))
}
