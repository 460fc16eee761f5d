//! The commands that need no display.

use serde_json::json;

use crate::user::{STRAIGHT, User};

#[test]
fn levels_lists_floors_and_labs_that_all_pass_the_check() {
    let user = User::new();
    let levels = user.rows("levels");
    assert_eq!(levels.iter().filter(|level| level["mode"] == "main").count(), 24);
    let names: Vec<_> = levels.iter().map(|level| level["level"].as_str().unwrap()).collect();
    let checked = user.rows(&format!("check {}", names.join(" ")));
    assert_eq!(checked.len(), names.len());
    let lopsided = checked.iter().find(|row| row["level"] == "lopsided").unwrap();
    assert!(lopsided["triangles"].as_u64().unwrap() >= 1_000_000);
}

#[test]
fn check_goes_on_past_a_failure_and_says_where_it_is() {
    let user = User::new();
    user.write("bad.ron", STRAIGHT.replace("size", "sise"));
    user.write("GOOD.RON", format!("\u{feff}{}", STRAIGHT.replace('\n', "\r\n")));
    let (rows, _) = user.failure("check bad.ron missing.glb GOOD.RON");
    let error = |row: usize| rows[row]["error"].as_str().unwrap();
    assert!(error(0).contains("bad.ron:4:") && error(0).contains("`size`"), "{}", error(0));
    assert!(error(1).contains("missing.glb"));
    assert_eq!(
        [&rows[2]["ok"], &rows[2]["bananas"], &rows[2]["goals"]],
        [&json!(true), &json!(2), &json!(1)]
    );
}

#[test]
fn a_solved_replay_verifies_under_every_index_after_its_level_is_gone() {
    let user = User::new();
    user.write("straight.ron", STRAIGHT);
    let solved = user.row("solve straight.ron --out run.replay");
    assert_eq!(solved["outcome"], "goal");
    std::fs::remove_file(user.path("straight.ron")).unwrap();
    for setting in ["collision=octree", "collision=grid", "collision=bvh", "collision=brute", "preset=stock"]
    {
        assert_eq!(user.row(&format!("replay run.replay --headless --set {setting}")), solved);
    }
}

#[test]
fn failures_name_their_cause() {
    let user = User::new();
    user.write("junk.replay", "not a replay");
    for (arguments, cause) in [
        ("replay junk.replay --headless", "junk.replay"),
        ("play meadow", "no display"),
        ("play medow", "meadow"),
        ("play meadow --players 4 --bots 5", "1 to 8"),
        ("shot meadow --out a.png --size 0x0", "1280x720"),
        ("shot meadow --out no/folder.png --size 64x64", "no/folder.png"),
        ("levels --set collision=kd", "octree, grid, bvh, brute"),
    ] {
        let (rows, message) = user.failure(arguments);
        assert!(rows.is_empty() && message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
fn a_shot_is_the_same_every_time_and_shows_the_level_in_both_shadings() {
    let user = User::new();
    user.write("straight.ron", STRAIGHT);
    for shading in ["simple", "full"] {
        let arguments = format!("straight.ron --tick 120 --players 2 --set shading={shading}");
        let (picture, counts) = user.shot(&arguments);
        assert!(user.shot(&arguments) == (picture.clone(), counts.clone()), "{shading} shots differ");
        for view in [120, 360] {
            let [red, green, blue] = picture.get_pixel(view, 245).0;
            assert!(blue > 200 && red < 90 && green < 110, "{shading}: the floor is {red} {green} {blue}");
        }
        assert_eq!(counts["shadow_triangles"].as_u64().unwrap() > 0, shading == "full");
    }
}

#[test]
fn bench_collision_reports_contacts_and_ticks_against_rapier() {
    let user = User::new();
    user.write("straight.ron", STRAIGHT);
    let rows = user.rows("bench collision straight.ron");
    for metric in ["contacts", "tick"] {
        let row = rows.iter().find(|row| row["metric"] == metric).unwrap();
        let [baseline, ours, ratio] = ["baseline", "ours", "ratio"].map(|field| row[field].as_f64().unwrap());
        assert!(ours > 0.0 && (ratio - baseline / ours).abs() < 1e-9);
        assert_eq!([&row["suite"], &row["level"]], [&json!("collision"), &json!("straight.ron")]);
        assert!(row["baseline_name"].as_str().unwrap().contains("Rapier"));
    }
}
