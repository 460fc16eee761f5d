//! The sound effects, each a few notes.

use super::notation::{pitch, steps};
use super::patches::*;
use super::voice::{Note, Patch};

/// The semitones that pickups in a row climb by: a pentatonic scale, which no run of notes can sour.
const STREAK: [f32; 8] = [0.0, 2.0, 4.0, 7.0, 9.0, 12.0, 14.0, 16.0];

/// Strengths go from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumIter)]
pub enum Sound {
    Impact {
        strength: f32,
    },
    /// Scenery is knocked flying.
    Clatter {
        strength: f32,
    },
    Bumper,
    /// `streak` counts those just before it.
    Banana {
        streak: usize,
    },
    Bunch,
    Grow,
    Shrink,
    Clock,
    GoalsOpen,
    Switch {
        on: bool,
    },
    Wormhole,
    Boost,
    Ready,
    Count,
    Go,
    Hurry {
        seconds: u32,
    },
    Checkpoint,
    Lap,
    LastLap,
    Meter {
        strength: f32,
    },
    Stroke {
        strength: f32,
    },
    Penalty,
    Turn,
    Goal,
    Fall,
    Crushed,
    TimeUp,
    Respawn,
    Move,
    Confirm,
    Back,
    ExtraLife,
    Record,
}

/// An instrument, its gain, the seconds that a bar takes, and its notes.
type Line = (&'static Patch, f32, f32, &'static str);

impl Sound {
    fn lines(self) -> Vec<Line> {
        match self {
            Self::Impact { strength } => {
                vec![(&THUD, 0.12 + 0.5 * strength, 0.2, "c3"), (&WOOD, 0.04 + 0.25 * strength, 0.1, "a4")]
            }
            Self::Clatter { strength } => vec![(&WOOD, 0.1 + 0.16 * strength, 0.14, "e5 b4 . g5")],
            Self::Bumper => {
                vec![(&BOING, 0.4, 0.4, "g4"), (&BELL, 0.12, 0.1, "g5"), (&KICK, 0.25, 0.1, "c2")]
            }
            Self::Banana { .. } => vec![(&BUBBLE, 0.22, 0.1, "g4"), (&MARIMBA, 0.24, 0.12, ". c5")],
            Self::Bunch => vec![(&MARIMBA, 0.2, 0.3, "c5 e5 g5 c6 e6"), (&BELL, 0.1, 0.36, ". . g6")],
            Self::Grow => vec![(&BUBBLE, 0.32, 0.42, "c4 e4 g4 c5 e5 g5")],
            Self::Shrink => vec![(&BUBBLE, 0.32, 0.42, "g5 e5 c5 g4 e4 c4")],
            Self::Clock => vec![(&WOOD, 0.25, 0.2, "g5 c5"), (&BELL, 0.22, 0.4, ". c6")],
            Self::GoalsOpen => vec![(&BELL, 0.16, 0.6, ". g4 c5 d5 g5 c6 d6 -")],
            Self::Switch { on: true } => vec![(&WOOD, 0.3, 0.1, "c5"), (&BEEP, 0.16, 0.2, "g4 d5")],
            Self::Switch { on: false } => vec![(&WOOD, 0.3, 0.1, "g4"), (&BEEP, 0.16, 0.2, "d5 g4")],
            Self::Wormhole => vec![(&WARP, 0.16, 0.3, "c5 g5 c6"), (&WHOOSH, 0.2, 0.4, "c4")],
            Self::Boost => vec![(&WHOOSH, 0.6, 0.5, "a4")],
            Self::Ready => vec![(&BEEP, 0.22, 0.45, "g4 . g4 .")],
            Self::Count => vec![(&BEEP, 0.28, 0.22, "g4")],
            Self::Go => {
                vec![(&BEEP, 0.22, 0.45, "g5"), (&BRASS, 0.12, 0.45, "d5"), (&BRASS, 0.12, 0.45, "g4")]
            }
            Self::Hurry { seconds: ..=3 } => vec![(&BEEP, 0.22, 0.27, "e5 . e5")],
            Self::Hurry { .. } => vec![(&BEEP, 0.18, 0.08, "b4"), (&WOOD, 0.15, 0.1, "b5")],
            Self::Checkpoint => vec![(&PING, 0.07, 0.05, "e5")],
            Self::Lap => vec![(&BELL, 0.22, 0.4, "a4 e5 a5 -")],
            Self::LastLap => vec![(&BRASS, 0.28, 0.5, "a4 c#5 e5 . | b4 d#5 f#5 . | c#5 f5 g#5 - | -")],
            Self::Meter { .. } => vec![(&PING, 0.1, 0.02, "c4")],
            Self::Stroke { strength } => {
                vec![(&WOOD, 0.25 + 0.35 * strength, 0.1, "c5"), (&WHOOSH, 0.25 * strength, 0.2, "c5")]
            }
            Self::Penalty => vec![(&REED, 0.26, 0.5, "e4 . c4 - -")],
            Self::Turn => vec![(&MARIMBA, 0.2, 0.3, "d5 a5")],
            Self::Goal => vec![
                (&BRASS, 0.24, 0.5, "g4 c5 e5 g5 | - e5 f5 a5 | - f5 g5 b5 | c6 | -"),
                (&BRASS, 0.11, 0.5, "e4 g4 c5 e5 | - c5 c5 f5 | - c5 d5 g5 | e5 | -"),
                (&BASS, 0.22, 0.5, "c3 | - f2 | - g2 | c3 | -"),
                (&BELL, 0.08, 0.5, ". | . | . | c5 e5 g5 c6 e6 g6"),
                // The cannons that fire the confetti.
                (&SNARE, 0.3, 0.5, "c3 . d3 . | . | . | c3"),
            ],
            Self::Fall => vec![(&SLIDE, 0.3, 1.1, "c3")],
            Self::Crushed => vec![(&THUD, 0.5, 0.2, "f2"), (&BOING, 0.25, 0.4, "c3")],
            Self::TimeUp => {
                vec![(&BRASS, 0.26, 0.6, "g4 f#4 | f4 e4 | -"), (&BASS, 0.2, 0.6, "c3 b2 | bb2 a2 | -")]
            }
            Self::Respawn => vec![(&BUBBLE, 0.25, 0.2, "c4 g4 c5")],
            Self::Move => vec![(&MARIMBA, 0.14, 0.02, "g4")],
            Self::Confirm => vec![(&MARIMBA, 0.2, 0.14, "c5 g5")],
            Self::Back => vec![(&MARIMBA, 0.18, 0.14, "g4 c4")],
            Self::ExtraLife => vec![(&STEEL_PAN, 0.22, 0.75, "c5 f5 a5 f5 g5 c6 - -")],
            Self::Record => vec![(&BELL, 0.17, 0.5, "c5 e5 g5 d5 g5 b5 | e5 g5 c6 e6 - -")],
        }
    }

    /// In semitones.
    fn transposition(self) -> f32 {
        match self {
            Self::Banana { streak } => STREAK[streak.min(STREAK.len() - 1)],
            Self::Impact { strength } | Self::Clatter { strength } | Self::Stroke { strength } => {
                5.0 * strength
            }
            Self::Meter { strength } => 19.0 * strength,
            _ => 0.0,
        }
    }

    /// Whether it is a tune in a key of its own, which the music makes way for.
    pub fn is_fanfare(self) -> bool {
        matches!(self, Self::Goal | Self::TimeUp | Self::LastLap | Self::ExtraLife | Self::Record)
    }

    pub fn notes(self, loudness: f32, pan: f32) -> impl Iterator<Item = Note> {
        self.lines().into_iter().flat_map(move |(patch, gain, bar, line)| {
            steps(line).into_iter().map(move |step| Note {
                patch,
                at: step.at * bar,
                held: step.length * bar,
                pitch: pitch(step.word) + self.transposition(),
                gain: gain * loudness,
                pan,
            })
        })
    }
}
