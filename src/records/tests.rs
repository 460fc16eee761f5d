use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;
use tiltlab_level::ContentHash;
use tiltlab_sim::{PHYSICS_VERSION, READY_TICKS, Replay};

use super::courses::CourseBest;
use super::{Book, Measure, Reason, Record, Records, Verdict};
use crate::fixed_logic::TICK;
use crate::loading::CurrentLevel;
use crate::replays::ReplayFolder;
use crate::session::tests::{finish_by, frame, game_on, play_until, session, straight};
use crate::session::{self, Script, Session};
use crate::settings::{Settings, Timestep};
use crate::storage;

const ALONE: Script = Script::Play { people: 1, bots: 0 };

fn game_at(home: &TempDir, level: CurrentLevel, script: Script) -> App {
    let mut app = game_on(level, script);
    app.insert_resource(ReplayFolder(home.path().join("重放")));
    super::open(app.world_mut(), home.path().join("рекорды.ron"));
    app
}

fn saved(home: &TempDir) -> Vec<Record> {
    storage::read::<Book>(&home.path().join("рекорды.ron")).unwrap().records
}

fn clear(app: &mut App, start: u32) -> Verdict {
    finish_by(app, start, KeyCode::ArrowUp);
    *app.world().resource()
}

#[test]
fn only_a_better_run_takes_the_record_and_each_comes_with_its_replay() {
    let home = TempDir::new().unwrap();
    let mut app = game_at(&home, straight(""), Script::Practice);
    let verdicts = [150, 180, 120, 120].map(|start| {
        session::retry(app.world_mut());
        assert!(!app.world().contains_resource::<Verdict>());
        clear(&mut app, start)
    });
    assert_eq!(
        verdicts.map(|verdict| [verdict.best_time, verdict.best_score]),
        [[true; 2], [false; 2]].repeat(2)[..]
    );

    let player = session(&app).latest().frame.players[0].clone();
    let clock = player.outcome.unwrap().1;
    let later = game_at(&home, straight(""), ALONE);
    let records = later.world().resource::<Records>();
    let best = records.best(&straight("").source).unwrap();
    assert_eq!((best.ticks, best.score), (Some(clock), Some(player.score)));
    assert_eq!(records.best(&straight("edited").source), None);

    let folder = app.world().resource::<ReplayFolder>();
    let file = records.best_run(&straight("").source).unwrap().replay.as_ref().unwrap();
    let (replay, _) = Replay::open(folder.0.join(file)).unwrap();
    assert_eq!(replay.ticks(), READY_TICKS + clock);
    assert_eq!(folder.recent().unwrap().len(), 2, "neither record run will be pruned");
}

#[test]
fn meddling_with_time_sets_no_record_and_the_verdict_says_why() {
    fn set(world: &mut World) -> Mut<'_, Session> {
        world.resource_mut()
    }
    let meddlings: [(fn(&mut World), _); 7] = [
        (|world| set(world).hold(), Reason::TimeControls),
        (|world| set(world).step_once(), Reason::TimeControls),
        (|world| set(world).slowdown = 2, Reason::TimeControls),
        (|world| (session::seek(world, 95), set(world).held = false).0, Reason::TimeControls),
        (
            |world| {
                let loan = session::lend(world, 90..300);
                session::take_back(world, loan);
            },
            Reason::TimeControls,
        ),
        (|world| world.resource_mut::<Settings>().timestep = Timestep::Coupled, Reason::Coupled),
        (|world| session::rewind(world, true), Reason::Rewound),
    ];
    for (meddle, reason) in meddlings {
        let home = TempDir::new().unwrap();
        let mut app = game_at(&home, straight(""), Script::Practice);
        play_until(&mut app, 100);
        meddle(app.world_mut());
        frame(&mut app, TICK);
        session::rewind(app.world_mut(), false);
        (set(app.world_mut()).held, set(app.world_mut()).slowdown) = (false, 1);
        app.insert_resource(Settings::default());
        assert_eq!(clear(&mut app, 0), Verdict { ineligible: Some(reason), ..default() });
        assert_eq!(saved(&home), []);

        session::retry(app.world_mut());
        assert!(clear(&mut app, 0).best_time, "the next run is clean");
    }
}

#[test]
fn a_fall_a_bot_and_a_replay_set_no_record() {
    let (home, level) = (TempDir::new().unwrap(), straight(""));
    let solved = Script::Replay(tiltlab_sim::solve(level.stage, &level.source, default()).into());
    let bot = Script::Play { people: 0, bots: 1 };
    for (script, ineligible) in [(ALONE, None), (bot, Some(Reason::Bot)), (solved, Some(Reason::Replay))] {
        let mut app = game_at(&home, straight(""), script);
        finish_by(&mut app, 0, KeyCode::ArrowDown);
        assert_eq!(*app.world().resource::<Verdict>(), Verdict { ineligible, ..default() });
    }
    assert_eq!(saved(&home), []);
}

#[test]
fn a_person_who_is_home_keeps_the_record_on_quitting_before_the_others() {
    let home = TempDir::new().unwrap();
    let mut app = game_at(&home, straight(""), Script::Play { people: 2, bots: 0 });
    session::tests::key(&mut app, KeyCode::ArrowUp, bevy::input::ButtonState::Pressed);
    while session(&app).latest().frame.players[1].outcome.is_none() {
        frame(&mut app, TICK);
    }
    app.world_mut().write_message(AppExit::Success);
    frame(&mut app, Duration::ZERO);
    let held: Vec<_> = saved(&home).iter().map(|record| (record.player, record.replay.is_some())).collect();
    assert_eq!(held, [(1, true); 2]);
}

#[test]
fn two_copies_keep_the_better_record_and_those_of_other_content_and_physics() {
    let home = TempDir::new().unwrap();
    let content = straight("").source.hash();
    let old = Record { physics: PHYSICS_VERSION + 1, ..Record::new("level", content, Measure::Time, 1) };
    storage::update(&home.path().join("рекорды.ron"), |book: &mut Book| book.merge([old.clone()])).unwrap();
    let [mut quick, mut slow, mut other] =
        ["", "", "other"].map(|title| game_at(&home, straight(title), ALONE));
    assert!(clear(&mut quick, 0).best_time && clear(&mut other, 0).best_time);
    let before = saved(&home);
    clear(&mut slow, 150);
    assert_eq!((saved(&home), before.len(), &before[0]), (before.clone(), 5, &old));
    let best = |app: &App| app.world().resource::<Records>().best(&straight("").source);
    assert_eq!(best(&slow), best(&quick));
}

#[test]
fn an_unreadable_file_is_kept_and_the_record_is_saved_once_it_is_mended() {
    for text in
        ["(version: 1, records: [", "(version: 2, rows: [])", "(version: 1, records: [], recrods: [])"]
    {
        let home = TempDir::new().unwrap();
        let file = home.path().join("рекорды.ron");
        std::fs::write(&file, text).unwrap();
        let mut app = game_at(&home, straight(""), ALONE);
        assert!(clear(&mut app, 0).best_time);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text);

        std::fs::remove_file(&file).unwrap();
        session::end(app.world_mut());
        app.insert_resource(straight("next"));
        session::start(app.world_mut(), ALONE);
        clear(&mut app, 0);
        assert_eq!(saved(&home).iter().filter(|record| record.replay.is_some()).count(), 4);
    }
}

#[test]
fn a_course_with_a_tainted_floor_sets_no_record() {
    let (home, name) = (TempDir::new().unwrap(), tiltlab_level::courses().swap_remove(0).name);
    let mut app = game_at(&home, straight(""), ALONE);
    let mut attempt = |tainted: bool, score, floors| {
        super::begin_course(app.world_mut(), &name);
        for held in [tainted, false] {
            session::retry(app.world_mut());
            app.world_mut().resource_mut::<Session>().held = held;
            frame(&mut app, TICK);
        }
        let verdict = super::submit_course(app.world_mut(), &name, score, floors);
        storage::finish(app.world_mut());
        (verdict.ineligible, verdict.best_score, verdict.best_floors)
    };
    assert_eq!(attempt(false, 500, 2), (None, true, true));
    assert_eq!(attempt(true, 900, 5), (Some(Reason::TimeControls), false, false));
    assert_eq!(attempt(false, 400, 3), (None, false, true));

    let later = game_at(&home, straight(""), ALONE);
    let records = later.world().resource::<Records>();
    records.courses[&name].wait();
    assert_eq!((records.course(&name), records.round()), (Some(CourseBest { score: 500, floors: 3 }), None));
}

#[test]
fn books_merge_to_the_best_of_each_in_any_order() {
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    let keys =
        [0, 1, 2].map(|n| [Measure::Time, Measure::Score].map(|it| (ContentHash([n; 32]), it))).concat();
    for _ in 0..100 {
        let mut books = [Book::default(), Book::default()];
        let mut values = vec![Vec::new(); keys.len()];
        for _ in 0..20 {
            let (key, value) = (random.random_range(0..keys.len()), random.random_range(0..10));
            books[random.random_range(0..2)].offer(Record::new("", keys[key].0, keys[key].1, value));
            values[key].push(value);
        }
        let [mut merged, other] = books;
        merged.merge(other.records);
        for (&(content, measure), values) in keys.iter().zip(values) {
            let best = if measure == Measure::Time { values.iter().min() } else { values.iter().max() };
            assert_eq!(merged.get(content, measure).map(|record| &record.value), best);
        }
    }
}

#[test]
fn the_sample_of_format_1_opens_whole() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/records-1.ron");
    let book: Book = storage::read(&sample).unwrap();
    let values: Vec<_> =
        book.records.iter().map(|record| (&*record.name, record.measure, record.value)).collect();
    use Measure::*;
    let expected = [
        ("meadow", Time, 812),
        ("meadow", Score, 9350),
        ("环道", Lap, 1520),
        ("golf", Strokes, 19),
        ("beginner", Floors, 8),
    ];
    assert_eq!(values, expected);
    let replay = Some("1798900060000-meadow.replay".into());
    let score = Record::new("meadow", ContentHash([0x1a; 32]), Score, 9350);
    assert_eq!(book.records[1], Record { replay, player: 1, physics: 1, ..score });
}
