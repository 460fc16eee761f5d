//! Movers: their clocks, and what they do to the balls on and under them.

use glam::{Quat, Vec3, vec3};
use tiltlab_level::{Ease, KeyId, Level, Mover, MoverId, PickupKind, Place, PropShape};

use super::scene::*;
use crate::{Event, Outcome};

/// A platform six units square with its top at the origin, on a ring of positions.
fn platform(ease: Ease, ring: &[(Vec3, f32)]) -> Level {
    let mut level = void();
    let mover = slider(&mut level, ease, ring);
    block(&mut level, vec3(-3.0, -0.2, -3.0), vec3(3.0, 0.0, 3.0), mover);
    level
}

#[test]
fn a_mover_eases_between_keys_and_never_drifts() {
    let mut simulation =
        go(platform(Ease::Smooth, &[(Vec3::ZERO, 0.8), (Vec3::X * 8.0, 0.3), (Vec3::Z, 0.9)]));
    simulation.run(12, CENTRED);
    assert_near(simulation.frame().movers[0].pose.translation.x, 8.0 * 0.15625, 1e-5);
    simulation.run(50 * 120 - 12, CENTRED);
    assert_eq!(simulation.frame().movers[0].pose.translation, Vec3::ZERO);
}

#[test]
fn a_mover_rides_its_carrier_and_a_pickup_rides_the_mover() {
    let mut level = plain();
    let wheel = spinner(&mut level, vec3(-5.0, 0.0, 0.0), Vec3::Y, std::f32::consts::PI);
    let cabin = slider(&mut level, Ease::Linear, &[(Vec3::NEG_X * 4.0, 1.0)]);
    level.keys[3].carrier = wheel;
    let mut banana = pickup(Vec3::ZERO, PickupKind::Bananas(1));
    banana.place = Place { at: vec3(-1.0, 0.5, 0.0), mover: cabin };
    level.pickups.push(banana);
    let mut simulation = go(level);
    assert_eq!(simulation.run(30, CENTRED), []);
    assert!(simulation.frame().movers[1].pose.translation.distance(vec3(-5.0, 0.0, 4.0)) < 1e-3);
    assert_eq!(simulation.run(30, CENTRED), [Event::Pickup { player: 0, pickup: 0 }]);
}

#[test]
fn keys_that_take_no_time_jump_and_a_ring_of_them_does_not_hang() {
    let mut simulation =
        go(platform(Ease::Linear, &[(Vec3::ZERO, 0.5), (Vec3::ZERO, 0.0), (Vec3::X * 4.0, 9.0)]));
    let jumps = (0..40).filter(|_| {
        simulation.step(&[]);
        simulation.frame().movers[0].jumped
    });
    assert_eq!(jumps.count(), 1);
    assert!(simulation.ball().velocity.x.abs() < 0.5, "a jump pushes nothing");

    let mut simulation = go(platform(Ease::Linear, &[(Vec3::ZERO, 0.0), (Vec3::X, 0.0)]));
    assert!(simulation.watch(10, CENTRED)[9].grounded);
}

#[test]
fn a_platform_carries_a_ball_that_is_left_alone_and_the_camera_stays_put() {
    for ease in [Ease::Smooth, Ease::Linear] {
        let ring = [(Vec3::ZERO, 0.5), (Vec3::ZERO, 3.0), (vec3(12.0, 2.0, 0.0), 3.0)];
        let mut simulation = go(platform(ease, &ring));
        for _ in 0..1200 {
            simulation.step(&[]);
            let offset = simulation.ball().at() - simulation.frame().movers[0].pose.translation;
            assert!(offset.length() < 1.5, "{ease:?} left the ball {offset} behind");
        }
        assert!(simulation.ball().heading.abs() < 0.3);
    }
}

#[test]
fn eight_balls_stay_on_a_fast_lift() {
    let mut simulation = go_with(platform(Ease::Smooth, &[(Vec3::ZERO, 1.0), (Vec3::Y * 30.0, 3.0)]), 8);
    for _ in 0..720 {
        simulation.step(&[]);
        let frame = simulation.frame();
        for ball in &frame.players {
            assert!(ball.at().y - frame.movers[0].pose.translation.y > 0.48, "{ball:?} at {}", frame.tick);
        }
    }
}

#[test]
fn what_rests_on_a_platform_falls_when_it_leaves() {
    for (away, seconds) in
        [(Vec3::X * 50.0, 0.0), (Vec3::X * 50.0, 0.3), (Vec3::NEG_Y * 9.0, 0.0), (Vec3::NEG_Y * 2.0, 60.0)]
    {
        let mut level =
            platform(Ease::Linear, &[(Vec3::ZERO, 6.0), (Vec3::ZERO, seconds), (away, 99.0), (away, 9.0)]);
        level.physics.drag = 0.0;
        level.props.push(prop(PropShape::Ball { radius: 0.4 }, vec3(0.0, 0.4, 2.0)));
        level.props.push(prop(PropShape::Crate { size: Vec3::ONE }, vec3(0.0, 0.5, -2.0)));
        // The ball would keep the props awake, so it has a platform of its own on the same keys.
        let twin = Some(MoverId::push(&mut level.movers, Mover::keyed(KeyId(0), KeyId(0))));
        block(&mut level, vec3(-3.0, -0.2, 20.0), vec3(3.0, 0.0, 26.0), twin);
        level.starts[0].at.z = 23.0;
        let mut simulation = go(level);
        simulation.run(355, CENTRED);
        assert!(simulation.state.world.props().all(|prop| prop.is_sleeping()));
        simulation.run(if seconds > 1.0 { 3600 } else { 120 }, CENTRED);
        let frame = simulation.frame();
        let heights =
            [frame.players[0].ball, frame.props[0], frame.props[1]].map(|body| body.pose.translation.y);
        assert!(heights.iter().all(|&height| height < -1.0), "{heights:?} after {away} in {seconds} s");
    }
}

#[test]
fn a_press_crushes_a_ball_at_any_speed_and_never_pushes_it_through() {
    for seconds in [0.0, 0.02, 0.05, 0.3, 2.0, 20.0] {
        let mut level = plain();
        let ring = [(Vec3::Y * 3.0, 0.1), (Vec3::Y * 3.0, seconds), (Vec3::NEG_Y * 0.1, 99.0)];
        let press = slider(&mut level, Ease::Linear, &ring);
        block(&mut level, vec3(-3.0, 0.0, -3.0), vec3(3.0, 2.0, 3.0), press);
        let mut simulation = go(level);
        let events = simulation.run(crate::ticks_in(seconds) + 30, CENTRED);
        let fall = Event::Finished { player: 0, outcome: Outcome::Fall };
        assert_eq!(events, [Event::Crushed { player: 0 }, fall], "in {seconds} s");
        assert!(simulation.ball().at().y > 0.0);
    }
}

#[test]
fn a_ball_does_not_start_inside_a_mover() {
    let mut level = plain();
    let press = slider(&mut level, Ease::Linear, &[(Vec3::ZERO, 1.0)]);
    block(&mut level, vec3(-3.0, 0.0, -3.0), vec3(3.0, 3.0, 3.0), press);
    assert_near(go(level).watch(90, CENTRED)[89].at().y, 3.5, 0.001);
}

#[test]
fn a_pusher_that_leaves_room_crushes_nothing() {
    for seconds in [0.1, 0.5, 3.0] {
        let mut level = plain();
        let pusher = slider(&mut level, Ease::Linear, &[(Vec3::NEG_X * 3.0, seconds), (Vec3::X * 5.0, 99.0)]);
        block(&mut level, vec3(-1.0, 0.0, -3.0), vec3(0.0, 2.0, 3.0), pusher);
        block(&mut level, vec3(6.01, 0.0, -3.0), vec3(7.0, 2.0, 3.0), None);
        let mut simulation = go(level);
        assert_eq!(simulation.run(200, CENTRED), [], "in {seconds} s");
        assert!((5.0..5.52).contains(&simulation.ball().at().x));
    }
}

#[test]
fn movers_far_from_every_ball_have_no_body() {
    let mut level = plain();
    for index in 0..400 {
        let mover = spinner(&mut level, vec3(index as f32 * 10.0, 2.0, 0.0), Vec3::Y, 1.0);
        turned_block(&mut level, Vec3::ZERO, Vec3::ONE, Quat::IDENTITY, mover);
    }
    level.keys[KeyId(3)].running = false;
    let mut simulation = go(level);
    simulation.run(10, CENTRED);
    assert_eq!(simulation.state.world.bodies.len(), 3, "the floor, the ball and one mover");
    let frame = simulation.frame();
    assert_eq!(frame.movers[1].pose.rotation, Quat::IDENTITY);
    assert_eq!(frame.movers[399].pose.rotation, frame.movers[0].pose.rotation);
}

#[test]
fn the_stage_answers_rays_and_boxes_where_the_movers_are() {
    let stage = stage(platform(Ease::Linear, &[(Vec3::ZERO, 1.0)]));
    let poses = [crate::Pose::from_parts(Vec3::X * 20.0, Quat::from_rotation_z(90_f32.to_radians()))];
    let hit = stage.cast_ray(&poses, Vec3::ZERO, Vec3::X * 40.0).unwrap();
    assert_near(hit.fraction, 0.5, 1e-4);
    assert!(hit.normal.distance(Vec3::NEG_X) < 1e-4);
    assert_eq!(stage.cast_ray(&poses, Vec3::Y, Vec3::NEG_Y), None);

    let (min, max) = (vec3(19.0, -9.0, -9.0), vec3(21.0, 9.0, 9.0));
    let (mut triangles, mut cells) = (Vec::new(), Vec::new());
    stage.triangles_in(&poses, min, max, |triangle| triangles.push(triangle));
    stage.octree_cells_in(&poses, min, max, |pose, _| cells.push(pose));
    assert_eq!(triangles.len(), 12);
    assert!(triangles.as_flattened().iter().all(|corner| corner.clamp(min, max) == *corner));
    assert_eq!(cells[0], poses[0]);
}
