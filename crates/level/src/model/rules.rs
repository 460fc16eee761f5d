//! The numbers that a level may set.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// A floor to finish against the clock.
    #[default]
    Main,
    /// A scene made to load the engine.
    Lab,
    /// A circuit of checkpoints, lapped against other balls.
    Race,
    /// A hole, played a stroke at a time. The goal is the cup.
    Golf,
}

/// The tune that plays in a level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Music {
    #[default]
    Orchard,
    Lagoon,
    Orbit,
    Race,
    Golf,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    /// `None` if the clock only counts up.
    pub seconds: Option<f32>,
    /// A ball whose centre is below this height is out.
    pub fall_out: f32,
    /// The goals stay shut until the players have this many bananas between them.
    pub bananas_needed: u32,
    /// A bonus floor: taking every banana clears it, and a course takes no life there.
    pub bonus: bool,
    /// Of a race.
    pub laps: u8,
    /// The strokes in which a good player sinks a hole of golf.
    pub par: u8,
}

impl Default for Rules {
    fn default() -> Self {
        Self { seconds: Some(60.0), fall_out: -10.0, bananas_needed: 0, bonus: false, laps: 3, par: 3 }
    }
}

/// How the ball behaves. The defaults are the monkey-ball feel.
#[derive(Clone, Debug, PartialEq)]
pub struct Physics {
    pub ball_radius: f32,
    /// In units/s².
    pub gravity: f32,
    /// The greatest tilt on each axis, in degrees.
    pub max_tilt: f32,
    /// The share of its speed along a surface that a ball loses in each tick of contact.
    pub drag: f32,
    /// The share of the impact speed above `bounce_threshold` that comes back.
    pub bounce: f32,
    /// In units/s.
    pub bounce_threshold: f32,
    /// From the camera to the point it aims at, in ball radii.
    pub camera_distance: f32,
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            ball_radius: 0.5,
            gravity: 35.28,
            max_tilt: 23.0,
            drag: 0.01,
            bounce: 0.5,
            bounce_threshold: 2.9,
            camera_distance: 6.4,
        }
    }
}
