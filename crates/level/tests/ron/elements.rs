use tiltlab_level::glam::Vec3;
use tiltlab_level::*;

use crate::{SAMPLER, assert_near, level_of, read};

/// The times of the first `count` keys that a clock passes.
fn times(level: &Level, first: KeyId, count: usize) -> Vec<f32> {
    let keys = std::iter::successors(Some(first), |&key| Some(level.keys[key].next));
    keys.take(count).map(|key| level.keys[key].seconds).collect()
}

#[test]
fn the_header_sets_rules_physics_and_sky() {
    let level = read(SAMPLER).unwrap();
    assert_eq!((level.title.as_str(), level.hint.as_str()), ("Sampler", "Two\nlines"));
    assert_eq!((level.rules.seconds, level.rules.bananas_needed), (Some(45.0), 2));
    assert_eq!(level.physics, Physics { gravity: 20.0, drag: 0.0, ..Physics::default() });
    assert_near(level.sky.gradient[1].into(), [1.0, 0.2159, 0.0]);
    assert_eq!(level.sky.sun, Vec3::Y);
    let kinds: Vec<_> = level.pickups.iter().skip(1).map(|pickup| pickup.kind).collect();
    use PickupKind::*;
    assert_eq!(kinds, [Bananas(1), Bananas(10), Grow, Shrink, Clock(5)]);
    assert_eq!(read("(time: None)").unwrap().rules.seconds, None);
}

#[test]
fn a_material_gives_its_pattern_to_the_top_and_its_trim_to_the_sides() {
    let level = read(SAMPLER).unwrap();
    let [top, sides] = [0, 1].map(|object| &level.materials[level.objects[object].material.unwrap()]);
    let checker = level.images[top.texture.unwrap().image].decode().unwrap();
    assert_eq!([(0, 0), (63, 0), (64, 0), (64, 64)].map(|(x, y)| checker[(x, y)].0[0]), [128, 128, 102, 128]);
    assert_eq!((sides.alpha, sides.emissive, sides.texture), (Alpha::Blend, [0.0, 1.0, 0.0], None));
}

#[test]
fn groups_pass_on_their_frame_material_and_solidity() {
    let level = level_of(
        r##"Group(at: (10, 0, 0), turn: 90, scale: 2, material: "#f00", solid: false, with: [
            Box(size: (1, 1, 1)), Box(size: (1, 1, 1), solid: true, visible: false), Start(at: (0, 0, -1)),
            Banana(at: (1, 0, 0)), Teleporter(at: (5, 0, 0), to: (0, 1, -3)), FallZone(size: (1, 2, 3)),
            Ball(velocity: (0, 0, -3)),
        ])"##,
    );
    let flags: Vec<_> =
        level.objects.iter().map(|object| (object.solid, object.material.is_some())).collect();
    assert_eq!(flags, [(false, true), (true, false)]);
    assert_eq!(level.materials[level.props[0].material].color, [1.0, 0.0, 0.0, 1.0]);
    assert_near(level.starts[0].at, [8.0, 0.0, 0.0]);
    assert_near(level.pickups[0].place.at, [10.0, 1.2, -2.0]);
    assert_near(level.teleporters[0].to, [4.0, 2.0, 0.0]);
    assert_near(level.fall_zones[0].max, [13.0, 2.0, 1.0]);
    assert_near(level.props[0].at, [10.0, 1.0, 0.0]);
    assert_near(level.props[0].velocity, [-3.0, 0.0, 0.0]);
}

#[test]
fn copies_share_one_mesh() {
    let level = level_of(
        r##"Repeat(count: 3, step: (10, 0, 0), material: "#fff", with: [
            Around(count: 4, radius: 2, rise: 1, with: [Box(size: (1, 1, 1))]),
        ])"##,
    );
    assert_eq!((level.meshes.len(), level.objects.len()), (1, 12));
    assert_near(level.objects[9].transform.translation.into(), [18.0, 1.0, 0.0]);
}

#[test]
fn a_scatter_fills_its_ring_evenly_and_follows_its_seed() {
    let scatter =
        |seed: u32| level_of(&format!("Scatter(count: 2000, seed: {seed}, ring: (3, 5), with: [Bumper()])"));
    let radii: Vec<_> = scatter(1).bumpers.iter().map(|bumper| bumper.place.at.length()).collect();
    assert!(radii.iter().all(|radius| (2.999..5.001).contains(radius)));
    let inner_half = radii.iter().filter(|radius| **radius < 17_f32.sqrt()).count();
    assert!((930..1070).contains(&inner_half), "{inner_half}");
    assert_eq!(scatter(1), scatter(1));
    assert_ne!(scatter(1).bumpers, scatter(2).bumpers);
}

#[test]
fn keys_wait_loop_and_stop() {
    let keys = "keys: [(wait: 1, seconds: 3), (at: (0, 4, 0))], with: []";
    let level = level_of(&format!(
        "Repeat(count: 2, step: (5, 0, 0), stagger: 7, with: [Moving({keys})]), Moving(once: true, {keys})"
    ));
    let [prompt, late, once] = [0, 1, 2].map(|mover| level.movers[mover].position);
    assert_eq!(times(&level, prompt, 5), [1.0, 3.0, 2.0, 1.0, 3.0]);
    assert_eq!(times(&level, late, 5), [7.0, 1.0, 3.0, 2.0, 1.0]);
    assert_eq!(times(&level, once, 5), [1.0, 3.0, 2.0, 2.0, 2.0]);
}

#[test]
fn a_mover_carries_what_is_inside_it() {
    let level = level_of(
        "Moving(at: (0, 0, -10), turn: 90, scale: 2, keys: [(at: (0, 1, 0)), (at: (0, -4, 0))], with: [
            Moving(at: (0, 0, -1), spin: -45, with: [Floor(size: (2, 2)), Goal(at: (1, 0, 0)), Start(at: (1, 0, 0))]),
        ])",
    );
    let spin = level.movers[1].rotation;
    assert_eq!(level.keys[spin].carrier, Some(MoverId(0)));
    assert_eq!(times(&level, spin, 4), [2.0; 4]);
    assert_near(level.keys[level.keys[spin].next].rotation * Vec3::NEG_Z, [1.0, 0.0, 0.0]);
    assert_eq!(level.goals[0].pad.place.mover, Some(MoverId(1)));
    assert_near(level.goals[0].pad.place.at, [2.0, 0.0, 0.0]);
    assert_near(level.starts[0].at, [-2.0, 2.0, -12.0]);
    assert!((level.rules.fall_out - (-8.0 - 1.0 - 5.0)).abs() < 1e-4, "under the floor at its lowest");
}

#[test]
fn a_switch_finds_every_group_of_its_name() {
    let level = level_of(
        r#"Switch(group: "doors"), Repeat(count: 2, step: (3, 0, 0), with: [
            Moving(name: "doors", paused: true, keys: [(), (at: (0, 2, 0))], with: []),
        ])"#,
    );
    assert_eq!(level.switches[0].keys, [level.movers[0].position, level.movers[1].position]);
    assert!(!level.switches[0].on && level.keys.iter().all(|key| !key.running));
}

#[test]
fn scenery_does_not_lower_the_fall_out_height() {
    let level =
        level_of("Floor(size: (4, 4), thickness: 1), Box(at: (0, -90, 0), size: (1, 1, 1), solid: false)");
    assert_eq!(level.rules.fall_out, -6.0);
}
