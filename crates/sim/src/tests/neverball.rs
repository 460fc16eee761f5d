//! Neverball's levels, where they are installed. Without them these tests say so and check nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec3, vec3};
use rapier3d::parry::bounding_volume::Aabb;
use rayon::prelude::*;
use tiltlab_level::{Level, Loaded, MoverId, Place, Progress, Waypoint, neverball};

use super::scene::waypoint;
use crate::stage::place;
use crate::*;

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
            let triangles: Vec<_> = place(level, object, &level.meshes[object.mesh].triangles).collect();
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

/// Has the bot follow a route of ours, and saves, opens and verifies the replay on the level as it is stored.
/// Gives the frames of that replay.
fn finish(path: &Path, route: Vec<Waypoint>) -> Vec<Frame> {
    let Loaded { level, source, .. } = load(path);
    let routed = Stage::new(Arc::new(Level { route, ..(*level).clone() }));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.replay");
    solve(Arc::new(routed), &source, Method::default()).save(&file, &source).unwrap();

    let (replay, source) = Replay::open(&file).unwrap();
    let stage = Arc::new(Stage::new(source.read().unwrap()));
    assert_eq!(replay.verify(stage.clone(), Method::default()), Ok(replay.hash()));
    let frames = super::replays::frames(&replay, &stage);
    let last = &frames[frames.len() - 1];
    assert_eq!(replay.outcome(), Some(Outcome::Goal), "tick {}: {:?}", last.tick, last.players);
    frames
}

fn count(frames: &[Frame], wanted: impl Fn(&Event) -> bool) -> usize {
    frames.iter().flat_map(|frame| &frame.events).filter(|event| wanted(event)).count()
}

#[test]
fn the_first_level_is_finished_with_the_coins_that_it_asks_for() {
    let Some(data) = data_folder() else { return };
    let centre = [(1.5, -8.5), (0.5, -8.5), (0.5, -9.5), (1.5, -9.5)];
    let near_corner = [(1.5, -3.5), (3.5, -3.5), (4.5, -3.5), (4.5, -4.5)];
    let far_corner = [(4.5, -13.5), (4.5, -14.5), (3.5, -14.5), (1.5, -14.5)];
    let route =
        [near_corner, centre, far_corner].concat().into_iter().map(|(x, z)| waypoint(vec3(x, 0.0, z), 3.0));
    let frames = finish(&data.join("map-easy/easy.sol"), route.collect());
    assert_eq!(count(&frames, |event| matches!(event, Event::Pickup { .. })), 10);
}

#[test]
fn a_level_is_finished_by_riding_its_platform_out_to_a_coin_and_back() {
    let Some(data) = data_folder() else { return };
    // The platform passes a gap in the kerb on each side.
    let [near_gap, far_gap, coin, on] = [(-2.0, -6.6), (-2.0, -11.5), (-5.0, -9.0), (0.0, -14.0)]
        .map(|(x, z)| waypoint(vec3(x, 0.0, z), 3.0));
    let aboard = Waypoint { place: Place { at: Vec3::Y, mover: Some(MoverId(0)) }, ..coin };
    let within = |range, waypoint| Waypoint { wait_within: Some(range), ..waypoint };
    let route = vec![
        waypoint(vec3(0.0, 0.0, -4.0), 3.0),
        near_gap,
        within(2.9, aboard),
        within(0.1, coin),
        aboard,
        within(3.0, far_gap),
        waypoint(vec3(-2.5, 0.0, -13.5), 2.0),
        on,
    ];
    let frames = finish(&data.join("map-easy/mover.sol"), route);
    assert!(frames.iter().any(|frame| frame.players[0].grounded && frame.players[0].at().x < -4.8));
}

#[test]
fn a_level_is_finished_through_a_timed_switch_and_four_teleporters() {
    let Some(data) = data_folder() else { return };
    let rooms = (0..5).map(|room| vec3(1.5 + 4.0 * room as f32, room as f32, 0.0));
    let dash = rooms.flat_map(|room| [-1.5, -4.5].map(|z| waypoint(room.with_z(z), 8.0))).skip(1);
    // The first barrier takes a second to sink.
    let route =
        [waypoint(vec3(1.5, 0.0, -1.5), 1.2), waypoint(vec3(1.5, 0.0, -2.0), 1.2)].into_iter().chain(dash);
    let frames = finish(&data.join("map-medium/timer.sol"), route.collect());
    assert!(count(&frames, |event| matches!(event, Event::Switch { on: true, .. })) > 0);
    assert_eq!(count(&frames, |event| matches!(event, Event::Teleport { .. })), 4);
}
