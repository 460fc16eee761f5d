//! Shows the governor the frames that it may judge by.

use std::time::Duration;

use bevy::prelude::*;
use bevy::render::view::screenshot::Screenshot;
use bevy::window::{Monitor, OnMonitor, PrimaryWindow};
use tiltlab_profiler::{Comparison, FrameLog, FrameRecord, GPU_LAG, Part, is_compiling_shaders};

use super::Circumstances;
use super::governor::{Governor, Timing};
use crate::debug::Capture;
use crate::fixed_logic::TICK;
use crate::loading::{CurrentLevel, Loading};
use crate::schedule::FrameSystems;
use crate::settings::{self, QualityMode, SETTINGS, Settings};
use crate::views::View;

pub fn plugin(app: &mut App) {
    app.init_resource::<Watch>().add_systems(Update, hold.pipe(observe).in_set(FrameSystems::Input));
}

#[derive(Resource, Default)]
pub struct Watch {
    pub governor: Governor,
    pub hold: Option<Hold>,
    pub target: Duration,
}

/// Why the steps stay as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Hold {
    #[strum(to_string = "quality=fixed")]
    Fixed,
    #[strum(to_string = "a measurement or a screenshot is under way")]
    Measuring,
    #[strum(to_string = "the window is hidden, or there is none")]
    Hidden,
    #[strum(to_string = "a level, a shader or a setting is not ready")]
    Loading,
}

fn hold(
    world: &mut World,
    windows: &mut QueryState<&Window, With<PrimaryWindow>>,
    screenshots: &mut QueryState<(), With<Screenshot>>,
) -> Option<Hold> {
    if world.resource::<Comparison>().is_running()
        || world.contains_resource::<Capture>()
        || screenshots.iter(world).next().is_some()
    {
        Some(Hold::Measuring)
    } else if world.resource::<Settings>().quality == QualityMode::Fixed {
        Some(Hold::Fixed)
    } else if windows.iter(world).next().is_none() || world.resource::<crate::fixed_logic::Hidden>().0 {
        Some(Hold::Hidden)
    } else if world.contains_resource::<Loading>()
        || !world.contains_resource::<CurrentLevel>()
        || is_compiling_shaders(world)
        || world.resource::<Watch>().governor.is_settling() && !settings::busy(world).is_empty()
    {
        Some(Hold::Loading)
    } else {
        None
    }
}

fn observe(
    In(hold): In<Option<Hold>>,
    circumstances: Circumstances,
    log: Res<FrameLog>,
    (displays, monitors): (Query<&OnMonitor, With<PrimaryWindow>>, Query<&Monitor>),
    views: Query<(), With<View>>,
    mut watch: ResMut<Watch>,
    mut scene: Local<(usize, UVec2, Vec<String>)>,
) {
    let Circumstances { settings, canvas, course, .. } = &circumstances;
    let monitor = displays.iter().find_map(|display| monitors.get(display.0).ok());
    let refresh =
        monitor.and_then(|monitor| Duration::from_secs(1000).checked_div(monitor.refresh_rate_millihertz?));
    (watch.hold, watch.target) = (hold, TICK.max(log.budget).max(refresh.unwrap_or_default()));
    // A comparison's settings come and go, and its sides must have the same steps.
    if hold == Some(Hold::Measuring) {
        return watch.governor.disturb();
    }
    let engine = || SETTINGS.iter().filter(|setting| setting.engine).map(|setting| (setting.get)(settings));
    let switched = settings.is_changed() && !engine().eq(scene.2.iter().cloned());
    if switched || course.is_changed() || (scene.0, scene.1) != (views.count(), canvas.size) {
        *scene = (views.count(), canvas.size, engine().collect());
        watch.governor.change_scene();
    }
    // The GPU's times come late.
    let frame = log.frame(log.number().saturating_sub(GPU_LAG + 1));
    match (hold, frame) {
        (Some(Hold::Fixed), _) => watch.governor = Governor::default(),
        (None, Some(frame)) => {
            let target = watch.target.as_secs_f32();
            watch.governor.observe(timing(frame, &log), target, || circumstances.situation().open_steps());
        }
        _ => watch.governor.disturb(),
    }
}

/// The main schedule, drawing and the GPU run side by side, so the slowest sets the pace.
fn timing(frame: &FrameRecord, log: &FrameLog) -> Timing {
    let main = log.parts().filter(|(part, ..)| !matches!(part, Part::RenderCpu | Part::Gpu));
    let main = main.filter_map(|(part, ..)| frame.part(part)).sum::<Duration>();
    let work =
        frame.part(Part::Gpu).zip(frame.part(Part::RenderCpu)).map(|(gpu, render)| gpu.max(render).max(main));
    Timing { interval: frame.total.as_secs_f32(), work: work.map(|work| work.as_secs_f32()) }
}
