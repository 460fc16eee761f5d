//! Animations.

use serde_json::json;
use tiltlab_level::glam::{Affine3A, Quat, Vec3};
use tiltlab_level::*;

use crate::gltf_file::{GltfFile, SQUARE, placed};
use crate::support::*;

/// Where a mover is after this many seconds, by the rules in the level model's documentation.
fn pose(level: &Level, mover: Option<MoverId>, seconds: f32) -> Affine3A {
    let Some(mover) = mover else { return Affine3A::IDENTITY };
    let between = |first: KeyId| {
        let (mut key, mut left) = (&level.keys[first], seconds);
        while left >= key.seconds {
            left -= key.seconds;
            key = &level.keys[key.next];
        }
        (key, &level.keys[key.next], left / key.seconds)
    };
    let (from, to, share) = between(level.movers[mover].position);
    let position = from.position.lerp(to.position, share);
    let (from, to, share) = between(level.movers[mover].rotation);
    let rotation = from.rotation.slerp(to.rotation, share);
    pose(level, from.carrier, seconds) * Affine3A::from_rotation_translation(rotation, position)
}

/// The first corner of an object.
fn corner(level: &Level, object: usize, seconds: f32) -> Vec3 {
    let object = &level.objects[object];
    pose(level, object.mover, seconds).transform_point3(placed(level, object)[0][0])
}

fn height(file: &GltfFile, seconds: f32) -> f32 {
    (corner(&file.level(), 0, seconds).y * 1000.0).round() / 1000.0
}

fn up(height: f32) -> [f32; 3] {
    [0.0, height, 0.0]
}

#[test]
fn each_interpolation_is_followed_and_loops() {
    let heights = |interpolation, values: &[[f32; 3]]| {
        let mut file = GltfFile::square();
        file.animate(0, "translation", interpolation, &[0.0, 2.0, 4.0], values);
        [0.5, 1.0, 3.0, 4.5].map(|seconds| height(&file, seconds))
    };
    assert_eq!(heights("LINEAR", &[0.0, 8.0, 0.0].map(up)), [2.0, 4.0, 4.0, 2.0]);
    assert_eq!(heights("LINEAR", &[0.0, 8.0, 16.0].map(up)), [2.0, 4.0, 12.0, 2.0], "it jumps back");
    assert_eq!(heights("STEP", &[1.0, 8.0, 1.0].map(up)), [1.0, 1.0, 8.0, 1.0]);
    // The cube of the time, and then back down at a steady speed.
    let cubic = [0.0, 0.0, 0.0, 12.0, 8.0, -4.0, -4.0, 0.0, 0.0].map(up);
    assert_eq!(heights("CUBICSPLINE", &cubic), [0.125, 1.0, 4.0, 0.125]);
}

#[test]
fn each_action_loops_by_itself_from_blenders_first_frame() {
    let frame = 1.0 / 24.0;
    let mut file = GltfFile::new(json!([{"mesh": 0}, {"mesh": 0}]));
    file.animate(0, "translation", "LINEAR", &[frame, 1.0 + frame], &[up(0.0), up(1.0)]);
    file.animate(1, "translation", "LINEAR", &[1.0 + frame, 3.0 + frame], &[up(0.0), up(2.0)]);
    let level = file.level();
    for (seconds, first, second) in [(0.5, 0.5, 0.0), (2.25, 0.25, 1.25), (31.5, 0.5, 0.5)] {
        assert_near(corner(&level, 0, seconds), [-1.0, first, -1.0]);
        assert_near(corner(&level, 1, seconds), [-1.0, second, -1.0]);
    }
}

#[test]
fn nested_animations_match_the_nodes_transforms() {
    let (tilt, lean) = (Quat::from_rotation_z(0.4), Quat::from_rotation_x(0.7));
    let spin = |seconds: f32| Quat::from_axis_angle(Vec3::new(0.6, 0.8, 0.0), seconds) * lean;
    let mut file = GltfFile::new(json!([
        {"scale": [-2, 2, 2], "rotation": tilt.to_array(), "translation": [1, 2, 3], "children": [1]},
        {"scale": [3, 1, 3], "children": [2]},
        {"mesh": 0, "scale": [1, 2, 4], "translation": [0, 0, 2], "children": [3]},
        {"name": "banana", "translation": [1, 1, 0]},
    ]));
    file.animate(1, "translation", "LINEAR", &[0.0, 2.0], &[[1.0, 0.0, 0.0], [5.0, 0.0, 0.0]]);
    file.animate(1, "rotation", "LINEAR", &[0.0, 3.0], &[0.0, 3.0].map(|time| spin(time).to_array()));
    file.animate(
        2,
        "rotation",
        "LINEAR",
        &[0.0, 2.0],
        &[1.0, 3.0].map(|turn| Quat::from_rotation_y(turn).to_array()),
    );
    let loaded = file.load();
    assert!(!loaded.warnings.concat().contains("unevenly"), "{:?}", loaded.warnings);
    let level = &loaded.level;
    let node = |scale: [f32; 3], rotation, at: [f32; 3]| {
        Affine3A::from_scale_rotation_translation(scale.into(), rotation, at.into())
    };
    for seconds in [0.0, 0.7, 1.9] {
        let expected = node([-2.0, 2.0, 2.0], tilt, [1.0, 2.0, 3.0])
            * node([3.0, 1.0, 3.0], spin(seconds), [1.0 + 2.0 * seconds, 0.0, 0.0])
            * node([1.0, 2.0, 4.0], Quat::from_rotation_y(1.0 + seconds), [0.0, 0.0, 2.0]);
        assert_near(corner(level, 0, seconds), expected.transform_point3(SQUARE[0].into()).into());
        let Place { at, mover } = level.pickups[0].place;
        let banana = expected.transform_point3(Vec3::new(1.0, 1.0, 0.0));
        assert_near(pose(level, mover, seconds).transform_point3(at), banana.into());
    }
}

#[test]
fn markers_and_the_fall_out_allow_for_a_lift() {
    let mut file = GltfFile::new(json!([
        {"mesh": 0, "children": [1, 2]},
        {"name": "start"},
        {"name": "goal", "translation": [0, 1, 0]},
    ]));
    file.animate(0, "translation", "LINEAR", &[0.0, 9.0], &[up(3.0), up(-30.0)]);
    let level = file.level();
    assert_eq!(level.starts[0].at, Vec3::Y * 3.0);
    assert_eq!(level.goals[0].pad.place, Place { at: Vec3::ZERO, mover: Some(MoverId(0)) });
    assert_eq!(level.rules.fall_out, -35.0);
}

#[test]
fn baked_channels_that_never_change_and_empty_nodes_make_no_movers() {
    let mut file =
        GltfFile::new(json!([{"mesh": 0}, {"name": "Camera"}, {"name": "start"}, {"name": "goal"}]));
    file.animate(0, "scale", "LINEAR", &[0.0, 1.0], &[[1.0; 3]; 2]);
    file.animate(0, "translation", "STEP", &[0.0, 1.0], &[up(0.0), up(1e-7)]);
    file.animate(1, "translation", "LINEAR", &[0.0, 1.0], &[up(0.0), up(1.0)]);
    let loaded = file.load();
    assert_eq!((loaded.level.movers.len(), loaded.warnings), (0, vec![]));
}

#[test]
fn what_cannot_move_as_asked_is_reported() {
    let mut file =
        GltfFile::new(json!([{"scale": [4, 1, 1], "children": [1]}, {"mesh": 0, "name": "Fan", "skin": 0}]));
    file.animate(1, "rotation", "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.6, 0.0, 0.8]]);
    file.animate(1, "rotation", "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8]]);
    file.animate(1, "scale", "LINEAR", &[0.0, 1.0], &[[1.0; 3], [2.0; 3]]);
    file.animate(1, "weights", "LINEAR", &[0.0, 1.0], &[[0.0], [1.0]]);
    let loaded = file.load();
    for text in ["`Fan` turns inside", "only the first", "its scale is animated", "shape keys", "armature"] {
        assert_warns(&loaded, text);
    }
}
