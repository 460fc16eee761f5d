//! One level and one list of inputs give one hash, whatever else changes.

use std::sync::Arc;

use strum::VariantArray;
use tiltlab_level::{Level, Prop, Source};

use super::scene::Dice;
use crate::{Bot, Event, IndexKind, Kernel, Method, Recorder, Replay, Setup, Simulation, Stage, StateHash};

/// A level of the tests' own, and how bots play it.
pub struct Scene {
    text: &'static str,
    players: u8,
    ticks: u32,
}

pub const WORKS: Scene = Scene { text: include_str!("data/works.ron"), players: 1, ticks: 1200 };
pub const CROWDED_WORKS: Scene = Scene { players: 8, ticks: 900, ..WORKS };
const SHAPES: Scene = Scene { text: include_str!("data/shapes.ron"), players: 3, ticks: 360 };
pub const MACHINES: Scene = Scene { text: include_str!("data/machines.ron"), players: 2, ticks: 600 };
pub const CIRCUIT: Scene = Scene { text: include_str!("data/circuit.ron"), players: 2, ticks: 1800 };
pub const HOLE: Scene = Scene { text: include_str!("data/hole.ron"), players: 2, ticks: 2400 };

pub struct Run {
    pub source: Source,
    pub stage: Arc<Stage>,
    pub replay: Replay,
    /// At tick 0 and after each.
    pub hashes: Vec<StateHash>,
    events: Vec<Event>,
}

impl Scene {
    pub fn stage(&self) -> Arc<Stage> {
        Arc::new(Stage::new(Source::from_ron(self.text).read().unwrap()))
    }

    pub fn play(&self) -> Run {
        self.play_changed(|_| ())
    }

    /// The first three players follow the route, and the rest wander.
    fn play_changed(&self, change: impl FnOnce(&mut Level)) -> Run {
        let source = Source::from_ron(self.text);
        let mut level = source.read().unwrap();
        change(Arc::make_mut(&mut level));
        let stage = Arc::new(Stage::new(level.clone()));
        let mut simulation = Simulation::new(stage.clone(), Setup::for_level(&level, self.players));
        let bot = |player| if player < 3 { Bot::new(&level, player, 7) } else { Bot::wandering(player, 7) };
        let mut bots: Vec<_> = (0..self.players).map(bot).collect();
        let mut recorder = Recorder::new(&simulation, &source);
        let (mut hashes, mut events) = (vec![simulation.hash()], Vec::new());
        for _ in 0..self.ticks {
            let inputs: Vec<_> = bots.iter_mut().map(|bot| bot.input(&simulation)).collect();
            simulation.step(&inputs);
            recorder.record(&inputs, &simulation);
            hashes.push(simulation.hash());
            events.extend(simulation.frame().events);
        }
        Run { source, stage, replay: recorder.replay(), hashes, events }
    }
}

impl Run {
    fn start(&self) -> Simulation {
        Simulation::new(self.stage.clone(), self.replay.setup())
    }

    #[track_caller]
    fn step(&self, simulation: &mut Simulation) {
        simulation.step(self.replay.inputs(simulation.tick()));
        assert_eq!(
            simulation.hash(),
            self.hashes[simulation.tick() as usize],
            "at tick {}",
            simulation.tick()
        );
    }
}

fn methods() -> Vec<Method> {
    let with_each_kernel = |&index| Kernel::VARIANTS.iter().map(move |&kernel| Method { index, kernel });
    IndexKind::VARIANTS.iter().flat_map(with_each_kernel).collect()
}

/// `scripts/test-arm64` runs the tests with "pinned" in their names.
#[test]
fn pinned_hashes() {
    // The last has enough props for the solver's cheaper settings.
    let many_props = |level: &mut Level| {
        let layer = level.props.clone();
        for floor in 1..6 {
            let raised = |&prop: &Prop| Prop { at: prop.at + glam::Vec3::Y * 6.0 * floor as f32, ..prop };
            level.props.extend(layer.iter().map(raised));
        }
    };
    let runs = [WORKS.play(), CROWDED_WORKS.play(), SHAPES.play(), SHAPES.play_changed(many_props)];
    assert_eq!(
        (crate::PHYSICS_VERSION, runs.map(|run| run.replay.hash().to_string())),
        (
            1,
            ["d98157874e0b5667", "875b0c711605fd96", "8c647668abe45ab2", "6c43282972414a18"]
                .map(String::from)
        ),
        "\nIf this machine alone differs, something is not deterministic: see docs/simulation.md.\n\
         If you changed the physics, the rules or a shape's triangles on purpose, raise PHYSICS_VERSION in \
         lib.rs, so that old replays play from their tracks. A change to the bot alone needs no new version.\n\
         Then copy the left side over the right in this test, and run scripts/test-arm64.\n"
    );
}

#[test]
fn pinned_race_and_hole() {
    assert_eq!(
        (crate::PHYSICS_VERSION, [CIRCUIT, HOLE].map(|scene| scene.play().replay.hash().to_string())),
        (1, ["0efe478b53769097", "9e7db540146a06d5"].map(String::from)),
        "\nDo as `pinned_hashes` says. The simulation drives a race's bots, so a change to them is one of the rules.\n"
    );
}

#[test]
fn the_scenes_set_off_every_element() {
    let events = [WORKS.play().events, CROWDED_WORKS.play().events].concat();
    let seen = format!("{events:?}");
    for event in ["Go", "Bumper", "Switch", "Teleport", "Respawn", "Goal", "Fall"] {
        assert!(seen.contains(event), "no {event} in {seen}");
    }
    assert!((0..5).all(|pickup| seen.contains(&format!("pickup: {pickup}"))), "{seen}");
}

#[test]
fn every_index_and_kernel_gives_the_same_hashes() {
    for run in [WORKS.play(), CROWDED_WORKS.play(), SHAPES.play(), MACHINES.play()] {
        for method in methods() {
            assert_eq!(run.replay.verify(run.stage.clone(), method), Ok(run.replay.hash()), "{method:?}");
        }
    }
}

#[test]
fn switching_in_mid_run_changes_no_hash() {
    let (methods, mut dice) = (methods(), Dice::new(5));
    for run in [CROWDED_WORKS.play(), SHAPES.play()] {
        let mut simulation = run.start();
        while simulation.tick() < run.replay.ticks() {
            simulation.set_method(methods[dice.below(methods.len())]);
            run.step(&mut simulation);
        }
    }
}

#[test]
fn a_restore_at_any_tick_changes_no_hash() {
    let mut dice = Dice::new(6);
    for run in [WORKS, CROWDED_WORKS, SHAPES, MACHINES, CIRCUIT, HOLE].map(|scene| scene.play()) {
        let mut simulation = run.start();
        while simulation.tick() < run.replay.ticks() {
            // As in a rollback: a few ticks on a wrong guess, and then the true input.
            let (snapshot, frame) = (simulation.snapshot(), simulation.frame());
            let guess = dice.point();
            simulation.run(
                1 + dice.below(4) as u32,
                crate::Input { button: guess.z > 0.0, ..crate::Input::from_stick(guess.x, guess.y) },
            );
            simulation.restore(&snapshot);
            assert_eq!(simulation.frame(), frame);
            run.step(&mut simulation);
        }
    }
}

#[test]
fn a_restore_from_far_ahead_changes_no_hash_and_keeps_the_method() {
    let run = SHAPES.play();
    let mut simulation = run.start();
    (0..150).for_each(|_| run.step(&mut simulation));
    let snapshot = simulation.snapshot();
    let tested = [IndexKind::Octree, IndexKind::Brute].map(|index| {
        simulation.set_method(Method { index, ..Method::default() });
        simulation.restore(&snapshot);
        (0..200).for_each(|_| run.step(&mut simulation));
        simulation.diagnostics().triangles_tested
    });
    assert!(tested[0] > 0 && tested[1] > 10 * tested[0], "{tested:?}");
}

#[test]
fn the_smallest_change_of_input_changes_the_hash() {
    let run = WORKS.play();
    let mut simulation = run.start();
    (0..200).for_each(|_| run.step(&mut simulation));
    let mut input = run.replay.inputs(200)[0];
    input.x ^= 1;
    simulation.step(&[input]);
    assert_ne!(simulation.hash(), run.hashes[201]);
}
