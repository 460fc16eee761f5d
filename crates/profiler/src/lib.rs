//! A profiler and its DebugWindow, for any Bevy app.
//!
//! Turn on Bevy's `trace` and `debug` features. Call [`install_subscriber`] first and disable `LogPlugin`, or
//! give [`layer`] to `LogPlugin`. Then add [`ProfilerPlugin`] after `EguiPlugin`.
//!
//! Every system and every `info_span!` is timed. The app can name its own parts of a frame with
//! [`FrameLog::add_part`], add panels with [`DebugWindow::add_panel`], and hand a [`Workload`] that it can
//! replay to a [`Comparison`].

mod compare;
mod export;
mod frame;
mod frame_log;
mod gpu;
mod panels;
mod parts;
mod recording;
mod shaders;
mod spikes;
#[cfg(test)]
mod tests;
pub mod widgets;
mod window;

use bevy::prelude::*;

pub use compare::{Comparison, Counter, Estimate, Outcome, Side, Variant, Workload};
pub use export::{ExportFolder, Format, column_name, write_csv, write_trace};
pub use frame::{FrameRecord, Moment, Usage, percentile};
pub use frame_log::{FrameLog, FrameStart};
pub use gpu::{GPU_LAG, GpuTimes, end_pass};
pub use panels::{Revisit, show_outcome, show_worth};
pub use parts::Part;
pub use recording::{Kind, Scope, ScopeName, install_subscriber, layer};
pub use shaders::is_compiling_shaders;
pub use spikes::{Cause, Spike, Spikes};
pub use window::DebugWindow;

/// Recording and the window.
pub struct ProfilerPlugin;

impl Plugin for ProfilerPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((RecordingPlugin, gpu::plugin, shaders::plugin, window::plugin, panels::plugin));
    }
}

/// The CPU's times, spikes and comparisons. It needs no renderer.
pub struct RecordingPlugin;

impl Plugin for RecordingPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((frame_log::plugin, spikes::plugin, compare::plugin));
    }
}
