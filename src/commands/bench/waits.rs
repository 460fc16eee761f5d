//! The `waits` suite: what a player waits for, and the heaviest frames, beside an ordinary frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use tiltlab_profiler::percentile;
use tiltlab_sim::{MAX_PLAYERS, Outcome, TICK_HZ, ready_ticks};

use super::loading::draw_until_idle;
use super::render::counted;
use super::{Bench, Measured};
use crate::loading::{self, CurrentLevel};
use crate::offscreen::Offscreen;
use crate::quality::Quality;
use crate::session::{self, Script};
use crate::settings::{Assignment, Settings};
use crate::ui::TitleMenu;

const NAME: &str = "a frame of play";

/// Each is changed to and back from.
const SWITCHES: [&str; 13] = [
    "collision=bvh",
    "kernel=scalar",
    "texture_dedup=off",
    "texture_packing=off",
    "batching=off",
    "lod=off",
    "culling=stock",
    "preset=stock",
    "far_plane=200",
    "render_scale=50",
    "backdrop=baked",
    "shading=simple",
    "shading=full",
];

const BOT: Script = Script::Play { people: 0, bots: 1 };

/// For the median of a kind of frame.
const FRAMES: usize = 40;

/// A replay is sought to these shares of its length, in this order.
const SEEKS: [f32; 5] = [0.9, 0.1, 0.5, 0.45, 0.99];

pub fn measure(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    let start = Instant::now();
    let game = &mut bench.open(bench.settings)?;
    game.play_frame();
    let mut times = vec![("start_up".to_string(), start.elapsed())];
    let mut note = |metric: &str, time| times.push((metric.into(), time));

    let ordinary = frame_of(game, BOT);
    note("retry", wait(game, session::retry));
    note("reload", wait(game, |world| loading::start(world, bench.level.into(), BOT)));
    note("eight_balls_frame", frame_of(game, Script::Play { people: 0, bots: MAX_PLAYERS as u8 }));
    note("four_views_frame", frame_of(game, Script::Demo { views: 4, balls: MAX_PLAYERS as u8 }));

    session::start(game.app.world_mut(), BOT);
    for (done, switch) in SWITCHES.into_iter().enumerate() {
        (bench.progress)(done as f32 / SWITCHES.len() as f32);
        let changed = bench.with(switch);
        let is_simple = game.app.world().resource::<Quality>().simple_shading;
        let in_force = if is_simple { "shading=simple" } else { "shading=full" };
        if changed != *bench.settings && switch != in_force {
            game.settle();
            note(switch, wait(game, |world| world.insert_resource(changed)));
            game.settle();
            note(
                &format!("back from {switch}"),
                wait(game, |world| world.insert_resource(bench.settings.clone())),
            );
        }
    }

    let current = game.app.world().resource::<CurrentLevel>();
    let replay =
        Arc::new(tiltlab_sim::solve(current.stage.clone(), &current.source, bench.settings.method()));
    session::start(game.app.world_mut(), Script::Replay(replay.clone()));
    game.settle();
    let seek = |share| wait(game, |world| session::scrub(world, (share * replay.ticks() as f32) as u32));
    note("worst_replay_seek", SEEKS.map(seek).into_iter().max().unwrap_or_default());

    for budget in ["effects_budget=4000", "effects_budget=20000"] {
        game.app.insert_resource(bench.with(budget));
        session::start(game.app.world_mut(), BOT);
        // A second after the run's end, the confetti is all in the air.
        game.skip(replay.ticks() + TICK_HZ);
        if replay.outcome() == Some(Outcome::Goal) {
            note(&format!("{budget} frame"), median_frame(game));
        }
    }
    game.app.insert_resource(bench.settings.clone());

    note("title_menu", wait(game, TitleMenu::open));
    note("title_menu_frame", median_frame(game));
    let row = |(metric, time): (String, Duration)| {
        counted(&metric, "ms", NAME, [ordinary, time].map(|time| time.as_secs_f64() * 1e3))
    };
    Ok(times.into_iter().map(row).collect())
}

impl Bench<'_> {
    fn with(&self, assignment: &str) -> Settings {
        let mut settings = self.settings.clone();
        assignment.parse::<Assignment>().expect("it is one of the suite's own").apply(&mut settings);
        settings
    }
}

/// From a change until a frame has been drawn with nothing left to load or bring into force.
fn wait(game: &mut Offscreen, change: impl FnOnce(&mut World)) -> Duration {
    let start = Instant::now();
    change(game.app.world_mut());
    game.still_frame();
    draw_until_idle(game, Offscreen::still_frame).0 - start
}

fn frame_of(game: &mut Offscreen, script: Script) -> Duration {
    session::start(game.app.world_mut(), script);
    game.skip(ready_ticks(game.app.world().resource::<CurrentLevel>().level().mode));
    median_frame(game)
}

fn median_frame(game: &mut Offscreen) -> Duration {
    game.settle();
    Duration::from_secs_f64(percentile((0..FRAMES).map(|_| game.play_frame()), 50) / 1e3)
}
