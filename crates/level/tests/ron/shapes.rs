use std::f32::consts::PI;

use proptest::prelude::*;
use tiltlab_level::glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{SAMPLER, assert_near, level_of, read, triangles};

/// The volume inside, which is right only if every face looks outward, and the vector area of any holes.
fn volume_and_leak(triangles: &[[Vec3; 3]]) -> (f32, f32) {
    let sum = |of: &dyn Fn(Vec3, Vec3) -> f32| {
        triangles.iter().map(|&[a, b, c]| f64::from(of(a, (b - a).cross(c - a) / 2.0))).sum::<f64>() as f32
    };
    let leak = Vec3::from([0, 1, 2].map(|axis| sum(&|_, area| area[axis])));
    (sum(&|corner, area| corner.dot(area) / 3.0), leak.length())
}

/// The heights of the upward faces over a point.
fn heights(triangles: &[[Vec3; 3]], at: Vec2) -> impl Iterator<Item = f32> {
    triangles.iter().filter_map(move |&[a, b, c]| {
        let (first, second, offset) = (b - a, c - a, at - a.xz());
        let area = first.xz().perp_dot(second.xz());
        let (u, v) = (offset.perp_dot(second.xz()) / area, first.xz().perp_dot(offset) / area);
        (area < 0.0 && u.min(v) >= -1e-3 && u + v <= 1.001).then_some(a.y + first.y * u + second.y * v)
    })
}

#[test]
fn every_shape_is_closed_and_holds_the_volume_that_geometry_gives() {
    for (shape, expected) in [
        ("Floor(size: (4, 6), thickness: 2)", 48.0),
        ("Box(size: (1, 2, 3))", 6.0),
        ("Disc(radius: 5, hole: 2, thickness: 1)", PI * 21.0),
        ("Disc(radius: 5, sides: 4, thickness: 1)", 100.0),
        ("Bowl(radius: 5, depth: 3, flat: 2, hole: 1, thickness: 1)", PI * 24.0),
        ("Cylinder(radius: 2, height: 3)", PI * 12.0),
        ("Cone(radius: 2, height: 3)", PI * 4.0),
        ("Sphere(radius: 3)", PI * 36.0),
        ("Rail(points: [(0, 0, 0), (4, 0, 0), (4, 3, 0), (4, 3, 3)], radius: 0.5, sides: 64)", PI * 2.5),
        ("Arch(radius: 5, thickness: 1)", PI * 5.0 * 0.5_f32.sqrt()),
        ("Ramp(length: 10, rise: 3, width: 4, thickness: 1)", 40.0),
        ("Ramp(length: 10, rise: 0, width: 4, thickness: 1, walls: Both)", 40.0 + 2.0 * 0.3 * 1.6 * 10.0),
        ("Curve(radius: 10, angle: -90, rise: 2, width: 4, thickness: 1)", PI * 20.0),
        ("Pipe(radius: 2, length: 10, thickness: 1)", PI * 50.0),
        ("HalfPipe(radius: 2, length: 10, thickness: 1)", PI * 25.0),
        ("Heightfield(size: (4, 2), heights: [[0, 1, 2], [0, 1, 2]], thickness: 1)", 16.0),
    ] {
        let level = level_of(&format!("Group(at: (3, 5, 7), with: [{shape}])"));
        let (volume, leak) = volume_and_leak(&triangles(&level));
        assert!(
            (volume / expected - 1.0).abs() < 0.01 && leak < 1e-3,
            "{shape}: {volume} for {expected}, leak {leak}"
        );
        let mut normals = level.meshes.iter().flat_map(|mesh| &mesh.normals);
        assert!(normals.all(|normal| normal.is_normalized()), "{shape}");
    }
}

#[test]
fn floors_ramps_curves_and_discs_meet_without_a_gap_or_a_step() {
    let floor = triangles(&level_of(
        "Floor(size: (4, 4)), Ramp(at: (0, 0, -2), length: 4, rise: 1),
         Curve(at: (0, 1, -6), radius: 5, angle: 90, rise: 1, bank: 20), Disc(at: (-11, 2, -11), radius: 6, sides: 8)",
    ));
    for across in [-1.9, -1.0, 0.3, 1.9] {
        for (joint, along, height) in [
            ((across, -2.0), Vec2::Y, 0.0),
            ((across, -6.0), Vec2::Y, 1.0),
            ((-5.0, -11.0 + across), Vec2::X, 2.0),
        ] {
            for side in [-0.004, 0.004] {
                let top = heights(&floor, Vec2::from(joint) + along * side).fold(f32::MIN, f32::max);
                assert!((top - height).abs() < 0.003, "{top} at {joint:?}");
            }
        }
    }
}

#[test]
fn a_track_ends_where_its_steps_lead_and_banks_into_its_turns() {
    let level = level_of(
        "Track(at: (1, 0, 0), path: [Straight(length: 10, rise: -2), Left(radius: 5, bank: 30, with: [Bumper(at: (1, 0, 0))]),
         Gap(length: 3, rise: -1), Right(radius: 4, angle: 180), Here([Start()])])",
    );
    assert_near(level.starts[0].at, [-7.0, -3.0, -23.0]);
    assert!((level.starts[0].heading + PI / 2.0).abs() < 1e-5);
    assert!((level.bumpers[0].place.at.y - (-2.0 + 0.5)).abs() < 1e-4, "the outside of the turn is raised");
    assert_eq!(heights(&triangles(&level), Vec2::new(-5.5, -15.0)).count(), 0, "the gap is empty");
}

#[test]
fn a_pattern_runs_on_from_one_floor_to_the_next() {
    let level = level_of(
        "Floor(size: (3, 3)), Floor(at: (3, 0, 1), size: (3, 5)), Ramp(at: (1, 0, -1.5), length: 3, rise: 1)",
    );
    let faces: Vec<_> = level.objects.iter().step_by(2).collect();
    assert_eq!(faces.len(), 3);
    for (object, mesh) in faces.iter().map(|object| (object, &level.meshes[object.mesh])) {
        for (position, uv) in mesh.positions.iter().zip(&mesh.uvs) {
            assert!((object.transform.transform_point3(*position).xz() / 4.0).abs_diff_eq(*uv, 1e-5));
        }
    }
}

#[test]
fn listed_heights_run_from_the_far_left() {
    let ground = triangles(&level_of("Heightfield(size: (2, 2), heights: [[1, 2], [3, 4]])"));
    let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
    assert_eq!(corners.map(|at| heights(&ground, at.into()).next().unwrap()), [1.0, 2.0, 3.0, 4.0]);
}

/// Replays keep a level's text and build it again, on any machine and in any later release.
#[test]
fn the_geometry_of_format_1_is_pinned() {
    let hashes = [SAMPLER, crate::MACHINES].map(|text| {
        let mut hasher = blake3::Hasher::new();
        for corner in triangles(&read(text).unwrap()).as_flattened() {
            hasher.update(corner.to_array().map(f32::to_le_bytes).as_flattened());
        }
        hasher.finalize().to_hex()[..16].to_owned()
    });
    let advice =
        "shapes changed, which breaks stored replays: raise the physics version, then update this hash";
    assert_eq!(hashes, ["0ae31ed7f80435cc", "601a0b08b3e5d32c"], "{advice}");
}

fn step() -> impl Strategy<Value = String> {
    let size = (-2.0..2.0, 2.0..6.0, 0.0..120.0);
    (0..3, 6.0..20.0, 40.0..120.0, 0.0..25.0, size).prop_map(
        |(kind, length, angle, bank, (rise, width, curl))| {
            let rest = format!("rise: {rise}, width: {width}, curl: {curl}, count: 9, with: [Waypoint()]");
            match kind {
                0 => format!("Straight(length: {length}, {rest})"),
                1 => format!("Left(radius: {length}, angle: {angle}, bank: {bank}, {rest})"),
                _ => format!("Right(radius: {length}, angle: {angle}, bank: {bank}, {rest})"),
            }
        },
    )
}

proptest! {
    #![proptest_config(crate::fuzz::seeded(48))]

    #[test]
    fn any_track_is_closed_and_carries_what_stands_on_it(steps in prop::collection::vec(step(), 1..5)) {
        let level = level_of(&format!("Track(walls: Both, path: [{}])", steps.join(",")));
        let track = triangles(&level);
        let (volume, leak) = volume_and_leak(&track);
        prop_assert!(volume > 0.0 && leak < 0.01, "volume {volume}, leak {leak}");
        for at in level.route.iter().map(|waypoint| waypoint.place.at) {
            prop_assert!(heights(&track, at.xz()).any(|height| (height - at.y).abs() < 0.06), "no floor at {at}");
        }
    }
}
