//! A player that is a program. It sees the simulation, and acts on it only through an [`Input`].

mod golfer;
pub(crate) mod racer;
mod route;
mod steer;

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use tiltlab_level::{Level, Source};

use self::golfer::Stroke;
pub(crate) use self::racer::PaceNotes;
use self::route::Route;
use self::steer::Course;
use crate::contest::Contest;
use crate::golf::{self, Golf, Step};
use crate::player::Player;
use crate::{Event, Input, Method, Phase, Recorder, Replay, Setup, Simulation, Stage, TICK_HZ};

/// A ball that has stayed within a radius of one spot for this many ticks, and not by choice, is stuck.
const STUCK_TICKS: u32 = 3 * TICK_HZ;
/// The longest that [`solve`] follows a route: ten minutes.
const ROUTE_TICKS: u32 = 600 * TICK_HZ;
/// The longest that [`solve`] plays without one: a minute.
const WANDER_TICKS: u32 = 60 * TICK_HZ;

/// Follows the level's route. With none it makes straight for a goal, and wanders once that has failed. It
/// races and plays golf too.
#[derive(Clone)]
pub struct Bot {
    player: u8,
    route: Option<Route>,
    random: Pcg32,
    /// A course picked at random, and the ticks left on it.
    whim: Option<(Vec2, u32)>,
    /// Where the ball has been lingering, and for how many ticks.
    lingering: (Vec2, u32),
    /// The golf stroke that it is playing.
    stroke: Option<Stroke>,
}

impl Bot {
    pub fn new(level: &Level, player: u8, seed: u64) -> Self {
        Self { route: Route::new(level), ..Self::wandering(player, seed) }
    }

    /// A bot that wanders whatever the level offers.
    pub fn wandering(player: u8, seed: u64) -> Self {
        let random = Pcg32::new(seed, player.into());
        Self { player, route: None, random, whim: None, lingering: (Vec2::ZERO, 0), stroke: None }
    }

    /// The input for the next step. Call it once a tick.
    pub fn input(&mut self, simulation: &Simulation) -> Input {
        let (level, state) = (&**simulation.stage().level(), &simulation.state);
        let Some(player) = state.players.get(usize::from(self.player)).filter(|player| player.is_playing())
        else {
            return Input::default();
        };
        match &state.contest {
            Contest::Floor => self.roll(simulation, player),
            Contest::Race(race) => {
                racer::input(level, race, &state.movers, &state.players, self.player.into())
            }
            Contest::Golf(golf) => self.swing(simulation, golf, player),
        }
    }

    fn swing(&mut self, simulation: &Simulation, golf: &Golf, player: &Player) -> Input {
        if golf.turn != self.player || !matches!(golf.step, Step::Aiming | Step::Charging { .. }) {
            self.stroke = None;
            return Input::default();
        }
        let stroke = self.stroke.unwrap_or_else(|| {
            let advice = golf::advise(simulation.stage(), &simulation.state.movers, player.position);
            Stroke::plan(advice, [(); 3].map(|()| self.unit()))
        });
        self.stroke.insert(stroke).input(golf, player)
    }

    fn roll(&mut self, simulation: &Simulation, player: &Player) -> Input {
        let (level, state) = (&**simulation.stage().level(), &simulation.state);
        if state.events.contains(&Event::Respawn { player: self.player }) {
            self.whim = None;
            self.route =
                self.route.take().filter(|_| !level.route.is_empty()).and_then(|_| Route::new(level));
        }

        let course = self.route.as_mut().map(|route| route.course(level, &state.movers, player));
        let (spot, ticks) = &mut self.lingering;
        let waiting = state.phase() == Phase::Ready || self.route.as_ref().is_some_and(Route::is_waiting);
        *ticks += 1;
        if waiting || spot.distance(player.position.xz()) > player.radius {
            (*spot, *ticks) = (player.position.xz(), 0);
        }
        let stuck = *ticks > STUCK_TICKS;
        if stuck {
            *ticks = 0;
            self.route = self.route.take().filter(|_| !level.route.is_empty());
        }

        self.whim = self.whim.filter(|&(_, ticks)| ticks > 0).map(|(velocity, ticks)| (velocity, ticks - 1));
        if self.whim.is_none() && (stuck || course.is_none()) {
            // Getting unstuck should not take the ball off the floor.
            let (speed, seconds) =
                if course.is_some() { (0.3, 0.5) } else { (0.5 + self.unit(), 0.5 + 1.5 * self.unit()) };
            let velocity = Vec2::from_angle(TAU * self.unit()) * speed * steer::cruise(&level.physics);
            self.whim = Some((velocity, crate::ticks_in(seconds)));
        }
        let whim = self.whim.map(|(velocity, _)| Course { velocity, ..Course::default() });
        steer::input(&whim.or(course).unwrap_or_default(), player, &level.physics)
    }

    /// A random number from 0 to 1.
    fn unit(&mut self) -> f32 {
        self.random.next_u32() as f32 / u32::MAX as f32
    }
}

/// The bot plays alone until the run has an outcome. It gives up after ten minutes, or one on a floor with no
/// route, and the replay then has none.
pub fn solve(stage: Arc<Stage>, source: &Source, method: Method) -> Replay {
    let level = stage.level().clone();
    let mut simulation = Simulation::new(stage, Setup::for_level(&level, 1));
    simulation.set_method(method);
    simulation.set_timed(false);
    let mut bot = Bot::new(&level, 0, 0);
    let mut recorder = Recorder::new(&simulation, source);
    let aimless = level.route.is_empty() && matches!(simulation.state.contest, Contest::Floor);
    let patience = crate::ready_ticks(level.mode) + if aimless { WANDER_TICKS } else { ROUTE_TICKS };
    while simulation.outcome().is_none() && simulation.tick() < patience {
        let inputs = [bot.input(&simulation)];
        simulation.step(&inputs);
        recorder.record(&inputs, &simulation);
    }
    recorder.replay()
}
