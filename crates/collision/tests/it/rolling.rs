//! Balls in Rapier: no ghosts, and no way through.

use rapier3d::prelude::*;
use tiltlab_collision::{MAX_CONTACTS, Method, Surface};

use crate::scenes::*;

const SPEEDS: [f32; 4] = [1.0, 8.0, 23.0, 100.0];

fn clearance(surface: &Surface, centre: Vector) -> f32 {
    surface.distance_to_local_point(centre, true) - RADIUS
}

/// Slides a ball along X over a floor at height 0, with the whole scene turned and moved to `frame`.
fn assert_slides_straight(floor: &Triangles, frame: Pose) {
    let placed: Triangles = floor.iter().map(|corners| corners.map(|corner| frame * corner)).collect();
    let surface = surface(&placed);
    // Along a seam, just beside one, and across them.
    let lines = [(0.0, 0.0), (0.003, 0.0), (0.4, 0.0), (-3.0, 0.07)];
    for (speed, (z, drift)) in SPEEDS.into_iter().flat_map(|speed| lines.map(|line| (speed, line))) {
        let (start, velocity) = (at(-45.0, RADIUS, z), at(speed, 0.0, speed * drift));
        let mut scene = Scene::ball(&surface, frame * start, frame.rotation * velocity, z == 0.0);
        scene.world.gravity = frame.rotation * scene.world.gravity;
        let mut lowest = f32::INFINITY;
        for place in scene.run((5400.0 / speed).min(300.0) as usize) {
            let height = frame.inverse_transform_point(place).y;
            lowest = lowest.min(height);
            assert!(
                height - lowest < 0.001 && lowest > RADIUS - 0.005,
                "{height} after {lowest} at {speed} on {z}"
            );
        }
        let kick = (frame.rotation.inverse() * scene.body().linvel() - velocity).with_y(0.0);
        assert!(kick.length() < 0.001 * speed.max(10.0), "kicked by {kick} at {speed} on {z}");
    }
}

#[test]
fn seams_junctions_and_hidden_faces_are_not_felt() {
    for frame in [Pose::IDENTITY, Pose::new(at(70.0, -30.0, 110.0), at(0.3, 0.8, -0.2))] {
        assert_slides_straight(&paving(1, 50.0), frame);
        assert_slides_straight(&sheet(100, |u, v| at(u * 50.0, 0.0, v * 25.0)), frame);
        assert_slides_straight(&sheet(1, |u, v| at(u, 0.0, v) * 500.0), frame);
    }
}

#[test]
fn a_ramp_of_touching_solids_is_climbed_at_its_own_slope() {
    let mut triangles = paving(2, 20.0);
    for z in [-4.0, 0.0] {
        triangles.extend(prism(&[(0.0, 0.0), (1.0, 0.0), (1.0, 0.25)], z, z + 4.0));
        triangles.extend(prism(&[(1.0, 0.0), (80.0, 0.0), (80.0, 20.0), (1.0, 0.25)], z, z + 4.0));
    }
    let (ramp, normal) = (surface(&triangles), at(-0.25, 1.0, 0.0).normalize());
    let mut dice = Dice::new(4);
    for _ in 0..100 {
        let start = at(dice.between(-4.0, -2.0), RADIUS, dice.pick(&[0.0, 0.01, -0.6, 2.0]));
        let speed = dice.between(23.0, 100.0);
        let mut scene = Scene::ball(&ramp, start, Vector::X * speed, false);
        for place in scene.run(20) {
            let height = place.y.min(normal.dot(place)) - RADIUS;
            assert!(
                height.abs() < 0.03 && (place.z - start.z).abs() < 0.001,
                "{place} at {speed} from {start}"
            );
        }
        assert!(scene.body().linvel().length() > speed * 0.95 - 4.0);
    }
}

#[test]
fn a_corner_holds_the_ball_with_one_contact_a_wall() {
    let mut triangles = paving(3, 10.0);
    triangles.extend(sheet(20, |u, v| at(2.0, u * 3.0, v * 3.0)));
    triangles.extend(sheet(20, |u, v| at(u * 3.0, v * 3.0, 2.0)));
    let corner = surface(&triangles);
    let rest = at(1.5, RADIUS, 1.5);
    assert_eq!(corner.ball_contacts(rest, RADIUS, 1.0, Method::default()).len(), 3);
    for speed in SPEEDS {
        let mut scene = Scene::ball(&corner, at(0.0, 1.0, 0.3), at(0.7, -0.1, 0.7) * speed, true);
        scene.world.gravity = at(12.0, -GRAVITY, 12.0);
        let path = scene.run(120);
        assert!(path[119].distance(rest) < 0.005 && scene.body().linvel().length() < 0.001, "{}", path[119]);
    }
}

#[test]
fn a_fine_bowl_neither_bumps_the_ball_nor_lets_it_out() {
    for (bowl_radius, speed) in [(0.55, 3.0), (1.0, 6.0), (5.0, 15.0), (20.0, 30.0)] {
        let bowl = surface(&sheet(160, |u, v| {
            let (sin, cos) = libm::sincosf(v * 1.57);
            let (around, down) = libm::sincosf(u * std::f32::consts::PI);
            at(around * cos, -down * cos, sin) * bowl_radius
        }));
        let mut scene =
            Scene::ball(&bowl, Vector::Y * (RADIUS - bowl_radius), at(0.8, 0.0, 0.1) * speed, false);
        let energy = |body: &RigidBody| body.linvel().length_squared() / 2.0 + GRAVITY * body.translation().y;
        let at_first = energy(scene.body());
        for _ in 0..120 {
            let gap = clearance(&bowl, scene.step());
            assert!(gap > -0.05 && (gap < 0.02 || bowl_radius < 2.0), "{gap} in a bowl of {bowl_radius}");
            assert!(energy(scene.body()) < at_first + 0.5);
            assert!(scene.collision.take_diagnostics().contacts <= MAX_CONTACTS as u64);
        }
    }
}

#[test]
fn a_ball_rests_on_two_rails_and_in_a_hole() {
    let rails =
        [solid(at(-9.0, -0.2, 0.3), at(9.0, 0.0, 0.5)), solid(at(-9.0, -0.2, -0.5), at(9.0, 0.0, -0.3))];
    let hole = sheet(40, |u, v| {
        let (x, z) = libm::sincosf(u * std::f32::consts::PI);
        at(x, 0.0, z) * (1.3 + v)
    });
    for triangles in [rails.concat(), hole] {
        let mut scene = Scene::ball(&surface(&triangles), at(0.0, 0.6, 0.05), Vector::ZERO, false);
        let path = scene.run(240);
        assert!(path[200..].iter().all(|place| (place.y - 0.4).abs() < 0.005), "{}", path[239]);
    }
}

#[test]
fn faces_edges_and_corners_stop_a_fast_ball_from_either_side() {
    let targets =
        [solid(-Vector::ONE, Vector::ONE), sheet(1, |u, v| at(u, v, 0.0)), sheet(30, |u, v| at(u, v, u * v))];
    let mut dice = Dice::new(5);
    for (triangles, shot) in targets.iter().flat_map(|triangles| (0..300).map(move |shot| (triangles, shot)))
    {
        let (target, start) = (surface(triangles), dice.within(1.0).normalize() * dice.between(4.0, 6.0));
        let velocity = (dice.point_near(triangles, 0.2) - start).normalize() * dice.between(20.0, 100.0);
        let mut scene = Scene::ball(&target, start, velocity, shot % 2 == 0);
        // Every third shot has Rapier's sweep in place of its look ahead.
        if shot % 3 == 0 {
            let body = RigidBodyBuilder::dynamic().translation(start).linvel(velocity);
            scene = Scene::new(&target, body, ColliderBuilder::ball(RADIUS), shot % 2 == 0);
        }
        scene.world.gravity = Vector::ZERO;
        let mut from = start;
        for to in scene.run(20) {
            assert!(target.cast_ray(from, to).is_none(), "shot {shot} went through between {from} and {to}");
            assert!(
                clearance(&target, to) > -0.4 * RADIUS,
                "shot {shot} is {} clear",
                clearance(&target, to)
            );
            from = to;
        }
    }
}

#[test]
fn a_sweep_never_catches_on_the_floor_that_the_ball_rolls_on() {
    let body = RigidBodyBuilder::dynamic().translation(at(-45.0, RADIUS, 0.0)).linvel(Vector::X * 90.0);
    let shape =
        ColliderBuilder::ball(RADIUS).friction(0.0).friction_combine_rule(CoefficientCombineRule::Min);
    let mut scene = Scene::new(&surface(&paving(4, 50.0)), body, shape, false);
    assert!(scene.run(60)[59].distance(at(45.0, RADIUS, 0.0)) < 0.01);
}

#[test]
fn a_rolling_ball_keeps_its_impulse_from_triangle_to_triangle() {
    // Rapier bounces a contact that has no impulse yet.
    let body = RigidBodyBuilder::dynamic().translation(at(-9.0, RADIUS, 0.0)).linvel(Vector::X * 9.0);
    let mut scene = Scene::new(&surface(&paving(5, 20.0)), body, ColliderBuilder::ball(RADIUS), false);
    scene.run(5);
    let pair = scene.world.narrow_phase.contact_pairs().next().unwrap();
    let mut manifolds = pair.manifolds().to_vec();
    let (impulse, triangle) = (manifolds[0].points[0].data.impulse, manifolds[0].subshape1);
    let shapes = [pair.collider1, pair.collider2].map(|handle| scene.world.colliders[handle].shape());
    let elsewhere = Pose::from_translation(at(7.0, RADIUS, 3.5));
    let dispatcher = scene.world.narrow_phase.query_dispatcher();
    dispatcher.contact_manifolds(&elsewhere, shapes[0], shapes[1], 0.02, &mut manifolds, &mut None).unwrap();
    assert!(impulse > 0.0 && manifolds[0].subshape1 != triangle);
    assert_eq!(manifolds[0].points[0].data.impulse, impulse);
}
