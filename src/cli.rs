//! The command line.

use std::path::PathBuf;

use bevy::math::UVec2;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};

use crate::settings::Assignment;
use crate::views::MAX_VIEWS;

/// In pixels. Every GPU can make a texture this wide.
const MAX_SIDE: u32 = 8192;

/// An hour of play.
const MAX_TICKS: i64 = 3600 * tiltlab_sim::TICK_HZ as i64;

/// A monkey-ball game that is also an engine lab. With no command, opens the menu.
///
/// LEVEL is a bundled level's name, or the path of a .ron, .glb, .gltf or .sol file.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Changes a setting for this run only, as in collision=grid. A later one wins
    #[arg(long = "set", value_name = "KEY=VALUE", global = true, long_help = crate::settings::help())]
    pub assignments: Vec<Assignment>,
    /// Prints one JSON object a line, and nothing else
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Plays a level
    Play {
        level: PathBuf,
        /// People, in split screen
        #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(0..=MAX_VIEWS as i64))]
        players: u8,
        /// Further balls, which the bot plays
        #[arg(long, default_value_t = 0)]
        bots: u8,
    },
    /// Lists the bundled levels
    Levels,
    /// Validates levels, going on past failures
    Check {
        #[arg(required = true, value_name = "LEVEL")]
        levels: Vec<PathBuf>,
    },
    /// Has the bot play a level, and saves its replay
    Solve {
        level: PathBuf,
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Shows a replay
    Replay {
        file: PathBuf,
        /// Simulates it again and verifies it, with no window
        #[arg(long)]
        headless: bool,
    },
    /// Draws one frame of the bot's run off screen, the same every time
    Shot {
        #[command(flatten)]
        scene: Scene,
        #[arg(long, value_name = "PNG")]
        out: PathBuf,
        /// The tick to draw, at 60 a second
        #[arg(long, default_value_t = 0, value_parser = value_parser!(u32).range(..=MAX_TICKS))]
        tick: u32,
    },
    /// Times our optimisations and their baselines in turn
    Bench {
        /// All of them, if none is named
        suite: Option<Suite>,
        /// The bundled levels that suit the suite, if none is named
        #[arg(value_name = "LEVEL")]
        levels: Vec<PathBuf>,
    },
    /// Times the frames of the bot's run, one tick to a frame
    Profile(Profile),
}

#[derive(Args)]
pub struct Profile {
    #[command(flatten)]
    pub scene: Scene,
    #[arg(long, default_value_t = 300, value_parser = value_parser!(u32).range(1..=MAX_TICKS))]
    pub frames: u32,
    /// Draws in a window with vsync off, and not off screen
    #[arg(long)]
    pub window: bool,
    /// Saves every system's time in Chrome's trace format, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Saves a row of times for each frame
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
}

/// What to draw off screen.
#[derive(Args, Clone)]
pub struct Scene {
    pub level: PathBuf,
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: UVec2,
    /// Views in split screen, each with a ball
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..=MAX_VIEWS as i64))]
    pub players: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Suite {
    /// Contact generation and the whole tick, against stock Rapier
    Collision,
    /// Visibility time with shadows, against Bevy's CPU culling; whole frames against its GPU culling
    Culling,
    /// The scenery's draws and material switches, against Bevy's automatic batching
    Batching,
    /// Triangles, against full meshes and against VisibilityRange
    Lod,
    /// Bytes on the GPU, and the time to decode and upload, against Bevy's sharing by path
    Textures,
    /// The whole frame, against preset=stock and against GPU culling with VisibilityRange
    Frame,
    /// What recording costs a frame, with the DebugWindow hidden and open
    Profiler,
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (16..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or_else(|| format!("expected a size like 1280x720, with sides from 16 to {MAX_SIDE}"))
}
