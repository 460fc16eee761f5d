//! The effects over a real simulation, and then in the whole game.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_resource::PipelineCache;
use tiltlab_sim::{Event, Input, Outcome, READY_TICKS, Setup, Simulation, TICK_HZ};

use super::Effects;
use super::scatter::State;
use super::spectacle::{Moment, Spectacle};
use crate::loading::Prepared;
use crate::offscreen::Offscreen;
use crate::session::{self, Script, Session};
use crate::settings::{EffectsBudget, Settings};

const GOAL: Event = Event::Finished { player: 0, outcome: Outcome::Goal };

/// The bot ploughs through a heap and a banana to the goal.
const ALLEY: &str = "Floor(size: (40, 60)), Start(), Banana(at: (0, 0, -3)),
    Heap(at: (0, 0, -7), layers: 4, step: (0.42, 0.4, 0.42), with: [Crate(size: (0.4, 0.4, 0.4), scatter: true)]),
    Waypoint(at: (0, 0, -12), speed: 12), Goal(at: (0, 0, -12))";

fn level(elements: &str) -> Prepared {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.ron");
    std::fs::write(&path, format!("Level(elements: [{elements}, Goal(at: (0, 90, 0))])")).unwrap();
    Prepared::load(&path, &default(), &default()).unwrap()
}

struct Run {
    simulation: Simulation,
    spectacle: Spectacle,
    budget: usize,
    ticks_a_frame: u32,
    stick: Input,
}

impl Run {
    fn new(elements: &str, budget: usize) -> Self {
        let stage = level(elements).current.stage;
        let simulation = Simulation::new(stage.clone(), Setup::for_level(stage.level(), 1));
        let mut run =
            Self { simulation, spectacle: Spectacle::new(stage), budget, ticks_a_frame: 1, stick: default() };
        run.show(&[]);
        run
    }

    fn show(&mut self, events: &[Event]) -> bool {
        let frame = &self.simulation.frame();
        let moment = Moment { frame, seconds: frame.tick as f32 / TICK_HZ as f32, viewed: 0..1 };
        let changed = self.spectacle.advance(&moment, events, self.budget);
        let bodies = self.spectacle.physics.as_ref().map_or(0, |physics| physics.loose_bodies().count());
        assert!(bodies == self.spectacle.bodies() && bodies <= self.budget, "{bodies} of {}", self.budget);
        changed
    }

    /// Returns the most bodies that there were.
    fn play(&mut self, seconds: f32) -> usize {
        let frames = (0..(seconds * TICK_HZ as f32) as u32 / self.ticks_a_frame).map(|_| {
            let mut events = Vec::new();
            for _ in 0..self.ticks_a_frame {
                self.simulation.step(&[self.stick]);
                events.extend(self.simulation.frame().events);
            }
            self.show(&events);
            self.spectacle.bodies()
        });
        frames.max().unwrap()
    }

    fn bits(&self) -> Vec<Vec3> {
        self.spectacle.bits.iter().map(|bit| bit.place.translation).collect()
    }

    fn scenery(&self) -> Vec<Vec3> {
        self.spectacle.scatter.pieces.iter().map(|piece| piece.place.translation).collect()
    }
}

#[test]
fn confetti_comes_to_lie_on_the_stage_at_any_frame_rate_and_then_leaves_nothing() {
    for ticks_a_frame in [1, 2, 4] {
        let mut run =
            Run { ticks_a_frame, ..Run::new("Floor(size: (60, 60), thickness: 0.01), Start()", 200) };
        run.show(&[GOAL]);
        assert!(run.play(8.0) >= 190);
        assert!(run.bits().len() > 100);
        // Some land on the ball.
        for bit in run.spectacle.bits.iter().filter(|bit| bit.place.translation.xz().length() > 0.6) {
            let (height, face) = (bit.place.translation.y, bit.place.rotation * Vec3::Y);
            assert!(
                (0.0..0.04).contains(&height) && face.y.abs() > 0.99,
                "{height} {face} at {ticks_a_frame}"
            );
        }
        run.play(5.0);
        assert!(run.spectacle.physics.is_none());
        run.simulation.step(&[run.stick]);
        assert!(!run.show(&[]), "there is nothing to draw again");
    }
}

#[test]
fn a_rolling_ball_sweeps_confetti_aside_and_not_through_the_floor() {
    let mut run = Run::new("Floor(size: (60, 60)), Start()", 600);
    run.show(&[Event::Lap { player: 0, lap: 2 }; 6]);
    run.play(5.5);
    let before = run.bits();
    run.stick = Input::from_stick(0.0, 1.0);
    run.play(1.2);
    let moved = before.iter().zip(run.bits()).filter(|(before, after)| before.distance(*after) > 0.2);
    assert!(moved.clone().count() > 10);
    for (before, after) in moved {
        assert!(before.x.abs() < 0.7 && after.y > 0.0, "{before} to {after}");
    }
}

#[test]
fn bodies_ride_a_mover_that_sets_off_after_they_have_settled() {
    let lift =
        "Start(), Moving(keys: [(wait: 3.2, seconds: 2), (at: (3, 2, 0), wait: 9, seconds: 2)], with: [
        Floor(size: (40, 40))]), Crate(at: (8, 0, 0), scatter: true)";
    let mut run = Run::new(lift, 200);
    run.show(&[Event::Lap { player: 0, lap: 2 }]);
    run.play(4.4);
    let before = [run.bits(), run.scenery()].concat();
    run.play(3.0);
    let after = [run.bits(), run.scenery()].concat();
    assert!(before.len() == after.len() && after.len() > 20);
    let carried =
        before.iter().zip(&after).filter(|&(from, to)| to.distance(from + Vec3::new(3.0, 2.0, 0.0)) < 0.3);
    assert!(carried.count() >= after.len() - 2, "{before:?} {after:?}");
    assert!(run.scenery()[0].distance(Vec3::new(11.0, 2.5, 0.0)) < 0.3);
}

#[test]
fn a_conveyor_carries_scenery() {
    let belt = "Floor(size: (4, 4)), Start(), Conveyor(at: (20, 0, 0), size: (4, 30), speed: 3), Crate(at: (20, 0, 5), scatter: true)";
    let mut run = Run::new(belt, 10);
    run.play(3.0);
    assert!(run.scenery()[0].distance(Vec3::new(20.0, 0.5, -3.7)) < 0.5, "{:?}", run.scenery());
}

#[test]
fn scenery_costs_nothing_until_it_is_hit_or_once_it_has_fallen_and_none_is_left_in_the_air() {
    let alley = "Floor(size: (200, 200)), Start(),
        Heap(at: (0, 0, -7), layers: 4, step: (0.42, 0.4, 0.42), with: [Crate(size: (0.4, 0.4, 0.4), scatter: true)]),
        Rack(at: (0, 0, -10), rows: 3, spacing: 0.4, with: [Pin(radius: 0.14, height: 0.8, scatter: true)]),
        Heap(at: (0, 0, -13), layers: 2, step: (0.4, 0.29, 0.4), with: [Ball(radius: 0.2, scatter: true)])";
    for (budget, least_moved) in [(100, 25), (12, 10)] {
        let mut run = Run::new(alley, budget);
        let stacked = run.scenery();
        assert_eq!(run.play(READY_TICKS as f32 / TICK_HZ as f32 + 1.0), 0);
        run.stick = Input::from_stick(0.0, 1.0);
        assert!(run.play(1.5) >= least_moved && run.spectacle.clatter.is_some());
        run.stick = default();
        run.play(12.0);
        assert!(run.spectacle.physics.is_none());
        let moved = stacked.iter().zip(run.scenery()).filter(|(before, after)| before.distance(*after) > 0.5);
        assert!(moved.count() >= least_moved);
        let left = run.spectacle.scatter.pieces.iter().filter(|piece| piece.state == State::Standing);
        assert!(left.clone().count() >= budget.min(stacked.len()));
        assert!(left.clone().all(|piece| (0.1..0.7).contains(&piece.place.translation.y)));
    }
}

#[test]
fn the_budget_is_used_and_never_exceeded_even_as_it_changes() {
    for budget in [0, 1, 7, 40, 300] {
        let mut run = Run { stick: Input::from_stick(0.0, 1.0), ..Run::new(ALLEY, budget) };
        run.play(3.0);
        run.show(&[GOAL; 3]);
        assert_eq!(run.play(1.0), budget);
        for budget in [budget / 2, 0] {
            run.budget = budget;
            assert_eq!(run.play(0.5) > 0, budget > 0);
        }
    }
}

#[test]
fn only_the_stage_near_the_bodies_is_copied() {
    let tiles = "Start(), Repeat(count: 400, step: (0, 0, -2), with: [Floor(size: (8, 2))])";
    let mut run = Run::new(tiles, 100);
    run.show(&[GOAL]);
    run.play(4.0);
    let copied = run.spectacle.physics.as_ref().unwrap().ground.triangles();
    assert!((1..run.simulation.stage().triangle_count() / 20).contains(&copied), "{copied}");
}

fn places(game: &Offscreen) -> (Vec<Transform>, Vec<Transform>) {
    let (_, spectacle) = game.app.world().resource::<Effects>().0.as_ref().unwrap();
    let scenery = spectacle.scatter.pieces.iter().map(|piece| piece.place);
    (spectacle.bits.iter().map(|bit| bit.place).collect(), scenery.collect())
}

#[test]
fn in_the_game_effects_keep_its_time_and_change_neither_its_hash_nor_its_shaders() {
    const CELEBRATING: u32 = 260;
    let script = Script::Demo { views: 1, balls: 1 };
    let settings = Settings { effects_budget: EffectsBudget(Some(0)), ..default() };
    let mut game = Offscreen::new(level(ALLEY), script, UVec2::new(160, 90), settings);
    let pipelines = |game: &Offscreen| {
        game.app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines().count()
    };
    let celebrate = |game: &mut Offscreen, budget| {
        game.app.world_mut().resource_mut::<Settings>().effects_budget = EffectsBudget(Some(budget));
        session::retry(game.app.world_mut());
        game.settle();
        assert!(places(game).0.is_empty());
        game.skip(CELEBRATING);
        (0..3).for_each(|_| _ = game.play_frame());
        (game.session().hash().unwrap(), places(game))
    };
    let (hash, untouched) = celebrate(&mut game, 0);
    let shaders = pipelines(&game);
    let few = celebrate(&mut game, 150);
    let many = celebrate(&mut game, 1000);
    assert!(few.0 == hash && many.0 == hash);
    assert_eq!(pipelines(&game), shaders);
    assert!(many.1.0.len() > 5 * few.1.0.len() && !few.1.0.is_empty() && many.1.1 != untouched.1);

    let picture = game.picture().unwrap();
    game.app.world_mut().resource_mut::<Session>().paused = true;
    (0..3).for_each(|_| _ = game.play_frame());
    assert!(places(&game) == many.1, "a pause holds them");
    assert!(celebrate(&mut game, 1000) == many && game.picture().unwrap() == picture);

    session::seek(game.app.world_mut(), CELEBRATING);
    game.settle();
    assert!(places(&game) == untouched, "a seek starts them afresh");

    let stage = Arc::downgrade(&game.app.world().resource::<crate::loading::CurrentLevel>().stage);
    level("Floor(size: (4, 4)), Start()").enter(game.app.world_mut(), Script::BACKDROP);
    game.settle();
    let world = game.app.world_mut();
    assert!(
        stage.upgrade().is_none() && world.query::<&super::picture::Scenery>().iter(world).next().is_none()
    );
}
