//! tiltlab: a monkey-ball game that is also an engine lab.

mod app;
mod cli;
mod commands;
mod course;
mod debug;
mod effects;
mod fixed_logic;
mod folders;
mod input;
mod job;
mod loading;
mod math;
mod messages;
mod net;
mod octree_collision;
mod offscreen;
mod practice;
mod quality;
mod records;
mod render_switches;
mod replays;
mod scene;
mod schedule;
mod screen;
mod session;
mod settings;
mod shading;
mod software;
mod sound;
mod storage;
mod ui;
mod views;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match commands::run(cli::Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
