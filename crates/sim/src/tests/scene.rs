//! Small levels built in code, and ways to run them.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, vec3};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use tiltlab_level::*;

use crate::{Event, Input, PlayerFrame, READY_TICKS, Setup, Simulation, Stage};

pub const FORWARD: Input = Input { x: 0, y: 127, button: false };
pub const CENTRED: Input = Input { x: 0, y: 0, button: false };

/// Nothing but a start at the origin, with no time limit and a long way to fall.
pub fn void() -> Level {
    let rules = Rules { seconds: None, fall_out: -500.0, ..Rules::default() };
    Level { rules, starts: vec![Start::default()], ..Level::default() }
}

/// A floor at height 0, 800 units across.
pub fn plain() -> Level {
    let mut level = void();
    block(&mut level, vec3(-400.0, -1.0, -400.0), vec3(400.0, 0.0, 400.0), None);
    level
}

pub fn block(level: &mut Level, min: Vec3, max: Vec3, mover: Option<MoverId>) {
    turned_block(level, (min + max) / 2.0, max - min, Quat::IDENTITY, mover);
}

pub fn turned_block(level: &mut Level, centre: Vec3, size: Vec3, rotation: Quat, mover: Option<MoverId>) {
    let corner = |bits: u32| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let transform = Affine3A::from_scale_rotation_translation(size, rotation, centre);
    solid(level, (0..8).map(corner).collect(), &faces, transform, mover);
}

/// A rectangle with no thickness, facing +Z.
pub fn sheet(level: &mut Level, half_size: f32, mover: Option<MoverId>) {
    let corners =
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| vec3(x, y, 0.0) * half_size);
    solid(level, corners.into(), &[[0, 1, 2, 3]], Affine3A::IDENTITY, mover);
}

fn solid(
    level: &mut Level,
    positions: Vec<Vec3>,
    quads: &[[u32; 4]],
    transform: Affine3A,
    mover: Option<MoverId>,
) {
    let triangles = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let mesh = MeshId::push(&mut level.meshes, Mesh { positions, triangles, ..Mesh::default() });
    level.objects.push(Object { mesh, material: None, solid: true, transform, mover });
}

/// A mover that goes round a ring of positions, rotations and seconds to the next.
pub fn mover(level: &mut Level, ease: Ease, ring: &[(Vec3, Quat, f32)]) -> Option<MoverId> {
    let first = level.keys.len() as u32;
    for (index, &(position, rotation, seconds)) in (1..).zip(ring) {
        let next = KeyId(first + index % ring.len() as u32);
        level.keys.push(Key { position, rotation, carrier: None, next, seconds, ease, running: true });
    }
    Some(MoverId::push(&mut level.movers, Mover::keyed(KeyId(first), KeyId(first))))
}

/// A mover that only slides, round a ring of positions and seconds to the next.
pub fn slider(level: &mut Level, ease: Ease, ring: &[(Vec3, f32)]) -> Option<MoverId> {
    let ring: Vec<_> = ring.iter().map(|&(position, seconds)| (position, Quat::IDENTITY, seconds)).collect();
    mover(level, ease, &ring)
}

/// A mover that turns steadily about an axis through `at`, in radians/s.
pub fn spinner(level: &mut Level, at: Vec3, axis: Vec3, rate: f32) -> Option<MoverId> {
    let third = std::f32::consts::TAU / 3.0;
    mover(
        level,
        Ease::Linear,
        &[0.0, 1.0, 2.0].map(|n| (at, Quat::from_axis_angle(axis, n * third), third / rate)),
    )
}

pub fn fixed(at: Vec3) -> Place {
    Place { at, mover: None }
}

pub fn waypoint(at: Vec3, speed: f32) -> Waypoint {
    Waypoint { place: fixed(at), speed, wait_within: None }
}

pub fn pad(at: Vec3) -> Pad {
    Pad { place: fixed(at), radius: 1.0, height: 2.0 }
}

pub fn pickup(at: Vec3, kind: PickupKind) -> Pickup {
    Pickup { place: fixed(at), radius: 0.3, kind }
}

pub fn prop(shape: PropShape, at: Vec3) -> Prop {
    Prop { shape, at, rotation: Quat::IDENTITY, velocity: Vec3::ZERO, material: MaterialId(0) }
}

pub fn stage(level: Level) -> Arc<Stage> {
    Arc::new(Stage::new(Arc::new(level)))
}

/// A run for one player, at "go".
pub fn go(level: Level) -> Simulation {
    go_with(level, 1)
}

pub fn go_with(level: Level, players: u8) -> Simulation {
    go_on(&stage(level), players)
}

pub fn go_on(stage: &Arc<Stage>, players: u8) -> Simulation {
    let mut simulation = Simulation::new(stage.clone(), Setup { players, respawn: players > 1 });
    simulation.run(READY_TICKS, CENTRED);
    simulation
}

impl Simulation {
    /// Steps with one input for every player, and gives the events that the rules made.
    pub(crate) fn run(&mut self, ticks: u32, input: Input) -> Vec<Event> {
        let mut events = self.hear(ticks, input);
        events.retain(|event| !matches!(event, Event::Impact { .. }));
        events
    }

    /// The same, with the impacts.
    pub(crate) fn hear(&mut self, ticks: u32, input: Input) -> Vec<Event> {
        let step = |_| {
            self.step(&[input; 8]);
            self.state.events.clone()
        };
        (0..ticks).flat_map(step).collect()
    }

    /// The first player's ball after each of some ticks.
    pub(crate) fn watch(&mut self, ticks: u32, input: Input) -> Vec<PlayerFrame> {
        let step = |_| {
            self.step(&[input]);
            self.ball()
        };
        (0..ticks).map(step).collect()
    }

    pub(crate) fn throw(&mut self, player: usize, from: Vec3, velocity: Vec3) {
        self.state.players[player].jump_to(from);
        self.state.players[player].velocity = velocity;
    }

    pub(crate) fn ball(&self) -> PlayerFrame {
        self.state.players[0].frame()
    }
}

impl PlayerFrame {
    pub(crate) fn at(&self) -> Vec3 {
        self.ball.pose.translation
    }
}

#[track_caller]
pub fn assert_near(found: f32, wanted: f32, share: f32) {
    assert!((found - wanted).abs() <= wanted.abs() * share, "{found} is not within {share} of {wanted}");
}

pub struct Dice(Pcg32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::new(seed, 0))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u32() as f32 / u32::MAX as f32)
    }

    /// In the cube from -1 to 1.
    pub fn point(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-1.0, 1.0)))
    }

    pub fn direction(&mut self) -> Vec3 {
        self.point().normalize_or(Vec3::X)
    }
}
