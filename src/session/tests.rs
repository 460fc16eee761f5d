//! The game's loop with no renderer, and with time driven by hand.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use tiltlab_level::Source;
use tiltlab_profiler::FrameLog;
use tiltlab_sim::{IndexKind, Kernel, Method, Outcome, Phase, READY_TICKS, Replay, Stage};

use super::{Script, Session};
use crate::fixed_logic::{FixedLogicPlugin, LOGIC_BUDGET, TICK};
use crate::loading::{CurrentLevel, Prepared, first_floor};
use crate::octree_collision::MethodInForce;
use crate::settings::{Settings, Timestep};
use crate::ui::Notices;

pub fn floor() -> CurrentLevel {
    Prepared::load(&first_floor(), &default(), &default()).unwrap().current
}

pub fn game(script: Script) -> App {
    game_on(floor(), script)
}

pub fn game_on(level: CurrentLevel, script: Script) -> App {
    let mut app = App::new();
    app.init_resource::<FrameLog>().init_resource::<Settings>().init_resource::<Notices>();
    app.init_resource::<MethodInForce>().insert_resource(level);
    app.add_plugins((
        MinimalPlugins,
        bevy::input::InputPlugin,
        crate::schedule::plugin,
        crate::input::plugin,
    ));
    app.add_plugins((super::plugin, FixedLogicPlugin));
    super::start(app.world_mut(), script);
    frame(&mut app, Duration::ZERO);
    app
}

pub fn frame(app: &mut App, time: Duration) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(time)).update();
}

pub fn session(app: &App) -> &Session {
    app.world().resource()
}

/// Frames may give up on ticks when the machine is busy, so this goes by the tick and not by the clock.
pub fn play_until(app: &mut App, tick: u32) {
    while session(app).latest.frame.tick < tick {
        frame(app, TICK);
    }
}

pub fn key(app: &mut App, key_code: KeyCode, state: ButtonState) {
    let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
    app.world_mut().write_message(KeyboardInput {
        key_code,
        logical_key,
        state,
        text: None,
        repeat: false,
        window,
    });
}

fn tap(app: &mut App, key_code: KeyCode) {
    key(app, key_code, ButtonState::Pressed);
    key(app, key_code, ButtonState::Released);
}

/// A level that is won by holding Up, and lost by holding Down. Each title gives other content.
pub fn straight(title: &str) -> CurrentLevel {
    let elements = "Floor(at: (0, 0, -2), size: (6, 8)), Start(), Banana(at: (0, 0, -2)), Goal(at: (0, 0, -4), radius: 2)";
    let source = Source::from_ron(&format!("Level(title: {title:?}, elements: [{elements}])"));
    let stage = Arc::new(Stage::new(source.read().unwrap()));
    CurrentLevel { path: "level.ron".into(), stage, source: Arc::new(source) }
}

/// Waits until `tick`, and then holds a key until the run is over and saved.
pub fn finish_by(app: &mut App, tick: u32, held: KeyCode) {
    play_until(app, tick);
    key(app, held, ButtonState::Pressed);
    while session(app).latest.frame.phase != Phase::Over {
        frame(app, TICK);
    }
    key(app, held, ButtonState::Released);
    crate::storage::finish(app.world_mut());
}

fn solved() -> Arc<Replay> {
    let floor = floor();
    Arc::new(tiltlab_sim::solve(floor.stage, &floor.source, default()))
}

#[test]
fn a_replay_gives_one_hash_at_any_frame_rate_while_the_index_changes() {
    let replay = solved();
    for (timestep, rate) in
        [(Timestep::Fixed, 30), (Timestep::Fixed, 60), (Timestep::Fixed, 144), (Timestep::Coupled, 144)]
    {
        let mut app = game(Script::Replay(replay.clone()));
        app.world_mut().resource_mut::<Settings>().timestep = timestep;
        let mut indexes =
            [IndexKind::Octree, IndexKind::Grid, IndexKind::Bvh, IndexKind::Brute].into_iter().cycle();
        while !session(&app).is_out_of_ticks() {
            app.insert_resource(MethodInForce(Method {
                index: indexes.next().unwrap(),
                kernel: Kernel::Vector,
            }));
            frame(&mut app, Duration::from_secs(1) / rate);
        }
        assert_eq!(session(&app).hash(), Some(replay.hash()), "{timestep} at {rate} frames a second");
    }
}

#[test]
fn ticks_too_slow_for_a_frame_give_the_same_hash() {
    let replay = solved();
    let mut app = game(Script::Replay(replay.clone()));
    while !session(&app).is_out_of_ticks() {
        app.world_mut().resource_mut::<Session>().latest.cost = 2 * LOGIC_BUDGET;
        frame(&mut app, TICK);
    }
    assert_eq!(session(&app).hash(), Some(replay.hash()));
}

#[test]
fn a_tap_counts_for_one_tick_whether_its_frame_has_none_or_several() {
    for time in [TICK / 8, TICK, 4 * TICK] {
        let mut app = game(Script::Play { people: 1, bots: 0 });
        tap(&mut app, KeyCode::ArrowRight);
        frame(&mut app, time);
        play_until(&mut app, 10);
        let replay = session(&app).run.lock().unwrap().live().unwrap().take_replay().unwrap()();
        let tilted = (0..replay.ticks()).filter(|&tick| replay.inputs(tick)[0].x > 0);
        assert_eq!(tilted.count(), 1, "in a frame of {time:?}");
    }
}

#[test]
fn each_person_has_their_own_keys() {
    let mut app = game(Script::Play { people: 2, bots: 0 });
    tap(&mut app, KeyCode::ArrowUp);
    play_until(&mut app, 1);
    let tilts: Vec<_> = session(&app).latest.frame.players.iter().map(|player| player.tilt.y > 0.0).collect();
    assert_eq!(tilts, [false, true]);
}

#[test]
fn a_pause_stops_the_ticks_and_swallows_presses() {
    let mut app = game(Script::Play { people: 1, bots: 0 });
    app.world_mut().resource_mut::<Session>().paused = true;
    tap(&mut app, KeyCode::ArrowUp);
    frame(&mut app, 5 * TICK);
    assert_eq!(session(&app).latest.frame.tick, 0);
    app.world_mut().resource_mut::<Session>().paused = false;
    play_until(&mut app, 1);
    assert_eq!(session(&app).latest.frame.players[0].tilt.y, 0.0);
}

#[test]
fn a_retry_and_quitting_in_mid_run_each_save_a_replay_that_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = game(Script::Play { people: 0, bots: 1 });
    app.insert_resource(crate::replays::ReplayFolder(folder.path().join("重放")));
    play_until(&mut app, 150);
    super::retry(app.world_mut());
    play_until(&mut app, 200);
    app.world_mut().write_message(AppExit::Success);
    frame(&mut app, Duration::ZERO);

    let files = std::fs::read_dir(folder.path().join("重放")).unwrap().map(|entry| entry.unwrap().path());
    let verified_ticks = |path: &Path| {
        let (replay, _) = Replay::open(path).unwrap();
        replay.verify(floor().stage, default()).unwrap();
        replay.ticks()
    };
    let mut ticks: Vec<_> = files
        .filter(|path| path.extension() == Some("replay".as_ref()))
        .map(|path| verified_ticks(&path))
        .collect();
    ticks.sort();
    assert_eq!(ticks, [150, 200]);
}

fn take_replay(app: &App) -> Arc<Replay> {
    session(app).run.lock().unwrap().live().unwrap().take_replay().unwrap()()
}

fn resume(app: &mut App) {
    app.world_mut().resource_mut::<Session>().held = false;
}

#[test]
fn every_tick_of_a_long_run_is_found_again_with_its_hash() {
    let replay = solved();
    for (script, ticks) in
        [(Script::Demo { views: 1, balls: 3 }, 7000), (Script::Replay(replay.clone()), replay.ticks())]
    {
        let mut app = game(script);
        let mut hashes = vec![session(&app).hash()];
        for _ in 0..ticks {
            super::skip(app.world_mut(), 1);
            hashes.push(session(&app).hash());
        }
        for tick in (0..25).map(|n| n * 2749 % ticks).chain([ticks, 1, 0]) {
            super::seek(app.world_mut(), tick);
            frame(&mut app, 3 * TICK);
            assert_eq!(
                (session(&app).latest.frame.tick, session(&app).hash()),
                (tick, hashes[tick as usize])
            );
        }
    }
}

#[test]
fn going_back_repeats_the_run_until_someone_tilts_and_its_replay_verifies_either_way() {
    for takes_over in [false, true] {
        let mut app = game(Script::Play { people: 1, bots: 1 });
        play_until(&mut app, 140);
        tap(&mut app, KeyCode::ArrowUp);
        play_until(&mut app, 200);
        super::seek(app.world_mut(), 130);
        resume(&mut app);
        if takes_over {
            tap(&mut app, KeyCode::ArrowLeft);
        }
        play_until(&mut app, 230);

        let replay = take_replay(&app);
        assert_eq!(replay.verify(floor().stage, default()).ok(), session(&app).hash());
        let tilted: Vec<_> =
            (0..replay.ticks()).filter(|&tick| replay.inputs(tick)[0] != default()).collect();
        assert_eq!(tilted, [if takes_over { 130 } else { 140 }]);
    }
}

#[test]
fn a_loan_and_the_live_checks_leave_no_trace_in_the_replay() {
    let play = |meddled: bool| {
        let mut app = game(Script::Play { people: 1, bots: 1 });
        play_until(&mut app, 100);
        if meddled {
            let loan = super::lend(app.world_mut(), 90..390);
            super::seek(app.world_mut(), 300);
            app.world_mut().resource_mut::<Session>().step_once();
            tap(&mut app, KeyCode::ArrowUp);
            frame(&mut app, TICK);
            assert_eq!(session(&app).latest.frame.tick, 301);
            super::take_back(app.world_mut(), loan);
            app.world_mut().resource_mut::<Session>().checks =
                super::Checks { collision: true, determinism: true };
        }
        play_until(&mut app, 240);
        (take_replay(&app), session(&app).latest.findings)
    };
    let ((plain, _), (meddled, found)) = (play(false), play(true));
    assert_eq!(plain, meddled);
    assert_eq!(
        [found.collision, found.determinism].map(|found| (found.ticks_agreed, found.first_failure)),
        [(140, None), (120, None)]
    );
}

#[test]
fn slow_motion_divides_the_ticks() {
    let mut app = game(Script::Demo { views: 1, balls: 1 });
    app.world_mut().resource_mut::<Session>().slowdown = 4;
    (0..40).for_each(|_| frame(&mut app, TICK));
    assert_eq!(session(&app).latest.frame.tick, 10);
}

#[test]
fn waiting_stops_the_ticks_and_is_no_time_control() {
    let mut app = game(Script::Practice);
    app.world_mut().resource_mut::<Session>().waiting = true;
    frame(&mut app, 5 * TICK);
    assert_eq!((session(&app).latest.frame.tick, session(&app).ineligible()), (0, None));
}

#[test]
fn a_rewind_shows_each_tick_as_it_was_back_to_the_start_and_play_goes_on_from_any() {
    for stop in [READY_TICKS, 119, 120, 200] {
        let mut app = game_on(straight(""), Script::Practice);
        let mut frames = vec![session(&app).latest.frame.clone()];
        for tick in 1..700 {
            if tick == 220 {
                key(&mut app, KeyCode::ArrowDown, ButtonState::Pressed);
            }
            play_until(&mut app, tick);
            frames.push(session(&app).latest.frame.clone());
        }
        key(&mut app, KeyCode::ArrowDown, ButtonState::Released);
        let Some((Outcome::Fall, clock)) = frames[699].players[0].outcome else { panic!("it fell") };

        super::rewind(app.world_mut(), true);
        frame(&mut app, TICK);
        assert_eq!(session(&app).latest.frame.tick, READY_TICKS + clock + 20, "it skips the wait");
        while session(&app).latest.frame.tick > stop {
            frame(&mut app, TICK);
            let (later, shown) = session(&app).last_two_frames();
            assert!((1..=4).contains(&(later.tick - shown.tick)) && shown.events.is_empty());
            let then = &frames[shown.tick as usize];
            assert_eq!((shown.players[0].ball.pose, shown.phase), (then.players[0].ball.pose, then.phase));
        }
        super::rewind(app.world_mut(), false);
        let resumed = session(&app).latest.frame.tick;
        play_until(&mut app, 400);
        let replay = take_replay(&app);
        assert_eq!(replay.verify(straight("").stage, default()).ok(), session(&app).hash());
        assert_eq!((replay.ticks(), replay.outcome()), (400, None), "the fall after {resumed} is forgotten");
    }
}
