//! How the cost of a ball query grows with the area of the stage.

use std::hint::black_box;
use std::time::Duration;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use rapier3d::math::Vector;
use tiltlab_collision::{Method, Surface, Tuning};

use super::Row;
use super::stopwatch::{lap, race};

/// Sides of the two terrains, in quads of one unit: 100,352 and 1,002,528 triangles.
const SIDES: [u16; 2] = [224, 708];
const RADIUS: f32 = 0.5;
/// Balls are dropped all over the terrain, and each rolls this many ticks at 12 units/s.
const BALLS: usize = 400;
const TICKS: u16 = 60;
const STEP: f32 = 0.2;

/// The octree's ball query on rolling terrain (`baseline`), and on ten times as much of it (`ours`). A ratio
/// above 0.5 means that it grew less than twofold.
pub fn area_scaling() -> Row {
    let [small, large] = SIDES.map(Terrain::new);
    let seconds = race(3, Duration::from_millis(500), [&mut || small.roll(), &mut || large.roll()]);
    let queries = BALLS * usize::from(TICKS);
    Row::per_query("query_at_10x_area", "octree, a tenth of the area", seconds, queries)
}

struct Terrain {
    surface: Surface,
    centres: Vec<Vector>,
}

fn ground(x: f32, z: f32) -> Vector {
    Vector::new(x, 1.5 * libm::sinf(x * 0.21) * libm::cosf(z * 0.17), z)
}

impl Terrain {
    fn new(side: u16) -> Self {
        let quad = |(x, z): (u16, u16)| {
            let [a, b, c, d] =
                [(x, z), (x, z + 1), (x + 1, z + 1), (x + 1, z)].map(|(x, z)| ground(x.into(), z.into()));
            [[a, b, c], [a, c, d]]
        };
        let triangles: Vec<_> =
            (0..side).flat_map(|x| (0..side).map(move |z| (x, z))).flat_map(quad).collect();

        let mut dice = Pcg32::seed_from_u64(0);
        let mut share = || dice.next_u32() as f32 / u32::MAX as f32;
        let run = STEP * f32::from(TICKS);
        let mut centres = Vec::new();
        for _ in 0..BALLS {
            let [x, z] = [share(), share()].map(|share| run + share * (f32::from(side) - 2.0 * run));
            let (sin, cos) = libm::sincosf(share() * std::f32::consts::TAU);
            let along = (0..TICKS).map(|tick| f32::from(tick) * STEP);
            centres.extend(along.map(|along| ground(x + sin * along, z + cos * along) + Vector::Y * RADIUS));
        }
        Self { surface: Surface::new(&triangles, Tuning::for_ball(RADIUS)), centres }
    }

    fn roll(&self) -> Vec<Duration> {
        let query = |&centre| {
            black_box(&self.surface.ball_contacts(centre, RADIUS, STEP, Method::default()));
        };
        self.centres.chunks(TICKS.into()).map(|path| lap(|| path.iter().for_each(query))).collect()
    }
}
