//! What a comparison found.

use std::time::Duration;

use super::{Estimate, Side};
use crate::frame::millis;
use crate::{FrameRecord, Part};

/// Something counted, by name.
pub type Counter = (String, String);

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// These are by [`Side`].
    pub names: [String; 2],
    /// Read at the same tick on both sides.
    pub counters: [Vec<Counter>; 2],
    /// Whether both blocks of every pair ended in one state. `None` if the workload has no hash.
    pub hashes_matched: Option<bool>,
    /// Each side's blocks of frames, without their scopes.
    pub(super) blocks: [Vec<Vec<FrameRecord>>; 2],
}

impl Outcome {
    pub fn pairs(&self) -> usize {
        self.blocks[0].len().min(self.blocks[1].len())
    }

    pub fn times(&self, side: Side) -> impl Iterator<Item = Duration> {
        self.blocks[side as usize].iter().flatten().map(|frame| frame.total)
    }

    pub fn frame(&self) -> Estimate {
        self.estimate(|frame| Some(frame.total)).expect("a comparison has several pairs")
    }

    pub fn part(&self, part: Part) -> Option<Estimate> {
        self.estimate(|frame| frame.part(part))
    }

    fn estimate(&self, time: impl Fn(&FrameRecord) -> Option<Duration>) -> Option<Estimate> {
        let pairs = self.blocks[0].iter().zip(&self.blocks[1]).map(<[_; 2]>::from);
        Estimate::from_pairs(
            pairs.map(|pair| pair.map(|block| block.iter().filter_map(&time).map(millis).collect())),
        )
    }
}
