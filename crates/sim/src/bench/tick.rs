//! The whole tick: the same game and solver, on our surfaces and on stock meshes.

use std::time::Duration;

use rapier3d::prelude::NarrowPhase;

use super::Row;
use super::run::{Run, Tick};
use super::stock::{self, StockMeshes};
use super::stopwatch::{lap, race};
use crate::Simulation;

/// The ticks that the contacts get to settle after a change of parameters.
const SETTLING_TICKS: usize = 5;

pub fn measure(run: &Run, meshes: &StockMeshes) -> Row {
    let (early, settling) = run.lead_in.split_at(run.lead_in.len() - SETTLING_TICKS);
    let new_stock = || {
        let meshes = meshes.clone();
        let shape_of = move |surface: &_| meshes.standing_for(surface);
        Simulation::with_shapes(run.stage.clone(), run.setup, &shape_of, |_| NarrowPhase::new())
    };
    let mut stock = new_stock();
    early.iter().for_each(|tick| tick.play(&mut stock));
    // Clustering and recycling help stock Rapier on some levels and cost it on others. It gets its best.
    let stock_with = |clustering, recycling| {
        let mut simulation = new_stock();
        simulation.restore(&stock.snapshot());
        let parameters = &mut simulation.state.world.parameters;
        (parameters.contact_clustering, parameters.contact_recycling) = (clustering, recycling);
        rival(simulation, settling, &run.measured)
    };
    let mut rivals = [
        rival(Simulation::new(run.stage.clone(), run.setup), &run.lead_in, &run.measured),
        stock_with(true, true),
        stock_with(true, false),
        stock_with(false, true),
        stock_with(false, false),
    ];
    let [ours, stock @ ..] = race(3, Duration::from_millis(600), rivals.each_mut().map(|rival| rival as _));

    let seconds = [stock.into_iter().fold(f64::MAX, f64::min), ours];
    Row::new("tick", "µs/tick", stock::NAME, seconds.map(|seconds| seconds * 1e6 / run.measured.len() as f64))
}

fn rival(mut simulation: Simulation, lead_in: &[Tick], measured: &[Tick]) -> impl FnMut() -> Vec<Duration> {
    // Stock Rapier reads no clock either.
    simulation.set_timed(false);
    lead_in.iter().for_each(|tick| tick.play(&mut simulation));
    let start = simulation.snapshot();
    move || {
        simulation.restore(&start);
        let time = |tick: &Tick| {
            let inputs = tick.cue(&mut simulation);
            lap(|| simulation.step(&inputs))
        };
        measured.iter().map(time).collect()
    }
}
