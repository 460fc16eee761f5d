//! Neverball levels.

use std::sync::Arc;

use tiltlab_level::glam::{Vec2, Vec3};
use tiltlab_level::*;

use crate::sol_file::{LIT, SolFile, Table, row};
use crate::support::*;

fn level(file: &SolFile) -> Arc<Level> {
    Folder::new().load("test.sol", file.bytes()).unwrap().level
}

/// One of everything. Where the version allows it, the elements ride path 0.
fn furnished(version: i32) -> SolFile {
    let mut file = SolFile::floor(version);
    file.property("time", "9050");
    file.property("goal", "5");
    file.property("message", "Roll on.\\\\Mind the gap.\\");
    file.material("default", 512, 1.0);
    file.add(Table::Path, row![0.0, 0.0, 0.0, 2.0, 1, 0, 1, 0]);
    file.add(Table::Path, row![4.0, 0.0, 0.0, 1.0 / 3.0, 0, 1, 0, 1, 0.6, 0.0, 0.8, 0.0]);
    file.body([0, -1], 0);
    for (kind, value) in [(1, 5), (2, 0), (3, 0), (4, 15)] {
        file.rider(Table::Item, row![1.0, 0.25, 2.0, kind, value], 0);
    }
    file.rider(Table::Goal, row![0.0, 0.0, -1.5, 0.75], 0);
    file.rider(Table::Teleporter, row![1.0, 0.0, 1.0, 7.0, 8.0, 9.0, 0.5], 0);
    file.rider(Table::Switch, row![-1.0, 0.0, 1.0, 0.5, 1, 3.0, 3.0, 1, 1, 1], 0);
    file.rider(Table::Billboard, &[0; 88], 0);
    file
}

#[test]
fn every_version_gives_the_same_level() {
    for version in 7..=9 {
        let loaded = Folder::new().load("Fährte 1.SOL", furnished(version).bytes()).unwrap();
        let level = &loaded.level;
        assert_eq!(loaded.warnings, [""; 0]);
        assert_eq!((&*level.title, &*level.hint), ("Fährte 1", "Roll on.\nMind the gap."));
        assert_eq!(
            level.rules,
            Rules { seconds: Some(90.5), fall_out: -1.0, bananas_needed: 5, ..Rules::default() }
        );
        assert_eq!((level.physics.ball_radius, level.physics.gravity), (0.25, 9.8));
        assert_eq!(level.starts, [Start { at: Vec3::new(1.0, 0.0, -1.0), heading: 0.0 }]);
        assert_eq!(level.materials[1].unlit, version > 7);

        let mover = (version == 9).then_some(MoverId(0));
        let pad =
            |at: [f32; 3], radius, height| Pad { place: Place { at: at.into(), mover }, radius, height };
        assert_eq!(level.goals, [Goal { pad: pad([0.0, 0.0, -1.5], 0.75, 1.5), skip: 0 }]);
        let to = Vec3::new(7.0, 8.0, 9.0);
        assert_eq!(level.teleporters, [Teleporter { pad: pad([1.0, 0.0, 1.0], 0.5, 1.0), to }]);
        let (pad, keys) = (pad([-1.0, 0.0, 1.0], 0.5, 1.0), vec![KeyId(1)]);
        assert_eq!(level.switches, [Switch { pad, keys, on: true, seconds: Some(3.0), visible: false }]);
        let kinds: Vec<_> = level.pickups.iter().map(|pickup| pickup.kind).collect();
        assert_eq!(
            kinds,
            [PickupKind::Bananas(5), PickupKind::Grow, PickupKind::Shrink, PickupKind::Clock(15)]
        );
        assert_eq!(level.pickups[3].place, Place { at: Vec3::new(1.0, 0.25, 2.0), mover });
    }
}

#[test]
fn paths_become_keys() {
    let level = level(&furnished(8));
    assert_eq!(level.movers, [Mover::keyed(KeyId(0), KeyId(0))]);
    let keys: Vec<_> =
        level.keys.iter().map(|key| (key.next.0, key.seconds, key.ease, key.running)).collect();
    assert_eq!(keys, [(1, 2.0, Ease::Smooth, false), (0, 0.333, Ease::Linear, true)]);
    assert_near(level.keys[1].rotation * Vec3::X, [-0.28, 0.0, -0.96]);
    let movers: Vec<_> = solids(&level).map(|object| object.mover).collect();
    assert_eq!(movers, [None, Some(MoverId(0))]);
}

#[test]
fn a_body_may_turn_without_travelling() {
    let mut file = furnished(8);
    file.body([-1, 1], 0);
    let level = level(&file);
    let Mover { position, rotation, .. } = level.movers[1];
    assert_eq!(
        (level.keys[position].position, level.keys[position].next, rotation),
        (Vec3::ZERO, position, KeyId(1))
    );
}

#[test]
fn parents_come_before_the_paths_that_ride_them() {
    let mut file = SolFile::floor(9);
    for parent in [1, 2, -1] {
        file.parented_path(parent);
    }
    file.body([0, -1], 0);
    let level = level(&file);
    assert_eq!(level.movers.iter().map(|mover| mover.position.0).collect::<Vec<_>>(), [2, 1, 0]);
    let carriers: Vec<_> = level.keys.iter().map(|key| key.carrier).collect();
    assert_eq!(carriers, [Some(MoverId(1)), Some(MoverId(0)), None]);
}

#[test]
fn what_is_drawn_is_not_what_collides() {
    let mut file = SolFile::floor(8);
    let invisible = file.material("mtrl/invisible", 0, 0.0);
    let wall = file.block(Vec3::ZERO, Vec3::ONE, 0, Some(invisible));
    file.block(Vec3::ONE, Vec3::splat(2.0), 1, Some(0));
    let loose = file.triangle(0, [Vec3::ZERO, Vec3::Z, Vec3::X]);
    let [first, count] = file.indices(&[loose]);
    file.add(Table::Body, row![-1, -1, -1, wall, 2, first, count]);
    let level = level(&file);
    let describe =
        |object: &Object| (object.solid, object.material, level.meshes[object.mesh].triangles.len());
    let drawn = Some(MaterialId(0));
    let objects: Vec<_> = level.objects.iter().map(describe).collect();
    assert_eq!(objects, [(true, None, 12), (false, drawn, 1), (true, None, 12), (false, drawn, 2)]);
    assert_eq!(level.meshes[level.objects[1].mesh].uvs[0], Vec2::new(0.25, 0.875));
}

#[test]
fn the_sides_decide_a_lumps_shape() {
    // A tetrahedron with a repeated side, a side that touches nothing, and a vertex missing.
    let slope = (Vec3::ONE.normalize(), 1.0 / 3f32.sqrt());
    let sides = [(-Vec3::X, 0.0), (-Vec3::Y, 0.0), (-Vec3::Z, 0.0), slope, slope, (Vec3::X, 5.0)];
    let mut file = SolFile::floor(8);
    let lump = file.lump(0, &[Vec3::ZERO, Vec3::X, Vec3::Y], &sides, &[]);
    file.body([-1, -1], lump);
    let level = level(&file);
    let mesh = &level.meshes[solids(&level).last().unwrap().mesh];
    assert_eq!((mesh.positions.len(), mesh.triangles.len()), (4, 4));
    assert!(mesh.positions.contains(&Vec3::X), "stored vertices are kept exactly");
    let volume: f32 = corners(mesh).map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum();
    assert!((volume - 1.0 / 6.0).abs() < 1e-5, "{volume}");
}

#[test]
fn material_flags_come_through() {
    let with = |flags: i32, opacity| {
        let mut file = SolFile::floor(8);
        file.material("default", LIT | flags, opacity);
        level(&file).materials[1].clone()
    };
    let plain = with(0, 1.0);
    assert_eq!((plain.color, plain.alpha, plain.unlit), ([1.0; 4], Alpha::Opaque, false));
    assert_eq!(with(4, 1.0), Material { alpha: Alpha::Add, ..plain });
    assert_eq!(with(8 | 32, 1.0), Material { double_sided: true, decal: true, ..plain });
    assert_eq!(with(128, 0.5), Material { alpha: Alpha::Blend, color: [1.0, 1.0, 1.0, 0.5], ..plain });
    assert_eq!(with(512, 1.0), Material { alpha: Alpha::Mask(0.25), ..plain });
    let mirror = with(256, 0.5);
    assert!(mirror.alpha == Alpha::Opaque && mirror.emissive[2] > 0.0, "{mirror:?}");
}

#[test]
fn images_are_found_above_the_level_and_kept_in_its_source() {
    let mut file = SolFile::floor(8);
    file.property("grad", "back/test-dusk.png");
    for (name, flags) in
        [("mtrl/test-moss", 1), ("mtrl/test-moss", 2), ("test-beside", 0), ("mtrl/test-lost", 0)]
    {
        file.material(name, LIT | flags, 1.0);
    }
    let load = || {
        let folder = Folder::new();
        folder.write("textures/mtrl/test-moss.png", png(&[[0, 255, 0, 255]]));
        folder.write("map-test/test-beside.png", png(&[[9; 4]]));
        folder.write("back/test-dusk.png", png(&[[0, 0, 255, 255], [255, 0, 0, 255]]));
        folder.load("map-test/a.sol", file.bytes()).unwrap()
    };
    let loaded = load();
    let level = &loaded.level;
    let textures = level.materials.iter().map(|material| material.texture.map(|it| (it.image.0, it.wrap)));
    let (repeat, clamp) = (Wrap::Repeat, Wrap::Clamp);
    let expected =
        [None, Some((0, [repeat, clamp])), Some((0, [clamp, repeat])), Some((1, [repeat; 2])), None];
    assert_eq!(textures.collect::<Vec<_>>(), expected);
    assert_eq!((level.sky.gradient[0], level.sky.gradient.last()), ([1.0, 0.0, 0.0], Some(&[0.0, 0.0, 1.0])));
    assert_warns(&loaded, "`mtrl/test-lost` was not found");
    assert_eq!(loaded.source.read().unwrap(), loaded.level, "the folder is gone by now");
    assert_eq!(loaded.source.hash(), load().source.hash(), "another folder gives the same source");
}

#[test]
fn a_texture_name_stays_inside_the_data_folders() {
    let folder = Folder::new();
    folder.write("other/test-secret.png", png(&[[9; 4]]));
    let mut file = SolFile::floor(8);
    file.material("../other/test-secret", LIT, 1.0);
    let loaded = folder.load("data/a.sol", file.bytes()).unwrap();
    assert!(loaded.level.images.is_empty());
    assert_warns(&loaded, "was not found");
}

#[test]
fn sets_are_listed_in_menu_order() {
    let folder = Folder::new();
    folder.write("game/sets.txt", "\u{feff}set-b.txt\r\nset-gone.txt\r\n\r\nset-a.txt\r\n");
    for (file, title) in [("game/set-a.txt", "A"), ("game/set-b.txt", "B"), ("user/set-0.txt", "Add-on")] {
        folder.write(
            file,
            format!("{title}\r\nOne\\Two\\ \\\r\nid\r\npic\r\n1 2\r\nm/x.sol\r\nm/gone.sol\r\n\r\n"),
        );
    }
    let level = folder.write("game/m/x.sol", "");
    let sets = neverball::sets_in(&[folder.path("user"), folder.path("game")]);
    assert_eq!(sets.iter().map(|set| &*set.title).collect::<Vec<_>>(), ["B", "A", "Add-on"]);
    assert_eq!((&*sets[0].description, &sets[0].levels), ("One\nTwo", &vec![level]));
}

#[test]
fn faults_are_named() {
    let refused = |cause: &str, change: fn(&mut SolFile) -> i32| {
        let mut file = SolFile::floor(9);
        change(&mut file);
        file.body([0, -1], 0);
        file.parented_path(-1);
        assert_refused("bad.sol", file.bytes(), cause);
    };
    refused("vertex 11: a number is NaN", |file| file.add(Table::Vertex, row![0.0, f32::NAN, 0.0]));
    refused("path 7 is out of range", |file| file.add(Table::Path, row![0.0, 0.0, 0.0, 1.0, 7, 1, 0, 0]));
    refused("rows from lump 0 are out of range", |file| {
        file.add(Table::Body, row![-1, -1, -1, 0, i32::MAX, 0, 0])
    });
    refused("out of range", |file| file.add(Table::Dictionary, row![5, 5]));
    refused("cycle", |file| file.parented_path(1) + file.parented_path(0));
    refused("more than 64 deep", |file| (1..100).map(|parent| file.parented_path(parent)).sum());
    assert_refused("bad.sol", "{ \"classname\" \"worldspawn\" }", "not a Neverball level");
    assert_refused("bad.sol", SolFile::floor(6).bytes(), "version 6");
    assert_refused("bad.sol", SolFile::floor(10).bytes(), "version 10");
    let whole = furnished(9).bytes();
    (4..whole.len()).step_by(7).for_each(|length| assert_refused("bad.sol", &whole[..length], "cut short"));
}

#[test]
fn a_small_file_cannot_ask_for_a_huge_level() {
    let mut shared = SolFile::floor(8);
    let first = shared.lump(1, &[], &[], &[]);
    for _ in 0..1000 {
        shared.lump(1, &[], &[], &[]);
        shared.add(Table::Body, row![-1, -1, -1, first, 1000, 0, 0]);
    }
    assert_refused("bad.sol", shared.bytes(), "at most 500000 objects");

    let mut intricate = SolFile::floor(8);
    let lump = intricate.lump(0, &[Vec3::ZERO], &vec![(Vec3::X, 1.0); 30_000], &[]);
    intricate.body([-1, -1], lump);
    assert_refused("bad.sol", intricate.bytes(), "too many sides");
}

#[test]
fn damaged_files_never_panic() {
    let files = [7, 8, 9].map(|version| {
        let mut file = furnished(version);
        let path = file.parented_path(0);
        file.body([path, 1], 0);
        file.bytes()
    });
    fuzz(&Folder::new(), "fuzz.sol", |dice| {
        let file = dice.pick(&files);
        dice.damage(file)
    });
}
