//! Recording, the file, and playing back.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::determinism::{CIRCUIT, CROWDED_WORKS, HOLE, WORKS};
use super::scene::{Dice, FORWARD, stage};
use crate::*;

const OTHER_PHYSICS: u32 = 0;

pub fn frames(replay: &Replay, stage: &Arc<Stage>) -> Vec<Frame> {
    let mut playback = Playback::new(Arc::new(replay.clone()), stage.clone());
    std::iter::once(playback.frame()).chain(std::iter::from_fn(|| playback.step())).collect()
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn replays_share_one_stored_level_in_a_folder_with_any_name() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("Дом 家/my replays");
    for (name, run) in [("a", WORKS.play()), ("b", CROWDED_WORKS.play()), ("a", CROWDED_WORKS.play())] {
        run.replay.save(folder.join(name), &run.source).unwrap();
        let (replay, source) = Replay::open(folder.join(name)).unwrap();
        assert!(replay == run.replay && source == run.source);
        let stage = Arc::new(Stage::new(source.read().unwrap()));
        assert_eq!(replay.verify(stage, Method::default()), Ok(replay.hash()));
    }
    assert_eq!(names_in(&folder), ["a", "b", "replay-levels"]);
    assert_eq!(names_in(&folder.join("replay-levels")).len(), 1);
}

#[test]
fn saving_mends_a_stored_level_that_is_damaged() {
    let (home, run) = (tempfile::tempdir().unwrap(), WORKS.play());
    let [old, new] = ["old", "new"].map(|name| home.path().join(name));
    run.replay.save(&old, &run.source).unwrap();
    fs::write(Replay::level_path(&old, run.source.hash()), "damaged").unwrap();
    run.replay.save(&new, &run.source).unwrap();
    assert!([old, new].iter().all(|path| Replay::open(path).unwrap().1 == run.source));
}

#[test]
fn quitting_at_any_tick_leaves_a_valid_replay() {
    let run = WORKS.play();
    let mut simulation = Simulation::new(run.stage.clone(), Setup { players: 2, respawn: true });
    let mut recorder = Recorder::new(&simulation, &run.source);
    for tick in 0..130 {
        let replay = Replay::from_bytes(&recorder.replay().to_bytes()).unwrap();
        assert_eq!((replay.ticks(), replay.outcome()), (tick, None));
        assert_eq!(replay.verify(run.stage.clone(), Method::default()), Ok(simulation.hash()));
        assert_eq!(frames(&replay, &run.stage).last(), Some(&simulation.frame()));
        // The second player's input is left out.
        simulation.step(&[FORWARD]);
        recorder.record(&[FORWARD], &simulation);
    }
}

#[test]
fn after_the_physics_has_changed_a_replay_shows_the_same_run_but_is_not_verified() {
    for run in [WORKS.play(), CROWDED_WORKS.play(), CIRCUIT.play(), HOLE.play()] {
        let old = run.replay.clone().with_physics_version(OTHER_PHYSICS);
        let refusal = old.verify(run.stage.clone(), Method::default()).unwrap_err();
        assert!(refusal.to_string().contains("physics version 0"));
        assert_eq!(Playback::new(Arc::new(old.clone()), run.stage.clone()).hash(), None);

        let (tracked, simulated) = (frames(&old, &run.stage), frames(&run.replay, &run.stage));
        assert_eq!(tracked.len(), run.hashes.len());
        for (mut tracked, simulated) in tracked.into_iter().zip(simulated) {
            let balls =
                tracked.players.iter_mut().zip(&simulated.players).map(|(a, b)| (&mut a.ball, b.ball));
            for (a, b) in balls.chain(tracked.props.iter_mut().zip(simulated.props.iter().copied())) {
                assert!(a.pose.translation.distance(b.pose.translation) < 0.001);
                assert!(a.pose.rotation.dot(b.pose.rotation) > 0.9999);
                a.pose = b.pose;
            }
            for (a, b) in tracked.players.iter_mut().zip(&simulated.players) {
                let reals = |p: &PlayerFrame| [p.radius, p.tilt.x, p.tilt.y, p.heading, p.pitch];
                assert!(reals(a).iter().zip(reals(b)).all(|(a, b)| (a - b).abs() < 0.001));
                (a.velocity, a.radius, a.tilt, a.heading, a.pitch) =
                    (b.velocity, b.radius, b.tilt, b.heading, b.pitch);
            }
            if let Some((a, b)) = tracked.golf.as_mut().zip(simulated.golf) {
                assert!((a.power - b.power).abs() < 0.001 && (a.loft - b.loft).abs() < 0.001);
                (a.power, a.loft) = (b.power, b.loft);
            }
            assert_eq!(tracked, simulated, "all else is exact");
        }
    }
}

#[test]
fn on_a_level_that_builds_differently_verifying_fails_and_playback_takes_to_the_track() {
    let run = WORKS.play();
    let mut level = (**run.stage.level()).clone();
    level.physics.drag *= 2.0;
    let changed = stage(level);
    let error = run.replay.verify(changed.clone(), Method::default());
    assert!(matches!(error, Err(VerifyError::Diverged { tick: 120, .. })), "{error:?}");
    for stage in [changed, stage(super::scene::void())] {
        let last = frames(&run.replay, &stage).pop().unwrap();
        assert!(matches!(last.players[0].outcome, Some((Outcome::Goal, _))));
    }
}

#[test]
fn a_file_that_cannot_be_read_gets_a_message_with_its_name_and_the_cause() {
    let (folder, run) = (tempfile::tempdir().unwrap(), WORKS.play());
    let path = folder.path().join("run.replay");
    let message = || Replay::open(&path).unwrap_err().to_string();
    assert!(message().contains("run.replay: "));
    assert!(Replay::open(folder.path()).unwrap_err().to_string().ends_with("not a regular file"));

    run.replay.save(&path, &run.source).unwrap();
    let good = fs::read(&path).unwrap();
    let newer = [&good[..15], &[3], &good[16..]].concat();
    let cases = [
        (&b"Level(version: 1)"[..], "run.replay: not a tiltlab replay"),
        (&[], "run.replay: the replay is damaged or cut short"),
        (&good[..good.len() / 2], "run.replay: the replay is damaged or cut short"),
        (&newer, "run.replay: the replay has format version 3, and this release reads up to 2"),
    ];
    for (bytes, ending) in cases {
        fs::write(&path, bytes).unwrap();
        assert!(message().ends_with(ending), "{}", message());
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }

    fs::write(&path, &good).unwrap();
    let level = folder.path().join(format!("replay-levels/{}.level", run.source.hash()));
    fs::write(&level, tiltlab_level::Source::from_ron("").to_bytes()).unwrap();
    assert!(message().ends_with(".level: this is not the level that the replay was recorded on"));
    fs::remove_file(&level).unwrap();
    assert!(message().ends_with(&format!("level is missing: it should be at {}", level.display())));
}

#[test]
fn every_truncation_and_changed_byte_is_refused() {
    let good = WORKS.play().replay.to_bytes();
    for at in (0..64).chain((64..good.len()).step_by(41)) {
        assert!(Replay::from_bytes(&good[..at]).is_err());
        let mut bytes = good.clone();
        bytes[at] ^= 1;
        assert!(Replay::from_bytes(&bytes).is_err(), "byte {at}");
    }
}

#[test]
fn nonsense_behind_a_good_checksum_never_panics_or_names_what_is_not_there() {
    let (run, mut dice) = (WORKS.play(), Dice::new(7));
    let good = postcard::to_stdvec(&run.replay.with_physics_version(OTHER_PHYSICS)).unwrap();
    let mut played = 0;
    for round in 0..300 {
        let mut body = good.clone();
        for _ in 0..1 + dice.below(8) {
            let within = [60, 3000, body.len()][round % 3];
            body[dice.below(within)] = dice.below(256) as u8;
        }
        let Some(replay) = Replay::from_body(&body) else { continue };
        played += 1;
        for frame in frames(&replay, &run.stage) {
            assert_eq!(frame.movers.len(), run.stage.level().movers.len());
            assert!(frame.movers.iter().chain(&frame.props).all(|body| body.pose.is_finite()));
        }
    }
    assert!(played > 100);
}

/// The sample is never recorded again: it stands for the replays that people have kept.
#[test]
fn a_sample_of_format_1_still_plays() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests/data/format-1.replay");
    let (replay, source) = Replay::open(&path).unwrap();
    assert_eq!((replay.ticks(), replay.outcome()), (1200, Some(Outcome::Goal)));
    let stage = Arc::new(Stage::new(source.read().unwrap()));
    if replay.physics_version() == PHYSICS_VERSION {
        assert_eq!(replay.verify(stage.clone(), Method::default()), Ok(replay.hash()));
    }
    assert!(Replay::from_bytes(&replay.to_bytes()).unwrap() == replay);
    let header = ReplayHeader::read(path).unwrap();
    let last = frames(&replay.with_physics_version(OTHER_PHYSICS), &stage).pop().unwrap();
    assert_eq!((last.tick, last.phase, last.players[0].bananas), (1200, Phase::Over, 11));
    assert_eq!((last.pickups_taken, last.switches_on), (vec![true; 5], vec![true]));
    assert_eq!((header.result, header.score), (last.players[0].outcome, last.players[0].score));
    let at = last.players[0].at();
    assert!((at.x - 30.0).abs() < 1.0 && at.y > 1.0, "{at}");
}

/// Nor is this one.
#[test]
fn a_sample_of_format_2_still_plays() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests/data/format-2.replay");
    let (replay, source) = Replay::open(&path).unwrap();
    let ReplayHeader { mode, players, ticks, outcome, strokes, .. } = ReplayHeader::read(path).unwrap();
    assert_eq!((mode, players, ticks, outcome), (tiltlab_level::Mode::Golf, 2, 2400, Some(Outcome::Goal)));
    assert!((0..ticks).any(|tick| replay.inputs(tick)[1].button));
    let stage = Arc::new(Stage::new(source.read().unwrap()));
    let last = frames(&replay.with_physics_version(OTHER_PHYSICS), &stage).pop().unwrap();
    assert_eq!((last.phase, last.players[0].strokes, strokes), (Phase::Over, 2, 2));
}

#[test]
fn a_header_is_read_from_the_start_of_the_file_alone() {
    let (folder, run) = (tempfile::tempdir().unwrap(), CIRCUIT.play());
    let path = folder.path().join("race.replay");
    let bytes = run.replay.to_bytes();
    fs::write(&path, &bytes[..200]).unwrap();
    let (header, last) = (ReplayHeader::read(&path).unwrap(), frames(&run.replay, &run.stage).pop().unwrap());
    assert_eq!((&header, header.level, &*header.name), (run.replay.header(), run.source.hash(), "level"));
    assert_eq!(
        (header.result, header.place),
        (last.players[0].outcome, last.players[0].race.map(|r| r.place))
    );
    fs::write(&path, &bytes[..40]).unwrap();
    assert!(ReplayHeader::read(&path).unwrap_err().to_string().ends_with("damaged or cut short"));
}

#[test]
fn the_longest_title_leaves_a_header_that_can_be_read() {
    let source = tiltlab_level::Source::from_ron("");
    let level = tiltlab_level::Level { title: "🍌".repeat(5000), ..super::scene::void() };
    let replay =
        Recorder::new(&Simulation::new(stage(level), Setup { players: 1, respawn: true }), &source).replay();
    let folder = tempfile::tempdir().unwrap();
    replay.save(folder.path().join("a"), &source).unwrap();
    assert_eq!(ReplayHeader::read(folder.path().join("a")).unwrap().title, "🍌".repeat(255));
}

#[test]
fn a_ghost_is_one_ball_of_the_run() {
    let run = CIRCUIT.play();
    let (ghost, frames) = (run.replay.ghost(4), frames(&run.replay, &run.stage));
    assert_eq!((ghost.len(), run.replay.ghost(6).len()), (frames.len(), 0));
    let near = |(ghost, frame): (&GhostFrame, &Frame)| {
        ghost.ball.pose.translation.distance(frame.players[4].at()) < 0.001
    };
    assert!(ghost.iter().zip(&frames).all(near));
}

#[test]
fn seeking_either_way_shows_what_playing_through_shows() {
    let mut dice = Dice::new(8);
    for run in [CROWDED_WORKS.play(), CIRCUIT.play(), HOLE.play()] {
        let simulated = frames(&run.replay, &run.stage);
        let tracked = frames(&run.replay.clone().with_physics_version(OTHER_PHYSICS), &run.stage);
        let mut playback = Playback::new(Arc::new(run.replay.clone()), run.stage.clone());
        assert_eq!(playback.seek(u32::MAX), tracked[tracked.len() - 1], "a far seek simulates nothing");
        let mut from_the_simulation = 0;
        for _ in 0..60 {
            let tick = dice.below(simulated.len() - 1);
            let shown = [playback.seek(tick as u32), playback.step().unwrap()];
            from_the_simulation += u32::from(playback.hash().is_some());
            assert_eq!(shown, if playback.hash().is_some() { &simulated } else { &tracked }[tick..tick + 2]);
        }
        assert!(from_the_simulation > 30);
    }
}

#[test]
fn a_far_seek_among_many_props_shows_the_track_until_the_simulation_has_caught_up() {
    let source = tiltlab_level::Source::from_ron(
        "Level(elements: [Start(), Floor(size: (400, 9)), Repeat(count: 70, step: (2, 0, 0), with: [Crate(at: (3, 0, 0))])])",
    );
    let stage = Arc::new(Stage::new(source.read().unwrap()));
    let mut simulation = Simulation::new(stage.clone(), Setup { players: 1, respawn: true });
    let mut recorder = Recorder::new(&simulation, &source);
    for _ in 0..600 {
        simulation.step(&[]);
        recorder.record(&[], &simulation);
    }
    let mut playback = Playback::new(Arc::new(recorder.replay()), stage);
    assert_eq!((playback.seek(400).props.len(), playback.step().unwrap().props.len()), (64, 64));
    assert_eq!(std::iter::from_fn(|| playback.step()).last(), Some(simulation.frame()));
    assert_eq!(playback.seek(345).props.len(), 70);
}
