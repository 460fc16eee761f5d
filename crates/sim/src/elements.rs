//! The things that a ball sets off by passing: pickups, boosts, switches, teleporters, goals and the fall-out.

use glam::Vec3;
use serde::Serialize;
use tiltlab_level::{Goal, Level, Pad, PickupKind, Place};

use crate::movers::Movers;
use crate::player::Player;
use crate::{Event, Outcome, SPEED_CAP, TICK, TICK_HZ, sweep, ticks_in};

const POINTS_PER_BANANA: u32 = 100;
/// In radii: how far above a boost a ball's centre is still caught. It allows for a floor that curves.
const BOOST_HEIGHT: f32 = 2.0;

#[derive(Clone, Serialize)]
pub(crate) struct Elements {
    pub pickups_taken: Vec<bool>,
    pub switches: Vec<SwitchState>,
    /// The bananas still wanted before the goals open.
    pub bananas_needed: u32,
    /// In ticks, with what clocks have added.
    pub time_limit: Option<u32>,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct SwitchState {
    pub on: bool,
    /// A ball flipped it, and not every ball has left since.
    occupied: bool,
    /// Until a timed switch returns.
    ticks_left: Option<u32>,
}

impl Elements {
    pub fn new(level: &Level) -> Self {
        let switches = level.switches.iter();
        Self {
            pickups_taken: vec![false; level.pickups.len()],
            switches: switches
                .map(|switch| SwitchState { on: switch.on, occupied: false, ticks_left: None })
                .collect(),
            bananas_needed: level.rules.bananas_needed,
            time_limit: level.rules.seconds.map(ticks_in),
        }
    }

    /// Gives each pickup that was touched to the ball that got there first, or else to the nearer one.
    pub fn collect(
        &mut self,
        level: &Level,
        movers: &Movers,
        players: &mut [Player],
        events: &mut Vec<Event>,
    ) {
        for (index, (pickup, taken)) in (0..).zip(level.pickups.iter().zip(&mut self.pickups_taken)) {
            if *taken {
                continue;
            }
            let arrivals = (0..).zip(&*players).filter_map(|(index, player): (u8, _)| {
                let (at, reach) = (pickup.place.at, pickup.radius + player.radius);
                let (leg, (from, _)) = legs(player, movers, pickup.place, reach)
                    .enumerate()
                    .find(|&(_, (from, to))| sweep::meets_sphere(from, to, at, reach))?;
                Some((leg, from.distance(at), index))
            });
            let Some((.., winner)) = arrivals.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))) else {
                continue;
            };
            *taken = true;
            events.push(Event::Pickup { player: winner, pickup: index });
            let player = &mut players[usize::from(winner)];
            match pickup.kind {
                PickupKind::Bananas(count) => {
                    player.bananas = player.bananas.saturating_add(count);
                    player.score = player.score.saturating_add(count.saturating_mul(POINTS_PER_BANANA));
                    self.bananas_needed = self.bananas_needed.saturating_sub(count);
                }
                PickupKind::Grow => player.size = (player.size + 1).min(1),
                PickupKind::Shrink => player.size = (player.size - 1).max(-1),
                PickupKind::Clock(seconds) => {
                    let added = seconds.saturating_mul(TICK_HZ);
                    self.time_limit = self.time_limit.map(|limit| limit.saturating_add(added));
                }
            }
        }
    }

    pub fn press_switches(
        &mut self,
        level: &Level,
        movers: &mut Movers,
        players: &[Player],
        events: &mut Vec<Event>,
    ) {
        for (index, (switch, state)) in (0..).zip(level.switches.iter().zip(&mut self.switches)) {
            let pressed = players.iter().any(|player| held_by(&switch.pad, player, movers).is_some());
            let on = if let Some(seconds) = switch.seconds {
                // A ball that is in it when the time runs out starts it again, like a pressure plate.
                let running = state.ticks_left.filter(|&left| left > 1).map(|left| left - 1);
                state.ticks_left = running.or(pressed.then(|| ticks_in(seconds)));
                switch.on != state.ticks_left.is_some()
            } else {
                // A waiting golf ball leaves the switch free for others, but is not entering it when struck.
                state.occupied |= events.iter().any(|event| {
                    matches!(*event, Event::Stroke { player, .. }
                        if began_in(&switch.pad, &players[usize::from(player)], movers))
                });
                let flipped = pressed && !state.occupied;
                state.occupied = (pressed || state.occupied)
                    && players
                        .iter()
                        .any(|player| player.is_loose() && overlaps(&switch.pad, player, movers));
                state.on != flipped
            };
            if on != state.on {
                state.on = on;
                movers.set_running(level, &switch.keys, on);
                events.push(Event::Switch { switch: index, on });
            }
        }
    }

    /// How a ball's way through this tick ends its run, if it does.
    pub fn outcome(&self, level: &Level, movers: &Movers, player: &Player) -> Option<Outcome> {
        if self.goal(level, movers, player).is_some() || level.rules.bonus && self.has_no_bananas_left(level)
        {
            return Some(Outcome::Goal);
        }
        let fell = player.path.windows(2).any(|leg| sweep::falls_out(level, leg[0].1, leg[1].1));
        (fell || player.crushed).then_some(Outcome::Fall)
    }

    /// The open goal that a ball was in during this tick.
    pub fn goal<'a>(&self, level: &'a Level, movers: &Movers, player: &Player) -> Option<&'a Goal> {
        let mut open = level.goals.iter().filter(|_| self.bananas_needed == 0);
        open.find(|goal| held_by(&goal.pad, player, movers).is_some())
    }

    /// False if there never were any.
    fn has_no_bananas_left(&self, level: &Level) -> bool {
        let all = level.pickups.iter().zip(&self.pickups_taken);
        let mut bananas = all.filter(|(pickup, _)| matches!(pickup.kind, PickupKind::Bananas(_))).peekable();
        bananas.peek().is_some() && bananas.all(|(_, &taken)| taken)
    }
}

/// Brings each ball that is on a boost up to its speed.
pub(crate) fn boost(level: &Level, movers: &Movers, players: &mut [Player], events: &mut Vec<Event>) {
    for (index, player) in (0..).zip(players) {
        for boost in &level.boosts {
            let max = Vec3::new(boost.size.x / 2.0, BOOST_HEIGHT * player.radius, boost.size.y / 2.0);
            let meets = |(from, to): (Vec3, Vec3)| {
                let [from, to] = [from, to].map(|at| boost.rotation().inverse() * (at - boost.place.at));
                sweep::meets_box(from, to, (-max).with_y(0.0), max)
            };
            let way = || legs(player, movers, boost.place, max.length());
            if !way().any(meets) {
                continue;
            }
            if !way().take(1).any(|(from, _)| meets((from, from))) {
                events.push(Event::Boost { player: index });
            }
            let (mut ahead, mut over_it) = (boost.rotation() * Vec3::NEG_Z, player.velocity);
            if let Some(motion) = movers.motion(boost.place.mover) {
                (ahead, over_it) =
                    (motion.to.rotation * ahead, over_it - motion.velocity_at(player.position));
            }
            let lacking = (boost.speed - over_it.dot(ahead)).max(0.0);
            player.velocity = (player.velocity + ahead * lacking).clamp_length_max(SPEED_CAP);
        }
    }
}

/// Sends a ball through the teleporter that it entered, if any.
pub(crate) fn teleport(level: &Level, movers: &Movers, player: &mut Player) -> bool {
    let mut teleporters = level.teleporters.iter();
    if player.teleported {
        player.teleported = teleporters.any(|teleporter| overlaps(&teleporter.pad, player, movers));
        return false;
    }
    let exit =
        teleporters.find_map(|teleporter| Some(teleporter.to + held_by(&teleporter.pad, player, movers)?));
    if let Some(exit) = exit {
        player.jump_to(exit);
        player.teleported = true;
    }
    exit.is_some()
}

/// The ball's offset from the pad's base when the pad last held it in this tick.
fn held_by(pad: &Pad, player: &Player, movers: &Movers) -> Option<Vec3> {
    let held = legs(player, movers, pad.place, pad.radius + pad.height)
        .filter_map(|(from, to)| sweep::held_by(pad, from, to, player.radius))
        .last()?;
    Some(movers.motion(pad.place.mover).map_or(held, |motion| motion.to.rotation * held))
}

fn began_in(pad: &Pad, player: &Player, movers: &Movers) -> bool {
    let first = legs(player, movers, pad.place, pad.radius + pad.height).next();
    first.is_some_and(|(from, _)| sweep::held_by(pad, from, from, player.radius).is_some())
}

fn overlaps(pad: &Pad, player: &Player, movers: &Movers) -> bool {
    let motion = movers.motion(pad.place.mover);
    let centre = motion.map_or(player.position, |motion| motion.to.inverse_transform_point(player.position));
    sweep::overlaps(pad, centre, player.radius)
}

/// The straight legs of a ball's way through this tick, in the frame of `place`. There are none if it can't have
/// come within `reach`, which is nearly always.
fn legs(player: &Player, movers: &Movers, place: Place, reach: f32) -> impl Iterator<Item = (Vec3, Vec3)> {
    let motion = movers.motion(place.mover);
    let at = movers.locate(place);
    let its_way = motion.map_or(0.0, |motion| 2.0 * motion.velocity_at(at).length() * TICK);
    let range = reach + its_way + 2.0 * SPEED_CAP * TICK;
    let distance_squared = at.distance_squared(player.position);
    let came_near = || {
        let its_own_way =
            player.path.iter().map(|(_, point)| point.distance(player.position)).fold(0.0, f32::max);
        // The margin is for rounding.
        its_way > 0.0 || distance_squared.sqrt() < 1.1 * (reach + its_own_way)
    };
    let path = if distance_squared < range * range && came_near() { &player.path[..] } else { &[] };
    let local = move |(share, point): (f32, Vec3)| {
        motion.map_or(point, |motion| motion.pose_at(share).inverse_transform_point(point))
    };
    path.windows(2).map(move |leg| (local(leg[0]), local(leg[1])))
}
