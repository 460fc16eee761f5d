//! From pairs of blocks to a difference and its confidence interval.
//!
//! Frames in a row are not independent: a busy or hot machine slows many together. So a whole block gives one
//! number, each pair of blocks gives one difference, and the interval is Student's over those differences.

/// Student's t for a two-sided 99% interval, from one degree of freedom. "Measure all" makes several
/// comparisons at once, and at 95% one in three of its charts would show a difference that isn't there.
const T_99: [f64; 10] = [63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169];

/// The limit of [`T_99`].
const Z_99: f64 = 2.5758;

/// In milliseconds a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub baseline: f64,
    pub ours: f64,
    /// With 99% confidence, the true difference is within this of `ours - baseline`.
    pub margin: f64,
}

impl Estimate {
    /// Each pair holds the baseline's frame times and ours, over the same ticks. `None` if fewer than two pairs
    /// have times on both sides.
    pub fn from_pairs(pairs: impl IntoIterator<Item = [Vec<f64>; 2]>) -> Option<Self> {
        let whole = pairs.into_iter().filter(|pair| pair.iter().all(|block| !block.is_empty()));
        let pairs: Vec<_> = whole.map(|pair| pair.map(typical)).collect();
        let (count, freedom) = (pairs.len() as f64, pairs.len().checked_sub(1).filter(|&left| left > 0)?);
        let [baseline, ours] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / count);
        let squares: f64 = pairs.iter().map(|[a, b]| (b - a - (ours - baseline)).powi(2)).sum();
        Some(Self { baseline, ours, margin: student(freedom) * (squares / freedom as f64 / count).sqrt() })
    }

    pub fn difference(&self) -> f64 {
        self.ours - self.baseline
    }

    /// Above 1 if ours is faster.
    pub fn ratio(&self) -> f64 {
        self.baseline / self.ours
    }

    pub fn is_measurable(&self) -> bool {
        self.difference().abs() > self.margin
    }

    /// The ends of the interval, as shares of the baseline. Negative is faster.
    pub fn interval(&self) -> [f64; 2] {
        [-self.margin, self.margin].map(|end| (self.difference() + end) / self.baseline)
    }
}

/// The mean without the slowest fifth, where the operating system's interruptions land.
fn typical(mut block: Vec<f64>) -> f64 {
    block.sort_by(f64::total_cmp);
    block.truncate(block.len() - block.len() / 5);
    block.iter().sum::<f64>() / block.len() as f64
}

/// Past the table, the first terms of the expansion about the normal distribution are within 0.4%.
fn student(freedom: usize) -> f64 {
    let (z, n) = (Z_99, freedom as f64);
    let expansion =
        z + (z.powi(3) + z) / (4.0 * n) + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * n * n);
    T_99.get(freedom - 1).copied().unwrap_or(expansion)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Eight pairs in ABBA order, on a machine whose speed wanders and drifts, with a hiccup now and then.
    fn trial(seed: u64, ours_over_baseline: f64) -> Estimate {
        let mut state = seed;
        let mut unit = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 11) as f64 / (1_u64 << 53) as f64
        };
        let (mut wander, mut drift) = (0.0, 1.0);
        let pairs = (0..8).map(|pair| {
            let scene = 10.0 + 10.0 * unit();
            let mut blocks = [Vec::new(), Vec::new()];
            for side in [pair % 2, 1 - pair % 2] {
                for _ in 0..25 {
                    wander = 0.9 * wander + 0.03 * (unit() - 0.5);
                    drift += 0.0003;
                    let hiccup = if unit() < 0.03 { 30.0 * unit() } else { 0.0 };
                    let cost = scene * [1.0, ours_over_baseline][side];
                    blocks[side].push(cost * (drift + wander + 0.1 * unit()) + hiccup);
                }
            }
            blocks
        });
        Estimate::from_pairs(pairs).unwrap()
    }

    #[test]
    fn a_setting_compared_with_itself_shows_no_difference() {
        let false_alarms =
            |seeds: std::ops::Range<u64>| seeds.filter(|&seed| trial(seed, 1.0).is_measurable()).count();
        assert!(false_alarms(0..10) <= 1);
        assert!(false_alarms(0..2000) <= 40);
    }

    #[test]
    fn a_planted_difference_is_found_and_lies_in_its_interval() {
        for planted in [0.25, 0.9, 1.1] {
            let trials: Vec<_> = (0..100).map(|seed| trial(seed, planted)).collect();
            assert!(
                trials.iter().all(|found| found.is_measurable() && (found.ratio() > 1.0) == (planted < 1.0))
            );
            let holds = |[low, high]: [f64; 2]| (low..high).contains(&(planted - 1.0));
            assert!(trials.iter().filter(|found| holds(found.interval())).count() >= 95);
        }
    }

    #[test]
    fn the_interval_is_students() {
        let found = Estimate::from_pairs([9.0, 8.0, 7.0].map(|ours| [vec![10.0], vec![ours]])).unwrap();
        assert_eq!((found.baseline, found.ours), (10.0, 8.0));
        assert!((found.margin - 9.925 / 3_f64.sqrt()).abs() < 1e-9);
        for (freedom, tabled) in [(11, 3.106), (30, 2.750), (120, 2.617)] {
            assert!((student(freedom) / tabled - 1.0).abs() < 0.004);
        }
        assert_eq!(Estimate::from_pairs([[vec![1.0], vec![2.0]], [vec![1.0], vec![]]]), None);
    }
}
