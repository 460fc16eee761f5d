//! Chooses steps from frame times alone.
//!
//! Every change is an experiment. A step stays only if frames got faster. A step is released only after a long
//! calm, and one that had to be taken again is not released until the scene has got much lighter.

use std::collections::{BTreeMap, VecDeque};

use super::steps::{Step, Steps};

/// The frames that pass unheard after a change, while shaders and textures are made, and those in a reading.
/// Each needs both the seconds and the count.
const SETTLING: (f32, usize) = (0.3, 6);
const READING: (f32, usize) = (0.8, 8);

/// A frame that takes this many times the median is a hitch.
const HITCH: f32 = 4.0;

/// These are multiples of the target time. Frames are slow over the first, and two slow readings in a row
/// take a step; over the second, one does.
const SLOW: f32 = 1.08;
const VERY_SLOW: f32 = 1.6;
/// Slow frames with less work than this in them are held up by something else.
const IDLE: f32 = 0.5;
/// A step is released soon if the work is expected to stay under the first, and as a gamble under the second:
/// a GPU that waits for the display slows its clock, so its times overstate the work.
const ROOMY: f32 = 0.8;
const WORTH_A_TRY: f32 = 1.3;

/// The seconds of calm before those two. Each time that the step was needed again multiplies them.
const PATIENCE: [f32; 2] = [5.0, 20.0];
const BACKOFF: f32 = 4.0;

/// A scene counts as another once its cost has changed by this factor.
const CHANGED: f32 = 1.4;

/// How often a step may prove useless in one level.
const MOST_TRIES: u32 = 2;

const DECISIONS_KEPT: usize = 12;

/// One frame, or a typical one. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// From its start to that of the next.
    pub interval: f32,
    /// The longest of its main schedule, its drawing and the GPU's time, without waiting. It shows what vsync
    /// hides, but not every GPU reports it.
    pub work: Option<f32>,
}

impl Timing {
    /// Means, because under vsync the share of missed frames matters. Hitches and the slowest eighth are left out.
    fn typical(frames: &[Self]) -> Self {
        let hitch = HITCH * median_interval(frames);
        let frames: Vec<_> = frames.iter().filter(|frame| frame.interval <= hitch).collect();
        let mean = |mut times: Vec<f32>| {
            times.sort_by(f32::total_cmp);
            times.truncate(times.len() - times.len() / 8);
            (2 * times.len() > frames.len()).then(|| times.iter().sum::<f32>() / times.len() as f32)
        };
        Self {
            interval: mean(frames.iter().map(|frame| frame.interval).collect()).expect("there are frames"),
            work: mean(frames.iter().filter_map(|frame| frame.work).collect()),
        }
    }

    fn cost(self) -> f32 {
        self.work.unwrap_or(self.interval)
    }

    /// How many times faster it is than `other`.
    fn gain_over(self, other: Self) -> f32 {
        let work = other.work.zip(self.work).map_or(0.0, |(before, after)| before / after);
        work.max(other.interval / self.interval)
    }
}

fn median_interval(frames: &[Timing]) -> f32 {
    let mut intervals: Vec<_> = frames.iter().map(|frame| frame.interval).collect();
    *intervals.select_nth_unstable_by(frames.len() / 2, f32::total_cmp).1
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Tried,
    /// With the gain, as for the next.
    Kept(f32),
    TakenBack(f32),
    Released,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub step: Step,
    pub action: Action,
    pub reading: Timing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mood {
    #[default]
    Measuring,
    OnTarget,
    /// Slow, with little work to blame.
    HeldUp,
    /// Slow, with no step left that helps.
    OutOfSteps,
}

#[derive(Default)]
struct Memory {
    gain: f32,
    /// The cost under the step when it was last released in this level.
    released_at: Option<f32>,
    /// How often it was needed again after that.
    relapses: u32,
    /// The costs at which it gained nothing.
    useless_at: Vec<f32>,
}

#[derive(Default)]
pub struct Governor {
    taken: Steps,
    memories: BTreeMap<Step, Memory>,
    /// The last decision, until a reading has shown what came of it.
    awaited: Option<Decision>,
    frames: Vec<Timing>,
    settled: bool,
    was_slow: bool,
    /// In seconds.
    calm: f32,
    pub mood: Mood,
    pub reading: Option<Timing>,
    /// Newest first.
    pub decisions: VecDeque<Decision>,
}

impl Governor {
    pub fn taken(&self) -> &Steps {
        &self.taken
    }

    pub fn is_useless(&self, step: Step) -> bool {
        !self.taken.contains(&step)
            && self.memories.get(&step).is_some_and(|memory| !memory.useless_at.is_empty())
    }

    pub fn is_settling(&self) -> bool {
        !self.settled
    }

    /// Forgets the frames since the last reading, for they say nothing of the steps.
    pub fn disturb(&mut self) {
        self.frames.clear();
        (self.settled, self.was_slow, self.calm, self.mood) = (false, false, 0.0, Mood::Measuring);
    }

    /// For another level, number of views, window size or set of settings. What was learnt of the machine stays.
    pub fn change_scene(&mut self) {
        self.disturb();
        if let Some(Decision { step, action: Action::Tried, .. }) = self.awaited.take() {
            self.taken.remove(&step);
        }
        // These two cost time where nothing is far away.
        self.taken.retain(|step| !matches!(step, Step::FarPlane | Step::Backdrop));
        for (step, memory) in &mut self.memories {
            memory.released_at = None;
            // A step that was useless on this machine waits for a scene of another cost.
            memory.useless_at =
                Vec::from_iter(memory.useless_at.pop().filter(|_| !step.depends_on_the_level()));
        }
    }

    /// `target` is what a frame should take, in seconds. Steps that aren't `open` are never taken.
    pub fn observe(&mut self, frame: Timing, target: f32, open: impl FnOnce() -> Steps) {
        self.frames.push(frame);
        // Not the sum, or a hitch would cut a reading short and then make up much of it.
        let seconds = median_interval(&self.frames) * self.frames.len() as f32;
        let (least_seconds, least_frames) = if self.settled { READING } else { SETTLING };
        if seconds < least_seconds || self.frames.len() < least_frames {
            return;
        }
        let reading = Timing::typical(&std::mem::take(&mut self.frames));
        if !std::mem::replace(&mut self.settled, true) {
            return;
        }
        self.reading = Some(reading);
        let open = open();
        self.taken.retain(|step| open.contains(step));
        let slow = reading.interval > SLOW * target;
        if self.awaited.take().is_some_and(|decision| self.review(decision, reading, slow)) {
            return;
        }
        if slow {
            self.calm = 0.0;
            self.speed_up(reading, target, &open);
        } else {
            (self.calm, self.was_slow, self.mood) = (self.calm + seconds, false, Mood::OnTarget);
            self.release(reading, target);
        }
    }

    /// Returns whether it changed the steps.
    fn review(
        &mut self,
        Decision { step, action, reading: before }: Decision,
        now: Timing,
        slow: bool,
    ) -> bool {
        let memory = self.memories.entry(step).or_default();
        match action {
            Action::Tried => {
                memory.gain = now.gain_over(before);
                let gain = memory.gain;
                if gain < step.least_gain() && slow {
                    memory.useless_at.push(before.cost());
                    self.decide(step, Action::TakenBack(gain), now);
                    return true;
                }
                memory.useless_at.clear();
                self.note(Decision { step, action: Action::Kept(gain), reading: now });
                self.was_slow = true;
                false
            }
            // The scene got heavier just as the step was tried, and hid its gain.
            Action::TakenBack(_) if before.gain_over(now) > step.least_gain().powi(3) => {
                memory.gain = before.gain_over(now);
                memory.useless_at.clear();
                self.decide(step, Action::Kept(before.gain_over(now)), now);
                true
            }
            _ => {
                self.was_slow = true;
                false
            }
        }
    }

    fn speed_up(&mut self, reading: Timing, target: f32, open: &Steps) {
        if reading.work.is_some_and(|work| work < IDLE * target) {
            self.mood = Mood::HeldUp;
            return;
        }
        if !std::mem::replace(&mut self.was_slow, true) && reading.interval < VERY_SLOW * target {
            return;
        }
        let differs = |cost: &f32| (cost / reading.cost()).max(reading.cost() / cost) > CHANGED;
        let promising = |step: &&Step| {
            let tries = self.memories.get(step).map_or(&[][..], |memory| &memory.useless_at);
            tries.len() < MOST_TRIES as usize && tries.iter().all(differs)
        };
        // What was released last is what broke the calm. Otherwise steps only go further down the list, and those
        // passed over get their second try at its end.
        let left = || open.difference(&self.taken).filter(promising).copied();
        let released =
            left().find(|step| self.memories.get(step).is_some_and(|memory| memory.released_at.is_some()));
        let fresh = left().find(|step| !self.is_useless(*step));
        let Some(step) = released.or(fresh).or_else(|| left().next()) else {
            self.mood = Mood::OutOfSteps;
            return;
        };
        self.memories.entry(step).or_default().relapses += u32::from(released.is_some());
        self.decide(step, Action::Tried, reading);
    }

    fn release(&mut self, reading: Timing, target: f32) {
        let Some(&step) = self.taken.last() else { return };
        let memory = self.memories.entry(step).or_default();
        let expected = reading.cost() * memory.gain / target;
        let blind = reading.work.is_none() && reading.interval > ROOMY * target;
        let patience = match () {
            _ if memory.released_at.is_some_and(|cost| reading.cost() * CHANGED > cost) => return,
            _ if expected < ROOMY => PATIENCE[0],
            _ if expected < WORTH_A_TRY || blind => PATIENCE[1],
            _ => return,
        };
        if self.calm >= patience * BACKOFF.powi(memory.relapses.min(4) as i32) {
            memory.released_at = Some(reading.cost());
            self.decide(step, Action::Released, reading);
        }
    }

    fn decide(&mut self, step: Step, action: Action, reading: Timing) {
        match action {
            Action::Tried | Action::Kept(_) => self.taken.insert(step),
            Action::TakenBack(_) | Action::Released => self.taken.remove(&step),
        };
        self.disturb();
        let decision = Decision { step, action, reading };
        self.awaited = Some(decision);
        self.note(decision);
    }

    fn note(&mut self, decision: Decision) {
        self.decisions.push_front(decision);
        self.decisions.truncate(DECISIONS_KEPT);
    }
}

#[cfg(test)]
mod tests;
