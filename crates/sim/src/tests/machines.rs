//! Seesaws, conveyors, pushers, pins, boosts, warps, bonus floors and impacts.

use glam::{EulerRot, Vec3, vec3};
use tiltlab_level::{Level, Source};

use super::determinism::MACHINES;
use super::replays::frames;
use super::scene::*;
use crate::{Bot, Event, Outcome, Setup, Simulation};

const FLOOR: &str = "Floor(size: (200, 200)),";

fn level(elements: &str) -> Level {
    let text = format!("Level(time: None, fall_out: -50, elements: [{elements}])");
    (*Source::from_ron(&text).read().unwrap()).clone()
}

/// Of the first mover, in degrees: nose up, and right side up.
fn lean(simulation: &Simulation) -> [f32; 2] {
    let (_, pitch, roll) = simulation.frame().movers[0].pose.rotation.to_euler(EulerRot::YXZ);
    [pitch.to_degrees(), roll.to_degrees()]
}

/// A seesaw with a pocket 4 units toward its nose and 2 to the right, and a start there.
fn pocket(fields: &str) -> String {
    format!(
        "Seesaw({fields} size: (8, 12), with: [Group(at: (2, 0, -4), with: [
            Start(), Around(count: 4, radius: 0.75, with: [Box(size: (1, 1, 0.5))]),
        ])]),"
    )
}

#[test]
fn a_seesaw_tips_with_the_ball_s_distance_up_to_its_limit() {
    // The centre of the ball swings out as it goes down.
    for (fields, wanted) in [
        ("", [-12.05, 0.0]),
        ("turn: 70, tip: 1,", [-4.02, 0.0]),
        ("axis: Z,", [0.0, -6.13]),
        ("limit: 5,", [-5.0, 0.0]),
    ] {
        let mut simulation = go(level(&pocket(fields)));
        assert!(lean(&simulation).iter().all(|angle| angle.abs() < 1e-3));
        simulation.run(300, CENTRED);
        let found = lean(&simulation);
        assert!((0..2).all(|axis| (found[axis] - wanted[axis]).abs() < 0.1), "{fields} {found:?}");
    }
}

#[test]
fn a_seesaw_springs_back_and_comes_to_rest() {
    let mut simulation = go(level(&format!("{} Floor(at: (50, 0, 0), size: (9, 9))", pocket(""))));
    simulation.run(120, CENTRED);
    simulation.throw(0, vec3(50.0, 0.5, 0.0), Vec3::ZERO);
    simulation.run(400, CENTRED);
    assert!(lean(&simulation)[0].abs() < 0.02 && simulation.state.movers.motions[0].is_still());
}

#[test]
fn other_balls_and_crates_weigh_on_a_seesaw_too() {
    let opposite = "Seesaw(size: (8, 12), with: [Around(count: 2, radius: 4, with: [
        Start(), Around(count: 4, radius: 0.75, with: [Box(size: (1, 1, 0.5))]),
    ])])";
    let mut balanced = go_with(level(opposite), 2);
    balanced.run(200, CENTRED);
    assert!(lean(&balanced)[0].abs() < 0.1, "{:?}", lean(&balanced));

    let mut loaded =
        go(level("Floor(size: (2, 2)), Seesaw(at: (9, 0, 0), size: (4, 12), with: [Crate(at: (0, 0, 5))])"));
    loaded.run(300, CENTRED);
    assert_near(lean(&loaded)[0], 3.0 * 5.0 * loaded.state.world.props().next().unwrap().mass(), 0.05);
}

#[test]
fn a_conveyor_carries_balls_and_crates_at_its_speed_and_leaves_the_floor_beside_it_alone() {
    let mut simulation = go_with(
        level(
            "Conveyor(turn: 90, size: (8, 100), speed: 4, with: [Crate(at: (2, 0, 0))]), Start(),
            Floor(at: (0, 0, 8), size: (100, 8)), Start(at: (0, 0, 4.2))",
        ),
        2,
    );
    simulation.run(300, CENTRED);
    let (players, prop) =
        (simulation.frame().players, simulation.state.world.props().next().unwrap().linvel());
    for velocity in [players[0].velocity, prop] {
        assert!(velocity.abs_diff_eq(Vec3::NEG_X * 4.0, 0.05), "{velocity}");
    }
    assert!(players[1].velocity.length() < 1e-3, "{}", players[1].velocity);
}

#[test]
fn a_ball_rolls_on_and_off_a_conveyor_without_a_hop() {
    let mut simulation = go(level(
        "Floor(size: (9, 20)), Conveyor(at: (0, 0, -15), size: (9, 10), turn: 180), Floor(at: (0, 0, -70), size: (9, 100))",
    ));
    let path = simulation.watch(240, FORWARD);
    assert!(path[239].at().z < -25.0 && path.iter().all(|ball| (ball.at().y - 0.5).abs() < 0.01));
}

#[test]
fn a_pusher_shoves_on_its_rhythm() {
    let mut simulation = go(level(&format!("{FLOOR} Pusher(at: (0, 0, 2), reach: 3, seconds: 2)")));
    assert!(simulation.watch(48, CENTRED).iter().all(|ball| ball.at().z.abs() < 1e-3));
    simulation.run(18, CENTRED);
    assert_near(simulation.frame().movers[0].pose.translation.z, -1.0, 1e-3);
    assert!(simulation.ball().velocity.z < -10.0);
    simulation.run(54, CENTRED);
    assert_near(simulation.frame().movers[0].pose.translation.z, 2.0, 1e-3);
}

#[test]
fn pins_stand_still_until_they_are_hit_and_then_topple_and_stop() {
    let floors = [FLOOR, "Heightfield(size: (200, 200), cells: (190, 190)),"];
    for floor in floors {
        let level = level(&format!("{floor} Rack(at: (0.1, 0, -10), with: [Pin()])"));
        let mut simulation = go(level.clone());
        simulation.run(600, CENTRED);
        for (now, pin) in simulation.frame().props.iter().zip(&level.props) {
            assert!(now.pose.translation.distance(pin.at) < 0.01, "{floor} {}", now.pose.translation);
        }
        assert!(simulation.state.world.props().all(|pin| pin.is_sleeping()), "{floor}");

        simulation.throw(0, Vec3::Y * 0.5, Vec3::NEG_Z * 20.0);
        simulation.run(900, CENTRED);
        let down = simulation.frame().props.iter().filter(|pin| pin.pose.translation.y < 0.3).count();
        assert!(down >= 6 && simulation.ball().at().z < -15.0, "{floor} {down} down");
        assert!(simulation.state.world.props().all(|pin| pin.linvel().length() < 0.2), "{floor}");
    }
}

#[test]
fn scenery_that_scatters_is_not_in_the_simulation() {
    let hashes = ["", "Heap(at: (0, 0, -4), with: [Crate(scatter: true)])"].map(|heap| {
        let mut simulation = go(level(&format!("{FLOOR} {heap}")));
        simulation.run(120, FORWARD);
        simulation.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_boost_throws_a_ball_once_however_fast_it_comes_and_slows_none() {
    let boosts =
        |events: Vec<Event>| events.iter().filter(|event| matches!(event, Event::Boost { .. })).count();
    let stage = stage(level(&format!("{FLOOR} Boost(at: (0, 0, -5), size: (2, 1), speed: 30)")));
    for (from, speed, caught, leaving) in [
        (vec3(0.0, 0.5, -4.0), 4.0, 1, 30.0),
        (vec3(0.0, 0.5, -3.6), 99.0, 1, 99.0),
        (vec3(1.2, 0.5, -4.0), 4.0, 0, 4.0),
        (vec3(0.0, 3.0, -4.0), 10.0, 0, 10.0),
    ] {
        let mut simulation = go_on(&stage, 1);
        simulation.throw(0, from, Vec3::NEG_Z * speed);
        assert_eq!(boosts(simulation.run(14, CENTRED)), caught, "from {from}");
        assert_near(-simulation.ball().velocity.z, leaving, 0.15);
    }
}

#[test]
fn a_warp_goal_says_how_far_it_skips() {
    for (x, skip) in [(-5.0, 0), (5.0, 3)] {
        let mut simulation =
            go(level(&format!("{FLOOR} Goal(at: (-5, 0, 0)), Goal(at: (5, 0, 0), skip: 3)")));
        simulation.throw(0, vec3(x, 0.5, 0.0), Vec3::ZERO);
        simulation.run(5, CENTRED);
        assert_eq!((simulation.outcome(), simulation.ball().skip), (Some(Outcome::Goal), skip));
    }
}

#[test]
fn the_last_banana_clears_a_bonus_floor_and_a_fall_ends_it() {
    let mut level =
        level(&format!("{FLOOR} Banana(at: (0, 0, -2)), Bunch(at: (0, 0, -9)), Clock(at: (9, 0, 0))"));
    level.rules.bonus = true;
    assert!(!Setup::for_level(&level, 1).respawn);
    let mut simulation = go(level);
    for _ in 0..200 {
        simulation.run(1, FORWARD);
        assert_eq!(simulation.outcome(), (simulation.ball().bananas == 11).then_some(Outcome::Goal));
    }
    assert!(simulation.outcome().is_some());
}

#[test]
fn each_knock_is_one_impact_and_rolling_is_none() {
    let impacts = |events: Vec<Event>| -> Vec<f32> {
        let speed = |event| if let Event::Impact { speed, .. } = event { Some(speed) } else { None };
        events.into_iter().filter_map(speed).collect()
    };
    let stage = stage(level(&format!("{FLOOR} Box(at: (0, 0, 6), size: (9, 3, 1))")));
    assert_eq!(impacts(go_on(&stage, 1).hear(200, FORWARD)), [0.0; 0]);
    let mut dice = Dice::new(3);
    for _ in 0..20 {
        let (mut simulation, speed) = (go_on(&stage, 1), dice.between(4.0, 60.0));
        simulation.throw(0, vec3(0.0, 0.5, dice.between(4.5, 5.0)), Vec3::Z * speed);
        let found = impacts(simulation.hear(30, CENTRED));
        assert_eq!(found.len(), 1, "{found:?} at {speed}");
        assert_near(found[0], speed, 0.1);
    }
}

#[test]
fn the_bot_crosses_every_machine_and_the_replay_s_track_shows_the_seesaw_as_it_was() {
    let run = MACHINES.play();
    let mut simulation = Simulation::new(run.stage.clone(), run.replay.setup());
    let foreign = run.replay.clone().with_physics_version(0);
    let mut steepest = 0.0_f32;
    for shown in frames(&foreign, &run.stage) {
        assert_eq!(shown.movers, simulation.frame().movers, "at tick {}", shown.tick);
        steepest = steepest.max(lean(&simulation)[0].abs());
        simulation.step(run.replay.inputs(simulation.tick()));
    }
    assert!(steepest > 4.0, "{steepest}");

    let mut alone = Simulation::new(run.stage.clone(), Setup::for_level(run.stage.level(), 1));
    let mut bot = Bot::new(run.stage.level(), 0, 0);
    (0..900).for_each(|_| alone.step(&[bot.input(&alone)]));
    assert_eq!((alone.outcome(), alone.ball().skip), (Some(Outcome::Goal), 2));
}

#[test]
fn pinned_hash() {
    assert_eq!(
        MACHINES.play().replay.hash().to_string(),
        "c4c3d71866cd384b",
        "see `determinism::pinned_hashes`"
    );
}
