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
pub use frame_cap::Hidden;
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
    let played = match world.resource::<Settings>().timestep {
        Timestep::Fixed => elapsed,
        // A frame in which time stands still is not a frame of play.
        Timestep::Coupled => TICK * u32::from(!elapsed.is_zero()),
    };
    let mut session = world.resource_mut::<Session>();
    let slowed = (played / session.slowdown).mul_f64(session.speed);
    let due =
        if session.held { session.take_step().into() } else { world.resource_mut::<Clock>().advance(slowed) };
    let start = Instant::now();
    for _ in 0..due {
        world.run_schedule(Logic);
        if start.elapsed() > LOGIC_BUDGET {
            break;
        }
    }
}
