//! The command line.

use std::path::PathBuf;

use bevy::math::UVec2;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use tiltlab_net::{DEFAULT_PORT, JoinCode, MAX_INPUT_DELAY};
use tiltlab_sim::MAX_PLAYERS;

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
    /// Hosts a networked match
    Host(Hosting),
    /// Joins a networked match
    Join(Joining),
    /// Plays a networked match against bots, each a peer of its own on this machine
    Spar {
        level: PathBuf,
        #[arg(long, default_value_t = 3, value_parser = value_parser!(u8).range(1..MAX_PLAYERS as i64))]
        bots: u8,
        #[command(flatten)]
        peer: PeerArgs,
    },
}

#[derive(Args)]
pub struct Hosting {
    pub level: PathBuf,
    /// The places in the lobby, with the host's
    #[arg(long, default_value_t = MAX_PLAYERS as u8, value_parser = value_parser!(u8).range(2..=MAX_PLAYERS as i64))]
    pub players: u8,
    /// How many of those places go to bots
    #[arg(long, default_value_t = 0)]
    pub bots: u8,
    /// An address and port to listen on, or a port to open on every address
    #[arg(long, value_name = "ADDR", default_value_t = DEFAULT_PORT.to_string())]
    pub bind: String,
    /// What guests must give. A random one, if none is named
    #[arg(long)]
    pub code: Option<JoinCode>,
    #[command(flatten)]
    pub peer: PeerArgs,
}

#[derive(Args)]
pub struct Joining {
    /// A host name or an IP address, with or without a port
    #[arg(value_name = "ADDR")]
    pub address: String,
    #[arg(long)]
    pub code: JoinCode,
    /// Your copy of the host's level, if it is not bundled, Neverball's or in the working folder
    #[arg(long, value_name = "FILE")]
    pub level: Option<PathBuf>,
    #[command(flatten)]
    pub peer: PeerArgs,
}

#[derive(Args)]
pub struct PeerArgs {
    /// Plays one match with no window. It starts once the lobby is full
    #[arg(long)]
    pub headless: bool,
    /// Has the bot play for you
    #[arg(long)]
    pub bot: bool,
    /// Plays one match of exactly this many ticks, on past the goal if need be
    #[arg(long, value_parser = value_parser!(u32).range(1..=MAX_TICKS))]
    pub ticks: Option<u32>,
    /// What the others see. Your account's, if none is named
    #[arg(long)]
    pub name: Option<String>,
    /// Ticks before your stick counts. More of them make smaller corrections on the others' screens
    #[arg(long, default_value_t = 0, value_name = "TICKS", value_parser = value_parser!(u32).range(..=i64::from(MAX_INPUT_DELAY)))]
    pub input_delay: u32,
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
    /// A rollback of the whole prediction window for eight players, against stock Rapier with cloned snapshots
    Rollback,
    /// What recording costs a frame, with the DebugWindow hidden and open
    Profiler,
    /// The frame with ten more copies of the scenery out of sight, against the frame without them
    Scenery,
    /// The time until a level is playable, and the frames while the rest is finished, against preset=stock
    Load,
    /// The worst frames in a minute of play with pickups, goals and retries, against the median frame
    Hitches,
    /// Memory after 100 level changes, against that after 20
    Memory,
    /// Start-up, a retry, a reload, each switch's change-over, replay seeks, menus and effects, beside a frame of play
    Waits,
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (16..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or_else(|| format!("expected a size like 1280x720, with sides from 16 to {MAX_SIDE}"))
}
