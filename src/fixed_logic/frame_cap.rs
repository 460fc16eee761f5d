//! The `frame_cap` setting.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowOccluded};
use tiltlab_profiler::{Comparison, FrameLog};

use super::TICK;
use crate::settings::Settings;

pub fn plugin(app: &mut App) {
    app.init_resource::<Hidden>().add_systems(
        Last,
        (notice_hiding, wait)
            .chain()
            .run_if(any_with_component::<PrimaryWindow>.and_then(Comparison::is_idle)),
    );
}

/// The window is minimised or covered, so the display no longer paces its frames.
#[derive(Resource, Default)]
pub struct Hidden(pub bool);

fn notice_hiding(
    mut changes: MessageReader<WindowOccluded>,
    window: Single<&Window>,
    mut hidden: ResMut<Hidden>,
    mut covered: Local<bool>,
) {
    *covered = changes.read().last().map_or(*covered, |change| change.occluded);
    hidden.0 = *covered || window.physical_size().min_element() == 0;
}

fn wait(
    settings: Res<Settings>,
    hidden: Res<Hidden>,
    mut log: ResMut<FrameLog>,
    mut deadline: Local<Option<Instant>>,
) {
    log.budget = settings.frame_cap.0.map_or(TICK, |rate| Duration::from_secs(1) / u32::from(rate));
    let now = Instant::now();
    // Counting from the last deadline keeps oversleeping from lowering the rate.
    *deadline = (settings.frame_cap.0.is_some() || hidden.0)
        .then(|| deadline.map_or(now, |last| (last + log.budget).max(now)));
    if let Some(deadline) = *deadline {
        std::thread::sleep(deadline - now);
        log.charge_idle(now.elapsed());
    }
}
