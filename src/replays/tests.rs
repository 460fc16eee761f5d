use std::fs;
use std::path::Path;

use bevy::input::ButtonState::{Pressed, Released};
use bevy::input::gamepad::{RawGamepadButtonChangedEvent, RawGamepadEvent};
use bevy::prelude::*;
use tempfile::TempDir;
use tiltlab_level::Source;
use tiltlab_sim::{Recorder, Replay, Setup, Simulation};

use super::catalogue::{self, Shelf};
use super::{ReplayBrowser, ReplayFolder};
use crate::debug::tests::Player;
use crate::loading::Prepared;
use crate::offscreen::Offscreen;
use crate::records::{self, Verdict};
use crate::scene::GhostBall;
use crate::session::tests::{finish_by, game_on, key, play_until, straight};
use crate::session::{self, Script};
use crate::storage;
use crate::views::{Director, View};

/// One tick of a level that the title tells from others.
pub fn short_run(title: &str) -> (Replay, Source) {
    let level = straight(title);
    let mut simulation = Simulation::new(level.stage.clone(), Setup::for_level(level.level(), 1));
    let mut recorder = Recorder::new(&simulation, &level.source);
    simulation.step(&[]);
    recorder.record(&[], &simulation);
    (recorder.replay(), Source::clone(&level.source))
}

fn folder() -> (TempDir, ReplayFolder) {
    let home = TempDir::new().unwrap();
    let folder = ReplayFolder(home.path().join("重放"));
    (home, folder)
}

/// Saves a recent run, in a folder that keeps two.
fn play(folder: &ReplayFolder, title: &str) -> String {
    let (replay, source) = short_run(title);
    let file = folder.add(&replay, &source, "").unwrap();
    folder.expire_in_turn(&file, source.hash(), 2).unwrap();
    file
}

fn stored_levels(folder: &ReplayFolder) -> usize {
    fs::read_dir(folder.0.join("replay-levels")).unwrap().count()
}

fn shelves(folder: &ReplayFolder) -> Vec<Shelf> {
    let mut shelves: Vec<_> = catalogue::list(folder, None).0.iter().map(|entry| entry.shelf).collect();
    shelves.sort();
    shelves
}

#[test]
fn only_recent_runs_are_pruned_with_the_levels_that_nothing_else_needs() {
    let (_home, folder) = folder();
    let (replay, source) = short_run("earlier");
    replay.save(folder.0.join("1700000000000-level.replay"), &source).unwrap();
    fs::write(folder.0.join("notes.txt"), "mine").unwrap();
    let kept = play(&folder, "kept");
    folder.keep(&kept).unwrap();
    let copied = play(&folder, "copied");
    fs::copy(folder.0.join(&copied), folder.0.join("copy.bak")).unwrap();
    let replaced = play(&folder, "replaced");
    replay.save(folder.0.join(&replaced), &source).unwrap();
    let [first, second, third, fourth] =
        ["earlier", "pruned", "last", "last"].map(|title| play(&folder, title));

    assert!([copied, first, second].iter().all(|file| !folder.0.join(file).exists()));
    for file in ["1700000000000-level.replay", &kept, "copy.bak", &replaced, &third, &fourth] {
        Replay::open(folder.0.join(file)).unwrap();
    }
    assert_eq!((stored_levels(&folder), folder.0.join("notes.txt").exists()), (4, true));
}

#[test]
fn what_can_not_be_read_is_listed_with_its_reason_and_holds_on_to_the_levels() {
    let (_home, folder) = folder();
    let damaged = folder.0.join(play(&folder, "damaged"));
    fs::write(&damaged, &fs::read(&damaged).unwrap()[..20]).unwrap();
    fs::write(folder.0.join("later.replay"), b"tiltlab replay\n\xf0").unwrap();
    fs::write(folder.0.join("other.REPLAY"), "of another game").unwrap();
    ["a", "b", "c"].into_iter().for_each(|title| _ = play(&folder, title));

    let (entries, _) = catalogue::list(&folder, None);
    let mut reasons: Vec<_> =
        entries.iter().filter_map(|entry| entry.header.as_ref().err().map(String::as_str)).collect();
    reasons.sort();
    let expected = [
        "its format 240 is from a later release",
        "not a tiltlab replay",
        "the replay is damaged or cut short",
    ];
    assert_eq!((reasons, entries.len(), stored_levels(&folder)), (expected.into(), 5, 4));
}

#[test]
fn nothing_is_pruned_without_the_list_of_recent_runs() {
    let (_home, folder) = folder();
    ["a", "b"].into_iter().for_each(|title| _ = play(&folder, title));
    let list = folder.0.join("recent.ron");
    fs::write(&list, "(version: 1, replays: [").unwrap();
    assert!(folder.expire_in_turn("new.replay", short_run("").1.hash(), 0).is_err());
    assert_eq!(fs::read_to_string(&list).unwrap(), "(version: 1, replays: [");
    assert_eq!(shelves(&folder), [Shelf::Saved; 2]);

    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/recent-1.ron"), list).unwrap();
    assert_eq!(Vec::from_iter(folder.recent().unwrap()), ["1798900180000-meadow.replay"]);
}

#[test]
fn a_replay_is_kept_when_asked_before_the_end_after_it_or_after_it_has_gone() {
    let (_home, folder) = folder();
    let mut app = game_on(straight(""), Script::Practice);
    app.insert_resource(folder.clone());
    play_until(&mut app, 10);
    session::keep_replay(app.world_mut());
    for gone in [false, true] {
        session::retry(app.world_mut());
        finish_by(&mut app, 0, KeyCode::ArrowDown);
        let [recent] = Vec::from_iter(folder.recent().unwrap()).try_into().unwrap();
        if gone {
            folder.delete(&folder.0.join(recent)).unwrap();
        }
        session::keep_replay(app.world_mut());
        storage::finish(app.world_mut());
    }
    assert_eq!(shelves(&folder), [Shelf::Saved; 3]);
}

/// In practice, in the whole game, having just set a record.
fn record_holder() -> Player {
    let level = straight("Straight");
    let (stage, source) = (level.stage.level().clone(), Source::clone(&level.source));
    let level = Prepared::new(&level.path, stage, source, &default());
    let mut player = Player::of(Offscreen::new(level, Script::Practice, UVec2::new(480, 270), default()), 0);
    player.game.app.insert_resource(ReplayFolder(player.home.path().join("replays")));
    records::open(player.game.app.world_mut(), player.home.path().join("records.ron"));
    start_rolling(&mut player);
    key(&mut player.game.app, KeyCode::ArrowUp, Pressed);
    player.until("record", |player| player.game.app.world().get_resource::<Verdict>().copied());
    key(&mut player.game.app, KeyCode::ArrowUp, Released);
    storage::finish(player.game.app.world_mut());
    player
}

fn start_rolling(player: &mut Player) {
    player.game.play_frame();
    player.game.app.world_mut().resource_mut::<Director>().flyover = None;
    player.game.skip(tiltlab_sim::READY_TICKS);
}

fn place_of<C: Component>(player: &mut Player) -> Vec3 {
    let world = player.game.app.world_mut();
    world.query_filtered::<&Transform, With<C>>().single(world).unwrap().translation
}

#[test]
fn the_viewer_obeys_its_controls_and_goes_back_to_the_same_results() {
    use KeyCode::*;
    let mut player = record_holder();
    let run = |player: &Player| (player.game.session().number(), *player.get::<Verdict>());
    let (before, tick) = (run(&player), |player: &Player| player.state().0);
    session::watch_replay(player.game.app.world_mut());
    player.find("Free camera");
    for (keys, expected) in [(&[Space, Home][..], 0), (&[ArrowRight, Period, Period], 62), (&[Comma], 61)] {
        keys.iter().for_each(|&key| player.press(key));
        assert_eq!(tick(&player), expected);
    }
    let knob = player.find("1x").center() + bevy_egui::egui::vec2(60.0, 0.0);
    player.click_at(knob);
    assert!((0.1..0.3).contains(&(tick(&player) as f32 / player.game.session().latest().ticks as f32)));

    player.press(KeyC);
    let (camera, paused_at) = (place_of::<View>(&mut player), tick(&player));
    player.press(KeyA);
    assert!(place_of::<View>(&mut player).x < camera.x && tick(&player) == paused_at);
    for (key, speed, ticks) in [(ArrowUp, "4x", 32), (ArrowDown, "1/8x", 1)] {
        (0..6).for_each(|_| player.press(key));
        player.find(speed);
        [Home, Space].into_iter().for_each(|key| player.press(key));
        let start = tick(&player);
        (0..8).for_each(|_| _ = player.game.play_frame());
        assert!((1..=ticks).contains(&(tick(&player) - start)) && (ticks == 1 || tick(&player) - start > 8));
        player.press(Space);
    }

    player.press(Escape);
    assert!(player.game.session().is_decided() && !player.game.session().is_replay());
    assert!(before.1.best_time && run(&player) == before);
}

#[test]
fn a_gamepad_works_the_viewer_and_follows_each_player_in_turn() {
    use GamepadButton::*;
    let mut player = record_holder();
    session::start(player.game.app.world_mut(), Script::Play { people: 0, bots: 2 });
    player.game.skip(400);
    session::watch_replay(player.game.app.world_mut());
    player.find("Player 1");
    let pad = player.game.app.world_mut().spawn(Gamepad::default()).id();
    let press = |player: &mut Player, button| {
        for value in [1.0, 0.0] {
            let change = RawGamepadButtonChangedEvent::new(pad, button, value);
            player.game.app.world_mut().write_message(RawGamepadEvent::Button(change));
            player.game.play_frame();
        }
        (player.state().0, player.game.session().viewed())
    };
    press(&mut player, South);
    let after = [DPadLeft, RightTrigger, North, North].map(|button| press(&mut player, button));
    assert_eq!(after, [(0, 0..1), (1, 0..1), (1, 1..2), (1, 0..1)]);
    player.find("LB");
    press(&mut player, East);
    assert!(!player.game.session().is_replay());
}

#[test]
fn practice_has_a_ghost_and_the_browser_keeps_deletes_and_spares_a_record() {
    let mut player = record_holder();
    session::retry(player.game.app.world_mut());
    start_rolling(&mut player);
    player.find("Your best");
    storage::finish(player.game.app.world_mut());
    player.game.skip(30);
    player.game.play_frame();
    assert!(place_of::<GhostBall>(&mut player).z < -0.5);
    assert_eq!(player.game.session().latest().frame.pickups_taken, [false]);

    ReplayBrowser::open(player.game.app.world_mut());
    for text in ["Unfinished", "Save for good"] {
        player.click(text);
    }
    for text in ["Saved  1", "Unfinished", "Delete", "No, keep it", "Unfinished", "Delete", "Yes, delete it"]
    {
        player.click(text);
    }
    player.find("Saved  0");
    player.press(KeyCode::ArrowRight);
    player.press(KeyCode::Enter);
    player.click("Watch");
    player.find("Free camera");
    player.click("Esc");
    player.find("Records  1");

    let (folder, records) = (player.get::<ReplayFolder>(), player.home.path().join("records.ron"));
    let [record] = catalogue::list(folder, Some(&records)).0.try_into().unwrap();
    assert!(catalogue::delete(folder, Some(&records), &record).is_err() && record.path.exists());
}
