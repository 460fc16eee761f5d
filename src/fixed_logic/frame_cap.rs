//! The `frame_cap` setting.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use tiltlab_profiler::{Comparison, FrameLog};

use super::TICK;
use crate::settings::Settings;

pub fn plugin(app: &mut App) {
    app.add_systems(Last, wait.run_if(any_with_component::<PrimaryWindow>.and_then(Comparison::is_idle)));
}

fn wait(settings: Res<Settings>, mut log: ResMut<FrameLog>, mut deadline: Local<Option<Instant>>) {
    log.budget = settings.frame_cap.0.map_or(TICK, |rate| Duration::from_secs(1) / u32::from(rate));
    let now = Instant::now();
    // Counting from the last deadline keeps oversleeping from lowering the rate.
    *deadline = settings.frame_cap.0.map(|_| deadline.map_or(now, |last| (last + log.budget).max(now)));
    if let Some(deadline) = *deadline {
        std::thread::sleep(deadline - now);
        log.charge_idle(now.elapsed());
    }
}
