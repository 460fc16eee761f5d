//! What there is to see after a tick. Drawing reads frames and never the simulation.

use glam::{Vec2, Vec3};
use rapier3d::math::Pose;

/// One tick's result, from the simulation or from a replay's track.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The ticks stepped so far.
    pub tick: u32,
    pub phase: Phase,
    /// The ticks since "go".
    pub clock: u32,
    /// `None` in a level with no time limit.
    pub ticks_left: Option<u32>,
    /// The bananas still wanted before the goals open.
    pub bananas_needed: u32,
    pub players: Vec<PlayerFrame>,
    /// These four follow the order of the level's tables. A track holds only the first of the props.
    pub movers: Vec<BodyFrame>,
    pub props: Vec<BodyFrame>,
    pub pickups_taken: Vec<bool>,
    pub switches_on: Vec<bool>,
    /// What happened during this tick.
    pub events: Vec<Event>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// The balls are held at their starts.
    #[default]
    Ready,
    Rolling,
    /// The run has a result. Stepping goes on, so that balls fly and fall behind the results.
    Over,
}

/// How a player's run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Goal,
    Fall,
    Timeout,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyFrame {
    pub pose: Pose,
    /// It was put here during this tick, so there is nothing to interpolate from.
    pub jumped: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayerFrame {
    /// The ball's centre, and its spin, which is for show.
    pub ball: BodyFrame,
    pub velocity: Vec3,
    pub radius: f32,
    pub grounded: bool,
    /// In radians: `x` pulls the ball to the camera's right, and `y` away from the camera.
    pub tilt: Vec2,
    /// The camera's heading, in radians anticlockwise from -Z seen from above.
    pub heading: f32,
    /// How far below level the camera looks, in radians.
    pub pitch: f32,
    pub bananas: u32,
    pub score: u32,
    /// The result and the [`Frame::clock`] at which it came. A respawn clears a fall.
    pub outcome: Option<(Outcome, u32)>,
}

/// Players are indices into [`Frame::players`], and the rest into the level's tables.
///
/// Replays store an event by its place in this list, so a new one goes at the end.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Event {
    Go,
    Pickup {
        player: u8,
        pickup: u32,
    },
    Bumper {
        player: u8,
        bumper: u32,
    },
    Switch {
        switch: u32,
        on: bool,
    },
    Teleport {
        player: u8,
    },
    /// A mover left the ball no room. It counts as a fall.
    Crushed {
        player: u8,
    },
    Finished {
        player: u8,
        outcome: Outcome,
    },
    Respawn {
        player: u8,
    },
}
