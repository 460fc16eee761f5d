//! A rollback of the whole prediction window, for eight players.
//!
//! Stock Rapier is set up as rollback usually is: it clones a snapshot at every tick, since any may be the next to
//! go back to. Ours goes back to the last confirmed tick only, so it takes one snapshot a rollback.

use std::sync::Arc;
use std::time::Duration;

use tiltlab_level::Source;

use super::Row;
use super::run::{Run, Tick};
use super::stock::StockMeshes;
use super::stopwatch::{lap, race};
use super::tick::contenders;
use crate::{MAX_PLAYERS, READY_TICKS, Setup, Simulation, Stage, TICK_HZ};

const EVERY_TICK: &str = "Rapier TriMesh, cloned every tick";
const ONCE: &str = "Rapier TriMesh, cloned once";
/// Sides of two fields, in quads of one unit: 5,000 and 500,000 triangles.
const SIDES: [u32; 2] = [50, 500];
const SNAPSHOTS: usize = 200;

/// Measures `rollback`, its `frame_share` at 60 Hz, and `rollback_one_snapshot`, where stock Rapier also takes only
/// one. They are means over the bots' run, cut into windows of `window` ticks.
pub fn rollback(stage: &Arc<Stage>, window: u32) -> Vec<Row> {
    let meshes = StockMeshes::build(stage).0;
    let run = Run::play(stage, MAX_PLAYERS as u8);
    let window = window as usize;
    let [ours, a, b, c, d] = contenders(&run, &meshes);
    let [_, e, f, g, h] = contenders(&run, &meshes);
    let sides =
        [(ours, window), (a, 1), (b, 1), (c, 1), (d, 1), (e, window), (f, window), (g, window), (h, window)];
    let mut rivals = sides.map(|(simulation, period)| rival(simulation, &run.measured, window, period));
    let seconds = race(5, Duration::from_secs(1), rivals.each_mut().map(|rival| rival as _));

    let windows = run.measured.len() as f64 / window as f64;
    let best = |sides: &[f64]| sides.iter().copied().fold(f64::MAX, f64::min) / windows;
    let (ours, every_tick, once) = (best(&seconds[..1]), best(&seconds[1..5]), best(&seconds[5..]));
    vec![
        Row::new("rollback", "µs", EVERY_TICK, [every_tick, ours].map(|seconds| seconds * 1e6)),
        Row::new("frame_share", "%", EVERY_TICK, [every_tick, ours].map(|s| s * f64::from(TICK_HZ) * 100.0)),
        Row::new("rollback_one_snapshot", "µs", ONCE, [once, ours].map(|seconds| seconds * 1e6)),
    ]
}

/// For each window: a restore, and its ticks, with a snapshot every `period` of them.
fn rival(
    mut simulation: Simulation,
    ticks: &[Tick],
    window: usize,
    period: usize,
) -> impl FnMut() -> Vec<Duration> {
    let start = simulation.snapshot();
    let mut ring = vec![start.clone(); window / period];
    move || {
        let mut laps = Vec::new();
        let mut latest = start.clone();
        for ticks in ticks.chunks(window) {
            laps.push(lap(|| simulation.restore(&latest)));
            for (index, tick) in ticks.iter().enumerate() {
                laps.push(tick.time(&mut simulation));
                if index % period == 0 {
                    laps.push(lap(|| ring[index / period] = simulation.snapshot()));
                }
            }
            latest = simulation.snapshot();
        }
        laps
    }
}

/// A snapshot of eight balls at rest on a field (`baseline`), and on a hundred times as much of it (`ours`). A
/// ratio near 1 means that its cost doesn't depend on the stage.
pub fn snapshot_scaling() -> Row {
    let [small, large] = SIDES.map(|side| {
        let field = format!("Heightfield(size: ({side}, {side}), cells: ({side}, {side}))");
        let text = format!("Level(version: 1, elements: [Start(), {field}])");
        let level = Source::from_ron(&text).read().expect("the field is a valid level");
        let setup = Setup { players: MAX_PLAYERS as u8, respawn: true };
        let mut simulation = Simulation::new(Arc::new(Stage::new(level)), setup);
        (0..2 * READY_TICKS).for_each(|_| simulation.step(&[]));
        simulation
    });
    let time = |simulation: &Simulation| (0..SNAPSHOTS).map(|_| lap(|| simulation.snapshot())).collect();
    let seconds = race(3, Duration::from_millis(200), [&mut || time(&small), &mut || time(&large)]);
    let each = seconds.map(|seconds| seconds * 1e6 / SNAPSHOTS as f64);
    Row::new("snapshot_at_100x_area", "µs", "ours, a hundredth of the area", each)
}
