//! The whole tick: the same game and solver, on our surfaces and on stock meshes.

use std::time::Duration;

use rapier3d::prelude::NarrowPhase;

use super::Row;
use super::run::{Run, Tick};
use super::stock::{self, StockMeshes};
use super::stopwatch::race;
use crate::Simulation;

/// The ticks that the contacts get to settle after a change of parameters.
const SETTLING_TICKS: usize = 5;

pub fn measure(run: &Run, meshes: &StockMeshes) -> Row {
    let mut rivals = contenders(run, meshes).map(|simulation| rival(simulation, &run.measured));
    let [ours, stock @ ..] = race(3, Duration::from_millis(600), rivals.each_mut().map(|rival| rival as _));

    let seconds = [stock.into_iter().fold(f64::MAX, f64::min), ours];
    Row::new("tick", "µs/tick", stock::NAME, seconds.map(|seconds| seconds * 1e6 / run.measured.len() as f64))
}

/// Simulations at the end of the run's lead-in: ours, then stock Rapier in four settings. Clustering and recycling
/// help it on some levels and cost it on others, so it gets its best.
pub fn contenders(run: &Run, meshes: &StockMeshes) -> [Simulation; 5] {
    let (early, settling) = run.lead_in.split_at(run.lead_in.len() - SETTLING_TICKS);
    let led_in = |mut simulation: Simulation, ticks: &[Tick]| {
        // Stock Rapier reads no clock either.
        simulation.set_timed(false);
        ticks.iter().for_each(|tick| tick.play(&mut simulation));
        simulation
    };
    let new_stock = || {
        let meshes = meshes.clone();
        let shape_of = move |surface: &_| meshes.standing_for(surface);
        Simulation::with_shapes(run.stage.clone(), run.setup, &shape_of, |_| NarrowPhase::new())
    };
    let stock = led_in(new_stock(), early);
    let stock_with = |clustering, recycling| {
        let mut simulation = new_stock();
        simulation.restore(&stock.snapshot());
        let parameters = &mut simulation.state.world.parameters;
        (parameters.contact_clustering, parameters.contact_recycling) = (clustering, recycling);
        led_in(simulation, settling)
    };
    [
        led_in(Simulation::new(run.stage.clone(), run.setup), &run.lead_in),
        stock_with(true, true),
        stock_with(true, false),
        stock_with(false, true),
        stock_with(false, false),
    ]
}

fn rival(mut simulation: Simulation, measured: &[Tick]) -> impl FnMut() -> Vec<Duration> {
    let start = simulation.snapshot();
    move || {
        simulation.restore(&start);
        measured.iter().map(|tick| tick.time(&mut simulation)).collect()
    }
}
