//! The centre line of a track, laid leg by leg so that position, slope, bank and width never jump.

use glam::{Quat, Vec2, Vec3};

use super::{forward, mix, smoothstep, steps};

/// In units. With [`TURN_STEP`], it keeps the kink between two rows too slight to bounce a ball at top speed.
const LENGTH_STEP: f32 = 0.75;
/// In radians: four degrees.
const TURN_STEP: f32 = 0.07;
/// The share of a turn over which its bank comes in, and again goes out.
const BANK_EASE: f32 = 0.4;

/// A cross-section of a track. It stands upright, whatever the slope.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Station {
    pub position: Vec3,
    pub heading: f32,
    /// Rise over run.
    pub slope: f32,
    /// In radians. A positive bank raises the right edge.
    pub bank: f32,
    /// Along the surface.
    pub width: f32,
    /// The angle through which the section is bent upward: π makes a half-pipe.
    pub curl: f32,
    /// From the track's beginning, seen from above.
    pub distance: f32,
}

impl Station {
    /// The point `at.x` to the right of the centre along the surface and `at.y` above it, and the normal of
    /// a face there that looks along `facing` in the same terms.
    pub fn point(&self, at: Vec2, facing: Vec2) -> (Vec3, Vec3) {
        let bend = self.curl * at.x / self.width;
        // An arc's chord points half way round it, and is shorter by this much.
        let chord = if bend == 0.0 { 1.0 } else { libm::sinf(bend / 2.0) / (bend / 2.0) };
        let across = Vec2::from_angle(self.bank + bend);
        let offset = Vec2::from_angle(self.bank + bend / 2.0) * at.x * chord + across.perp() * at.y;
        let ahead = forward(self.heading);
        let upright = |section: Vec2| ahead.cross(Vec3::Y) * section.x + Vec3::Y * section.y;
        let normal = upright(across.rotate(facing));
        (self.position + upright(offset), (normal - ahead * self.slope * normal.y).normalize_or(Vec3::Y))
    }

    /// Of something that stands on the centre line and faces along it.
    pub fn rotation(&self) -> Quat {
        Quat::from_euler(glam::EulerRot::YXZ, self.heading, libm::atanf(self.slope), self.bank)
    }
}

/// One stretch of track, as its author describes it. Angles are in radians, positive to the left.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plan {
    pub length: f32,
    pub turn: f32,
    pub rise: f32,
    /// In the middle.
    pub bank: f32,
    /// These three are at the far end. What is `None` carries on from before, or for the slope is chosen.
    pub width: Option<f32>,
    pub curl: Option<f32>,
    pub slope: Option<f32>,
    pub gap: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg {
    pub plan: Plan,
    pub from: Station,
    pub to: Station,
}

pub(crate) fn lay(mut from: Station, plans: &[Plan]) -> Vec<Leg> {
    let leg = |(index, plan): (usize, &Plan)| {
        let next = plans.get(index + 1).filter(|next| !next.gap && !plan.gap);
        let joint = |of: fn(&Plan) -> f32| next.map_or(0.0, |next| between(of(plan), of(next)));
        let to = Station {
            position: from.position + chord(from.heading, plan, 1.0) + Vec3::Y * plan.rise,
            heading: from.heading + plan.turn,
            slope: plan.slope.unwrap_or_else(|| joint(|plan| plan.rise / plan.length)),
            bank: joint(|plan| plan.bank),
            width: plan.width.unwrap_or(from.width),
            curl: plan.curl.unwrap_or(from.curl),
            distance: from.distance + plan.length,
        };
        Leg { plan: *plan, from: std::mem::replace(&mut from, to), to }
    };
    plans.iter().enumerate().map(leg).collect()
}

/// The harmonic mean, or zero where the sign changes. As a joint's slope it keeps a cubic from overshooting.
fn between(a: f32, b: f32) -> f32 {
    if a * b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 }
}

/// The level way from a leg's beginning to the share `t` of it.
fn chord(heading: f32, plan: &Plan, t: f32) -> Vec3 {
    let half = plan.turn * t / 2.0;
    forward(heading + half) * plan.length * t * if half == 0.0 { 1.0 } else { libm::sinf(half) / half }
}

impl Leg {
    /// The station at the share `t` of the way.
    pub fn at(&self, t: f32) -> Station {
        let Self { plan, from, to } = self;
        if t >= 1.0 {
            return *to;
        }
        // The height is the cubic with the leg's rise and both its end slopes.
        let mean = plan.rise / plan.length;
        let (square, cube) = (3.0 * mean - 2.0 * from.slope - to.slope, from.slope + to.slope - 2.0 * mean);
        let height = plan.length * t * (from.slope + t * (square + t * cube));
        let (end, from_end) = if t < 0.5 { (from.bank, t) } else { (to.bank, 1.0 - t) };
        Station {
            position: from.position + chord(from.heading, plan, t) + Vec3::Y * height,
            heading: from.heading + plan.turn * t,
            slope: from.slope + t * (2.0 * square + 3.0 * t * cube),
            bank: mix(end, plan.bank, smoothstep(from_end / BANK_EASE)),
            width: mix(from.width, to.width, smoothstep(t)),
            curl: mix(from.curl, to.curl, smoothstep(t)),
            distance: from.distance + plan.length * t,
        }
    }

    /// The rows of quads that it takes to follow the leg.
    pub fn rows(&self) -> usize {
        let Self { plan, from, to } = self;
        let mean = plan.rise / plan.length;
        let plane = from.slope == mean && to.slope == mean && plan.bank == 0.0;
        let even = plane && from.width == to.width && from.curl == to.curl;
        steps(plan.turn, TURN_STEP).max(if even { 1 } else { steps(plan.length, LENGTH_STEP) })
    }

    /// Whether the inner edge would pass the centre of the turn.
    pub fn folds(&self) -> bool {
        // A section curled past a half-pipe is widest where it stands upright.
        let reach = |end: &Station| match end.curl {
            0.0 => end.width / 2.0,
            curl => end.width / curl * libm::sinf(curl.min(std::f32::consts::PI) / 2.0),
        };
        // The margin lets a turn pivot exactly on its inner edge, despite rounding.
        reach(&self.from).max(reach(&self.to)) * self.plan.turn.abs() > self.plan.length * 1.001
    }

    /// Whether a quad across the whole width would be far from flat.
    pub fn twists(&self) -> bool {
        let sloped = self.plan.rise != 0.0 || self.from.slope != 0.0 || self.to.slope != 0.0;
        self.plan.bank != 0.0 || (self.plan.turn != 0.0 && sloped)
    }
}
