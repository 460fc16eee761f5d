//! Frame timings and the DebugWindow, for any Bevy app.
//!
//! Add [`ProfilerPlugin`] after `EguiPlugin`. The app names its own parts of a frame with
//! [`FrameLog::add_span`], and adds its own panels with [`DebugWindow::add_panel`].

mod frame_graph;
mod frame_log;
mod window;

use bevy::prelude::*;

pub use frame_log::{FrameLog, FrameRecord, SpanId, percentile};
pub use window::DebugWindow;

pub struct ProfilerPlugin;

impl Plugin for ProfilerPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((frame_log::plugin, window::plugin));
        DebugWindow::add_panel(app, "Frames", frame_graph::panel);
    }
}
