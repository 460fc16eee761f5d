//! One comparison, a frame at a time.
//!
//! A block applies its variant, waits until that is in force, plays a few frames that are thrown away, and then
//! plays those that are timed. Blocks go A B, B A, A B, so that a steady drift favours neither side. The first
//! pair is a rehearsal: it compiles the shaders, reads the counters, and shows how many frames will fit.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use bevy::prelude::*;

use super::{Outcome, Variant, Workload};
use crate::{FrameLog, FrameRecord, GPU_LAG, is_compiling_shaders};

/// After a switch, the render thread and the GPU are each a frame behind, and caches are cold.
const DISCARDED: u32 = 3;

/// Blocks are sized so that this many pairs fit the budget.
const PAIRS_WANTED: u32 = 16;

/// With fewer, the interval is too wide to show anything.
const FEWEST_PAIRS: usize = 3;

/// Short blocks keep the two sides close in time, so that the machine's moods affect both.
const LONGEST_BLOCK: u32 = 20;

/// How long a variant may take to come into force.
const PATIENCE: Duration = Duration::from_secs(60);

/// A block that ends with something pending is played again, up to this many times.
const MOST_SPOILT: u32 = 5;

/// Steps of this size spread any number of places evenly.
const GOLDEN: f64 = 0.618_033_988_749_895;

enum Step {
    Switch,
    Settle {
        since: Duration,
    },
    Play {
        played: u32,
    },
    /// Waiting for the last frames' GPU times.
    Drain,
}

pub struct Trial {
    pub outcome: Outcome,
    sides: [Variant; 2],
    budget: Duration,
    spent: Duration,
    step: Step,
    /// The blocks done, with the rehearsal's.
    blocks: usize,
    /// The tries at the present block that have failed.
    spoilt: u32,
    /// The timed frames in a block.
    length: u32,
    /// The frame times that the rehearsal saw.
    rehearsed: Duration,
    first_hash: Option<String>,
    /// Each block's side and frames, until their records are complete.
    unread: VecDeque<(usize, Range<u64>)>,
}

impl Trial {
    pub fn new(sides: [Variant; 2], budget: Duration) -> Self {
        Self {
            outcome: Outcome { names: sides.each_ref().map(|side| side.name.clone()), ..default() },
            sides,
            budget,
            spent: Duration::ZERO,
            step: Step::Switch,
            blocks: 0,
            spoilt: 0,
            length: 1,
            rehearsed: Duration::ZERO,
            first_hash: None,
            unread: VecDeque::new(),
        }
    }

    pub fn progress(&self) -> f32 {
        let of_fewest = self.blocks as f32 / (2 * (FEWEST_PAIRS + 1)) as f32;
        self.spent.div_duration_f32(self.budget).min(of_fewest).min(1.0)
    }

    pub fn playing(&self) -> &str {
        &self.sides[self.side()].name
    }

    /// Call it as each frame starts. True once the outcome is complete.
    pub fn frame(&mut self, world: &mut World, workload: &mut dyn Workload) -> Result<bool, String> {
        if !workload.is_intact(world) {
            return Err("the run was replaced".into());
        }
        let log = world.resource::<FrameLog>();
        let (number, last) = (log.number(), log.frames().back().map_or(Duration::ZERO, |frame| frame.total));
        self.spent += last;
        self.read_blocks(log);
        loop {
            match self.step {
                Step::Switch => {
                    (self.sides[self.side()].apply)(world);
                    let place = ((self.blocks / 2) as f64 * GOLDEN + 0.5).fract();
                    workload.rewind(world, place, DISCARDED + self.length);
                    self.step = Step::Settle { since: self.spent };
                    // The app needs a frame to notice, before it can say what is pending.
                    return Ok(false);
                }
                Step::Settle { since } => match pending(world, workload) {
                    None => self.step = Step::Play { played: 0 },
                    Some(_) if self.spent - since < PATIENCE => return Ok(false),
                    Some(pending) => return Err(format!("{pending} did not come into force")),
                },
                Step::Play { played } if played < DISCARDED + self.length => {
                    if self.is_rehearsing() {
                        workload.count(world);
                    }
                    workload.advance(world);
                    self.step = Step::Play { played: played + 1 };
                    return Ok(false);
                }
                Step::Play { .. } => self.end_block(world, workload, number, last)?,
                Step::Drain => return Ok(self.unread.is_empty()),
            }
        }
    }

    fn is_rehearsing(&self) -> bool {
        self.blocks < 2
    }

    fn side(&self) -> usize {
        [0, 1, 1, 0][self.blocks % 4]
    }

    fn end_block(
        &mut self,
        world: &mut World,
        workload: &mut dyn Workload,
        number: u64,
        last: Duration,
    ) -> Result<(), String> {
        self.step = Step::Switch;
        if let Some(pending) = pending(world, workload) {
            self.spoilt += 1;
            return if self.spoilt < MOST_SPOILT {
                Ok(())
            } else {
                Err(format!("{pending} did not stay in force"))
            };
        }
        self.spoilt = 0;
        if self.is_rehearsing() {
            self.outcome.counters[self.side()] = workload.counters(world);
            self.rehearsed += last;
        } else {
            self.unread.push_back((self.side(), number - u64::from(self.length)..number));
        }
        let hash = workload.hash(world);
        self.blocks += 1;
        if self.blocks % 2 == 1 {
            self.first_hash = hash;
            return Ok(());
        }
        if let (Some(first), Some(second)) = (self.first_hash.take(), hash) {
            *self.outcome.hashes_matched.get_or_insert(true) &= first == second;
        }
        if self.blocks == 2 {
            let fitting = (self.budget / PAIRS_WANTED).div_duration_f64(self.rehearsed) as u32;
            // Discarded frames cost the same however short the block, so slow frames get fewer pairs first.
            let shortest = if fitting >= 2 { DISCARDED } else { 1 };
            self.length = fitting.saturating_sub(DISCARDED + 1).clamp(shortest, LONGEST_BLOCK);
        } else if self.blocks / 2 > FEWEST_PAIRS && self.spent >= self.budget {
            self.step = Step::Drain;
        }
        Ok(())
    }

    fn read_blocks(&mut self, log: &FrameLog) {
        while let Some((side, frames)) =
            self.unread.pop_front_if(|(_, frames)| frames.end + GPU_LAG <= log.number() + 1)
        {
            let frames = frames.filter_map(|number| log.frame(number));
            self.outcome.blocks[side].push(frames.map(FrameRecord::without_scopes).collect());
        }
    }
}

fn pending(world: &mut World, workload: &mut dyn Workload) -> Option<String> {
    workload.pending(world).or_else(|| is_compiling_shaders(world).then(|| "a shader".into()))
}
