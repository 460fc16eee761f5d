//! One player's ball, and how it feels to steer.

use glam::{Quat, Vec2, Vec3};
use serde::Serialize;
use tiltlab_level::Physics;

use crate::camera::{self, Camera};
use crate::contacts::{Part, Touch};
use crate::movers::Movers;
use crate::{BodyFrame, Input, Outcome, PlayerFrame, Pose, SPEED_CAP, TICK, TICK_HZ};

/// The share of the remaining angle that the tilt closes in a tick.
pub(crate) const TILT_RESPONSE: f32 = 0.2;
/// The share of a platform's change of velocity that a ball on it is given. Drag alone would let the platform
/// leave without it; all of it would leave the player nothing to do.
const GRIP: f32 = 0.9;
/// A conveyor's drag as a multiple of the floor's. It has a ball at half its speed in little over half a second.
const BELT_GRIP: f32 = 2.0;
/// A bumper throws a ball at this many times √(gravity × radius): 12.6 units/s by default, and as far in ball
/// radii in a level with other numbers.
const BUMPER_KICK: f32 = 3.0;
/// In first radii: the difference between one ball size and the next, which takes half a second.
const SIZE_STEP: f32 = 0.5;
/// In radii. A ball pressed this far into the stage waits for room before it grows on.
const TIGHT_FIT: f32 = 0.05;
/// In radii a second: the most speed that a ball keeps when it stops playing. It coasts four radii from that.
const COAST_FROM: f32 = 20.0;
/// The share of its speed that a ball keeps each tick once it has stopped playing.
const COAST: f32 = 0.92;
/// After the goal a ball hangs for a moment, rises for three seconds, and hovers there.
const RISING_TICKS: std::ops::Range<u32> = 40..220;
/// In first radii a second, gained each tick. Against `COAST` the rise levels off at 12 radii a second.
const LIFT: f32 = 1.0;

#[derive(Clone, Debug)]
pub(crate) struct Player {
    pub position: Vec3,
    pub velocity: Vec3,
    pub radius: f32,
    /// In steps from the first size: -1, 0 or 1.
    pub size: i8,
    pub tilt: Vec2,
    pub camera: Camera,
    /// The centre at the start of this tick and after each substep, with the share of the tick that had passed.
    pub path: Vec<(f32, Vec3)>,
    /// What the ball was on or near in the last substep.
    pub touches: Vec<Touch>,
    /// What pressed on the ball hardest during the last tick.
    pub ground: Option<Touch>,
    pub jumped: bool,
    /// It has not been clear of every teleporter since one took it.
    pub teleported: bool,
    pub bananas: u32,
    pub score: u32,
    pub outcome: Option<(Outcome, u32)>,
    /// Of the goal that it reached.
    pub skip: u8,
    /// The ticks since the outcome.
    pub idle_ticks: u32,
    pub crushed: bool,
    /// It is held where it is, and nothing touches it.
    pub parked: bool,
    spin: Quat,
    /// In radians/s.
    spin_rate: Vec3,
}

impl Player {
    pub fn new(position: Vec3, heading: f32, physics: &Physics) -> Self {
        Self {
            position,
            velocity: Vec3::ZERO,
            radius: physics.ball_radius,
            size: 0,
            tilt: Vec2::ZERO,
            camera: Camera::new(heading),
            path: Vec::new(),
            touches: Vec::new(),
            ground: None,
            jumped: false,
            teleported: false,
            bananas: 0,
            score: 0,
            outcome: None,
            skip: 0,
            idle_ticks: 0,
            crushed: false,
            parked: false,
            spin: Quat::IDENTITY,
            spin_rate: Vec3::ZERO,
        }
    }

    /// Whether it is steered, collides and sets things off.
    pub fn is_playing(&self) -> bool {
        self.outcome.is_none()
    }

    /// Whether Rapier moves it.
    pub fn is_loose(&self) -> bool {
        self.is_playing() && !self.parked
    }

    pub fn steer(&mut self, input: Input, physics: &Physics) {
        let stick = if self.is_playing() { input.stick() } else { Vec2::ZERO };
        self.tilt += (stick * physics.max_tilt.to_radians() - self.tilt) * TILT_RESPONSE;
    }

    /// Gravity as this player's tilt turns it. Seen along either of the camera's level axes, it leans by the
    /// tilt on the other.
    pub fn gravity(&self, physics: &Physics) -> Vec3 {
        let [right, forward] = camera::axes(self.camera.heading);
        let lean = right * libm::tanf(self.tilt.x) + forward * libm::tanf(self.tilt.y);
        Vec3::new(lean.x, -1.0, lean.y).normalize() * physics.gravity
    }

    /// What happens to a playing ball before Rapier moves it.
    pub fn prepare(&mut self, physics: &Physics, movers: &Movers) {
        self.resize(physics);
        // A level with no drag has no grip either: its platforms slide away under the ball.
        if let Some(ground) = self.ground.take()
            && let Part::Surface(mover) = ground.part
            && let Some(motion) = movers.motion(mover)
            && physics.drag > 0.0
        {
            let gain = motion.gain.at(ground.point - motion.from.translation);
            self.velocity += gain.reject_from_normalized(ground.normal) * GRIP;
        }
        self.path.push((0.0, self.position));
    }

    fn resize(&mut self, physics: &Physics) {
        let wanted = physics.ball_radius * (1.0 + SIZE_STEP * f32::from(self.size));
        let step = physics.ball_radius * SIZE_STEP / (TICK_HZ / 2) as f32;
        let tight =
            self.touches.iter().any(|touch| touch.part.is_stage() && touch.gap < -TIGHT_FIT * self.radius);
        self.radius = wanted.clamp(self.radius - step, self.radius + if tight { 0.0 } else { step });
    }

    /// Throws the ball off a bumper, if the bounce has not already sent it faster.
    pub fn kick(&mut self, touch: &Touch, physics: &Physics) {
        let wanted = BUMPER_KICK * (physics.gravity * physics.ball_radius).sqrt();
        let leaving = (self.velocity - touch.velocity).dot(touch.normal);
        if leaving < wanted {
            self.velocity = (self.velocity + touch.normal * (wanted - leaving)).clamp_length_max(SPEED_CAP);
        }
    }

    /// What happens to a playing ball after Rapier has moved it.
    pub fn settle(&mut self, physics: &Physics) {
        if let Some(ground) = self.ground {
            let sliding =
                (self.travel() - ground.belt.unwrap_or_default()).reject_from_normalized(ground.normal);
            self.velocity = (self.velocity
                - self.slip().reject_from_normalized(ground.normal) * physics.drag)
                .clamp_length_max(SPEED_CAP);
            self.spin_rate = ground.normal.cross(sliding) / self.radius;
        }
        self.camera.follow(self.travel() / physics.ball_radius);
        self.turn();
    }

    /// The velocity over the ground, so that riding a platform doesn't count as going anywhere.
    pub fn travel(&self) -> Vec3 {
        self.velocity - self.ground.map_or(Vec3::ZERO, |ground| ground.velocity)
    }

    /// What drag acts on: the velocity over the ground, or more on a belt.
    pub fn slip(&self) -> Vec3 {
        let belt = self.ground.and_then(|ground| ground.belt);
        belt.map_or(self.travel(), |belt| (self.travel() - belt) * BELT_GRIP)
    }

    /// Moves a ball whose run has ended, through everything.
    pub fn drift(&mut self, outcome: Outcome, physics: &Physics) {
        self.idle_ticks = self.idle_ticks.saturating_add(1);
        if outcome == Outcome::Fall && !self.crushed {
            self.velocity = (self.velocity - Vec3::Y * physics.gravity * TICK).clamp_length_max(SPEED_CAP);
        } else {
            self.velocity *= COAST;
            if outcome == Outcome::Goal && RISING_TICKS.contains(&self.idle_ticks) {
                self.velocity.y += LIFT * physics.ball_radius;
            } else if outcome != Outcome::Goal {
                self.spin_rate *= COAST;
            }
        }
        self.position += self.velocity * TICK;
        self.turn();
    }

    pub fn finish(&mut self, outcome: Outcome, clock: u32) {
        self.outcome = Some((outcome, clock));
        if self.crushed {
            self.velocity = Vec3::ZERO;
        } else if outcome != Outcome::Fall && !self.parked {
            // It no longer collides, so it must not coast far, or down through the floor.
            let rising = if self.velocity.y > 0.0 { self.velocity } else { self.velocity.with_y(0.0) };
            self.velocity = rising.clamp_length_max(COAST_FROM * self.radius);
        }
        self.leave_ground();
    }

    /// Puts the ball somewhere else, with its velocity.
    pub fn jump_to(&mut self, position: Vec3) {
        self.position = position;
        self.jumped = true;
        self.leave_ground();
    }

    pub fn park(&mut self) {
        (self.parked, self.velocity) = (true, Vec3::ZERO);
        self.leave_ground();
    }

    /// Gives a ball that is about to stop playing the velocity from which it coasts to a point.
    pub fn coast_to(&mut self, point: Vec3) {
        self.velocity = (point - self.position) * (1.0 - COAST) / (COAST * TICK);
    }

    fn leave_ground(&mut self) {
        self.ground = None;
        self.touches.clear();
    }

    fn turn(&mut self) {
        self.spin = (Quat::from_scaled_axis(self.spin_rate * TICK) * self.spin).normalize();
    }

    pub fn frame(&self) -> PlayerFrame {
        PlayerFrame {
            ball: BodyFrame { pose: Pose::from_parts(self.position, self.spin), jumped: self.jumped },
            velocity: self.velocity,
            radius: self.radius,
            grounded: self.ground.is_some(),
            tilt: self.tilt,
            heading: self.camera.heading,
            pitch: self.camera.pitch,
            bananas: self.bananas,
            score: self.score,
            outcome: self.outcome,
            skip: self.skip,
            ..PlayerFrame::default()
        }
    }

    /// What the state hash covers. Spin and pitch are for show, so they can change without a new physics version.
    pub fn essentials(&self) -> impl Serialize {
        let ball = (self.position, self.velocity, self.radius, self.size, self.ground.is_some());
        let control = (self.tilt, self.camera.heading, self.camera.turn);
        (ball, control, self.teleported, self.bananas, self.score, self.outcome, self.idle_ticks)
    }
}
