//! How long the last frames took, and what for.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_egui::egui::Color32;

/// Four seconds at 60 frames a second.
pub(crate) const FRAMES_KEPT: usize = 240;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<FrameLog>()
        .add_systems(First, |mut log: ResMut<FrameLog>| log.begin_frame(Instant::now()));
}

/// A named part of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpanId(usize);

pub(crate) struct Span {
    pub name: &'static str,
    pub color: Color32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameRecord {
    /// From the start of this frame to the start of the next.
    pub total: Duration,
    spans: Vec<Duration>,
    /// The part of `total` that spans account for.
    claimed: Duration,
    idle: Duration,
}

impl FrameRecord {
    pub fn span(&self, span: SpanId) -> Duration {
        self.spans.get(span.0).copied().unwrap_or_default()
    }

    /// All the time that is in no span and not idle. It includes waiting for the GPU and the display.
    pub fn rendering(&self) -> Duration {
        self.total.saturating_sub(self.claimed + self.idle)
    }
}

#[derive(Resource, Default)]
pub struct FrameLog {
    spans: Vec<Span>,
    finished: VecDeque<FrameRecord>,
    current: FrameRecord,
    began: Option<Instant>,
}

impl FrameLog {
    pub fn add_span(&mut self, name: &'static str, color: Color32) -> SpanId {
        self.spans.push(Span { name, color });
        SpanId(self.spans.len() - 1)
    }

    /// Records work that this frame waited for.
    pub fn charge(&mut self, span: SpanId, time: Duration) {
        self.charge_background(span, time);
        self.current.claimed += time;
    }

    /// Records work that ran beside the frames and ended in this one.
    pub fn charge_background(&mut self, span: SpanId, time: Duration) {
        self.current.spans.resize(self.spans.len(), Duration::ZERO);
        self.current.spans[span.0] += time;
    }

    /// Records sleep.
    pub fn charge_idle(&mut self, time: Duration) {
        self.current.idle += time;
    }

    /// Oldest first.
    pub fn frames(&self) -> &VecDeque<FrameRecord> {
        &self.finished
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = (SpanId, &Span)> {
        self.spans.iter().enumerate().map(|(index, span)| (SpanId(index), span))
    }

    fn begin_frame(&mut self, now: Instant) {
        let frame = std::mem::take(&mut self.current);
        if let Some(began) = self.began.replace(now) {
            if self.finished.len() == FRAMES_KEPT {
                self.finished.pop_front();
            }
            self.finished.push_back(FrameRecord { total: now - began, ..frame });
        }
    }
}

/// The least of `times` that at least `percent` of them don't exceed, in milliseconds. Zero if there are none.
pub fn percentile(times: impl IntoIterator<Item = Duration>, percent: usize) -> f64 {
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort_unstable();
    let rank = (times.len() * percent).div_ceil(100).saturating_sub(1);
    times.get(rank).map_or(0.0, |time| time.as_secs_f64() * 1e3)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    #[test]
    fn rendering_is_what_spans_and_sleep_leave() {
        let (mut log, start) = (FrameLog::default(), Instant::now());
        let logic = log.add_span("logic", Color32::RED);
        log.begin_frame(start);
        log.charge(logic, 2 * MS);
        log.charge_background(logic, 50 * MS);
        log.charge_idle(3 * MS);
        log.begin_frame(start + 16 * MS);
        let frame = &log.frames()[0];
        assert_eq!((frame.total, frame.span(logic), frame.rendering()), (16 * MS, 52 * MS, 11 * MS));
    }

    #[test]
    fn only_the_last_frames_are_kept() {
        let (mut log, start) = (FrameLog::default(), Instant::now());
        (0..1000).for_each(|frame| log.begin_frame(start + frame * MS));
        assert_eq!(log.frames().len(), FRAMES_KEPT);
    }

    #[test]
    fn percentiles_go_by_rank() {
        let times = || (1..=200).rev().map(|n| n * MS);
        assert_eq!([50, 99, 100].map(|percent| percentile(times(), percent)), [100.0, 198.0, 200.0]);
        assert_eq!(percentile([], 50), 0.0);
    }
}
