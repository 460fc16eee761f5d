//! Movers travelling the level's graph of keys.

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use serde::Serialize;
use serde::ser::{SerializeTuple, Serializer};
use tiltlab_level::{Ease, Key, KeyId, Level, Mover, MoverId, MoverKind, Place};

use crate::seesaws::{self, Swing};
use crate::{TICK, TICK_HZ};

/// Clocks count whole beats, so movers with equal periods never drift apart. Milliseconds and the frames of
/// common animation rates are all whole numbers of them.
const BEATS_PER_TICK: u64 = 10_000;
/// The keys that a clock may pass in one tick. It ends a ring of keys that take no time.
const MAX_HOPS: usize = 64;

/// A point on the way from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Clock {
    pub key: KeyId,
    pub beats: u64,
}

/// A mover's two clocks: for its position and for its rotation.
pub(crate) type Clocks = [Clock; 2];

/// How a frame moves during one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Motion {
    /// Where the tick starts, or where the last jump in it lands.
    pub from: Pose,
    pub to: Pose,
    pub jumped: bool,
    pub velocity: Twist,
    /// The velocity gained since the tick before.
    pub gain: Twist,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Twist {
    /// Of the frame's origin, in units/s.
    pub linear: Vec3,
    /// In radians/s.
    pub angular: Vec3,
}

#[derive(Clone)]
pub(crate) struct Movers {
    pub clocks: Vec<Clocks>,
    /// For each key, whether a clock that has left it runs.
    pub running: Vec<bool>,
    pub motions: Vec<Motion>,
    pub swings: Vec<Swing>,
}

impl Movers {
    pub fn new(level: &Level) -> Self {
        let clocks = first_clocks(level);
        let at_rest = |pose| Motion { from: pose, to: pose, ..Motion::default() };
        let motions = poses(level, &clocks).into_iter().map(at_rest).collect();
        Self {
            clocks,
            running: level.keys.iter().map(|key| key.running).collect(),
            motions,
            swings: seesaws::at_rest(level),
        }
    }

    pub fn advance(&mut self, level: &Level) {
        let mut swings = self.swings.iter_mut();
        for (index, clocks) in self.clocks.iter_mut().enumerate() {
            let (carriers, rest) = self.motions.split_at_mut(index);
            let (motion, before) = (&mut rest[0], *clocks);
            let halted = |clock: &Clock| {
                !self.running[clock.key.index()] && clock.ends(level).iter().all(|key| key.carrier.is_none())
            };
            // Most of a level that is paved with switches waits for them.
            if motion.is_settled()
                && clocks.iter().all(halted)
                && level.movers[index].kind == MoverKind::Keyed
            {
                continue;
            }
            let landings = clocks.each_mut().map(|clock| clock.advance(level, &self.running));
            if let MoverKind::Seesaw(seesaw) = &level.movers[index].kind
                && let Some(swing) = swings.next()
            {
                clocks[1] = Clock::at(level, clocks[1].key, swing.advance(seesaw));
            }

            let (mut carried, mut jumped) = (false, landings != [None; 2]);
            for key in clocks.iter().flat_map(|clock| clock.ends(level)) {
                carried |= key.carrier.is_some();
                jumped |= key.carrier.is_some_and(|carrier| carriers[carrier.index()].jumped);
            }
            let (mut from, mut to) = (motion.to, motion.to);
            if jumped {
                let start = [0, 1].map(|which| landings[which].unwrap_or(before[which]));
                from = pose(level, &start, |carrier| carriers[carrier.index()].from);
            }
            if jumped || carried || *clocks != before {
                to = pose(level, clocks, |carrier| carriers[carrier.index()].to);
            }
            motion.follow(from, to, jumped);
        }
    }

    /// Starts or stops every key that can be reached from `first`.
    pub fn set_running(&mut self, level: &Level, first: &[KeyId], running: bool) {
        let mut reached = vec![false; level.keys.len()];
        for mut key in first.iter().copied() {
            while !std::mem::replace(&mut reached[key.index()], true) {
                self.running[key.index()] = running;
                key = level.keys[key].next;
            }
        }
    }

    pub fn motion(&self, mover: Option<MoverId>) -> Option<&Motion> {
        mover.map(|mover| &self.motions[mover.index()])
    }

    /// Where a place is at the end of the tick.
    pub fn locate(&self, place: Place) -> Vec3 {
        self.motion(place.mover).map_or(place.at, |motion| motion.to * place.at)
    }

    pub fn poses(&self) -> Vec<Pose> {
        self.motions.iter().map(|motion| motion.to).collect()
    }
}

/// What the state hash covers. The level says how many swings there are, so with none they add nothing.
impl Serialize for Movers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut all = serializer.serialize_tuple(1 + self.swings.len())?;
        all.serialize_element(&self.clocks)?;
        self.swings.iter().try_for_each(|swing| all.serialize_element(swing))?;
        all.end()
    }
}

impl Clock {
    /// With this share of the time to the next key behind it.
    fn at(level: &Level, key: KeyId, share: f32) -> Self {
        Self { key, beats: (beats(&level.keys[key]) as f64 * f64::from(share)) as u64 }
    }

    /// Runs for a tick. If it jumped, gives the clock as it was on landing.
    fn advance(&mut self, level: &Level, running: &[bool]) -> Option<Self> {
        let (mut left, mut landing) = (BEATS_PER_TICK, None);
        for _ in 0..MAX_HOPS {
            let key = &level.keys[self.key];
            // A jump waits for the next tick rather than cut the end off this one.
            if left == 0 || !running[self.key.index()] || key.next == self.key {
                break;
            }
            let length = beats(key);
            let spent = left.min(length - self.beats);
            left -= spent;
            self.beats += spent;
            if self.beats == length {
                *self = Self { key: key.next, beats: 0 };
                landing = (length == 0).then_some(*self).or(landing);
            }
        }
        landing
    }

    fn ends(self, level: &Level) -> [&Key; 2] {
        let key = &level.keys[self.key];
        [key, &level.keys[key.next]]
    }

    /// How much of the way to the next key is behind, eased.
    fn share(self, key: &Key) -> f32 {
        let t = (self.beats as f64 / beats(key).max(1) as f64).min(1.0) as f32;
        match key.ease {
            Ease::Linear => t,
            Ease::Smooth => t * t * (3.0 - 2.0 * t),
        }
    }
}

fn beats(key: &Key) -> u64 {
    (f64::from(key.seconds) * (BEATS_PER_TICK * u64::from(TICK_HZ)) as f64 + 0.5) as u64
}

pub(crate) fn first_clocks(level: &Level) -> Vec<Clocks> {
    let first = |mover: &Mover| {
        let turned = if matches!(mover.kind, MoverKind::Seesaw(_)) { 0.5 } else { 0.0 };
        [Clock::at(level, mover.position, 0.0), Clock::at(level, mover.rotation, turned)]
    };
    level.movers.iter().map(first).collect()
}

/// Every mover's pose, from the clocks alone.
pub(crate) fn poses(level: &Level, clocks: &[Clocks]) -> Vec<Pose> {
    let mut poses: Vec<Pose> = Vec::with_capacity(clocks.len());
    for clocks in clocks {
        // A replay's clocks come from a file, and may name a key whose carrier is not placed yet.
        poses.push(pose(level, clocks, |carrier| poses.get(carrier.index()).copied().unwrap_or_default()));
    }
    poses
}

fn pose(level: &Level, &[position, rotation]: &Clocks, carrier: impl Fn(MoverId) -> Pose) -> Pose {
    let ends = position.ends(level);
    let [a, b] = ends.map(|key| key.carrier.map_or(key.position, |id| carrier(id) * key.position));
    let translation = a + (b - a) * position.share(ends[0]);

    let ends = rotation.ends(level);
    let [a, b] = ends.map(|key| key.carrier.map_or(key.rotation, |id| carrier(id).rotation * key.rotation));
    Pose::from_parts(translation, if a == b { a } else { a.slerp(b, rotation.share(ends[0])).normalize() })
}

impl Motion {
    fn follow(&mut self, from: Pose, to: Pose, jumped: bool) {
        let mut velocity = Twist { linear: (to.translation - from.translation) / TICK, angular: Vec3::ZERO };
        if from.rotation != to.rotation {
            // The arc tangent keeps its precision for the small turn of one tick; the arc cosine would not.
            let turn = to.rotation * from.rotation.inverse();
            let (axis, sine) = (turn.xyz() * turn.w.signum()).normalize_and_length();
            velocity.angular = axis * (2.0 * libm::atan2f(sine, turn.w.abs()) / TICK);
        }
        let gain = Twist {
            linear: velocity.linear - self.velocity.linear,
            angular: velocity.angular - self.velocity.angular,
        };
        *self = Self { from, to, jumped, velocity, gain };
    }

    pub fn is_still(&self) -> bool {
        self.velocity == Twist::default()
    }

    /// Whether another tick of standing still would change nothing.
    fn is_settled(&self) -> bool {
        self.is_still() && self.gain == Twist::default() && !self.jumped
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity.at(point - self.from.translation)
    }

    /// The pose when this share of the tick has passed.
    pub fn pose_at(&self, share: f32) -> Pose {
        if self.is_still() { self.to } else { self.from.lerp(&self.to, share) }
    }

    /// A box round all that `bounds`, in the moving frame, passes through.
    pub fn sweep(&self, bounds: &Aabb) -> Aabb {
        let end = bounds.transform_by(&self.to);
        if self.is_still() {
            return end;
        }
        // An arc of up to half a turn strays from its chord by under a third of its length.
        let arm = bounds.mins.abs().max(bounds.maxs.abs()).length();
        let bulge = arm * self.velocity.angular.length() * TICK / 3.0;
        end.merged(&bounds.transform_by(&self.from)).loosened(bulge)
    }

    /// The speed of the fastest point of the frame inside a box, which is at a corner.
    pub fn top_speed_in(&self, region: &Aabb) -> f32 {
        region.vertices().map(|corner| self.velocity_at(corner).length()).into_iter().fold(0.0, f32::max)
    }
}

impl Twist {
    /// The velocity at an offset from the origin.
    pub fn at(self, arm: Vec3) -> Vec3 {
        self.linear + self.angular.cross(arm)
    }
}
