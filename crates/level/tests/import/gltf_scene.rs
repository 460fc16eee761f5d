//! Nodes, names and meshes.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use serde_json::json;
use tiltlab_level::glam::{Quat, Vec3};
use tiltlab_level::*;

use crate::gltf_file::{GltfFile, SQUARE, data_uri, placed};
use crate::support::*;

#[test]
fn markers_are_known_in_any_case_and_with_blenders_endings() {
    let loaded = GltfFile::new(json!([
        {"name": "Floor", "mesh": 0, "scale": [9, 1, 9]},
        {"name": "START", "translation": [0, 0, 4]},
        {"name": "goal.001", "mesh": 0, "translation": [0, 0, -4], "children": [3]},
        {"name": "Banana", "mesh": 0},
        {"name": "Banana.002", "translation": [1, 0.5, 0]},
        {"name": "bumper.001.004 "},
        {"name": "Bananas", "children": [7], "translation": [0, 2, 0], "scale": [2, 2, 2]},
        {"name": "banana", "translation": [1, 0, 0]},
        {"name": "goalpost"},
    ]))
    .load();
    let level = &loaded.level;
    assert_eq!(loaded.warnings, [""; 0]);
    assert_eq!(level.starts, [Start { at: Vec3::Z * 4.0, heading: 0.0 }]);
    assert_eq!((level.objects.len(), level.goals.len(), level.bumpers.len()), (1, 1, 1));
    let bananas: Vec<_> = level.pickups.iter().map(|pickup| pickup.place.at.to_array()).collect();
    assert_eq!(bananas, [[1.0, 0.5, 0.0], [2.0, 2.0, 0.0]]);
    assert_eq!(level.rules, Rules { seconds: None, fall_out: -5.0, ..Rules::default() });
}

#[test]
fn a_start_faces_as_its_node_does() {
    let level = GltfFile::new(json!([
        {"mesh": 0},
        {"name": "start", "rotation": [0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2]},
        {"scale": [-1, 1, 1], "children": [3]},
        {"name": "start.001", "rotation": [0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2]},
    ]))
    .level();
    assert!((level.starts[0].heading - FRAC_PI_2).abs() < 1e-5);
    assert!((level.starts[1].heading + FRAC_PI_2).abs() < 1e-5);
}

#[test]
fn goals_and_bumpers_stand_on_a_floor_that_is_near() {
    let level = GltfFile::new(json!([
        {"mesh": 0},
        {"name": "goal", "translation": [0, 1, 0]},
        {"name": "goal", "translation": [0, 3, 0]},
        {"name": "goal", "translation": [5, 1, 0]},
        {"name": "bumper", "translation": [0.5, -0.1, 0]},
    ]))
    .level();
    assert_eq!(level.goals.iter().map(|goal| goal.pad.place.at.y).collect::<Vec<_>>(), [0.0, 3.0, 1.0]);
    assert_eq!(level.bumpers[0].place.at.y, 0.0);
}

#[test]
fn endings_choose_what_is_seen_and_what_collides() {
    let mut file = GltfFile::new(json!([
        {"name": "Wall", "mesh": 0},
        {"name": "Tree-NoCol.001", "mesh": 0},
        {"name": "Wall.001-colonly", "mesh": 0},
        {"name": "Scenery-nocol", "children": [4, 5]},
        {"name": "Bush", "mesh": 0},
        {"name": "Fence-colonly", "mesh": 0},
        {"name": "banana-nocol", "mesh": 0},
        {"name": "Cloud", "mesh": 1},
    ]));
    let primitives = json!([file.primitive()]);
    file.add("meshes", json!({"name": "Puff-nocol", "primitives": primitives}));
    let level = file.level();
    let found: Vec<_> =
        level.objects.iter().map(|object| (object.material.is_some(), object.solid)).collect();
    let (both, seen, solid) = ((true, true), (true, false), (false, true));
    assert_eq!(found, [both, seen, solid, seen, solid, seen, seen]);
    assert_eq!(level.meshes.len(), 2, "nodes share their mesh");
}

#[test]
fn transforms_nest_mirror_and_stretch() {
    let level = GltfFile::new(json!([
        {"translation": [10, 0, 0], "scale": [-2, 1, 3], "children": [1]},
        {"rotation": [0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2], "children": [2]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4, 5, 0, 1]},
        {"mesh": 0, "scale": [2, 0, 2]},
        {"mesh": 0, "scale": [0, 0, 0]},
    ]))
    .level();
    assert_near(placed(&level, &level.objects[0])[0][0], [12.0, 5.0, -9.0]);
    assert_eq!(level.objects.len(), 2, "a flattened floor stays, and a vanished one goes");
    assert!(level.objects[1].transform.inverse().is_finite());
}

#[test]
fn gpu_instances_are_placed() {
    let mut file = GltfFile::new(json!([{"mesh": 0, "translation": [0, 1, 0]}]));
    let attributes = json!({"TRANSLATION": file.floats(&[[5.0, 0.0, 0.0], [9.0, 0.0, 0.0]])});
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let places: Vec<_> = file.level().objects.iter().map(|it| it.transform.translation.to_array()).collect();
    assert_eq!(places, [[5.0, 1.0, 0.0], [9.0, 1.0, 0.0]]);
}

#[test]
fn every_way_to_store_a_square_gives_one() {
    let [a, b, c, d] = SQUARE;
    let mut files = vec![GltfFile::square()];
    let mut store = |mode: u32, positions: &dyn Fn(&mut GltfFile) -> usize| {
        let mut file = GltfFile::square();
        *file.primitive() = json!({"mode": mode, "attributes": {"POSITION": positions(&mut file)}});
        files.push(file);
    };
    store(4, &|file| file.floats(&[a, b, c, a, a, b, a, c, d]));
    store(5, &|file| file.floats(&[a, b, d, c]));
    store(6, &|file| file.floats(&SQUARE));
    store(6, &|file| {
        let quantised =
            file.accessor(&[129, 0, 129, 7, 129, 0, 127, 7, 127, 0, 127, 7, 127, 0, 128, 7], 5120, 3, 4);
        file.json["accessors"][quantised]["normalized"] = json!(true);
        file.json["bufferViews"][quantised]["byteStride"] = json!(4);
        quantised
    });
    store(6, &|file| {
        let (dense, indices, values) = (file.floats(&[a, a, c, a]), file.view(&[1, 3]), file.floats(&[b, d]));
        let view = file.json["accessors"][values]["bufferView"].clone();
        file.json["accessors"][dense]["sparse"] = json!({
            "count": 2, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": view},
        });
        dense
    });
    for (index, file) in files.iter().enumerate() {
        let level = file.level();
        let areas: Vec<_> = corners(&level.meshes[0]).map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect();
        assert_eq!(areas, [Vec3::Y * 2.0; 2], "file {index}");
        let mesh = &level.meshes[0];
        assert!(
            mesh.triangles.as_flattened().iter().all(|&at| mesh.normals[at as usize] == Vec3::Y),
            "file {index}"
        );
    }
}

#[test]
fn a_primitive_keeps_only_its_share_of_a_large_vertex_array() {
    let mut file = GltfFile::square();
    let positions = file.floats(&(0..200u16).map(|at| [at, 0, at % 7].map(f32::from)).collect::<Vec<_>>());
    let indices = file.accessor(&[199, 3, 50], 5121, 1, 3);
    *file.primitive() =
        json!({"attributes": {"POSITION": positions, "NORMAL": positions}, "indices": indices});
    let level = file.level();
    assert_eq!(level.meshes[0].positions.len(), 3);
    assert_eq!(corners(&level.meshes[0]).next().unwrap().map(|corner| corner.x), [199.0, 3.0, 50.0]);
}

#[test]
fn with_no_start_the_ball_begins_over_the_levellest_open_floor() {
    let slope = Quat::from_rotation_x(0.6).to_array();
    let loaded = GltfFile::new(json!([
        {"mesh": 0, "scale": [4, 1, 4], "rotation": slope},
        {"mesh": 0, "translation": [20, -3, 0], "scale": [4, 1, 4]},
        {"mesh": 0, "translation": [20, 2, 0], "scale": [4, 1, 4]},
        {"mesh": 0, "translation": [20, 9, 0], "scale": [4, 1, 4], "name": "cloud-nocol"},
        {"name": "goal", "translation": [20, 2, 0]},
    ]))
    .load();
    let Start { at, heading } = loaded.level.starts[0];
    assert!((at.x - 20.0).abs() < 3.6 && at.z.abs() < 3.6 && (2.0..2.5).contains(&at.y), "{at}");
    let to_goal = (Vec3::X * 20.0 - at).with_y(0.0);
    assert!(to_goal.length() > 2.0);
    assert_near(Quat::from_rotation_y(heading) * Vec3::NEG_Z, to_goal.normalize().into());
    assert_warns(&loaded, "no node is named `start`");
}

#[test]
fn a_missing_floor_is_pointed_out() {
    assert_warns(&GltfFile::new(json!([{"mesh": 0, "name": "a-nocol"}])).load(), "no solid floor");
    let file = GltfFile::new(json!([{"mesh": 0}, {"mesh": 0, "name": "Start", "translation": [5, 0, 0]}]));
    assert_warns(&file.load(), "nothing solid is under a start");
}

#[test]
fn a_scenes_custom_properties_set_the_rules() {
    let mut file = GltfFile::square();
    file.json["scenes"][0]["extras"] = json!({"Time": "45", "title": "Steps", "hint": "Up", "fall_out": -3, "bananas_needed": 2.0, "cycles": {}});
    let level = file.level();
    assert_eq!(
        level.rules,
        Rules { seconds: Some(45.0), fall_out: -3.0, bananas_needed: 2, ..Rules::default() }
    );
    assert_eq!((&*level.title, &*level.hint), ("Steps", "Up"));
}

#[test]
fn untidy_files_give_the_same_level() {
    let mut file = GltfFile::square();
    let clean = file.level();
    file.add("scenes", json!({"name": "An empty second scene"}));
    file.json["extensionsRequired"] = json!(["KHR_lights_punctual"]);
    file.json["accessors"][0]["count"] = json!(4.0);
    let folder = Folder::new();
    folder.write("мой уровень/bin/дані 1.bin", &file.binary);
    let texts = [
        file.gltf(&data_uri(&file.binary)),
        format!("\u{feff}{}", file.gltf("bin/дані%201.bin").replace('\n', "\r\n")),
        file.gltf(".\\bin\\дані 1.bin"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([file.glb()]) {
        assert_eq!(folder.load("мой уровень/test.GLTF", bytes).unwrap().level, clean);
    }
}

#[test]
fn a_boost_throws_the_way_that_its_node_faces() {
    let boost =
        json!({"name": "Boost.001", "scale": [3, 3, 3], "rotation": [0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2]});
    let level = GltfFile::new(json!([{"mesh": 0}, boost])).level();
    assert!((level.boosts[0].rotation() * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-5));
}

#[test]
fn a_mesh_or_a_group_named_boost_is_only_that() {
    let nodes = json!([{"name": "Boost", "mesh": 0}, {"name": "boost.001", "children": [2]}, {"mesh": 0}]);
    let level = GltfFile::new(nodes).level();
    assert_eq!((level.objects.len(), level.boosts.len()), (2, 0));
}

#[test]
fn bonus_and_music_are_read_and_other_uses_of_those_names_are_passed_over() {
    let mut file = GltfFile::square();
    for bonus in [json!(true), json!(" true")] {
        file.json["scenes"][0]["extras"] = json!({"Bonus": bonus, "music": "lagoon"});
        assert_eq!((file.level().rules.bonus, file.level().music), (true, Music::Lagoon));
    }
    file.json["scenes"][0]["extras"] = json!({"bonus": 500, "music": "theme.ogg"});
    let loaded = file.load();
    assert_eq!((loaded.level.rules.bonus, loaded.level.music), (false, Music::Orchard));
    assert_warns(&loaded, "`bonus` must be true or false, not 500, so it is ignored");
    assert_warns(&loaded, "`music` must be");
}
