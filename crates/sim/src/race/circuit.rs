//! The parts of a race that never change: the way round, and where the checkpoints and boosts lie along it.

use glam::{Vec3, Vec3Swizzles};
use tiltlab_level::Checkpoint;

use crate::bot::PaceNotes;
use crate::line::Line;
use crate::movers::Movers;
use crate::player::Player;
use crate::{Stage, camera};

/// In ball radii: how far past the end of a checkpoint a ball still counts, as one that rides the rail does.
const GATE_MARGIN: f32 = 3.0;
/// In checkpoint widths, below and above its middle: room for a steep bank, and for a ball in the air.
const GATE_HEIGHTS: std::ops::Range<f32> = -0.4..0.6;

pub(crate) struct Circuit {
    /// The level's route, or else straight from one checkpoint to the next.
    pub line: Line,
    /// How far along the line each checkpoint is, in the first lap.
    marks: Vec<f32>,
    pub notes: PaceNotes,
}

impl Circuit {
    /// `None` if the level has no way round.
    pub fn new(stage: &Stage, movers: &Movers) -> Option<Self> {
        let level = stage.level();
        let gates: Vec<_> = level.checkpoints.iter().map(|checkpoint| checkpoint.at).collect();
        let route: Vec<_> = level.route.iter().map(|waypoint| movers.locate(waypoint.place)).collect();
        let line = Line::new(&gates).map(|by_gates| Line::new(&route).unwrap_or(by_gates))?;
        let start = line.nearest(gates[0], 0.0..line.length());
        let later = gates[1..].iter().map(|&gate| line.nearest(gate, start..start + line.length()));
        let marks = std::iter::once(start).chain(later).collect();
        Some(Self { notes: PaceNotes::new(stage, movers, &line), line, marks })
    }

    /// How far along the line a checkpoint is, counting them on from lap to lap.
    pub fn mark(&self, number: u32) -> f32 {
        let count = self.marks.len() as u32;
        self.marks[(number % count) as usize] + (number / count) as f32 * self.line.length()
    }
}

/// If a ball went through a checkpoint the right way in this tick, the share of the tick at which it did.
pub(super) fn crossing(checkpoint: &Checkpoint, player: &Player) -> Option<f32> {
    let [right, forward] = camera::axes(checkpoint.heading);
    let past = |point: Vec3| (point - checkpoint.at).xz().dot(forward);
    player.path.windows(2).find_map(|leg| {
        let [(began, from), (ended, to)] = [leg[0], leg[1]];
        let share = (past(from) <= 0.0 && past(to) > 0.0).then(|| past(from) / (past(from) - past(to)))?;
        let offset = from.lerp(to, share) - checkpoint.at;
        let inside = offset.xz().dot(right).abs() <= checkpoint.width / 2.0 + GATE_MARGIN * player.radius
            && GATE_HEIGHTS.contains(&((offset.y - player.radius) / checkpoint.width));
        inside.then_some(began + (ended - began) * share)
    })
}
