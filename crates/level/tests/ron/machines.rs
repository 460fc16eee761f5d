//! Seesaws, conveyors and the other elements of `machines.ron`, and included files.

use tiltlab_level::glam::Vec3;
use tiltlab_level::*;

use crate::{MACHINES, assert_near, level_of, load, read, write};

#[test]
fn the_header_sets_the_rules_of_a_mode() {
    let level = read(MACHINES).unwrap();
    assert_eq!((level.mode, level.rules.laps, level.rules.par), (Mode::Race, 2, 4));
    assert_eq!((level.music, level.goals[0].skip), (Music::Orbit, 2));
    let hole = read("(mode: Golf, elements: [Goal()])").unwrap();
    assert_eq!((hole.music, hole.rules.seconds, level.rules.seconds), (Music::Golf, None, None));
    assert!(read("(mode: Golf)").unwrap_err().cause().contains("needs a Goal"));
    assert!(
        read("(mode: Race, elements: [Checkpoint()])").unwrap_err().cause().contains("from 2 to 1000, not 1")
    );
}

#[test]
fn a_belt_s_picture_runs_as_fast_as_it_pulls_and_its_chevrons_point_that_way() {
    for fields in ["", "scale: 2,", "scale: (1, 1, -1), turn: 30,"] {
        let level = level_of(&format!("Conveyor({fields} size: (4, 10), speed: 6)"));
        assert_eq!(level.movers[0].kind, MoverKind::Conveyor { speed: 6.0 });
        let (top, material) = (&level.objects[0], &level.materials[level.objects[0].material.unwrap()]);
        let Mesh { positions, uvs, .. } = &level.meshes[top.mesh];
        let along_v = top.transform.transform_vector3(positions[2] - positions[0]) / (uvs[2].y - uvs[0].y);
        assert_near(along_v * -material.scroll[1], [0.0, 0.0, -6.0]);
        assert!(material.scroll[1] < 0.0, "chevrons point along +V");
    }
    let mirrored = level_of("Conveyor(scale: (1, 1, -1), size: (4, 10))");
    assert_near(mirrored.keys[0].rotation * Vec3::NEG_Z, [0.0, 0.0, 1.0]);
}

#[test]
fn racks_and_heaps_are_centred() {
    let level = read(MACHINES).unwrap();
    assert_eq!((level.props.len(), level.scatter.len()), (6, 5));
    assert_near(level.props[5].at, [1.0, 0.5, -1.732]);
    assert_near(level.scatter[0].at, [-0.5, 0.5, -0.5]);
    assert_near(level.scatter[4].at, [0.0, 1.5, 0.0]);
    assert_eq!(level_of("Heap(layers: 4, step: (1, 1, 0), with: [Crate()])").props.len(), 10);
}

#[test]
fn water_is_only_seen() {
    let level = level_of("Water(size: (60, 30), at: (0, -50, 0))");
    let [water] = &level.objects[..] else { panic!("{:?}", level.objects) };
    assert_eq!((water.solid, level.materials[water.material.unwrap()].finish), (false, Finish::Water));
}

#[test]
fn a_circuit_s_checkpoints_and_boosts_follow_its_floor() {
    let level = read(MACHINES).unwrap();
    assert_eq!(level.checkpoints.len(), 4);
    assert_eq!(level.checkpoints[0], Checkpoint { at: Vec3::ZERO, heading: 0.0, width: 6.0 });
    // A third of the way round is 7.139 into the first turn.
    assert_near(level.checkpoints[1].at, [-4.288, 2.0, -14.949]);
    assert!((level.checkpoints[1].heading - 1.428).abs() < 1e-3);
    // The middle of an eased rise of 2 in 10 has a slope of 0.3.
    assert_near(level.boosts[0].rotation() * Vec3::NEG_Z, [0.0, 0.2873, -0.9578]);

    let jump = "Track(checkpoints: 4, path: [Straight(length: 6), Gap(length: 20), Straight(length: 6)])";
    let along: Vec<_> = level_of(jump).checkpoints.iter().map(|line| line.at.z.round()).collect();
    assert_eq!(along, [0.0, -4.0, -28.0]);
}

#[test]
fn every_pattern_shows_both_its_colours() {
    for pattern in ["Grid", "Grass", "Speckles", "Waves"] {
        let text = format!(r##"(materials: {{"a": (pattern: {pattern}, color: "#000", accent: "#fff")}})"##);
        let image = read(&text).unwrap().images[0].decode().unwrap();
        let count = |shades: std::ops::RangeInclusive<u8>| {
            image.pixels().filter(|pixel| shades.contains(&pixel[0])).count()
        };
        assert!(count(0..=20) > 4000 && count(100..=255) > 500, "{pattern}");
    }
}

#[test]
fn a_level_takes_from_an_included_file_what_it_does_not_set() {
    let folder = tempfile::tempdir().unwrap();
    let world = r##"World(sky: Night, music: Lagoon, materials: {"a": (color: "#f00"), "b": (color: "#f00")},
        parts: {"both": [Crate(material: "a"), Crate(material: "b")], "bad": [Part(name: "nothing")]})"##;
    let world = write(folder.path(), "worlds/sea.ron", world);
    let with = |part: &str| {
        let level = format!(
            r##"Level(include: ["worlds/sea.ron"], music: Orbit, materials: {{"b": (color: "#00f")}},
                elements: [Part(name: "{part}")])"##
        );
        load(write(folder.path(), "level.ron", level))
    };
    let Loaded { level, source, watch, .. } = with("both").unwrap();
    let reds: Vec<_> = level.props.iter().map(|prop| level.materials[prop.material].color[0]).collect();
    assert_eq!((reds, level.music), (vec![1.0, 0.0], Music::Orbit));
    assert_eq!(level.sky, read("(sky: Night)").unwrap().sky);
    assert!(watch.contains(&world) && source.read().unwrap() == level);

    let error = with("bad").unwrap_err().to_string();
    assert!(error.contains("sea.ron:2:") && error.contains("unknown part `nothing`"), "{error}");
    std::fs::write(&world, "Level()").unwrap();
    assert!(with("both").unwrap_err().cause().contains("expected `World(`"));
    std::fs::remove_file(&world).unwrap();
    let error = with("both").unwrap_err().to_string();
    assert!(error.contains("level.ron:1:18: worlds/sea.ron: no such file"), "{error}");
}

#[test]
fn checkpoints_written_in_a_track_go_among_its_spaced_ones() {
    let level = level_of(
        "Track(scale: 2, checkpoints: 10, path: [
            Straight(length: 4), Here([Checkpoint()]), Gap(length: 10), Here([Checkpoint()]),
            Straight(length: 26, count: 2, with: [Checkpoint(at: (0, 0, 1))]),
        ])",
    );
    let along: Vec<_> = level.checkpoints.iter().map(|line| -line.at.z.round()).collect();
    assert_eq!(along, [0.0, 8.0, 28.0, 39.0, 40.0, 60.0, 65.0]);
    assert_eq!(level_of("Track(checkpoints: 10, path: [Gap(length: 10)])").checkpoints, []);
}

#[test]
fn a_race_or_a_hole_that_could_not_be_played_as_one_is_refused() {
    let refusal = |text: &str| read(text).unwrap_err().cause().to_owned();
    let huddle =
        "(mode: Race, elements: [Checkpoint(), Checkpoint(turn: 90), Checkpoint(at: (0, 0, 0.001))])";
    assert!(refusal(huddle).contains("all in one place"));
    for mode in ["Race", "Golf"] {
        for (rule, value) in [("bonus", "true"), ("bananas_needed", "1")] {
            let elements = "[Goal(), Banana(), Checkpoint(), Checkpoint(at: (0, 0, -9))]";
            assert!(
                refusal(&format!("(mode: {mode}, {rule}: {value}, elements: {elements})")).contains(rule)
            );
        }
    }
}
