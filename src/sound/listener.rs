//! Decides what a run sounds like to those who are watching it.

use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use bevy::platform::collections::HashMap;
use tiltlab_level::{Level, Mode, PickupKind};
use tiltlab_sim::{Event, Frame, Outcome, Phase, Swing, TICK_HZ, ready_ticks};

use super::rolling::Roll;
use super::sounds::Sound;
use crate::effects::impact_strength;
use crate::scene::BUNCH;
use crate::views::{self, MAX_VIEWS};

/// A ball with no view is this loud beside one that has, and silent from `EARSHOT` ball radii away.
const RIVAL: f32 = 0.35;
const EARSHOT: f32 = 50.0;

/// In seconds of the run. Pickups that come closer together than this are a streak.
const STREAK_GAP: f32 = 1.2;

/// The clock is counted aloud for this many of its last seconds.
const HURRY: u32 = 10;

/// The golf meter clicks this many times from end to end.
const METER_CLICKS: f32 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heard {
    pub sound: Sound,
    pub loudness: f32,
    pub pan: f32,
}

impl From<Sound> for Heard {
    fn from(sound: Sound) -> Self {
        Self { sound, loudness: 1.0, pan: 0.0 }
    }
}

/// The moment on screen, and whose balls have views.
pub struct Scene<'a> {
    pub level: &'a Level,
    pub frame: &'a Frame,
    pub viewed: Range<usize>,
}

impl Scene<'_> {
    /// Toward the side of the screen that a viewed player is on.
    fn pan(&self, player: usize) -> f32 {
        2.0 * views::share(player - self.viewed.start, self.viewed.len()).center().x - 1.0
    }

    /// `before` is the frame of the tick before. A ball's spin leaves out the motion of what it rides on.
    pub fn rolls(&self, before: &Frame) -> [Roll; MAX_VIEWS] {
        let mut rolls = [Roll::default(); MAX_VIEWS];
        for (roll, index) in rolls.iter_mut().zip(self.viewed.clone()) {
            let (ball, was) = (&self.frame.players[index], &before.players[index]);
            let turned = ball.ball.pose.rotation * was.ball.pose.rotation.inverse();
            let spin = 2.0 * turned.xyz().length().min(1.0).asin() * TICK_HZ as f32;
            *roll = Roll {
                spin: if ball.grounded && !ball.ball.jumped { spin } else { 0.0 },
                pan: self.pan(index),
            };
        }
        rolls
    }

    /// A sound that is meant for one player.
    fn told(&self, player: u8, sound: Sound) -> Option<Heard> {
        let player = usize::from(player);
        self.viewed.contains(&player).then(|| Heard { pan: self.pan(player), ..sound.into() })
    }

    /// A sound that a player's ball makes, which carries to the others.
    pub fn made(&self, player: u8, sound: Sound) -> Option<Heard> {
        self.told(player, sound).or_else(|| {
            let place = |player: usize| self.frame.players[player].ball.pose.translation;
            let apart = self.viewed.clone().map(|viewed| place(viewed).distance(place(player.into())));
            let nearness = 1.0 - apart.fold(f32::MAX, f32::min) / (EARSHOT * self.level.physics.ball_radius);
            (nearness > 0.0).then(|| Heard { loudness: RIVAL * nearness * nearness, ..sound.into() })
        })
    }
}

/// What the sounds of a run remember. A new run, or a jump in this one, starts a new listener.
#[derive(Default)]
pub struct Listener {
    dials: Option<Dials>,
    /// By player: the pickups in a row so far, and the tick of the last.
    streaks: HashMap<u8, (usize, u32)>,
}

/// The readings that make a sound by changing, and not by an event.
#[derive(Clone, Copy, Default)]
struct Dials {
    /// The beats left before "go".
    count: u32,
    seconds_left: Option<u32>,
    meter: Option<u8>,
    shut: bool,
}

impl Dials {
    fn read(&Scene { level, frame, .. }: &Scene) -> Self {
        let waiting =
            if frame.phase == Phase::Ready { ready_ticks(level.mode).saturating_sub(frame.tick) } else { 0 };
        let charging = frame.golf.filter(|golf| golf.swing == Swing::Charging);
        Self {
            // Nothing is said at tick 0, where a run may wait behind its fly-over.
            count: match level.mode {
                _ if frame.tick == 0 => 0,
                Mode::Race => waiting.div_ceil(TICK_HZ),
                _ => waiting.min(1),
            },
            seconds_left: frame.ticks_left.map(|ticks| ticks.div_ceil(TICK_HZ)),
            meter: charging.map(|golf| (golf.power * METER_CLICKS) as u8),
            shut: frame.bananas_needed > 0,
        }
    }
}

impl Listener {
    /// For a run that has just jumped here, so that the jump itself is silent.
    pub fn at(scene: &Scene) -> Self {
        Self { dials: Some(Dials::read(scene)), ..Self::default() }
    }

    pub fn hear(&mut self, scene: &Scene, events: impl Iterator<Item = Event>) -> Vec<Heard> {
        let now = Dials::read(scene);
        let was = self.dials.replace(now).unwrap_or_default();
        let count = if scene.level.mode == Mode::Race { Sound::Count } else { Sound::Ready };
        let hurry =
            now.seconds_left.filter(|&left| (1..=HURRY).contains(&left) && Some(left) < was.seconds_left);
        let meter = now.meter.filter(|_| now.meter != was.meter);
        let changes = [
            (now.count > 0 && now.count != was.count).then_some(count),
            hurry.map(|seconds| Sound::Hurry { seconds }),
            meter.map(|click| Sound::Meter { strength: f32::from(click) / METER_CLICKS }),
            (was.shut && !now.shut).then_some(Sound::GoalsOpen),
        ];
        let events = events.filter_map(|event| self.hear_event(scene, event));
        changes.into_iter().flatten().map(Heard::from).chain(events).collect()
    }

    fn hear_event(&mut self, scene: &Scene, event: Event) -> Option<Heard> {
        let level = scene.level;
        match event {
            Event::Go => Some(Sound::Go.into()),
            Event::Switch { switch, on } => {
                level.switches.get(switch as usize)?.visible.then_some(Sound::Switch { on }.into())
            }
            Event::Turn { .. } => Some(Sound::Turn.into()),
            Event::Pickup { player, pickup } => {
                let sound = match level.pickups.get(pickup as usize)?.kind {
                    PickupKind::Bananas(..BUNCH) => {
                        Sound::Banana { streak: self.streak(player, scene.frame.tick) }
                    }
                    PickupKind::Bananas(_) => Sound::Bunch,
                    PickupKind::Grow => Sound::Grow,
                    PickupKind::Shrink => Sound::Shrink,
                    PickupKind::Clock(_) => Sound::Clock,
                };
                scene.made(player, sound)
            }
            Event::Impact { player, speed } => {
                scene.made(player, Sound::Impact { strength: impact_strength(speed, &level.physics) })
            }
            Event::Bumper { player, .. } => scene.made(player, Sound::Bumper),
            Event::Teleport { player } => scene.made(player, Sound::Wormhole),
            Event::Boost { player } => scene.made(player, Sound::Boost),
            Event::Crushed { player } => scene.made(player, Sound::Crushed),
            Event::Stroke { player, power } => scene.made(player, Sound::Stroke { strength: power }),
            Event::Checkpoint { player } => scene.told(player, Sound::Checkpoint),
            Event::Lap { player, lap } if lap == level.rules.laps => scene.told(player, Sound::LastLap),
            Event::Lap { player, .. } => scene.told(player, Sound::Lap),
            Event::Penalty { player } => scene.told(player, Sound::Penalty),
            Event::Respawn { player } => scene.told(player, Sound::Respawn),
            Event::Finished { player, outcome } => match outcome {
                // In golf the view may have passed to the next player already.
                Outcome::Goal if level.mode == Mode::Golf => Some(Sound::Goal.into()),
                Outcome::Goal => scene.told(player, Sound::Goal),
                Outcome::Fall => scene.told(player, Sound::Fall),
                Outcome::Timeout => scene.told(player, Sound::TimeUp),
            },
        }
    }

    fn streak(&mut self, player: u8, tick: u32) -> usize {
        let (count, last) = self.streaks.entry(player).or_default();
        let before = if tick.abs_diff(*last) as f32 > STREAK_GAP * TICK_HZ as f32 { 0 } else { *count };
        (*count, *last) = (before + 1, tick);
        before
    }
}

/// Keeps one kind of sound from coming in a rattle, as a rollback, a fast replay or a crowd would have it.
#[derive(Default)]
pub struct Spacing(HashMap<Discriminant<Sound>, (f64, f32)>);

impl Spacing {
    /// `now` is real time, in seconds. A quiet sound doesn't keep out a much louder one.
    pub fn admits(&mut self, heard: Heard, now: f64) -> bool {
        let (gap, weight) = match heard.sound {
            Sound::Impact { strength } => (0.14, 0.2 + strength),
            Sound::Move | Sound::Meter { .. } | Sound::Banana { .. } => (0.04, 1.0),
            sound if sound.is_fanfare() => (1.5, 1.0),
            _ => (0.1, 1.0),
        };
        let (kind, loudness) = (discriminant(&heard.sound), weight * heard.loudness);
        let admitted =
            self.0.get(&kind).is_none_or(|&(then, last)| now - then >= gap || loudness > 2.0 * last);
        if admitted {
            self.0.insert(kind, (now, loudness));
        }
        admitted
    }
}
