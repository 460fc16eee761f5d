//! All that is known of one frame.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::{GpuTimes, Part, Scope, ScopeName};

/// Where the app's simulation was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Tells one run from another.
    pub run: u64,
    pub tick: u32,
}

/// With pipelined rendering, it holds this frame's main schedule and the drawing of the frame before, since
/// those are what ran.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameRecord {
    pub number: u64,
    /// Since the profiler started.
    pub start: Duration,
    /// From the start of this frame to the start of the next.
    pub total: Duration,
    /// The part of `total` spent in deliberate sleep.
    pub idle: Duration,
    /// As the frame began.
    pub moment: Option<Moment>,
    /// Those that ended in this frame.
    pub scopes: Arc<[Scope]>,
    /// It arrives a few frames late, or never if the GPU has no timestamps.
    pub gpu: Option<GpuTimes>,
    /// By [`Part::slot`].
    pub(crate) parts: Vec<Duration>,
}

/// The scopes of one name in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub own: Duration,
    pub total: Duration,
    pub calls: u32,
}

impl FrameRecord {
    pub fn busy(&self) -> Duration {
        self.total.saturating_sub(self.idle)
    }

    /// Only the GPU's can be missing.
    pub fn part(&self, part: Part) -> Option<Duration> {
        match part {
            Part::Gpu => self.gpu.as_ref().map(GpuTimes::total),
            _ => Some(self.parts.get(part.slot()).copied().unwrap_or_default()),
        }
    }

    pub fn usage(&self) -> BTreeMap<ScopeName, Usage> {
        let mut table = BTreeMap::<_, Usage>::new();
        for scope in self.scopes.iter() {
            let usage = table.entry(scope.name).or_default();
            usage.own += scope.own();
            usage.total += scope.total();
            usage.calls += 1;
        }
        table
    }

    /// Small enough to keep for as many frames as need be.
    pub fn without_scopes(&self) -> Self {
        Self { scopes: Arc::default(), ..self.clone() }
    }

    pub(crate) fn add(&mut self, part: Part, time: Duration) {
        self.parts.resize(self.parts.len().max(part.slot() + 1), Duration::ZERO);
        self.parts[part.slot()] += time;
    }
}

pub(crate) fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// The least of `times` that at least `percent` of them don't exceed, in milliseconds. Zero if there are none.
pub fn percentile(times: impl IntoIterator<Item = Duration>, percent: usize) -> f64 {
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort_unstable();
    let rank = (times.len() * percent).div_ceil(100).saturating_sub(1);
    times.get(rank).copied().map_or(0.0, millis)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_rank() {
        let times = || (1..=200).rev().map(Duration::from_millis);
        assert_eq!([50, 99, 100].map(|percent| percentile(times(), percent)), [100.0, 198.0, 200.0]);
        assert_eq!(percentile([], 50), 0.0);
    }
}
