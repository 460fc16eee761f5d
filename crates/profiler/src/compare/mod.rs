//! A/B tests. Two variants play the same frames in alternating blocks, inside the running app.

mod outcome;
mod statistics;
mod trial;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use bevy::window::{PresentMode, PrimaryWindow};

use crate::FrameStart;
use crate::frame_log::turn_frame;
pub use outcome::{Counter, Outcome};
pub use statistics::Estimate;
use trial::Trial;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Comparison>().add_systems(FrameStart, drive_comparison.after(turn_frame));
}

/// A stretch of play that the app can repeat exactly. While it lasts the app must not sleep between frames,
/// and must play only when told to.
pub trait Workload: Send + Sync + 'static {
    /// Goes to where `frames` frames of the stretch begin. `place` picks among such places, from 0 to 1.
    fn rewind(&mut self, world: &mut World, place: f64, frames: u32);

    /// Makes this frame play the next step.
    fn advance(&mut self, world: &mut World);

    /// What the last variant asked for and is not yet really in force, if anything.
    fn pending(&mut self, world: &mut World) -> Option<String>;

    /// Called on a few frames that are not timed, before [`Self::counters`], so counting may be slow.
    fn count(&mut self, world: &mut World);

    fn counters(&mut self, world: &mut World) -> Vec<Counter>;

    fn hash(&mut self, world: &mut World) -> Option<String>;

    /// False if the stretch is gone, as when another level has loaded.
    fn is_intact(&self, world: &World) -> bool;

    /// Puts the app back as it was.
    fn finish(self: Box<Self>, world: &mut World);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Baseline,
    Ours,
}

/// One side of a comparison.
#[derive(Clone)]
pub struct Variant {
    pub name: String,
    apply: Arc<dyn Fn(&mut World) + Send + Sync>,
}

impl Variant {
    /// `apply` must set all that the other side's does.
    pub fn new(name: impl Into<String>, apply: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        Self { name: name.into(), apply: Arc::new(apply) }
    }

    pub fn and(self, more: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        Self::new(self.name, move |world| {
            (self.apply)(world);
            more(world);
        })
    }
}

/// The comparisons under way, and what they have found.
#[derive(Resource, Default)]
pub struct Comparison {
    /// In the order they were asked for.
    pub outcomes: Vec<Outcome>,
    /// Why they stopped early.
    pub error: Option<String>,
    trials: VecDeque<Trial>,
    workload: Option<Box<dyn Workload>>,
    present_mode: Option<PresentMode>,
}

impl Comparison {
    /// Compares each baseline with its other side, in turn. Each takes about `budget`, or longer if frames or
    /// switches are too slow for three pairs of blocks to fit.
    ///
    /// # Panics
    /// If one is running already.
    pub fn start(world: &mut World, workload: impl Workload, sides: Vec<[Variant; 2]>, budget: Duration) {
        assert!(!world.resource::<Self>().is_running(), "a comparison is running already");
        let present_mode = swap_present_mode(world, PresentMode::AutoNoVsync);
        let trials = sides.into_iter().map(|sides| Trial::new(sides, budget)).collect();
        world.insert_resource(Self { trials, workload: Some(Box::new(workload)), present_mode, ..default() });
    }

    pub fn is_running(&self) -> bool {
        self.workload.is_some()
    }

    /// A run condition.
    pub fn is_idle(comparison: Option<Res<Self>>) -> bool {
        comparison.is_none_or(|comparison| !comparison.is_running())
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        let done = self.outcomes.len() as f32;
        self.trials.front().map_or(1.0, |trial| (done + trial.progress()) / (done + self.trials.len() as f32))
    }

    /// The name of the variant that is playing.
    pub fn playing(&self) -> Option<&str> {
        self.trials.front().map(Trial::playing)
    }

    /// Stops at the next frame, keeping the outcomes so far.
    pub fn cancel(&mut self) {
        self.trials.clear();
    }
}

fn swap_present_mode(world: &mut World, mode: PresentMode) -> Option<PresentMode> {
    let mut windows = world.query_filtered::<&mut Window, With<PrimaryWindow>>();
    Some(std::mem::replace(&mut windows.single_mut(world).ok()?.present_mode, mode))
}

fn drive_comparison(world: &mut World) {
    if !world.resource::<Comparison>().is_running() {
        return;
    }
    world.resource_scope(|world, mut comparison: Mut<Comparison>| {
        let Comparison { outcomes, error, trials, workload, present_mode } = &mut *comparison;
        if let (Some(trial), Some(workload)) = (trials.front_mut(), &mut *workload) {
            match trial.frame(world, &mut **workload) {
                Ok(false) => {}
                Ok(true) => outcomes.extend(trials.pop_front().map(|trial| trial.outcome)),
                Err(cause) => {
                    *error = Some(cause);
                    trials.clear();
                }
            }
        }
        if let Some(workload) = workload.take_if(|_| trials.is_empty()) {
            present_mode.take().and_then(|mode| swap_present_mode(world, mode));
            workload.finish(world);
        }
    });
}
