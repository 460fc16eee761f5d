//! The things in a level that the rules act on.

use glam::{Quat, Vec2, Vec3};

use super::{KeyId, MoverId};

/// A point that may ride a mover.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// In the mover's frame, or the level's.
    pub at: Vec3,
    pub mover: Option<MoverId>,
}

/// An upright cylinder. It holds a ball that is wholly inside its radius, and whose centre is between its
/// base and its top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pad {
    /// The centre of the base.
    pub place: Place,
    pub radius: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Start {
    /// The lowest point of the ball.
    pub at: Vec3,
    /// In radians, anticlockwise seen from above.
    pub heading: f32,
}

impl Start {
    pub(crate) fn heading_toward(direction: Vec3) -> f32 {
        // Subtracting from zero leaves no negative zero, which would turn a vertical direction round.
        libm::atan2f(0.0 - direction.x, 0.0 - direction.z)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    pub pad: Pad,
    /// The floors of the course that a warp goal skips.
    pub skip: u8,
}

impl Goal {
    /// The usual radius and height, in units.
    pub(crate) const SIZE: [f32; 2] = [1.5, 3.0];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pickup {
    /// The centre.
    pub place: Place,
    pub radius: f32,
    pub kind: PickupKind,
}

impl Pickup {
    /// The usual one, in units.
    pub(crate) const RADIUS: f32 = 0.4;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PickupKind {
    /// Counts as this many bananas.
    Bananas(u32),
    /// The next ball size up, of 0.5, 1 and 1.5 times the first.
    Grow,
    Shrink,
    /// Adds this many seconds.
    Clock(u32),
}

/// An upright post that throws a ball back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bumper {
    /// The centre of the base.
    pub place: Place,
    pub radius: f32,
    pub height: f32,
}

impl Bumper {
    /// The usual radius and height, in units.
    pub(crate) const SIZE: [f32; 2] = [0.6, 1.0];
}

/// Flips when a ball enters it, and gives its state to [`Key::running`](super::Key::running) of every key
/// that can be reached from its `keys`.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub pad: Pad,
    pub keys: Vec<KeyId>,
    pub on: bool,
    /// Returns to its first state this long after it is flipped, and can't be flipped until then.
    pub seconds: Option<f32>,
    pub visible: bool,
}

/// Moves a ball, keeping its offset from the base and its velocity. The ball must be clear of every
/// teleporter before one takes it again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Teleporter {
    pub pad: Pad,
    pub to: Vec3,
}

/// A line across a circuit, which racers cross in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Checkpoint {
    /// On the floor, in the middle of the track.
    pub at: Vec3,
    /// The way that racers cross it, in radians.
    pub heading: f32,
    pub width: f32,
}

/// A patch of floor that throws a ball along its heading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boost {
    /// The centre, on the floor.
    pub place: Place,
    /// In radians, about `up`.
    pub heading: f32,
    /// The floor's unit normal, in the frame of `place`.
    pub up: Vec3,
    /// Across, and along.
    pub size: Vec2,
    /// The least speed along the heading at which a ball leaves it, in units/s.
    pub speed: f32,
}

impl Boost {
    /// The usual size, in units.
    pub(crate) const SIZE: Vec2 = Vec2::new(2.0, 3.0);
    /// The usual one, in units/s: a fifth over the top speed on the flat.
    pub(crate) const SPEED: f32 = 28.0;

    /// One that lies in the XZ plane of `rotation`, and throws toward its -Z.
    pub fn turned(place: Place, rotation: Quat, size: Vec2, speed: f32) -> Self {
        let up = (rotation * Vec3::Y).normalize();
        let ahead = Quat::from_rotation_arc(Vec3::Y, up).inverse() * (rotation * Vec3::NEG_Z);
        Self { place, heading: Start::heading_toward(ahead), up, size, speed }
    }

    /// The rotation that [`turned`](Self::turned) takes.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_arc(Vec3::Y, self.up) * Quat::from_rotation_y(self.heading)
    }
}

/// A box in which a ball's centre is out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FallZone {
    pub min: Vec3,
    pub max: Vec3,
}

/// A loose body in the simulation. One that falls out returns to where it began.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prop {
    pub shape: PropShape,
    /// The centre.
    pub at: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub material: super::MaterialId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PropShape {
    Ball {
        radius: f32,
    },
    Crate {
        size: Vec3,
    },
    /// Upright along its own Y, with its centre at half its height.
    Pin {
        radius: f32,
        height: f32,
    },
}

impl PropShape {
    /// From the centre to the corner of the box round it.
    pub fn half_extents(self) -> Vec3 {
        match self {
            Self::Ball { radius } => Vec3::splat(radius),
            Self::Crate { size } => size / 2.0,
            Self::Pin { radius, height } => Vec3::new(radius, height / 2.0, radius),
        }
    }
}

/// A point on the floor that the bot rolls through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    pub place: Place,
    /// The speed to aim for on the way here, in units/s.
    pub speed: f32,
    /// The bot holds still at the waypoint before until this one is within this distance of it. That is
    /// how it boards and leaves a mover.
    pub wait_within: Option<f32>,
}
