//! The bot, on courses made to be awkward and on every bundled floor.

use glam::{Quat, Vec3, vec3};
use tiltlab_level::*;

use super::scene::*;
use crate::{Bot, Event, Method, Outcome, Setup, Simulation, solve};

/// Lays a path of this width from the start through some points, with a route along it and a goal at the end.
fn path(points: &[Vec3], width: f32, speed: f32) -> Level {
    let mut level = void();
    level.rules = Rules::default();
    for (&from, &to) in [Vec3::ZERO].iter().chain(points).zip(points) {
        let rotation = glam::camera::rh::view::look_to_quat((to - from).normalize(), Vec3::Y).inverse();
        let size = vec3(
            width,
            0.2,
            from.distance(to) + if points.iter().all(|point| point.y == 0.0) { width } else { 0.0 },
        );
        turned_block(&mut level, (from + to) / 2.0 - rotation * Vec3::Y * 0.1, size, rotation, None);
        level.route.push(waypoint(to, speed));
    }
    level.goals.push(Goal { pad: pad(points[points.len() - 1]), skip: 0 });
    level
}

#[track_caller]
fn assert_finishes(level: Level) {
    let stage = stage(level);
    let replay = solve(stage.clone(), &Source::from_ron(""), Method::default());
    let mut simulation = Simulation::new(stage, replay.setup());
    let trail = (0..replay.ticks()).map(|tick| {
        simulation.step(replay.inputs(tick));
        (simulation.ball().at() * 10.0).round() / 10.0
    });
    let trail: Vec<_> = trail.step_by(20).map(|at| at.to_string()).collect();
    assert_eq!(replay.outcome(), Some(Outcome::Goal), "by way of {}", trail.join(" "));
}

#[test]
fn it_keeps_to_a_bridge_narrower_than_the_ball_round_any_corner() {
    let mut dice = Dice::new(4);
    for _ in 0..30 {
        let mut at = Vec3::ZERO;
        let leg = |_| {
            at += Quat::from_rotation_y(dice.between(-1.3, 1.3)) * Vec3::NEG_Z * dice.between(2.0, 14.0);
            at
        };
        let points: Vec<_> = (0..8).map(leg).collect();
        assert_finishes(path(&points, 0.8, dice.between(4.0, 20.0)));
    }
}

#[test]
fn it_holds_a_tight_curve_whatever_speed_the_route_asks_for() {
    let arc = |step| {
        Vec3::X * 6.0 + Quat::from_rotation_y(-0.2 * step as f32) * Vec3::NEG_X * 6.0 + Vec3::NEG_Z * 20.0
    };
    assert_finishes(path(&(0..22).map(arc).collect::<Vec<_>>(), 0.8, 25.0));
}

#[test]
fn it_climbs_descends_and_turns_back() {
    let points = [(0.0, -5.0), (3.0, -17.0), (3.0, -22.0), (-3.0, -34.0), (-3.0, -44.0), (-3.0, -37.0)];
    let mut level = path(&points.map(|(y, z)| vec3(0.0, y, z)), 1.5, 9.0);
    level.pickups.push(pickup(vec3(0.0, -2.5, -44.0), PickupKind::Bananas(1)));
    level.rules.bananas_needed = 1;
    assert_finishes(level);
}

#[test]
fn it_holds_its_line_across_a_bank() {
    let mut level = path(&[Vec3::NEG_Z * 30.0], 1.0, 6.0);
    level.objects.clear();
    turned_block(&mut level, vec3(0.0, -0.1, -15.0), vec3(1.0, 0.1, 32.0), Quat::from_rotation_z(0.3), None);
    assert_finishes(level);
}

#[test]
fn it_takes_a_jump_at_the_speed_given() {
    let mut level = path(&[Vec3::NEG_Z * 25.0, vec3(0.0, 1.0, -29.0)], 2.0, 15.0);
    block(&mut level, vec3(-1.5, -2.0, -55.0), vec3(1.5, -1.0, -33.0), None);
    level.route.extend([waypoint(vec3(0.0, -1.0, -38.0), 15.0), waypoint(vec3(0.0, -1.0, -53.0), 5.0)]);
    level.goals[0].pad = pad(vec3(0.0, -1.0, -53.0));
    assert_finishes(level);
}

#[test]
fn it_waits_for_a_ferry_and_rides_it_whenever_it_comes() {
    for pause in [0.7, 1.0, 1.5, 2.0, 2.5, 3.0, 5.0] {
        let (near, far) = (Vec3::NEG_Z * 8.5, vec3(9.0, 4.0, -20.0));
        let mut level = path(&[Vec3::NEG_Z * 6.0], 2.0, 6.0);
        let ferry = slider(&mut level, Ease::Smooth, &[(near, pause), (near, 3.0), (far, pause), (far, 3.0)]);
        block(&mut level, vec3(-1.5, -0.3, -1.5), vec3(1.5, 0.0, 1.5), ferry);
        block(&mut level, far + vec3(-1.5, -0.3, -9.0), far + vec3(1.5, 0.0, -1.5), None);
        let wait_within = Some(2.55);
        level.route.push(Waypoint { place: Place { at: Vec3::ZERO, mover: ferry }, speed: 5.0, wait_within });
        level.route.push(Waypoint { wait_within, ..waypoint(far + Vec3::NEG_Z * 2.5, 5.0) });
        level.goals[0].pad = pad(far + Vec3::NEG_Z * 7.0);
        assert_finishes(level);
    }
}

#[test]
fn it_uses_a_switch_and_a_teleporter() {
    let (switch, entry, exit) = (vec3(3.0, 0.0, -5.0), Vec3::NEG_Z * 10.0, Vec3::X * 50.0);
    let mut level = path(&[switch, entry], 2.0, 8.0);
    let floor = slider(&mut level, Ease::Linear, &[(Vec3::NEG_Y * 50.0, 0.1), (Vec3::ZERO, 0.0)]);
    (level.keys[0].running, level.keys[1].next) = (false, KeyId(1));
    block(&mut level, exit - vec3(2.0, 1.0, 3.0), exit + vec3(9.0, 0.0, 3.0), floor);
    level.switches.push(Switch {
        pad: pad(switch),
        keys: vec![KeyId(0)],
        on: false,
        seconds: None,
        visible: true,
    });
    level.teleporters.push(Teleporter { pad: pad(entry), to: exit });
    level.route.push(waypoint(exit + Vec3::X * 4.0, 5.0));
    level.goals[0].pad = pad(exit + Vec3::X * 7.0);
    assert_finishes(level);
}

#[test]
fn with_no_route_it_tries_the_straight_way_to_the_goal() {
    let mut level = path(&[vec3(7.0, 0.0, 12.0)], 2.0, 0.0);
    level.route.clear();
    assert_finishes(level);
}

#[test]
fn with_no_goal_it_wanders_by_its_seed_and_respawns_and_solve_still_ends() {
    let mut level = void();
    level.rules.fall_out = -5.0;
    block(&mut level, vec3(-5.0, -1.0, -5.0), vec3(5.0, 0.0, 5.0), None);
    let stage = stage(level);
    let wander = |seed| {
        let mut simulation = Simulation::new(stage.clone(), Setup::for_level(stage.level(), 1));
        let mut bot = Bot::new(stage.level(), 0, seed);
        let events: Vec<_> = (0..1200)
            .flat_map(|_| {
                let input = bot.input(&simulation);
                simulation.run(1, input)
            })
            .collect();
        assert!(events.contains(&Event::Respawn { player: 0 }));
        simulation.hash()
    };
    assert_eq!(wander(1), wander(1));
    assert_ne!(wander(1), wander(2));
    let replay = solve(stage.clone(), &Source::from_ron(""), Method::default());
    assert_eq!((replay.outcome(), replay.ticks()), (None, 3690));
}

#[test]
fn it_finishes_every_bundled_floor() {
    let floors: Vec<_> = bundled().into_iter().filter(|listing| listing.mode == Mode::Main).collect();
    assert!(floors.len() >= 6);
    for floor in floors {
        println!("{}", floor.name);
        assert_finishes((*load(floor.name.as_ref(), &Progress::default()).unwrap().level).clone());
    }
}
