//! Where a ball starts: on the floor, and never in another ball or a mover.

use glam::Vec3;
use tiltlab_level::{Level, MoverId, Start};

use crate::movers::Movers;
use crate::player::Player;
use crate::{Method, Stage, camera, sweep};

/// In ball radii, between the centres of neighbours.
const SPACING: f32 = 2.4;
/// In spacings to the right of the start, and ahead of it: abreast first, as that is the fairest.
const COLUMNS: [f32; 5] = [0.0, 1.0, -1.0, 2.0, -2.0];
const ROWS: [f32; 5] = [0.0, -1.0, 1.0, -2.0, 2.0];

/// Players beyond the level's last start share it.
pub(crate) fn start_of(level: &Level, player: usize) -> Start {
    level.starts.get(player).or(level.starts.last()).copied().unwrap_or_default()
}

/// A new ball at the free spot nearest to a start.
pub(crate) fn spawn(
    stage: &Stage,
    movers: &Movers,
    Start { at, heading }: Start,
    others: &[Player],
) -> Player {
    let level = stage.level();
    let radius = level.physics.ball_radius;
    let centre = at + Vec3::Y * radius;
    let [right, forward] = camera::axes(heading).map(|axis| Vec3::new(axis.x, 0.0, axis.y));

    let poses = movers.poses();
    let ray = |from, to| stage.cast_ray(&poses, from, to);
    let floor_under =
        |spot: Vec3, depth: f32| ray(spot, spot - Vec3::Y * depth).map(|hit| hit.fraction * depth);
    // A start may be some way up in the air.
    let drop = floor_under(centre, 100.0 * radius).unwrap_or(radius);
    let suits = |spot: Vec3| {
        let sides = [right, -right, forward, -forward];
        ray(centre, spot).is_none()
            && sides.iter().all(|&side| ray(spot, spot + side * radius).is_none())
            && sides.iter().all(|&side| {
                floor_under(spot + side * radius / 2.0, drop + 2.0 * radius)
                    .is_some_and(|down| down > radius * 0.7)
            })
    };
    let in_a_mover = |spot: Vec3| {
        (0..).zip(&poses).any(|(mover, pose)| {
            let (surface, spot) =
                (&stage.piece(Some(MoverId(mover))).surface, pose.inverse_transform_point(spot));
            surface.as_ref().is_some_and(|surface| {
                sweep::encloses(surface, spot)
                    || !surface.ball_contacts(spot, radius / 2.0, 0.0, Method::default()).is_empty()
            })
        })
    };
    let is_free = |spot: Vec3| {
        !in_a_mover(spot)
            && others
                .iter()
                .all(|other| !other.is_playing() || other.position.distance(spot) > other.radius + radius)
    };

    let grid = ROWS.iter().flat_map(|row| COLUMNS.map(|column| right * column + forward * row));
    let beside = grid.map(|offset| centre + offset * SPACING * radius);
    let above = (1..).map(|floor| centre + Vec3::Y * (floor as f32 * SPACING * radius));
    let spot = (beside.filter(|&spot| spot == centre || suits(spot)).chain(above))
        .find(|&spot| is_free(spot))
        .expect("the column of spots has no top");
    Player::new(spot, heading, &level.physics)
}
