//! Timing rivals in turn, so that whatever else the machine does falls on all of them alike.

use std::time::{Duration, Instant};

const MOST_ROUNDS: usize = 60;

/// One run of a workload, which gives the time of each of its laps and leaves its set-up out of them.
pub type Rival<'a> = &'a mut dyn FnMut() -> Vec<Duration>;

/// Runs the rivals in turn at least `rounds` times and for about `budget`, and gives each one's seconds.
///
/// Noise only ever adds time, so each lap counts at its quickest. Laps are short enough for most of them to
/// run uninterrupted at least once, even on a busy machine.
pub fn race<const N: usize>(rounds: usize, budget: Duration, mut rivals: [Rival; N]) -> [f64; N] {
    let start = Instant::now();
    let mut best = rivals.each_mut().map(|rival| rival());
    for round in 1..MOST_ROUNDS {
        if round >= rounds && start.elapsed() > budget {
            break;
        }
        for (rival, best) in rivals.iter_mut().zip(&mut best) {
            best.iter_mut().zip(rival()).for_each(|(best, lap)| *best = lap.min(*best));
        }
    }
    best.map(|laps| laps.iter().sum::<Duration>().as_secs_f64())
}

/// The time that `work` takes, not counting the drop of its result.
pub fn lap<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _result = std::hint::black_box(work());
    start.elapsed()
}
