//! Neverball's levels, where they are installed. Without them these tests say so and check nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rayon::prelude::*;
use tiltlab_level::{Level, Loaded, MoverId, Progress, neverball};

use crate::stage::placed_triangles;
use crate::{Bot, READY_TICKS, Setup, Simulation, Stage, TICK_HZ};

/// The folder that holds the `map-*` folders.
fn data_folder() -> Option<PathBuf> {
    let level = neverball::installed_sets().into_iter().flat_map(|set| set.levels).next();
    let folder = level.and_then(|level| Some(level.parent()?.parent()?.to_owned()));
    if folder.is_none() {
        eprintln!("Neverball is not installed, so its levels were not played");
    }
    folder
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn load(path: &Path) -> Loaded {
    tiltlab_level::load(path, &Progress::default()).unwrap()
}

/// A convex solid, as the planes of its triangles.
struct Lump {
    mover: Option<MoverId>,
    bounds: Aabb,
    triangles: Vec<[Vec3; 3]>,
}

impl Lump {
    fn all(level: &Level) -> Vec<Self> {
        let lumps = level.objects.iter().filter(|object| object.solid).map(|object| {
            let triangles: Vec<_> = placed_triangles(level, object).collect();
            let bounds = Aabb::from_points(triangles.as_flattened().iter().copied());
            Self { mover: object.mover, bounds, triangles }
        });
        lumps.collect()
    }

    fn holds(&self, point: Vec3) -> bool {
        self.bounds.contains_local_point(point)
            && self.triangles.iter().all(|&[a, b, c]| (b - a).cross(c - a).normalize().dot(point - a) < 0.0)
    }
}

/// Wanders for twenty seconds, and says where the ball's centre got inside a solid, if it did.
fn wander(path: &Path) -> Option<String> {
    let level = load(path).level;
    let lumps = Lump::all(&level);
    let mut simulation = Simulation::new(Arc::new(Stage::new(level)), Setup { players: 1, respawn: true });
    let mut bot = Bot::wandering(0, 1);
    while simulation.tick() < READY_TICKS + 20 * TICK_HZ {
        simulation.step(&[bot.input(&simulation)]);
        let (player, movers) = (&simulation.state.players[0], &simulation.state.movers);
        let inside = |lump: &Lump| {
            let motion = movers.motion(lump.mover);
            lump.holds(
                motion.map_or(player.position, |motion| motion.to.inverse_transform_point(player.position)),
            )
        };
        if player.is_playing() && lumps.iter().any(inside) {
            return Some(format!("{}: tick {} at {}", path.display(), simulation.tick(), player.position));
        }
    }
    None
}

#[test]
fn wandering_never_leaves_the_ball_inside_a_solid() {
    let Some(data) = data_folder() else { return };
    // The backdrops are in the same format, but are not levels.
    let holds_levels = |name: &str| name.starts_with("map-") && name != "map-back";
    let maps = entries(&data).filter(|folder| holds_levels(&folder.file_name().unwrap().to_string_lossy()));
    let levels: Vec<_> = maps
        .flat_map(|folder| entries(&folder))
        .filter(|file| file.extension() == Some("sol".as_ref()))
        .collect();
    let faults: Vec<_> = levels.par_iter().filter_map(|level| wander(level)).collect();
    println!("wandered in {} levels", levels.len());
    assert!(!levels.is_empty() && faults.is_empty(), "{faults:#?}");
}
