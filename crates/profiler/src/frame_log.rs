//! How long the last frames took, and what for.

use std::collections::VecDeque;
use std::time::Duration;

use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy_egui::egui::Color32;

use crate::parts::Parts;
use crate::{FrameRecord, GpuTimes, Kind, Moment, Part, recording};

/// Four seconds at 60 frames a second.
pub(crate) const FRAMES_KEPT: usize = 240;

/// The frames that [`FrameLog::time_under`] averages.
const RECENT: usize = 8;

pub(crate) fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<MainScheduleOrder>().insert_before(First, FrameStart);
    app.init_resource::<FrameLog>()
        .edit_schedule(FrameStart, |start| _ = start.set_executor(SingleThreadedExecutor::new()))
        .add_systems(FrameStart, turn_frame);
}

/// Runs before `First`. By its end, the frame before is in the [`FrameLog`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct FrameStart;

#[derive(Resource)]
pub struct FrameLog {
    /// Without it, frames have only their totals and what the app charges.
    pub recording: bool,
    /// Times each GPU pass even while the window is closed.
    pub time_passes: bool,
    /// What a frame should take.
    pub budget: Duration,
    /// For the app to keep up to date.
    pub moment: Option<Moment>,
    pub(crate) parts: Parts,
    finished: VecDeque<FrameRecord>,
    current: FrameRecord,
    charged: Duration,
}

impl Default for FrameLog {
    fn default() -> Self {
        Self {
            recording: true,
            time_passes: false,
            budget: Duration::from_secs(1) / 60,
            moment: None,
            parts: default(),
            finished: default(),
            current: default(),
            charged: default(),
        }
    }
}

impl FrameLog {
    pub fn add_part(&mut self, name: &'static str, color: Color32) -> Part {
        self.parts.add(name, color)
    }

    /// Counts the systems of a set in the main app, and their commands, towards a part.
    pub fn count_set(&mut self, part: Part, schedule: impl ScheduleLabel, set: impl SystemSet) {
        self.parts.count_set(part, schedule, set);
    }

    /// Records work that this frame waited for.
    pub fn charge(&mut self, part: Part, time: Duration) {
        self.charge_background(part, time);
        self.charged += time;
    }

    /// Records work that ran beside the frames and ended in this one.
    pub fn charge_background(&mut self, part: Part, time: Duration) {
        self.current.add(part, time);
    }

    /// Records sleep.
    pub fn charge_idle(&mut self, time: Duration) {
        self.current.idle += time;
    }

    /// Oldest first.
    pub fn frames(&self) -> &VecDeque<FrameRecord> {
        &self.finished
    }

    /// The number of the frame in progress. The first is 1.
    pub fn number(&self) -> u64 {
        self.current.number
    }

    pub fn frame(&self, number: u64) -> Option<&FrameRecord> {
        self.finished.get(self.position(number)?)
    }

    /// With their names and colours, from the bottom of a bar to the top.
    pub fn parts(&self) -> impl Iterator<Item = (Part, &'static str, Color32)> {
        self.parts.all()
    }

    /// What the systems under a module path have lately taken in a frame.
    pub fn time_under(&self, path: &str) -> Duration {
        let scopes = self.finished.iter().rev().take(RECENT).flat_map(|frame| frame.scopes.iter());
        let under =
            scopes.filter(|scope| scope.name.kind() != Kind::Span && scope.name.path().starts_with(path));
        under.map(|scope| scope.total()).sum::<Duration>() / self.finished.len().clamp(1, RECENT) as u32
    }

    pub(crate) fn set_gpu_times(&mut self, number: u64, times: GpuTimes) {
        if let Some(frame) = self.position(number).and_then(|at| self.finished.get_mut(at)) {
            frame.gpu = Some(times);
        }
    }

    fn position(&self, number: u64) -> Option<usize> {
        number.checked_sub(self.finished.front()?.number)?.try_into().ok()
    }

    pub(crate) fn turn(&mut self, now: Duration, scopes: std::sync::Arc<[crate::Scope]>) {
        let next = FrameRecord { number: self.number() + 1, start: now, moment: self.moment, ..default() };
        let ended = std::mem::replace(&mut self.current, next);
        let charged = std::mem::take(&mut self.charged);
        if ended.number > 0 {
            let mut frame = FrameRecord { total: now - ended.start, scopes, ..ended };
            self.parts.divide(&mut frame, charged);
            if self.finished.len() == FRAMES_KEPT {
                self.finished.pop_front();
            }
            self.finished.push_back(frame);
        }
    }
}

pub(crate) fn turn_frame(mut log: ResMut<FrameLog>, schedules: Res<Schedules>) {
    log.parts.resolve_sets(&schedules);
    log.turn(recording::now(), recording::take_scopes());
    recording::set_recording(log.recording);
}
