//! Shapes other than balls.

use rapier3d::prelude::*;

use crate::scenes::*;

fn cube() -> ColliderBuilder {
    ColliderBuilder::cuboid(0.5, 0.5, 0.5)
}

#[test]
fn a_crate_comes_to_rest_on_a_slope_of_any_grain() {
    let slope = Pose::rotation(at(0.1, 0.0, 0.25));
    let floors =
        [paving(1, 10.0), sheet(1, |u, v| at(u, 0.0, v) * 9.0), sheet(80, |u, v| at(u, 0.0, v) * 4.0)];
    for (floor, body_first) in floors.iter().flat_map(|floor| [(floor, false), (floor, true)]) {
        let tilted: Triangles = floor.iter().map(|corners| corners.map(|corner| slope * corner)).collect();
        let body = RigidBodyBuilder::dynamic().translation(at(0.3, 1.5, 0.0)).rotation(at(0.2, 0.5, 0.1));
        let mut scene = Scene::new(&surface(&tilted), body, cube(), body_first);
        let path = scene.run(180);
        assert!(path[179].distance(path[120]) < 0.001, "it crept from {} to {}", path[120], path[179]);
        assert!((slope.inverse_transform_point(path[179]).y - 0.5).abs() < 0.005);
        scene.collision.take_diagnostics();
        scene.step();
        assert_eq!(scene.collision.take_diagnostics().contacts, 4);
    }
}

#[test]
fn a_crate_slides_over_seams_and_stops_at_a_wall() {
    let floor = surface(&[paving(2, 20.0), solid(at(15.0, 0.0, -9.0), at(16.0, 3.0, 9.0))].concat());
    for (speed, turn) in [(6.0, 0.0), (14.0, 0.0), (14.0, 0.6), (40.0, 0.0)] {
        let body = RigidBodyBuilder::dynamic().translation(at(-15.0, 0.5, 0.2)).rotation(Vector::Y * turn);
        let shape = cube().friction(0.0).friction_combine_rule(CoefficientCombineRule::Min);
        let mut scene =
            Scene::new(&floor, body.linvel(Vector::X * speed).soft_ccd_prediction(1.0), shape, false);
        scene.world.integration_parameters.max_ccd_substeps = 0;
        for (tick, place) in (1..).zip(scene.run(330)) {
            let free = at(-15.0 + speed * tick as f32 / 60.0, 0.5, 0.2);
            assert!(free.x > 13.0 || place.distance(free) < 0.01, "{place} instead of {free} at {speed}");
            assert!(place.x < 14.6);
        }
    }
}

#[test]
fn other_convex_shapes_roll_over_seams() {
    let floor = surface(&paving(3, 20.0));
    for shape in [ColliderBuilder::capsule_z(0.7, 0.5), ColliderBuilder::round_cuboid(0.4, 0.4, 0.4, 0.1)] {
        let body = RigidBodyBuilder::dynamic().translation(at(-15.0, 0.5, 0.2)).linvel(Vector::X * 8.0);
        let shape = shape.friction(0.0).friction_combine_rule(CoefficientCombineRule::Min);
        let path = Scene::new(&floor, body, shape, true).run(180);
        assert!(path.iter().all(|place| (place.y - 0.5).abs() < 0.01));
        assert!(path[179].distance(at(9.0, 0.5, 0.2)) < 0.05, "{}", path[179]);
    }
}

#[test]
fn a_crate_that_tips_off_a_ledge_leans_on_the_floor_below() {
    let step =
        [solid(at(-5.0, -1.0, -5.0), at(0.0, 0.0, 5.0)), solid(at(0.0, -1.0, -5.0), at(5.0, -0.2, 5.0))];
    let body = RigidBodyBuilder::dynamic().translation(at(0.2, 0.5, 0.0));
    let mut scene = Scene::new(&surface(&step.concat()), body, cube(), false);
    scene.run(120);
    let lowest = scene.body().position() * at(0.5, -0.5, 0.0);
    assert!((lowest.y + 0.2).abs() < 0.01, "{lowest}");
}

#[test]
fn a_dropped_pin_ends_standing_or_lying_on_a_floor_of_any_grain() {
    let floors =
        [paving(1, 20.0), sheet(1, |u, v| at(u, 0.0, v) * 9.0), sheet(120, |u, v| at(u, 0.0, v) * 6.0)];
    let (mut dice, mut ends) = (Dice::new(4), [0; 2]);
    for floor in floors.map(|floor| surface(&floor)) {
        for turn in [0.0, 0.1, 0.5, 1.0, 2.0, 3.0] {
            let body = RigidBodyBuilder::dynamic().translation(at(0.3, 1.0, 0.0)).rotation(dice.within(turn));
            let pin = ColliderBuilder::cylinder(0.65, 0.25);
            let mut scene = Scene::new(&floor, body.angular_damping(3.0), pin, turn > 0.7);
            let height = scene.run(240)[239].y;
            let end = [0.65, 0.25].iter().position(|rest| (height - rest).abs() < 0.005);
            ends[end.unwrap_or_else(|| panic!("it ended {height} up after a turn of {turn}"))] += 1;
            assert!(scene.body().linvel().length() < 0.05);
        }
    }
    assert!(ends.iter().all(|&count| count >= 3), "{ends:?}");
}
