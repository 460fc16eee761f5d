//! Real processes save as the game does, and are killed, crowded, starved of room or locked out.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use bevy::prelude::*;
use tempfile::TempDir;
use tiltlab_sim::Replay;

use super::Failure;
use crate::records::{Book, Measure, Record};
use crate::replays::ReplayFolder;
use crate::replays::tests::short_run;
use crate::settings::{FrameCap, Settings, Store};

/// In a process that is a writer: the numbers of its first run and of the one after its last.
const RUNS: &str = "TILTLAB_TEST_RUNS";
const MOST_RECENT: usize = 3;

fn home() -> TempDir {
    tempfile::Builder::new().prefix("дом 家 ").tempdir().unwrap()
}

/// Each run is on a level of its own. Even ones set a record, and odd ones are pruned in their turn.
fn save_run(home: &Path, number: u16) -> Vec<Failure> {
    let (folder, (replay, source)) = (ReplayFolder(home.join("replays")), short_run(&number.to_string()));
    let file = folder.add(&replay, &source, "");
    let record = Record::new("", source.hash(), Measure::Time, number.into());
    let record = Record { replay: file.as_ref().ok().cloned(), ..record };
    let filed = match &file {
        Ok(file) if number % 2 == 1 => folder.expire_in_turn(file, source.hash(), MOST_RECENT),
        _ => super::update(&home.join("records.ron"), |book: &mut Book| book.merge([record])).map(drop),
    };
    let settings = Settings { frame_cap: FrameCap(Some(5 + number)), ..default() };
    let stored = Store(home.join("settings.ron")).save_changes(&default(), &settings);
    [file.err(), filed.err(), stored.err()].into_iter().flatten().collect()
}

/// Makes this process a writer if it was started as one, and says whether it was.
fn is_writer() -> bool {
    let Ok(runs) = std::env::var(RUNS) else { return false };
    let (first, end) = runs.split_once(' ').unwrap();
    for number in first.parse().unwrap()..end.parse().unwrap() {
        let failures = save_run(&std::env::current_dir().unwrap(), number);
        failures.iter().for_each(|failure| eprintln!("{failure}"));
        if failures.is_empty() {
            eprintln!("saved {number}");
        }
    }
    true
}

/// Runs the calling test again as a writer. The shell's `launch` comes before the program's name.
fn writer(home: &Path, launch: &str, runs: std::ops::Range<u16>) -> Child {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{launch} "$0" --exact "$1" --nocapture"#)]);
    shell.arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
    shell.env(RUNS, format!("{} {}", runs.start, runs.end)).current_dir(home);
    shell.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn said_by(writer: Child) -> Vec<String> {
    let output = writer.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    said.lines().map(String::from).collect()
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| {
                if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
            },
        )
        .collect()
}

fn count(home: &Path, part_of_name: &str) -> usize {
    files(home)
        .keys()
        .filter(|path| path.file_name().unwrap().to_string_lossy().contains(part_of_name))
        .count()
}

/// Opens every file, and gives the numbers of the runs that hold records.
fn audit(home: &Path) -> Vec<u32> {
    Store(home.join("settings.ron")).load().unwrap();
    ReplayFolder(home.join("replays")).recent().unwrap();
    for replay in files(home).keys().filter(|path| path.extension().is_some_and(|end| end == "replay")) {
        Replay::open(replay).unwrap();
    }
    let records = super::read::<Book>(&home.join("records.ron")).unwrap().records;
    for record in &records {
        let (_, level) = Replay::open(home.join("replays").join(record.replay.as_ref().unwrap())).unwrap();
        assert_eq!(level.hash(), record.content.0);
    }
    records.into_iter().map(|record| record.value).collect()
}

#[test]
fn a_kill_at_any_moment_loses_nothing_and_its_leavings_are_cleared() {
    if is_writer() {
        return;
    }
    let (home, mut saved) = (home(), Vec::new());
    for round in 0..24 {
        let mut writer = writer(home.path(), "exec", 40 * round..40 * round + 40);
        let mut said = BufReader::new(writer.stderr.take().unwrap()).lines().map(Result::unwrap);
        let first = said.next();
        // Another point in the next saves each time.
        std::thread::sleep(Duration::from_micros(430 * u64::from(round)));
        writer.kill().unwrap();
        writer.wait().unwrap();
        // The kill may cut a line short.
        let numbers =
            first.into_iter().chain(said).filter_map(|line| line.strip_prefix("saved ")?.parse().ok());
        saved.extend(numbers.filter(|number: &u32| number.is_multiple_of(2)));
        let held = audit(home.path());
        assert!(saved.len() > round.into() && saved.iter().all(|number| held.contains(number)));
    }
    for left in [".tmpAb12Cd", "replays/.tmpAb12Cd", "replays/replay-levels/.tmpAb12Cd", ".tmp notes"] {
        fs::write(home.path().join(left), "half").unwrap();
    }
    assert!(save_run(home.path(), 990).is_empty());
    assert_eq!((count(home.path(), ".tmp"), count(home.path(), ".tmp notes")), (1, 1));
}

#[test]
fn copies_that_save_and_prune_at_once_lose_nothing() {
    if is_writer() {
        return;
    }
    let home = home();
    // They play the same levels, so each prunes levels that the others are about to need.
    let writers = [0..20, 0..20, 10..30, 20..40].map(|runs| writer(home.path(), "exec", runs));
    for said in writers.map(said_by) {
        assert!(said.len() == 20 && said.iter().all(|line| line.starts_with("saved")), "{said:?}");
    }
    let mut held = audit(home.path());
    held.sort();
    assert_eq!(held, Vec::from_iter((0..40).step_by(2)));
    assert_eq!(count(home.path(), ".replay"), 40 + MOST_RECENT);
    assert!((21..=20 + MOST_RECENT).contains(&count(home.path(), ".level")));
}

#[test]
fn a_full_disk_and_a_read_only_home_change_nothing_and_say_so() {
    if is_writer() {
        return;
    }
    let home = home();
    assert!((0..8).all(|number| save_run(home.path(), number).is_empty()));
    let before = files(home.path());
    let fails_with = |launch, cause| {
        let said = said_by(writer(home.path(), launch, 8..9));
        assert!(
            said.len() == 3 && said.iter().all(|line| line.contains("дом 家") && line.ends_with(cause)),
            "{said:?}"
        );
        assert!(files(home.path()) == before);
    };
    // Each write stops after its first bytes.
    fails_with("trap '' XFSZ; exec prlimit --fsize=20", "there is no room left on the disk");

    let set_mode = |mode| {
        for folder in ["", "replays", "replays/replay-levels"] {
            fs::set_permissions(home.path().join(folder), fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    set_mode(0o555);
    let is_root = fs::metadata(home.path()).unwrap().uid() == 0;
    let launch =
        if is_root { "exec setpriv --bounding-set=-dac_override --inh-caps=-dac_override" } else { "exec" };
    fails_with(launch, "it is read-only, or belongs to someone else");
    set_mode(0o755);
}

#[test]
fn a_linked_file_stays_linked_and_one_that_is_no_document_is_refused() {
    let (home, elsewhere) = (home(), home());
    let [link, huge] = ["records.ron", "huge.ron"].map(|name| home.path().join(name));
    let target = elsewhere.path().join("synced.ron");
    fs::write(elsewhere.path().join(".tmpAb12Cd"), "another program's").unwrap();
    fs::write(&target, "").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    assert!(save_run(home.path(), 0).is_empty());
    assert!(link.is_symlink() && super::read::<Book>(&target).unwrap().records.len() == 1);

    assert_eq!((count(elsewhere.path(), ".tmp"), count(elsewhere.path(), ".lock")), (1, 0));

    fs::File::create(&huge).unwrap().set_len(17 << 20).unwrap();
    for path in [huge, home.path().join("replays")] {
        assert!(super::update(&path, |_: &mut Book| {}).unwrap_err().cause.contains("at most 16 MiB"));
    }
}

#[test]
fn frames_go_on_while_the_disk_is_busy_and_quitting_waits_for_it() {
    let (home, mut app) = (home(), App::new());
    app.add_plugins(super::plugin);
    let (lock, file) = (super::Lock::take(home.path()).unwrap(), home.path().join("records.ron"));
    let save = {
        let file = file.clone();
        move || super::update(&file, |_: &mut Book| {})
    };
    app.world().resource::<super::Disk>().run(save, |_, saved| _ = saved.unwrap());
    (0..3).for_each(|_| app.update());
    assert!(!file.exists());
    drop(lock);
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert!(file.exists());
}
