//! One tick, from start to end.

use std::sync::Arc;

use rapier3d::prelude::{IntegrationParameters, NarrowPhase, SharedShape};
use serde::{Deserialize, Serialize};
use tiltlab_collision::{Collision, CollisionDiagnostics, Method};
use tiltlab_level::{Level, Mode};

use crate::bot::racer;
use crate::contest::Contest;
use crate::elements::{self, Elements};
use crate::movers::Movers;
use crate::player::Player;
use crate::seesaws;
use crate::spawn::{spawn, start_of};
use crate::world::{self, ShapeOf, Shapes, Solver, World};
use crate::{
    BodyFrame, Event, Frame, Input, MAX_PLAYERS, Outcome, Phase, Stage, StateHash, balls, ready_ticks,
};

/// All that decides a run, besides the level and the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// Those who give inputs, from 1 to [`MAX_PLAYERS`]. A race may have more [`balls`].
    pub players: u8,
    /// Whether a fallen ball returns to its start. If not, the fall ends that player's run.
    pub respawn: bool,
}

impl Setup {
    /// A fall ends the run only for someone playing a floor alone.
    pub fn for_level(level: &Level, players: u8) -> Self {
        let aimless = level.goals.is_empty() && !level.rules.bonus;
        Self { players, respawn: players > 1 || level.mode != Mode::Main || aimless }
    }
}

pub struct Simulation {
    stage: Arc<Stage>,
    setup: Setup,
    pub(crate) state: State,
    shapes: Shapes,
    solver: Solver,
    collision: Collision,
    diagnostics: CollisionDiagnostics,
}

/// A simulation's whole state at the end of a tick. It holds no settings.
#[derive(Clone)]
pub struct Snapshot(State);

#[derive(Clone)]
pub(crate) struct State {
    pub tick: u32,
    /// The tick of "go".
    go: u32,
    /// The ticks since then. It stops with the run.
    pub clock: u32,
    pub outcome: Option<Outcome>,
    pub contest: Contest,
    pub players: Vec<Player>,
    pub movers: Movers,
    pub elements: Elements,
    pub world: World,
    pub events: Vec<Event>,
}

impl Simulation {
    /// A number of players outside `1..=MAX_PLAYERS` is taken as the nearest inside.
    pub fn new(stage: Arc<Stage>, setup: Setup) -> Self {
        let collision = Collision::new();
        let shape_of = |surface: &tiltlab_collision::Surface| SharedShape::new(surface.clone());
        let simulation = Self::with_shapes(stage, setup, &shape_of, |tuning| collision.narrow_phase(tuning));
        Self { collision, ..simulation }
    }

    /// The same game with other collision code: a shape for each surface, and a narrow phase that knows them.
    pub(crate) fn with_shapes(
        stage: Arc<Stage>,
        setup: Setup,
        shape_of: &ShapeOf,
        narrow_phase: impl FnOnce(&mut IntegrationParameters) -> NarrowPhase,
    ) -> Self {
        let setup = Setup { players: setup.players.clamp(1, MAX_PLAYERS as u8), ..setup };
        let level = stage.level();
        let movers = Movers::new(level);
        let mut players = Vec::new();
        for index in 0..balls(level.mode, setup.players).into() {
            players.push(spawn(&stage, &movers, start_of(level, index), &players));
        }
        let contest = Contest::new(&stage, &movers, &mut players);
        let shapes = Shapes::new(&stage, shape_of);
        let mut parameters = world::parameters(level);
        let narrow_phase = narrow_phase(&mut parameters);
        let state = State {
            tick: 0,
            go: ready_ticks(level.mode),
            clock: 0,
            outcome: None,
            contest,
            world: World::new(&stage, &shapes, &players, parameters, narrow_phase),
            players,
            movers,
            elements: Elements::new(level),
            events: Vec::new(),
        };
        let (solver, diagnostics) = Default::default();
        Self { stage, setup, state, shapes, solver, collision: Collision::new(), diagnostics }
    }

    /// Advances one tick. A player with no input has the stick centred.
    pub fn step(&mut self, inputs: &[Input]) {
        let (level, state) = (&**self.stage.level(), &mut self.state);
        let ready = state.phase() == Phase::Ready;
        let inputs = state.complete(level, self.setup, inputs);
        state.tick += 1;
        state.events.clear();
        let tilts = !matches!(state.contest, Contest::Golf(_));
        for (player, &input) in state.players.iter_mut().zip(&inputs) {
            player.steer(if tilts { input } else { Input::default() }, &level.physics);
            player.path.clear();
        }
        if ready {
            state.events.extend((state.tick == state.go).then_some(Event::Go));
            return;
        }
        state.clock += u32::from(state.outcome.is_none());

        seesaws::weigh(level, &mut state.movers, &state.players, &state.world);
        state.movers.advance(level);
        if let Contest::Golf(golf) = &mut state.contest {
            golf.play(&level.physics, &state.movers, &mut state.players, &inputs, &mut state.events);
        }
        for player in state.players.iter_mut().filter(|player| player.is_loose()) {
            player.prepare(&level.physics, &state.movers);
        }
        let stage = (&*self.stage, &self.shapes);
        state.world.advance(&mut self.solver, stage, &state.movers, &mut state.players, &mut state.events);
        for player in &mut state.players {
            player.jumped = false;
            match player.outcome {
                None if player.parked => {}
                None => player.settle(&level.physics),
                Some((outcome, _)) => player.drift(outcome, &level.physics),
            }
        }

        elements::boost(level, &state.movers, &mut state.players, &mut state.events);
        state.elements.collect(level, &state.movers, &mut state.players, &mut state.events);
        state.elements.press_switches(level, &mut state.movers, &state.players, &mut state.events);
        if state.outcome.is_none() {
            state.judge(&self.stage, self.setup, &inputs);
        }
        self.diagnostics = self.collision.take_diagnostics();
    }

    pub fn frame(&self) -> Frame {
        self.frame_with_props(usize::MAX)
    }

    pub(crate) fn frame_with_props(&self, most: usize) -> Frame {
        let state = &self.state;
        let motions = state.movers.motions.iter();
        let mut frame = Frame {
            tick: state.tick,
            phase: state.phase(),
            clock: state.clock,
            ticks_left: state.ticks_left(),
            bananas_needed: state.elements.bananas_needed,
            players: state.players.iter().map(Player::frame).collect(),
            movers: motions.map(|motion| BodyFrame { pose: motion.to, jumped: motion.jumped }).collect(),
            props: state.world.prop_frames().take(most).collect(),
            pickups_taken: state.elements.pickups_taken.clone(),
            switches_on: state.elements.switches.iter().map(|switch| switch.on).collect(),
            events: state.events.clone(),
            golf: None,
        };
        state.contest.show(self.stage.level(), &mut frame);
        frame
    }

    pub fn hash(&self) -> StateHash {
        let State { tick, clock, outcome, players, movers, elements, world, contest, .. } = &self.state;
        let players: Vec<_> = players.iter().map(Player::essentials).collect();
        let props: Vec<_> = (world.props())
            .map(|body| (body.translation(), *body.rotation(), body.linvel(), body.angvel()))
            .collect();
        let common = (tick, clock, outcome, players, movers, elements, props);
        match contest {
            Contest::Floor => StateHash::of(&common),
            _ => StateHash::of(&(common, contest)),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.state.clone())
    }

    /// Returns to a snapshot that this simulation took.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.state.clone_from(&snapshot.0);
        // Rapier's pipeline remembers things about the step before, which is now another step.
        self.solver = Solver::default();
    }

    /// Chooses how contacts are found, from the next tick on. It changes the cost and nothing else.
    pub fn set_method(&mut self, method: Method) {
        self.collision.set_method(method);
    }

    /// Whether [`CollisionDiagnostics::time`] is measured, as it is at first. Reading the clock costs about as
    /// much as a query.
    pub fn set_timed(&mut self, timed: bool) {
        self.collision.set_timed(timed);
    }

    /// Of the last tick.
    pub fn diagnostics(&self) -> CollisionDiagnostics {
        self.diagnostics
    }

    /// Of the run, once it is [over](Phase::Over): the goal, if any player reached it.
    pub fn outcome(&self) -> Option<Outcome> {
        self.state.outcome
    }

    /// What happened during the last tick.
    pub fn events(&self) -> &[Event] {
        &self.state.events
    }

    /// The ticks stepped so far.
    pub fn tick(&self) -> u32 {
        self.state.tick
    }

    pub fn stage(&self) -> &Arc<Stage> {
        &self.stage
    }

    pub fn setup(&self) -> Setup {
        self.setup
    }
}

impl State {
    pub fn phase(&self) -> Phase {
        match self.outcome {
            Some(_) => Phase::Over,
            None if self.tick < self.go => Phase::Ready,
            None => Phase::Rolling,
        }
    }

    /// An input for every ball: the players' own, and a bot's for each place in a race that they leave empty.
    fn complete(&self, level: &Level, setup: Setup, given: &[Input]) -> [Input; MAX_PLAYERS] {
        std::array::from_fn(|index| match &self.contest {
            _ if index < setup.players.into() => given.get(index).copied().unwrap_or_default(),
            Contest::Race(race) if index < self.players.len() => {
                racer::input(level, race, &self.movers, &self.players, index)
            }
            _ => Input::default(),
        })
    }

    pub fn ticks_left(&self) -> Option<u32> {
        self.elements.time_limit.map(|limit| limit.saturating_sub(self.clock))
    }
}
