//! What a comparison plays: the last seconds of the run, one tick to a frame.

use std::ops::Range;
use std::time::Duration;

use bevy::prelude::*;
use tiltlab_profiler::{Comparison, Counter, Variant, Workload};
use tiltlab_render::counters::RenderCounters;
use tiltlab_sim::{TICK_HZ, ready_ticks};

use crate::session::{self, Loan, Session};
use crate::settings::{self, Settings};

const STRETCH_TICKS: u32 = 5 * TICK_HZ;

pub fn variant(name: impl Into<String>, settings: Settings) -> Variant {
    Variant::new(name, move |world| _ = world.resource_mut::<Settings>().set_if_neq(settings.clone()))
}

/// Starts to compare each pair on the present run. Afterwards the run and the settings are as they were.
pub fn compare(world: &mut World, sides: Vec<[Variant; 2]>, budget: Duration) {
    let session = world.resource::<Session>();
    // The clock stops with the run, so time spent at the results is left out.
    let ready = ready_ticks(world.resource::<crate::loading::CurrentLevel>().level().mode);
    let start = ready + session.latest().frame.clock.saturating_sub(STRETCH_TICKS);
    let (run, ticks) = (session.number(), start..start + STRETCH_TICKS);
    let settings = world.resource::<Settings>().clone();
    let loan = session::lend(world, ticks.clone());
    Comparison::start(world, Stretch { run, ticks, loan, settings }, sides, budget);
}

struct Stretch {
    run: u64,
    ticks: Range<u32>,
    loan: Loan,
    /// The player's own.
    settings: Settings,
}

impl Workload for Stretch {
    fn rewind(&mut self, world: &mut World, place: f64, frames: u32) {
        let room = (self.ticks.len() as u32).saturating_sub(frames);
        session::seek(world, self.ticks.start + (place * f64::from(room)) as u32);
    }

    fn advance(&mut self, world: &mut World) {
        world.resource_mut::<Session>().step_once();
    }

    fn pending(&mut self, world: &mut World) -> Option<String> {
        settings::pending(world)
    }

    fn count(&mut self, world: &mut World) {
        world.resource::<RenderCounters>().request();
    }

    fn counters(&mut self, world: &mut World) -> Vec<Counter> {
        let switches = settings::statuses(world).into_iter().flat_map(|(key, status)| {
            let counters =
                status.in_force.map(|value| ("in force", value)).into_iter().chain(status.counters);
            counters.map(move |(name, value)| (format!("{key}: {name}"), value))
        });
        switches
            .chain(super::render_counts(world).into_iter().map(|(name, value)| (name.into(), value)))
            .collect()
    }

    fn hash(&mut self, world: &mut World) -> Option<String> {
        Some(world.resource::<Session>().hash()?.to_string())
    }

    fn is_intact(&self, world: &World) -> bool {
        world.get_resource::<Session>().is_some_and(|session| session.number() == self.run)
    }

    fn finish(self: Box<Self>, world: &mut World) {
        if self.is_intact(world) {
            session::take_back(world, self.loan);
        }
        world.resource_mut::<Settings>().set_if_neq(self.settings);
    }
}
