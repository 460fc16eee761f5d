//! Logic at 60 Hz in a schedule of its own, whatever the frame rate.

mod clock;
mod frame_cap;
mod interpolation;

use std::time::{Duration, Instant};

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;

use crate::schedule::FrameSystems;
use crate::session::Session;
use crate::settings::{Settings, Timestep};
pub use clock::{Clock, TICK};
pub use interpolation::Shown;

/// The most that one frame waits for logic. Past it the game slows down, and the window stays usable.
pub const LOGIC_BUDGET: Duration = Duration::from_millis(25);

pub struct FixedLogicPlugin;

impl Plugin for FixedLogicPlugin {
    fn build(&self, app: &mut App) {
        app.edit_schedule(Logic, |logic| _ = logic.set_executor(SingleThreadedExecutor::new()))
            .init_resource::<Clock>()
            .add_plugins((frame_cap::plugin, interpolation::plugin))
            .add_systems(Update, run_due_ticks.run_if(Session::is_running).in_set(FrameSystems::Logic));
    }
}

/// Runs once for each tick.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Logic;

fn run_due_ticks(world: &mut World) {
    let elapsed = world.resource::<Time<Real>>().delta();
    let timestep = world.resource::<Settings>().timestep;
    let due = match timestep {
        Timestep::Fixed => world.resource_mut::<Clock>().advance(elapsed),
        // A frame in which time stands still is not a frame of play.
        Timestep::Coupled => u32::from(!elapsed.is_zero()),
    };
    let start = Instant::now();
    for _ in 0..due {
        world.run_schedule(Logic);
        if start.elapsed() > LOGIC_BUDGET {
            break;
        }
    }
}
