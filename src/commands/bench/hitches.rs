//! The `hitches` suite: the worst frames of a minute of play.

use std::time::{Duration, Instant};

use tiltlab_profiler::percentile;
use tiltlab_sim::{Event, Phase, TICK_HZ};

use super::render::counted;
use super::{Bench, Measured};
use crate::session::{self, Script, Session};

const NAME: &str = "the median frame";
const FRAMES: u32 = 60 * TICK_HZ;

/// How long the celebration and the results are watched before a retry.
const RESULTS_FRAMES: u32 = 4 * TICK_HZ;

/// What an event causes may be drawn up to this many frames after it.
const AFTERMATH: usize = 5;

/// These show the level for the first time and warm its shaders, so they count as loading.
const LOADING_FRAMES: usize = 3;

/// The minute begins after those, with whatever background work is still under way.
pub fn measure(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    let mut game = bench.open(bench.settings)?;
    session::start(game.app.world_mut(), Script::Play { people: 0, bots: 1 });
    (0..LOADING_FRAMES).for_each(|_| _ = game.still_frame());
    let (mut times, mut frames_over) = (Vec::new(), 0);
    let [mut pickups, mut goals, mut retries] = [(); 3].map(|()| Vec::new());
    for number in 0..FRAMES as usize {
        (bench.progress)(number as f32 / FRAMES as f32);
        let start = Instant::now();
        if frames_over == RESULTS_FRAMES {
            session::retry(game.app.world_mut());
            retries.push(number);
        }
        game.play_frame();
        times.push(start.elapsed());
        let frame = &game.app.world().resource::<Session>().latest().frame;
        frames_over = if frame.phase == Phase::Over { frames_over + 1 } else { 0 };
        for event in &frame.events {
            match event {
                Event::Pickup { .. } => pickups.push(number),
                Event::Finished { .. } => goals.push(number),
                _ => {}
            }
        }
    }
    let median = percentile(times.iter().copied(), 50);
    let row = |metric, times: Vec<Duration>, percent| {
        (!times.is_empty()).then(|| counted(metric, "ms", NAME, [median, percentile(times, percent)]))
    };
    let after = |events: &[usize]| {
        events.iter().flat_map(|&number| times[number..].iter().take(AFTERMATH)).copied().collect()
    };
    let rows = [
        row("worst_frame", times.clone(), 100),
        row("frame_p99", times.clone(), 99),
        row("worst_at_pickup", after(&pickups), 100),
        row("worst_at_finish", after(&goals), 100),
        row("worst_at_retry", after(&retries), 100),
    ];
    Ok(rows.into_iter().flatten().collect())
}
