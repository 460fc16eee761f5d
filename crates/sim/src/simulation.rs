//! One tick, from start to end, and the rules of a run.

use std::sync::Arc;

use rapier3d::prelude::{IntegrationParameters, NarrowPhase, SharedShape};
use serde::{Deserialize, Serialize};
use tiltlab_collision::{Collision, CollisionDiagnostics, Method};
use tiltlab_level::{Level, Mode};

use crate::elements::{self, Elements};
use crate::movers::Movers;
use crate::player::Player;
use crate::seesaws;
use crate::spawn::spawn;
use crate::world::{self, ShapeOf, Shapes, Solver, World};
use crate::{
    BodyFrame, Event, Frame, Input, MAX_PLAYERS, Outcome, Phase, READY_TICKS, Stage, StateHash, TICK_HZ,
};

/// A second: long enough to see the ball go.
const RESPAWN_TICKS: u32 = 60;
const POINTS_PER_SECOND_LEFT: u64 = 100;

/// All that decides a run, besides the level and the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// From 1 to [`MAX_PLAYERS`].
    pub players: u8,
    /// Whether a fallen ball returns to its start. If not, the fall ends that player's run.
    pub respawn: bool,
}

impl Setup {
    /// A fall ends the run only for someone playing a floor alone.
    pub fn for_level(level: &Level, players: u8) -> Self {
        Self {
            players,
            respawn: players > 1 || level.mode == Mode::Lab || level.goals.is_empty() && !level.rules.bonus,
        }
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
    /// The ticks since "go". It stops with the run.
    clock: u32,
    outcome: Option<Outcome>,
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
        for index in 0..setup.players.into() {
            players.push(spawn(&stage, &movers, index, &players));
        }
        let shapes = Shapes::new(&stage, shape_of);
        let mut parameters = world::parameters(level);
        let narrow_phase = narrow_phase(&mut parameters);
        let state = State {
            tick: 0,
            clock: 0,
            outcome: None,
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
        state.tick += 1;
        state.events.clear();
        for (index, player) in state.players.iter_mut().enumerate() {
            player.steer(inputs.get(index).copied().unwrap_or_default(), &level.physics);
            player.path.clear();
        }
        if ready {
            state.events.extend((state.tick == READY_TICKS).then_some(Event::Go));
            return;
        }
        state.clock += u32::from(state.outcome.is_none());

        seesaws::weigh(level, &mut state.movers, &state.players, &state.world);
        state.movers.advance(level);
        for player in state.players.iter_mut().filter(|player| player.is_playing()) {
            player.prepare(&level.physics, &state.movers);
        }
        let stage = (&*self.stage, &self.shapes);
        state.world.advance(&mut self.solver, stage, &state.movers, &mut state.players, &mut state.events);
        for player in &mut state.players {
            player.jumped = false;
            match player.outcome {
                None => player.settle(&level.physics),
                Some((outcome, _)) => player.drift(outcome, &level.physics),
            }
        }

        elements::boost(level, &state.movers, &mut state.players, &mut state.events);
        state.elements.collect(level, &state.movers, &mut state.players, &mut state.events);
        state.elements.press_switches(level, &mut state.movers, &state.players, &mut state.events);
        if state.outcome.is_none() {
            state.judge(&self.stage, self.setup, inputs);
        }
        self.diagnostics = self.collision.take_diagnostics();
    }

    pub fn frame(&self) -> Frame {
        self.frame_with_props(usize::MAX)
    }

    pub(crate) fn frame_with_props(&self, most: usize) -> Frame {
        let state = &self.state;
        let motions = state.movers.motions.iter();
        Frame {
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
        }
    }

    pub fn hash(&self) -> StateHash {
        let State { tick, clock, outcome, players, movers, elements, world, .. } = &self.state;
        let players: Vec<_> = players.iter().map(Player::essentials).collect();
        let props: Vec<_> = (world.props())
            .map(|body| (body.translation(), *body.rotation(), body.linvel(), body.angvel()))
            .collect();
        StateHash::of(&(tick, clock, outcome, players, movers, elements, props))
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

    /// Of the run, once it is [over](Phase::Over): the goal, if anyone reached it.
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
            None if self.tick < READY_TICKS => Phase::Ready,
            None => Phase::Rolling,
        }
    }

    fn ticks_left(&self) -> Option<u32> {
        self.elements.time_limit.map(|limit| limit.saturating_sub(self.clock))
    }

    /// Ends the runs that are over, and brings back the balls that are due.
    fn judge(&mut self, stage: &Stage, setup: Setup, inputs: &[Input]) {
        let level = stage.level();
        let will_return =
            |player: &Player| setup.respawn && matches!(player.outcome, Some((Outcome::Fall, _)));
        for index in 0..self.players.len() {
            let player = &mut self.players[index];
            if player.is_playing() {
                if let Some(outcome) = self.elements.outcome(level, &self.movers, player) {
                    player.skip = self.elements.goal(level, &self.movers, player).map_or(0, |goal| goal.skip);
                    self.finish(index, outcome);
                } else if elements::teleport(level, &self.movers, player) {
                    self.events.push(Event::Teleport { player: index as u8 });
                }
            } else if will_return(player) && player.idle_ticks >= RESPAWN_TICKS {
                self.respawn(stage, index);
            }
            let player = &self.players[index];
            let time_is_up = self.ticks_left() == Some(0) || inputs.get(index) == Some(&Input::ABSENT);
            if time_is_up && (player.is_playing() || will_return(player)) {
                self.finish(index, Outcome::Timeout);
            }
        }
        if self.players.iter().all(|player| !player.is_playing() && !will_return(player)) {
            let anyone =
                |wanted| self.players.iter().any(|p| p.outcome.is_some_and(|(had, _)| had == wanted));
            self.outcome = [Outcome::Goal, Outcome::Timeout, Outcome::Fall].into_iter().find(|&o| anyone(o));
        }
    }

    fn finish(&mut self, index: usize, outcome: Outcome) {
        let bonus = if outcome == Outcome::Goal { self.clear_bonus() } else { 0 };
        let player = &mut self.players[index];
        player.score = player.score.saturating_add(bonus);
        player.finish(outcome, self.clock);
        if player.crushed && outcome == Outcome::Fall {
            self.events.push(Event::Crushed { player: index as u8 });
        }
        self.events.push(Event::Finished { player: index as u8, outcome });
    }

    /// Points for the time left, doubled if that is over half of it.
    fn clear_bonus(&self) -> u32 {
        let left = self.ticks_left().unwrap_or(0);
        let points = u64::from(left) * POINTS_PER_SECOND_LEFT / u64::from(TICK_HZ);
        (if left > self.clock { 2 * points } else { points }).try_into().unwrap_or(u32::MAX)
    }

    fn respawn(&mut self, stage: &Stage, index: usize) {
        let mut fresh = spawn(stage, &self.movers, index, &self.players);
        let player = &mut self.players[index];
        (fresh.bananas, fresh.score, fresh.jumped) = (player.bananas, player.score, true);
        *player = fresh;
        self.events.push(Event::Respawn { player: index as u8 });
    }
}
