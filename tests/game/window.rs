//! Playing in a real window.
#![cfg(target_os = "linux")]

use std::path::PathBuf;

use crate::desktop::Desktop;
use crate::user::{STRAIGHT, User};

/// Where the floor shows at the start.
const FLOOR: (u32, u32) = (420, 520);

fn is_blue([red, _, blue]: [u8; 3]) -> bool {
    blue > 200 && red < 90
}

fn is_dark(pixel: [u8; 3]) -> bool {
    pixel.iter().all(|&channel| channel < 60)
}

fn is_chosen([red, green, blue]: [u8; 3]) -> bool {
    red > 240 && (200..230).contains(&green) && blue < 80
}

fn replays(user: &User) -> Vec<PathBuf> {
    let files = std::fs::read_dir(user.path(".local/share/tiltlab/replays")).into_iter().flatten();
    files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "replay"))
        .collect()
}

fn verify(user: &User, replay: &std::path::Path) -> serde_json::Value {
    user.row(&format!("replay --headless {}", replay.strip_prefix(user.path("")).unwrap().display()))
}

#[test]
fn keys_open_the_debug_window_flip_a_switch_and_roll_to_the_goal() {
    let user = User::new();
    user.write("straight.ron", STRAIGHT);
    let mut desktop = Desktop::open(&user, "play straight.ron");
    desktop.wait_for_pixel("the floor", FLOOR, is_blue);

    desktop.input("key F3");
    desktop.wait_for_pixel("the DebugWindow", (1240, 120), is_dark);
    desktop.input("key 1");
    let saved = || std::fs::read_to_string(user.path(".config/tiltlab/settings.ron")).ok();
    assert!(desktop.wait_for("the switch to be saved", saved).contains(r#""collision": "grid""#));
    desktop.input("key F3");

    desktop.input("keydown Up");
    let replay = desktop.wait_for("the run's replay", || replays(&user).pop());
    desktop.input("keyup Up");
    assert_eq!(verify(&user, &replay)["outcome"], "goal");

    // The goal's pad is yellow too, so the row below the chosen one has to show as well.
    let menu_is_up =
        || is_chosen(desktop.pixel(800, 510)) && desktop.pixel(800, 606).iter().all(|&channel| channel < 110);
    desktop.wait_for("the results", || menu_is_up().then_some(()));
    desktop.input("key Up sleep 1 key Return");
    assert!(desktop.wait_for_exit().success());
}

#[test]
fn the_menu_starts_a_bundled_floor_and_a_retry_saves_the_run() {
    let user = User::new();
    let desktop = Desktop::open(&user, "");
    desktop.wait_for_pixel("the title menu", (420, 196), is_chosen);
    desktop.wait_for("the menu to close", || {
        desktop.input("key Return sleep 1");
        (!is_chosen(desktop.pixel(420, 196))).then_some(())
    });
    let replay = desktop.wait_for("a replay", || {
        desktop.input("keydown w sleep 1 keyup w key r");
        replays(&user).pop()
    });
    assert!(replay.to_string_lossy().ends_with("-meadow.replay"));
    assert!(verify(&user, &replay)["ticks"].as_u64().unwrap() > 0);
}

#[test]
fn a_save_reloads_the_level_and_a_broken_one_leaves_it_running() {
    let user = User::new();
    user.write("straight.ron", STRAIGHT);
    let desktop = Desktop::open(&user, "play straight.ron");
    desktop.wait_for_pixel("the floor", FLOOR, is_blue);

    user.write("straight.ron", STRAIGHT.replace("Goal", "Gaol"));
    desktop.wait_for("the error", || desktop.log().contains("straight.ron:5:").then_some(()));
    desktop.wait_for_pixel("its panel over the sky", (520, 91), |pixel| {
        pixel.iter().all(|&channel| channel < 110)
    });
    assert!(is_blue(desktop.pixel(FLOOR.0, FLOOR.1)));

    user.write("straight.ron", STRAIGHT.replace("#2040ff", "#ff4020"));
    desktop.wait_for_pixel("the new floor", FLOOR, |[red, _, blue]| red > 200 && blue < 90);
    desktop.wait_for("the old version's replay", || replays(&user).pop());
}

#[test]
fn a_level_that_does_not_load_closes_the_window_with_its_error() {
    let user = User::new();
    user.write("bad.ron", "Level(elements: [Flor()])");
    let mut desktop = Desktop::start(&user, "play bad.ron");
    assert_eq!(desktop.wait_for_exit().code(), Some(1));
    assert!(desktop.log().contains("bad.ron:1:"), "{}", desktop.log());
}
