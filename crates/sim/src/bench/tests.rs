//! That the benchmark measures what it says. No test here depends on a time.

use tiltlab_collision::Method;
use tiltlab_level::Source;

use super::contacts::Side;
use super::*;

fn stage(elements: &str) -> Arc<Stage> {
    let text = format!("Level(version: 1, title: \"Bench\", elements: [{elements}])");
    Arc::new(Stage::new(Source::from_ron(&text).read().unwrap()))
}

fn record(stage: &Arc<Stage>) -> Queries {
    Queries::record(&Run::play(stage, 1), &StockMeshes::build(stage).0)
}

const FLOOR: &str = "Start(at: (0, 0, 0)), Floor(size: (900, 900)), Crate(at: (3, 1, 3), size: (1, 1, 1))";

#[test]
fn on_a_plain_floor_both_sides_give_the_same_nearest_contacts() {
    let queries = record(&stage(FLOOR));
    assert_eq!(queries.pairs.len(), 2);
    let [mut ours, mut stock] = [Some(Method::default()), None].map(|method| Side::new(&queries, method));
    let mut touching = 0;
    for query in &queries.measured {
        let gap = ours.nearest(query);
        assert!((gap - stock.nearest(query)).abs() < 0.002);
        touching += usize::from(gap < 0.001);
    }
    assert!(touching > 1000);
}

#[test]
fn a_baseline_with_other_triangles_is_refused() {
    let mut queries = record(&stage(FLOOR));
    assert_eq!(contacts::check(&queries), Ok(()));
    let lower = record(&stage("Start(at: (0, 0, 0)), Floor(at: (0, -0.1, 0), size: (900, 900))"));
    queries.pairs.iter_mut().for_each(|pair| pair.stock = lower.pairs[0].stock.clone());
    assert!(contacts::check(&queries).is_err());
}

#[test]
fn every_metric_has_a_figure_for_both_sides() {
    let rows = collision(&stage(FLOOR)).unwrap();
    let metrics: Vec<_> = rows.iter().map(|row| &*row.metric).collect();
    let switches = ["contacts_scalar", "contacts_grid", "contacts_bvh", "contacts_brute"];
    assert_eq!(metrics, [&["contacts", "tick"][..], &switches, &["build", "bytes"]].concat());
    assert!(rows.iter().all(|row| row.ratio().is_normal()));
}

#[test]
fn a_run_that_never_nears_the_stage_has_no_contact_rows() {
    let rows = collision(&stage("Start(at: (0, 0, 0)), Floor(at: (500, 0, 0), size: (1, 1))")).unwrap();
    assert_eq!(rows.iter().map(|row| &*row.metric).collect::<Vec<_>>(), ["tick", "build", "bytes"]);
}

#[test]
fn the_rollback_suite_has_a_figure_for_both_sides_and_a_share_of_the_frame() {
    let rows = rollback(&stage("Start(), Floor(size: (30, 30)), Goal(at: (0, 0, -9))"), 30);
    let metrics: Vec<_> = rows.iter().map(|row| &*row.metric).collect();
    assert_eq!(metrics, ["rollback", "frame_share", "rollback_one_snapshot"]);
    assert!(rows.iter().all(|row| row.ratio().is_normal()));
    assert!((rows[1].ours / 100.0 / 60.0 - rows[0].ours / 1e6).abs() < 1e-9);
}

#[test]
fn a_snapshot_shares_the_stage_and_does_not_copy_it() {
    let mut simulation = crate::Simulation::new(stage(FLOOR), crate::Setup { players: 8, respawn: true });
    (0..200).for_each(|_| simulation.step(&[]));
    let copy = simulation.state.clone();
    let pairs: Vec<_> = copy.world.colliders.iter().zip(simulation.state.world.colliders.iter()).collect();
    assert_eq!(pairs.len(), 10);
    assert!(pairs.iter().all(|((_, a), (_, b))| Arc::ptr_eq(&a.shared_shape().0, &b.shared_shape().0)));
}
