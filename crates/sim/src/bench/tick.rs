//! The whole tick: the same game and solver, on our surfaces and on stock meshes.

use std::time::Duration;

use rapier3d::prelude::NarrowPhase;

use super::Row;
use super::run::{Run, Tick};
use super::stock::{self, StockMeshes};
use super::stopwatch::{lap, race};
use crate::Simulation;

pub fn measure(run: &Run, meshes: &StockMeshes) -> Row {
    // Clustering and recycling help stock Rapier on some levels and cost it on others. It gets its best.
    let stock = |clustering, recycling| {
        let meshes = meshes.clone();
        let shape_of = move |surface: &_| meshes.standing_for(surface);
        Simulation::with_shapes(run.stage.clone(), run.setup, &shape_of, |parameters| {
            (parameters.contact_clustering, parameters.contact_recycling) = (clustering, recycling);
            NarrowPhase::new()
        })
    };
    let ours = Simulation::new(run.stage.clone(), run.setup);
    let simulations = [ours, stock(true, true), stock(true, false), stock(false, true), stock(false, false)];
    let mut rivals = simulations.map(|simulation| rival(run, simulation));
    let [ours, stock @ ..] = race(3, Duration::from_millis(600), rivals.each_mut().map(|rival| rival as _));

    let seconds = [stock.into_iter().fold(f64::MAX, f64::min), ours];
    Row::new("tick", "µs/tick", stock::NAME, seconds.map(|seconds| seconds * 1e6 / run.measured.len() as f64))
}

fn rival(run: &Run, mut simulation: Simulation) -> impl FnMut() -> Vec<Duration> {
    // Stock Rapier reads no clock either.
    simulation.set_timed(false);
    run.lead_in.iter().for_each(|tick| tick.play(&mut simulation));
    let start = simulation.snapshot();
    move || {
        simulation.restore(&start);
        let time = |tick: &Tick| {
            let inputs = tick.cue(&mut simulation);
            lap(|| simulation.step(&inputs))
        };
        run.measured.iter().map(time).collect()
    }
}
