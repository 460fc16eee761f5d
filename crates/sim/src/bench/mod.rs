//! Our collision code against stock Rapier's, on the bot's run of a level.

mod contacts;
mod queries;
mod rollback;
mod run;
mod scaling;
mod stock;
mod stopwatch;
mod tick;

use std::sync::Arc;

pub use contacts::Disagreement;
pub use rollback::{rollback, snapshot_scaling};
pub use scaling::area_scaling;

use self::queries::Queries;
use self::run::Run;
use self::stock::StockMeshes;
use crate::Stage;

/// One measurement of both sides. Less is better in every unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub metric: String,
    pub unit: &'static str,
    pub baseline_name: &'static str,
    pub baseline: f64,
    pub ours: f64,
}

impl Row {
    /// Above 1 where ours is better.
    pub fn ratio(&self) -> f64 {
        self.baseline / self.ours
    }

    fn new(
        metric: &str,
        unit: &'static str,
        baseline_name: &'static str,
        [baseline, ours]: [f64; 2],
    ) -> Self {
        Self { metric: metric.into(), unit, baseline_name, baseline, ours }
    }

    fn per_query(metric: &str, baseline_name: &'static str, seconds: [f64; 2], queries: usize) -> Self {
        Self::new(metric, "ns/query", baseline_name, seconds.map(|seconds| seconds * 1e9 / queries as f64))
    }
}

/// Measures `contacts`, `tick`, `contacts_scalar`, `contacts_grid`, `contacts_bvh`, `contacts_brute`, `build`
/// and `bytes`, in a few seconds. A row with nothing to measure is left out, as the contact rows are if no
/// body ever comes near the stage.
///
/// Fails if the two sides don't find the same nearest contacts, since their times would then mean nothing.
pub fn collision(stage: &Arc<Stage>) -> Result<Vec<Row>, Disagreement> {
    let (meshes, build_rows) = StockMeshes::build(stage);
    let run = Run::play(stage, 1);
    let queries = Queries::record(&run, &meshes);
    contacts::check(&queries)?;

    let mut rows = contacts::measure(&queries);
    rows.insert(rows.len().min(1), tick::measure(&run, &meshes));
    rows.extend(build_rows);
    Ok(rows)
}

/// The time that Rapier takes to build its own triangle meshes for a stage, in milliseconds.
pub fn stock_build(stage: &Stage) -> f64 {
    StockMeshes::build(stage).1.first().map_or(0.0, |build| build.baseline)
}

#[cfg(test)]
mod tests;
