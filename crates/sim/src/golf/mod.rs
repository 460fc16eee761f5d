//! The rules of golf: turns, the swing, penalties and the cup.
//!
//! Only a ball that has been struck is in the world. The others are parked where they lie, so they are in nobody's
//! way and stay put.

mod caddie;
mod flight;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::Serialize;
use tiltlab_level::{Level, MoverId, Physics, Place};

pub(crate) use self::caddie::{Advice, advise};
pub use self::flight::{launch_velocity, range};
use crate::camera::{self, Camera};
use crate::contacts::Part;
use crate::movers::Movers;
use crate::player::Player;
use crate::{Event, GolfFrame, Input, Outcome, Stage, Swing, TICK, TICK_HZ};

/// In radians above level.
pub const MAX_LOFT: f32 = 60_f32.to_radians();
/// The meter climbs for this long, and falls for as long again. Back at nothing, the stroke is off and not counted.
pub(crate) const METER_TICKS: u32 = 90;
/// In radians a tick, for the aim and for the loft: when the stick is first pushed, and once it has been held.
const TAP_RATES: Vec2 = Vec2::new(0.1_f32.to_radians(), 0.25_f32.to_radians());
pub(crate) const HELD_RATES: Vec2 = Vec2::new(1.5_f32.to_radians(), 1_f32.to_radians());
/// The ticks of holding over which the one becomes the other. A tap is over before they start.
const QUICKENING_TICKS: std::ops::Range<u32> = 8..68;
/// In √(gravity × radius): the fastest that the middle of the cup takes a ball, 11 units/s by default. That ball
/// would have rolled six units more. The rim takes half of it.
const CUP_SPEED: f32 = 2.6;
/// In ball radii: the most that a ball's centre can be above or below the cup and still drop.
const CUP_REACH: f32 = 1.5;
/// The Y of the normal of the steepest ground that slows a ball. The rest is wall.
const STEEPEST_TURF: f32 = 0.5;
/// A ball that has not moved for this long has stopped, and is not just at the top of a slope.
const REST_TICKS: u32 = 20;
/// A ball that bumpers or a belt keep going is stopped after this long.
const LONGEST_ROLL_TICKS: u32 = 20 * TICK_HZ;
/// The time to see a ball sunk or lost, before the next turn.
const PAUSE_TICKS: u32 = 80;
/// A waiting ball is shown at this share of its size, like a marker.
const MARKER_SIZE: f32 = 0.35;

/// A player who has not holed out in this many strokes picks up, and scores that many.
pub fn stroke_limit(par: u8) -> u8 {
    par.saturating_add(5)
}

#[derive(Clone, Serialize)]
pub(crate) struct Golf {
    pub turn: u8,
    pub step: Step,
    pub loft: f32,
    /// Of the last stroke.
    power: f32,
    /// The button was down in the last tick, or has not been seen up in this turn.
    pub held: bool,
    /// For each axis of the stick, the way that it is pushed and for how many ticks.
    pushed: [(i8, u32); 2],
    pub golfers: Vec<Golfer>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Step {
    Aiming,
    Charging {
        ticks: u32,
    },
    /// `velocity` is the ball's before this tick, over the ground.
    Rolling {
        ticks: u32,
        still_ticks: u32,
        velocity: Vec3,
    },
    /// The stroke is over, and the turn passes when the time is up.
    Pausing {
        ticks_left: u32,
    },
}

#[derive(Clone, Serialize)]
pub(crate) struct Golfer {
    pub strokes: u8,
    /// Where the ball last lay, in the frame of the mover that it lay on, if any.
    lie: (Vec3, Option<u32>),
}

impl Golfer {
    fn lie(&self, movers: &Movers) -> Vec3 {
        movers.locate(Place { at: self.lie.0, mover: self.lie.1.map(MoverId) })
    }
}

impl Golf {
    /// Everyone plays from the first ball's place, and waits beside it until then.
    pub fn new(stage: &Stage, movers: &Movers, players: &mut [Player]) -> Self {
        players.iter_mut().for_each(|player| player.parked = true);
        let golfers = vec![Golfer { strokes: 0, lie: (players[0].position, None) }; players.len()];
        let (step, pushed) = (Step::Aiming, Default::default());
        let mut golf = Self { turn: 0, step, loft: 0.0, power: 0.0, held: true, pushed, golfers };
        golf.address(stage, movers, &mut players[0]);
        golf
    }

    /// Sets the ball up for the player whose turn it is.
    fn address(&mut self, stage: &Stage, movers: &Movers, player: &mut Player) {
        player.position = self.golfers[usize::from(self.turn)].lie(movers);
        let advice = advise(stage, movers, player.position);
        player.camera = Camera::new(advice.heading);
        (self.step, self.loft, self.held) = (Step::Aiming, advice.loft, true);
        self.pushed = Default::default();
    }

    /// What happens before the balls move: parked ones ride their movers, and the player swings.
    pub fn play(
        &mut self,
        physics: &Physics,
        movers: &Movers,
        players: &mut [Player],
        inputs: &[Input],
        events: &mut Vec<Event>,
    ) {
        let turn = usize::from(self.turn);
        for (index, (player, golfer)) in players.iter_mut().zip(&self.golfers).enumerate() {
            let lost = index == turn && matches!(self.step, Step::Pausing { .. });
            if player.parked && player.is_playing() && golfer.lie.1.is_some() && !lost {
                player.position = golfer.lie(movers);
            }
        }
        let (player, input) = (&mut players[turn], inputs[turn]);
        let pressed = !std::mem::replace(&mut self.held, input.button) && input.button;
        self.step = match self.step {
            step if !player.is_playing() => step,
            Step::Aiming if pressed => Step::Charging { ticks: 1 },
            Step::Aiming => {
                self.aim(player, input);
                Step::Aiming
            }
            Step::Charging { ticks } if pressed => {
                self.power = meter(ticks);
                self.golfers[turn].strokes += 1;
                player.velocity = launch_velocity(physics, player.camera.heading, self.loft, self.power);
                // As after any jump, the world looks for a mover that has come to stand where the ball is.
                (player.parked, player.jumped) = (false, true);
                events.push(Event::Stroke { player: self.turn, power: self.power });
                Step::Rolling { ticks: 0, still_ticks: 0, velocity: player.velocity }
            }
            Step::Charging { ticks } if ticks + 1 == 2 * METER_TICKS => Step::Aiming,
            Step::Charging { ticks } => Step::Charging { ticks: ticks + 1 },
            step => step,
        };
    }

    fn aim(&mut self, player: &mut Player, input: Input) {
        let stick = input.stick();
        let quickening = [0, 1].map(|axis| {
            let (way, pushed) = ([input.x, input.y][axis].signum(), &mut self.pushed[axis]);
            *pushed = (way, if way == pushed.0 { (pushed.1 + 1).min(QUICKENING_TICKS.end) } else { 0 });
            pushed.1.saturating_sub(QUICKENING_TICKS.start) as f32 / QUICKENING_TICKS.len() as f32
        });
        let turn = stick * (TAP_RATES + (HELD_RATES - TAP_RATES) * Vec2::from(quickening));
        player.camera.heading = camera::wrap(player.camera.heading - turn.x);
        self.loft = (self.loft + turn.y).clamp(0.0, MAX_LOFT);
    }

    /// Follows a struck ball through a tick. `fell` is whether it went out or was crushed.
    pub fn judge(
        &mut self,
        level: &Level,
        movers: &Movers,
        (index, player, fell): (u8, &mut Player, bool),
        events: &mut Vec<Event>,
    ) -> Option<Outcome> {
        let Step::Rolling { ticks, still_ticks, velocity } = self.step else { return None };
        if index != self.turn {
            return None;
        }
        let turf = player.ground.filter(|ground| ground.normal.y > STEEPEST_TURF);
        let mut still = false;
        if let Some(ground) = turf {
            let impact = (ground.velocity - velocity).dot(ground.normal);
            let loss = flight::resistance(&level.physics, impact, ground.normal.y);
            let rolling =
                (player.travel() - ground.belt.unwrap_or_default()).reject_from_normalized(ground.normal);
            player.velocity -= rolling.clamp_length_max(loss);
            // A belt carries a ball that has stopped rolling, until something is in its way.
            let carried = || (player.position - player.path[0].1) / TICK - ground.velocity;
            still = if ground.belt.is_some() { carried() } else { rolling }.length() <= loss;
        }
        let still_ticks = if still { still_ticks + 1 } else { 0 };
        self.step = Step::Rolling { ticks: ticks + 1, still_ticks, velocity: player.velocity };

        if let Some(cup) = cup_under(level, movers, player) {
            player.park();
            player.coast_to(cup);
            return Some(Outcome::Goal);
        }
        let (golfer, limit) = (&mut self.golfers[usize::from(index)], stroke_limit(level.rules.par));
        if fell {
            // Being caught by a mover is bad luck, and costs only the stroke.
            if std::mem::take(&mut player.crushed) {
                events.push(Event::Crushed { player: index });
            } else {
                golfer.strokes = (golfer.strokes + 1).min(limit);
                events.push(Event::Penalty { player: index });
            }
        } else if still_ticks < REST_TICKS && ticks < LONGEST_ROLL_TICKS {
            return None;
        } else if let Some(Part::Surface(mover)) = turf.map(|ground| ground.part) {
            let at = player.position;
            let local = movers.motion(mover).map_or(at, |motion| motion.to.inverse_transform_point(at));
            golfer.lie = (local, mover.map(|mover| mover.0));
        } else if turf.is_some() {
            golfer.lie = (player.position, None);
        }
        player.park();
        self.step = Step::Pausing { ticks_left: if fell { PAUSE_TICKS } else { 0 } };
        (golfer.strokes >= limit).then_some(Outcome::Timeout)
    }

    /// Ends a player's hole. One who has not holed out scores the limit.
    pub fn finish(&mut self, level: &Level, index: usize, outcome: Outcome) {
        if outcome != Outcome::Goal {
            self.golfers[index].strokes = stroke_limit(level.rules.par);
        }
        if index == usize::from(self.turn) {
            self.step = Step::Pausing { ticks_left: PAUSE_TICKS };
        }
    }

    /// Once a stroke is over, puts a lost ball back and gives the turn to the next player who is still out.
    pub fn pass_turn(
        &mut self,
        stage: &Stage,
        movers: &Movers,
        players: &mut [Player],
        events: &mut Vec<Event>,
    ) {
        let Step::Pausing { ticks_left } = &mut self.step else { return };
        if let Some(fewer) = ticks_left.checked_sub(1) {
            *ticks_left = fewer;
            return;
        }
        let turn = usize::from(self.turn);
        let lie = self.golfers[turn].lie(movers);
        if players[turn].is_playing() && players[turn].position.distance(lie) > players[turn].radius {
            players[turn].jump_to(lie);
            events.push(Event::Respawn { player: self.turn });
        }
        let mut order = (1..=players.len()).map(|step| (turn + step) % players.len());
        if let Some(next) = order.find(|&next| players[next].is_playing()) {
            self.turn = next as u8;
            players[next].jumped |= next != turn;
            self.address(stage, movers, &mut players[next]);
            events.push(Event::Turn { player: self.turn });
        }
    }

    pub fn frame(&self) -> GolfFrame {
        let (swing, power) = match self.step {
            Step::Aiming => (Swing::Aiming, 0.0),
            Step::Charging { ticks } => (Swing::Charging, meter(ticks)),
            Step::Rolling { .. } | Step::Pausing { .. } => (Swing::Rolling, self.power),
        };
        GolfFrame { turn: self.turn, swing, power, loft: self.loft }
    }

    pub fn show(&self, index: usize, player: &mut crate::PlayerFrame) {
        player.strokes = self.golfers[index].strokes;
        if index != usize::from(self.turn) && player.outcome.is_none_or(|(how, _)| how != Outcome::Goal) {
            player.ball.pose.translation.y -= player.radius * (1.0 - MARKER_SIZE);
            player.radius *= MARKER_SIZE;
        }
    }
}

fn meter(ticks: u32) -> f32 {
    (METER_TICKS - ticks.abs_diff(METER_TICKS)) as f32 / METER_TICKS as f32
}

/// The middle of the cup that takes a ball, if it is over one and slow enough to drop.
fn cup_under(level: &Level, movers: &Movers, player: &Player) -> Option<Vec3> {
    level.goals.iter().find_map(|goal| {
        let cup = movers.locate(goal.pad.place);
        let (offset, speed) = (player.position - cup, player.travel().xz().length());
        let off_centre = offset.xz().length() / goal.pad.radius;
        let slow =
            speed < CUP_SPEED * flight::natural_speed(&level.physics) * (1.0 - off_centre * off_centre / 2.0);
        (off_centre < 1.0 && offset.y.abs() < CUP_REACH * player.radius && slow).then_some(cup)
    })
}
