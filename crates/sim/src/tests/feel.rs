//! The numbers that make it a monkey ball, each held to 5%, and a floor that stays smooth.

use glam::{Quat, Vec3, Vec3Swizzles, vec3};
use tiltlab_level::{Ease, Level, PropShape};

use super::scene::*;
use crate::{Input, SPEED_CAP};

const FIVE_PERCENT: f32 = 0.05;
const ON_FLOOR: Vec3 = vec3(0.0, 0.5, 0.0);

#[test]
fn a_ball_of_radius_one_half_falls_at_35_units_a_second_squared_up_to_the_cap() {
    let fall = go(void()).watch(240, CENTRED);
    assert_eq!(fall[0].radius, 0.5);
    assert_near(fall[59].velocity.y, -35.28, FIVE_PERCENT);
    assert_near(0.5 - fall[59].at().y, 35.28 / 2.0, FIVE_PERCENT);
    assert_near(fall[239].velocity.length(), SPEED_CAP, 1e-5);
}

#[test]
fn tilt_closes_a_fifth_of_the_way_to_23_degrees_on_each_axis() {
    let balls = go(plain()).watch(60, Input::from_stick(-1.0, 1.0));
    assert_near(balls[0].tilt.y.to_degrees(), 23.0 * 0.2, FIVE_PERCENT);
    assert_near(balls[1].tilt.y.to_degrees(), 23.0 * 0.36, FIVE_PERCENT);
    assert_near(balls[59].tilt.y.to_degrees(), 23.0, 0.001);
    assert_near(balls[59].tilt.x.to_degrees(), -23.0, 0.001);
}

#[test]
fn tilt_turns_gravity_relative_to_the_camera() {
    let mut level = void();
    level.starts[0].heading = 90_f32.to_radians();
    for (stick, wanted) in [(FORWARD, Vec3::NEG_X), (Input::from_stick(1.0, 0.0), Vec3::NEG_Z)] {
        let mut simulation = crate::Simulation::new(stage(level.clone()), crate::Setup::for_level(&level, 1));
        simulation.run(crate::READY_TICKS + 1, stick);
        let gravity = simulation.ball().velocity * 60.0;
        assert_near(gravity.length(), 35.28, 0.001);
        assert_near(gravity.dot(wanted), 35.28 * libm::sinf(23_f32.to_radians()), 0.001);
    }
}

#[test]
fn one_players_tilt_moves_nobody_else() {
    let mut level = plain();
    level.props.push(prop(PropShape::Ball { radius: 0.5 }, vec3(9.0, 0.5, 0.0)));
    let mut simulation = go_with(level, 2);
    let before = simulation.frame();
    (0..60).for_each(|_| simulation.step(&[FORWARD, CENTRED]));
    let after = simulation.frame();
    assert!(after.players[0].at().z < -3.0);
    assert!(after.players[1].at().distance(before.players[1].at()) < 0.001);
    assert!(after.props[0].pose.translation.distance(before.props[0].pose.translation) < 0.001);
}

#[test]
fn every_stick_is_in_range_and_a_resting_one_is_centred() {
    assert_eq!(Input::from_stick(7.0, f32::NEG_INFINITY), Input { x: 127, y: -127, button: false });
    assert_eq!(Input::from_stick(f32::NAN, 0.003), CENTRED);
    assert_eq!(Input { x: -128, y: 127, button: false }.stick(), glam::vec2(-1.0, 1.0));
}

#[test]
fn top_speed_on_the_flat_is_23() {
    let balls = go(plain()).watch(600, FORWARD);
    assert_near(balls[599].velocity.length(), 23.0, FIVE_PERCENT);
}

#[test]
fn drag_takes_one_percent_a_tick_in_contact_and_nothing_in_the_air() {
    for speed in [2.0, 20.0, 90.0] {
        let mut simulation = go(plain());
        simulation.throw(0, ON_FLOOR, Vec3::X * speed);
        let balls = simulation.watch(30, CENTRED);
        assert_near(1.0 - balls[29].velocity.x / balls[28].velocity.x, 0.01, FIVE_PERCENT);
        simulation.throw(0, Vec3::Y * 50.0, Vec3::X * speed);
        assert_near(simulation.watch(30, CENTRED)[29].velocity.x, speed, 1e-5);
    }
}

#[test]
fn drag_is_relative_to_the_surface() {
    let mut level = void();
    let belt = slider(&mut level, Ease::Linear, &[(Vec3::ZERO, 0.5), (Vec3::X * 2.0, 0.0)]);
    block(&mut level, vec3(-90.0, -1.0, -9.0), vec3(90.0, 0.0, 9.0), belt);
    let mut simulation = go(level);
    simulation.throw(0, vec3(0.0, 0.52, 0.0), Vec3::ZERO);
    let balls = simulation.watch(400, CENTRED);
    assert_near(
        (4.0 - balls[110].velocity.x) / (4.0 - balls[10].velocity.x),
        libm::powf(0.99, 100.0),
        FIVE_PERCENT,
    );
    assert_near(balls[399].velocity.x, 4.0, FIVE_PERCENT);
}

#[test]
fn a_bounce_returns_half_of_the_impact_above_the_threshold() {
    let mut level = plain();
    block(&mut level, vec3(3.0, 0.0, -9.0), vec3(4.0, 90.0, 9.0), None);
    let stage = stage(level);
    let mut dice = Dice::new(1);
    for impact in [1.0, 2.7, 4.0, 8.0, 15.0, 23.0, 50.0, 90.0] {
        for _ in 0..20 {
            let mut simulation = go_on(&stage, 1);
            simulation.throw(0, vec3(dice.between(2.0, 2.49), 50.0, 0.0), Vec3::X * impact);
            let rebound = -simulation.watch(40, CENTRED)[39].velocity.x;
            if impact < 2.9 {
                assert!(rebound.abs() < 0.01, "{impact} came back at {rebound}");
            } else {
                assert_near(rebound, (impact - 2.9) / 2.0, FIVE_PERCENT);
            }
        }
    }
}

#[test]
fn a_dropped_ball_bounces_lower_each_time_and_then_stays_still() {
    let mut simulation = go(plain());
    simulation.throw(0, ON_FLOOR + Vec3::Y * 6.0, Vec3::ZERO);
    let balls = simulation.watch(3600, CENTRED);
    let impact = (2.0_f32 * 35.28 * 6.0).sqrt();
    let rebound = balls.iter().map(|ball| ball.velocity.y).fold(0.0, f32::max);
    assert_near(rebound, (impact - 2.9) / 2.0, FIVE_PERCENT);
    assert!(balls.iter().all(|ball| ball.at().y > 0.49));
    assert!(balls[180..].iter().all(|ball| ball.grounded && ball.at().distance(ON_FLOOR) < 0.001));
}

#[test]
fn a_ball_at_rest_in_a_corner_gains_no_energy() {
    let mut level = void();
    for third in 0..3 {
        let lean = Quat::from_rotation_y(third as f32 * 120_f32.to_radians()) * Quat::from_rotation_x(0.6);
        turned_block(&mut level, Vec3::NEG_Y, vec3(9.0, 0.5, 9.0), lean, None);
    }
    let balls = go(level).watch(3600, CENTRED);
    assert!(balls[300..].iter().all(|ball| ball.velocity.length() < 0.001), "{:?}", balls[3599]);
    assert!(balls[300].at().distance(balls[3599].at()) < 0.001);
}

#[test]
fn the_spin_shows_rolling() {
    let balls = go(plain()).watch(60, FORWARD);
    let turn =
        (balls[59].ball.pose.rotation * balls[58].ball.pose.rotation.inverse()).to_scaled_axis() * 60.0;
    assert_near(turn.x, balls[59].velocity.z / 0.5, FIVE_PERCENT);
}

#[test]
fn the_camera_turns_toward_travel_at_up_to_2_8_degrees_a_tick() {
    let mut simulation = go(plain());
    assert_near(simulation.ball().pitch.to_degrees(), 18.0, FIVE_PERCENT);
    simulation.throw(0, ON_FLOOR, vec3(-20.0, 0.0, 10.0));
    let balls = simulation.watch(120, CENTRED);
    let fastest = balls.windows(2).map(|pair| pair[1].heading - pair[0].heading).fold(0.0, f32::max);
    assert!((2.8 * 0.95..2.8001).contains(&fastest.to_degrees()), "{}", fastest.to_degrees());
    assert_near(balls[119].heading, libm::atan2f(20.0, -10.0), 0.01);
    assert_near(balls[119].pitch.to_degrees(), 18.0, FIVE_PERCENT);
}

#[test]
fn the_camera_pitches_with_climbs_and_falls() {
    assert!(go(void()).watch(60, CENTRED)[59].pitch.to_degrees() > 50.0);
    let mut simulation = go(void());
    simulation.throw(0, Vec3::ZERO, vec3(0.0, 30.0, -30.0));
    assert!(simulation.watch(20, CENTRED)[19].pitch.to_degrees() < 10.0);
}

/// Rolls balls over a floor whose top passes through the origin, and gives the most that one leaves its line.
fn worst_hop(level: Level, slope: Quat) -> f32 {
    let (stage, mut dice) = (stage(level), Dice::new(2));
    let mut worst = 0.0_f32;
    for speed in [0.5_f32, 3.0, 10.0, 23.0, 60.0, 100.0] {
        for _ in 0..12 {
            let mut simulation = go_on(&stage, 1);
            let way = dice.point().with_y(0.0).normalize();
            let ticks = (14.0 * 60.0 / speed).min(40.0);
            let from = dice.point().with_y(0.0) - way * speed * ticks / 120.0;
            simulation.throw(0, slope * (from + ON_FLOOR), slope * way * speed);
            for ball in simulation.watch(ticks as u32, CENTRED) {
                worst = worst.max(((slope.inverse() * ball.at()).y - 0.5).abs());
            }
        }
    }
    worst
}

/// Bricks of unequal lengths, which meet in T-junctions and have hidden sides. Every other one is on `mover`.
fn bricks(level: &mut Level, slope: Quat, mover: Option<tiltlab_level::MoverId>) {
    for row in -10..10 {
        let length = 1.0 + (row & 3) as f32 * 0.37;
        for column in -16..16 {
            let centre = vec3(column as f32 * length, -0.5, row as f32 * 1.5);
            let mover = mover.filter(|_| (row + column) & 1 == 0);
            turned_block(level, slope * centre, vec3(length, 1.0, 1.5), slope, mover);
        }
    }
}

#[test]
fn seams_hop_a_ball_by_under_a_thousandth() {
    for slope in [Quat::IDENTITY, Quat::from_axis_angle(vec3(0.6, 0.0, 0.8), 0.3)] {
        for between_bodies in [false, true] {
            let mut level = void();
            let mover = slider(&mut level, Ease::Linear, &[(Vec3::ZERO, 1.0)]);
            bricks(&mut level, slope, mover.filter(|_| between_bodies));
            let hop = worst_hop(level, slope);
            assert!(hop < 0.001, "a hop of {hop} on {slope}, between bodies: {between_bodies}");
        }
    }
}

#[test]
fn a_turntable_set_into_the_floor_makes_no_hop() {
    let mut level = plain();
    let table = spinner(&mut level, Vec3::ZERO, Vec3::Y, 2.0);
    block(&mut level, vec3(-2.0, -0.5, -0.7), vec3(2.0, 0.0, 0.7), table);
    let hop = worst_hop(level, Quat::IDENTITY);
    assert!(hop < 0.001, "{hop}");
}

#[test]
fn a_ball_does_not_follow_seams() {
    let mut level = void();
    bricks(&mut level, Quat::IDENTITY, None);
    let mut simulation = go(level);
    let way = vec3(1.0, 0.0, 0.02).normalize();
    simulation.throw(0, vec3(-8.0, 0.5, 0.65), way * 10.0);
    let end = &simulation.watch(120, CENTRED)[119];
    assert!(end.velocity.xz().normalize().perp_dot(way.xz()).abs() < 1e-4);
}

#[test]
fn a_crate_comes_to_rest_on_a_slope() {
    let slope = Quat::from_rotation_z(15_f32.to_radians());
    let mut level = void();
    level.starts[0].at = Vec3::X * 99.0;
    bricks(&mut level, slope, None);
    level.props.push(prop(PropShape::Crate { size: Vec3::splat(1.2) }, Vec3::Y * 1.5));
    let mut simulation = go(level);
    simulation.run(180, CENTRED);
    let rested = simulation.frame().props[0].pose;
    simulation.run(600, CENTRED);
    assert!(simulation.frame().props[0].pose.translation.distance(rested.translation) < 0.001);
    assert_near((slope.inverse() * rested.translation).y, 0.6, 0.01);
    assert!(rested.translation.length() < 2.5);
}
