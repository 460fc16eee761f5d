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

/// Picks a row of the title menu, whose cursor is on the first.
fn choose(desktop: &Desktop, row: u32) {
    for step in 0..=row {
        desktop.wait_for_pixel("the cursor", (436, 170 + 48 * step), is_chosen);
        desktop.input(if step < row { "key Down" } else { "key Return sleep 1" });
    }
}

/// Confetti may be yellow too, so the row below the chosen one has to show as well.
fn wait_for_results(desktop: &Desktop) {
    let is_up = || {
        is_chosen(desktop.pixel(1225, 290)) && desktop.pixel(1225, 338).iter().all(|&channel| channel < 110)
    };
    desktop.wait_for("the results", || is_up().then_some(()));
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

    wait_for_results(&desktop);
    desktop.input("key Up sleep 1 key Return");
    assert!(desktop.wait_for_exit().success());
}

#[test]
fn keys_go_from_the_title_screen_to_a_saved_record() {
    let user = User::new();
    let desktop = Desktop::open(&user, "");
    choose(&desktop, 0);
    choose(&desktop, 0);
    desktop.wait_for_pixel("the lives", (1250, 20), |pixel| pixel.iter().all(|&channel| channel < 110));
    // The first floor's rails lead to its goal.
    desktop.input("keydown Up");
    let saved = || std::fs::read_to_string(user.path(".local/share/tiltlab/records.ron")).ok();
    let records = desktop.wait_for("a record", saved);
    desktop.input("keyup Up");
    wait_for_results(&desktop);

    let is_record = |replay: &PathBuf| records.contains(&*replay.file_name().unwrap().to_string_lossy());
    let replay = replays(&user).into_iter().find(is_record).expect("the record names its replay");
    assert!(replay.to_string_lossy().contains("-meadow"));
    assert_eq!(verify(&user, &replay)["outcome"], "goal");
}

#[test]
fn practice_starts_a_bundled_floor_and_a_retry_saves_the_run() {
    let user = User::new();
    let desktop = Desktop::open(&user, "");
    [1, 0, 0].into_iter().for_each(|row| choose(&desktop, row));
    let replay = desktop.wait_for("a replay", || {
        desktop.input("keydown w sleep 2 keyup w key r");
        replays(&user).pop()
    });
    assert!(replay.to_string_lossy().contains("-meadow"));
    assert!(verify(&user, &replay)["ticks"].as_u64().unwrap() > 0);
}

#[test]
fn a_rebound_key_is_saved_and_tilts_the_floor() {
    let user = User::new();
    user.write("straight.ron", STRAIGHT);
    let desktop = Desktop::open(&user, "play straight.ron");
    desktop.wait_for_pixel("the floor", FLOOR, is_blue);
    desktop.input("key Escape");
    desktop.wait_for_pixel("the pause menu", (815, 320), is_chosen);
    // Settings, Controls, and the first player's forward key.
    for key in
        ["Down", "Down", "Return", "Up", "Up", "Return", "Down", "Return", "t", "Escape", "Escape", "Escape"]
    {
        desktop.input(&format!("key {key} sleep 0.5"));
    }
    let saved = || std::fs::read_to_string(user.path(".config/tiltlab/settings.ron")).ok();
    assert!(desktop.wait_for("the key to be saved", saved).contains("keyt,keya,keys,keyd,shiftleft"));
    desktop.input("keydown t");
    let replay = desktop.wait_for("the run's replay", || replays(&user).pop());
    assert_eq!(verify(&user, &replay)["outcome"], "goal");
}

#[test]
fn a_save_reloads_the_level_and_a_broken_one_leaves_it_running() {
    let user = User::new();
    user.write("straight.ron", STRAIGHT);
    let desktop = Desktop::open(&user, "play straight.ron");
    desktop.wait_for_pixel("the floor", FLOOR, is_blue);
    // The run begins after the fly-over.
    desktop.wait_for_pixel("the clock", (640, 13), |pixel| pixel.iter().all(|&channel| channel < 110));
    desktop.input("sleep 2");

    user.write("straight.ron", STRAIGHT.replace("Goal", "Gaol"));
    desktop.wait_for("the error", || desktop.log().contains("straight.ron:5:").then_some(()));
    desktop.wait_for_pixel("its panel over the sky", (520, 91), |pixel| {
        pixel.iter().all(|&channel| channel < 110)
    });
    assert!(is_blue(desktop.pixel(FLOOR.0, FLOOR.1)));

    user.write("straight.ron", STRAIGHT.replace("#2040ff", "#ff4020"));
    desktop.wait_for_pixel("the new floor", FLOOR, |[red, _, blue]| red > 200 && blue < 90);
    let replay = desktop.wait_for("the old version's replay", || replays(&user).pop());
    assert!(verify(&user, &replay)["outcome"].is_null(), "the reload ended the run");
}

#[test]
fn a_level_that_does_not_load_closes_the_window_with_its_error() {
    let user = User::new();
    user.write("bad.ron", "Level(elements: [Flor()])");
    let mut desktop = Desktop::start(&user, "play bad.ron");
    assert_eq!(desktop.wait_for_exit().code(), Some(1));
    assert!(desktop.log().contains("bad.ron:1:"), "{}", desktop.log());
}
