//! `profile` and its files.

use serde_json::Value;

use crate::user::{STRAIGHT, User};

fn read(user: &User, name: &str) -> String {
    std::fs::read_to_string(user.path(name)).unwrap()
}

#[test]
fn a_trace_and_a_table_hold_the_same_frames_whatever_the_log_level() {
    let user = User::new();
    user.write("straight.ron", STRAIGHT);
    let mut profile =
        user.command("profile straight.ron --frames 12 --size 320x180 --trace след.json --csv f.csv");
    assert!(profile.env("RUST_LOG", "error").output().unwrap().status.success());

    let table = read(&user, "f.csv");
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
    let column = |name: &str| -> Vec<f64> {
        let at = rows[0].iter().position(|title| *title == name).unwrap();
        rows[1..].iter().map(|row| row[at].parse().unwrap()).collect()
    };
    assert_eq!(column("tick"), (90..102).map(f64::from).collect::<Vec<_>>());
    for part in ["logic_ms", "collision_ms", "culling_ms", "other_systems_ms", "render_cpu_ms"] {
        assert!(
            column(part).iter().zip(column("total_ms")).all(|(&time, total)| 0.0 < time && time < total),
            "{part}"
        );
    }

    let trace: Value = serde_json::from_str(&read(&user, "след.json")).unwrap();
    let events = || trace["traceEvents"].as_array().unwrap().iter();
    for name in ["simulation", "check_visibility_cpu_culling", "PostUpdate", "render_system"] {
        assert_eq!(events().filter(|event| event["name"] == name).count(), 12, "{name}");
    }
    let frames =
        events().filter(|event| event["cat"] == "frame").map(|event| event["dur"].as_f64().unwrap() / 1e3);
    assert!(frames.zip(column("total_ms")).all(|(traced, tabled)| (traced - tabled).abs() < 1e-3));
    // A GPU without timestamps has neither.
    assert_eq!(events().any(|event| event["name"] == "opaque pass"), !rows[1].last().unwrap().is_empty());
}

#[test]
fn what_can_not_be_done_is_refused_before_any_frame() {
    let user = User::new();
    for (arguments, cause) in [
        ("--csv nowhere/f.csv", "nowhere/f.csv: "),
        ("--trace .", ".: is a directory"),
        ("--trace t.json", "at most 5000 frames"),
    ] {
        let frames = if cause.contains("frames") { 200_000 } else { 5000 };
        let (_, message) = user.failure(&format!("profile meadow --frames {frames} {arguments}"));
        assert!(message.contains(cause), "{message}");
    }
    #[cfg(target_os = "linux")]
    assert!(user.failure("profile meadow --window").1.contains("no display"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_profile_in_a_window_ends_by_itself() {
    let user = User::new();
    let mut desktop = crate::desktop::Desktop::start(
        &user,
        "profile meadow --window --size 320x180 --frames 10 --csv f.csv",
    );
    assert!(desktop.wait_for_exit().success(), "{}", desktop.log());
    assert_eq!(read(&user, "f.csv").lines().count(), 11);
}
