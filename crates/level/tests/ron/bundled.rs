use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tiltlab_level::{Mode, bundled, courses};

use crate::{load, read};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[test]
fn the_menu_lists_every_level_and_each_loads_cleanly() {
    let files =
        std::fs::read_dir(repository().join("levels")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut files: BTreeSet<_> =
        files.filter_map(|name| Some(name.to_str()?.strip_suffix(".ron")?.to_owned())).collect();
    assert!(files.remove("courses"));
    assert_eq!(files, bundled().into_iter().map(|listing| listing.name).collect());
    for listing in bundled() {
        let loaded = load(&listing.name).unwrap();
        assert_eq!(loaded.warnings, [""; 0]);
        assert_eq!((&loaded.level.title, loaded.level.mode), (&listing.title, listing.mode));
        assert!(listing.mode == Mode::Lab || !loaded.level.route.is_empty(), "{}", listing.name);
    }
}

#[test]
fn the_courses_hold_every_floor_once() {
    let mut played: Vec<_> = courses().into_iter().flat_map(|course| course.floors).collect();
    let floors = bundled().into_iter().filter(|listing| listing.mode == Mode::Main);
    let mut floors: Vec<_> = floors.map(|listing| listing.name).collect();
    played.sort();
    floors.sort();
    assert_eq!(played, floors);
}

#[test]
fn each_course_has_a_bonus_floor_and_a_warp_that_lands_inside_it() {
    for course in courses() {
        let (mut bonuses, mut warps) = (0, 0);
        for (index, floor) in course.floors.iter().enumerate() {
            let level = load(floor).unwrap().level;
            bonuses += usize::from(level.rules.bonus);
            for warp in level.goals.iter().filter(|goal| goal.skip > 0) {
                assert!(index + 1 + usize::from(warp.skip) < course.floors.len(), "{floor}");
                warps += 1;
            }
        }
        assert!(bonuses > 0 && warps > 0, "{}", course.name);
    }
}

#[test]
fn the_lab_levels_are_what_they_say() {
    assert_eq!(load("storm").unwrap().level.props.len(), 2000);
    let triangles = crate::triangles(&load("lopsided").unwrap().level);
    let in_corner = triangles.iter().filter(|[at, ..]| at.x <= 80.0 && at.z >= -80.0).count();
    assert!(triangles.len() >= 1_000_000 && in_corner * 10 >= triangles.len() * 9);
}

#[test]
fn the_examples_in_the_manual_load() {
    for page in ["levels.md", "level-format.md"] {
        let text = std::fs::read_to_string(repository().join("docs").join(page)).unwrap();
        let examples: Vec<_> =
            text.split("```ron").skip(1).filter_map(|rest| rest.split("```").next()).collect();
        assert!(!examples.is_empty());
        for example in examples {
            let whole = example.trim_start().starts_with("Level(");
            let level = if whole { example.to_owned() } else { format!("Level(elements: [{example}])") };
            read(&level).unwrap_or_else(|error| panic!("{page}: {error} in {example}"));
        }
    }
}

#[test]
fn the_reference_names_every_element() {
    let page = std::fs::read_to_string(repository().join("docs/level-format.md")).unwrap();
    let error = read("Level(elements: [Qqq()])").unwrap_err();
    for element in error.cause().split_once("the choices are ").unwrap().1.split(", ") {
        assert!(page.contains(&format!("`{element}`")), "{element}");
    }
}
