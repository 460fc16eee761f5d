//! What the profiler itself costs.

use std::time::Duration;

use tiltlab_profiler::{DebugWindow, FrameLog, Outcome, Variant};

use crate::offscreen::Offscreen;

/// Each metric with its outcome. The baseline records nothing: it reads no clock and writes no timestamp.
pub fn outcomes(
    game: &mut Offscreen,
    budget: Duration,
    mut progress: impl FnMut(f32),
) -> anyhow::Result<[(&'static str, Outcome); 2]> {
    let side = |name, recording, open| {
        Variant::new(name, move |world| {
            world.resource_mut::<FrameLog>().recording = recording;
            world.resource_mut::<DebugWindow>().open = open;
        })
    };
    let off = || side("not recording", false, false);
    // The hidden window's cost is the one that is hard to tell from nothing.
    let hidden =
        game.compare([off(), side("hidden", true, false)], budget.mul_f32(0.8), |done| progress(0.8 * done))?;
    let open = game
        .compare([off(), side("open", true, true)], budget.mul_f32(0.2), |done| progress(0.8 + 0.2 * done))?;
    Ok([("frame", hidden), ("frame_window_open", open)])
}
