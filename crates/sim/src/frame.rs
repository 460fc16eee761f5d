//! What there is to see after a tick. Drawing reads frames and never the simulation.

use std::cmp::Reverse;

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
    /// On a golf hole.
    pub golf: Option<GolfFrame>,
}

impl Frame {
    /// The players, best first: by place in a race, by strokes on a hole, and otherwise by who reached the goal
    /// first and then by score. Equals keep their order.
    pub fn standings(&self) -> Vec<u8> {
        let mut order: Vec<u8> = (0..self.players.len() as u8).collect();
        order.sort_by_key(|&index| {
            let player = &self.players[usize::from(index)];
            let rank = match (player.race, player.outcome) {
                (Some(race), _) => race.place.into(),
                (_, Some((Outcome::Timeout, _))) if self.golf.is_some() => u32::MAX,
                _ if self.golf.is_some() => player.strokes.into(),
                (_, Some((Outcome::Goal, clock))) => clock,
                _ => u32::MAX,
            };
            (rank, Reverse(player.score))
        });
        order
    }
}

/// Whose turn it is, and how far the stroke has come. The aim is that player's [`PlayerFrame::heading`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GolfFrame {
    pub turn: u8,
    pub swing: Swing,
    /// The moving meter, from 0 to 1. While the ball rolls it shows the power of the stroke.
    pub power: f32,
    /// In radians above level.
    pub loft: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub enum Swing {
    /// The stick sets the aim and the loft, and the button starts the meter.
    #[default]
    Aiming,
    /// The meter runs, and the button strikes.
    Charging,
    Rolling,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RaceFrame {
    /// From 1. It stays at the last lap after the finish.
    pub lap: u8,
    /// Into the level's checkpoints.
    pub next_checkpoint: u32,
    /// From 1.
    pub place: u8,
    /// In ticks.
    pub best_lap: Option<u32>,
    pub wrong_way: bool,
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
    /// On a circuit.
    pub race: Option<RaceFrame>,
    /// On a golf hole, with penalties.
    pub strokes: u8,
    /// The floors skipped by the goal that it reached.
    pub skip: u8,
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
    Boost {
        player: u8,
    },
    Checkpoint {
        player: u8,
    },
    /// The player has begun this lap, which is the second or a later one.
    Lap {
        player: u8,
        lap: u8,
    },
    Stroke {
        player: u8,
        power: f32,
    },
    /// The ball went into water or out of bounds, which costs a stroke.
    Penalty {
        player: u8,
    },
    /// The player is to aim.
    Turn {
        player: u8,
    },
    /// A ball hit something at this many units/s.
    Impact {
        player: u8,
        speed: f32,
    },
}
