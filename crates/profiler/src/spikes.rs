//! The slowest frames, kept after the log has moved on, each with what took longer than usual.

use std::cmp::Reverse;
use std::time::Duration;

use bevy::prelude::*;

use crate::frame_log::turn_frame;
use crate::{Comparison, FrameLog, FrameRecord, FrameStart, GPU_LAG, Kind, Part, ScopeName};

const SPIKES_KEPT: usize = 12;

/// "Usual" is the median of this many frames before.
const USUAL_FRAMES: u64 = 15;

/// A spike takes at least this many times the usual.
const SLOWER: f64 = 1.5;

const CAUSES_KEPT: usize = 3;

/// A cause explains at least this share of the extra time.
const LEAST_SHARE: f64 = 0.1;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Spikes>().add_systems(FrameStart, watch_for_spikes.after(turn_frame));
}

#[derive(Resource, Default)]
pub struct Spikes {
    /// The slowest first.
    kept: Vec<Spike>,
    /// Frames up to this one are not judged.
    ignored_until: u64,
}

pub struct Spike {
    pub frame: FrameRecord,
    pub usual: Duration,
    /// The largest first.
    pub causes: Vec<Cause>,
}

pub struct Cause {
    /// A scope, whose self time this is, or the GPU.
    pub name: ScopeName,
    pub took: Duration,
    pub usual: Duration,
}

impl Spikes {
    pub fn all(&self) -> &[Spike] {
        &self.kept
    }

    /// Forgets them, and overlooks the next few frames, which are the measure of those after.
    pub fn restart(&mut self, log: &FrameLog) {
        self.kept.clear();
        self.overlook(log);
    }

    /// Overlooks the next few frames, because the user has asked for something slow.
    pub fn overlook(&mut self, log: &FrameLog) {
        self.ignored_until = log.number() + USUAL_FRAMES;
    }

    fn judge(&mut self, log: &FrameLog, number: u64) -> Option<()> {
        let frame = log.frame(number).filter(|_| number > self.ignored_until)?;
        let before = (number.checked_sub(USUAL_FRAMES)?..number).map(|number| log.frame(number));
        let before: Vec<_> = before.collect::<Option<_>>()?;
        let usual = median(before.iter().map(|frame| frame.busy()));
        let rank = self.kept.partition_point(|spike| spike.frame.busy() >= frame.busy());
        if frame.busy() > usual.mul_f64(SLOWER) && rank < SPIKES_KEPT {
            let causes = causes(log, frame, &before, (frame.busy() - usual).mul_f64(LEAST_SHARE));
            self.kept.insert(rank, Spike { frame: frame.clone(), usual, causes });
            self.kept.truncate(SPIKES_KEPT);
        }
        Some(())
    }
}

fn watch_for_spikes(mut spikes: ResMut<Spikes>, log: Res<FrameLog>, comparison: Res<Comparison>) {
    if comparison.is_running() {
        spikes.overlook(&log);
    } else if log.recording {
        spikes.judge(&log, log.number().saturating_sub(GPU_LAG));
    }
}

fn causes(log: &FrameLog, frame: &FrameRecord, before: &[&FrameRecord], least: Duration) -> Vec<Cause> {
    let own_time = |frame: &FrameRecord, name| -> Duration {
        frame.scopes.iter().filter(|scope| scope.name == name).map(|scope| scope.own()).sum()
    };
    // A schedule's own time is spent waiting for the real cause, on another thread.
    let suspects =
        frame.usage().into_iter().filter(|(name, usage)| name.kind() != Kind::Schedule && usage.own >= least);
    let scopes = suspects.map(|(name, usage)| Cause {
        name,
        took: usage.own,
        usual: median(before.iter().map(|frame| own_time(frame, name))),
    });
    let the_gpu = ScopeName::new(Kind::Span, "the GPU");
    let gpu = frame.part(Part::Gpu).map(|took| Cause {
        name: the_gpu,
        took,
        usual: median(before.iter().filter_map(|frame| frame.part(Part::Gpu))),
    });
    let mut causes: Vec<_> = scopes.chain(gpu).filter(|cause| cause.took >= cause.usual + least).collect();
    if causes.iter().any(|cause| cause.name == the_gpu) {
        causes.retain(|cause| !log.parts.waits(cause.name));
    }
    causes.sort_by_key(|cause| Reverse(cause.took - cause.usual));
    causes.truncate(CAUSES_KEPT);
    causes
}

fn median(times: impl Iterator<Item = Duration>) -> Duration {
    Duration::from_secs_f64(crate::percentile(times, 50) / 1e3)
}
