//! The game's side of the DebugWindow: the panels that know about runs and settings.

pub mod bench;
mod capture;
mod compare_panel;
mod simulation_panel;
#[cfg(test)]
pub mod tests;
mod workload;

use std::time::{Duration, Instant};

use bevy::prelude::*;
use tiltlab_profiler::{DebugWindow, FrameLog, Spikes, widgets};
use tiltlab_render::counters::RenderCounters;

use crate::loading::CurrentLevel;
use crate::settings::OPTIMISATIONS;
pub use capture::Capture;
pub use workload::{compare, variant};

const TABS: [&str; 10] = [
    "Frames",
    "Timeline",
    OPTIMISATIONS,
    "Compare",
    "Spikes",
    "Memory",
    "Views",
    "Quality",
    "Simulation",
    "Network",
];

/// Counting makes a frame wait for the GPU, so it is done only this often.
const COUNTING_PERIOD: Duration = Duration::from_secs(1);

pub fn plugin(app: &mut App) {
    app.add_plugins((compare_panel::plugin, simulation_panel::plugin, capture::plugin))
        .add_systems(Startup, |mut window: ResMut<DebugWindow>| window.order_tabs(&TABS))
        .add_systems(
            Last,
            (
                request_counts.run_if(
                    DebugWindow::shows(OPTIMISATIONS).and_then(tiltlab_profiler::Comparison::is_idle),
                ),
                forget_spikes.run_if(resource_exists_and_changed::<CurrentLevel>),
            ),
        );
}

fn request_counts(counters: Res<RenderCounters>, mut last: Local<Option<Instant>>) {
    if last.is_none_or(|last| last.elapsed() > COUNTING_PERIOD) {
        counters.request();
        *last = Some(Instant::now());
    }
}

fn forget_spikes(mut spikes: ResMut<Spikes>, log: Res<FrameLog>) {
    spikes.restart(&log);
}

/// What the renderer drew when it was last counted.
pub fn render_counts(world: &World) -> Vec<(&'static str, String)> {
    let Some(counts) = world.resource::<RenderCounters>().latest() else { return Vec::new() };
    vec![
        ("draw calls", widgets::count(counts.draw_calls())),
        ("material switches", widgets::count(counts.material_switches())),
        (
            "triangles drawn",
            counts.drawn().map_or("unavailable".into(), |drawn| widgets::count(drawn.triangles)),
        ),
        ("textures", widgets::bytes(counts.texture_bytes)),
    ]
}
