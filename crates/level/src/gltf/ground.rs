//! What a scene's author need not work out: where exactly the floor is, and where to start.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{Level, MoverId, Place, Start};

/// In units. A marker this near above a floor stands on it: a default cube's origin is one unit up.
const SETTLE: f32 = 1.5;
/// In units. A marker this far under a surface was meant to be on it.
const SUNK: f32 = 0.25;
/// Places tried for a start, spread by area.
const CANDIDATES: usize = 128;
/// The rise across a ball's radius, in radii, up to which a floor counts as level.
const LEVEL: f32 = 0.1;
/// Tests of a point against a triangle, which could be markers times triangles. Past it, markers stay where they were put.
const MAX_TESTS: usize = 200_000_000;

/// A point on a solid, when the level begins.
#[derive(Clone, Copy)]
struct Floor {
    height: f32,
    mover: Option<MoverId>,
}

/// Stands the goals and bumpers on the floor that they are near. A goal a little too high could not be entered.
pub fn settle(level: &mut Level) {
    let origins = mover_origins(level);
    let tops: Vec<_> =
        standing(level).map(|place| origin(&origins, place.mover) + place.at + Vec3::Y * SUNK).collect();
    let floors = floors_under(level, &tops);
    for (place, floor) in standing(level).zip(floors) {
        let Some(floor) = floor.filter(|floor| floor.mover == place.mover) else { continue };
        let height = floor.height - origin(&origins, place.mover).y;
        if place.at.y - height <= SETTLE {
            place.at.y = height;
        }
    }
}

fn standing(level: &mut Level) -> impl Iterator<Item = &mut Place> {
    let goals = level.goals.iter_mut().map(|goal| &mut goal.pad.place);
    goals.chain(level.bumpers.iter_mut().map(|bumper| &mut bumper.place))
}

pub fn starts_have_floors(level: &Level) -> bool {
    let tops: Vec<_> = level.starts.iter().map(|start| start.at + Vec3::Y * SUNK).collect();
    floors_under(level, &tops).iter().all(Option::is_some)
}

/// A start under the open sky, on the levellest still floor, as near the middle as may be but off the goal.
/// It faces the goal, or else the middle. `None` if nothing solid faces up.
pub fn choose_start(level: &Level) -> Option<Start> {
    let candidates = spread(level);
    let middle = candidates.iter().sum::<Vec2>() / candidates.len() as f32;
    let radius = level.physics.ball_radius;
    let footprint = [0.0, -1.0, 1.0].map(|x| [0.0, -1.0, 1.0].map(|z| Vec2::new(x, z) * radius));
    let footprint = footprint.as_flattened();
    let points = candidates.iter().flat_map(|&at| footprint.iter().map(move |&offset| at + offset));
    let floors = floors_under(level, &points.map(|at| Vec3::new(at.x, f32::MAX, at.y)).collect::<Vec<_>>());

    let origins = mover_origins(level);
    let goal = level.goals.first().map(|goal| origin(&origins, goal.pad.place.mover) + goal.pad.place.at);
    let options = candidates.iter().zip(floors.chunks(footprint.len())).filter_map(|(&at, floors)| {
        let centre = floors[0]?;
        let heights = floors.iter().flatten().map(|floor| floor.height);
        let level_points =
            heights.clone().filter(|height| (height - centre.height).abs() <= LEVEL * radius).count();
        let off_goal = goal.is_none_or(|goal| goal.xz().distance(at) > 2.0 * level.goals[0].pad.radius);
        let top = heights.max_by(f32::total_cmp)?;
        Some((
            (off_goal, level_points, centre.mover.is_none()),
            at.distance(middle),
            Vec3::new(at.x, top, at.y),
        ))
    });
    let (_, _, at) = options.max_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)))?;
    let target = goal.unwrap_or(Vec3::new(middle.x, 0.0, middle.y));
    // The lift clears small things that stand between the points that were tried.
    Some(Start { at: at + Vec3::Y * radius / 2.0, heading: Start::heading_toward(target - at) })
}

/// Where each mover is when the level begins. None is turned then.
fn mover_origins(level: &Level) -> Vec<Vec3> {
    let mut origins = Vec::new();
    for mover in &level.movers {
        let key = &level.keys[mover.position];
        origins.push(origin(&origins, key.carrier) + key.position);
    }
    origins
}

fn origin(origins: &[Vec3], mover: Option<MoverId>) -> Vec3 {
    mover.map_or(Vec3::ZERO, |mover| origins[mover.index()])
}

/// Visits the solid triangles where they are when the level begins.
fn each_solid(level: &Level, mut visit: impl FnMut([Vec3; 3], Option<MoverId>)) {
    let origins = mover_origins(level);
    let mut placed = Vec::new();
    for object in level.objects.iter().filter(|object| object.solid) {
        let (mesh, origin) = (&level.meshes[object.mesh], origin(&origins, object.mover));
        placed.clear();
        placed.extend(mesh.positions.iter().map(|&at| origin + object.transform.transform_point3(at)));
        for triangle in &mesh.triangles {
            visit(triangle.map(|vertex| placed[vertex as usize]), object.mover);
        }
    }
}

/// Points on the solids seen from above, with an equal area for each.
fn spread(level: &Level) -> Vec<Vec2> {
    let area = |[a, b, c]: [Vec3; 3]| f64::from((b - a).xz().perp_dot((c - a).xz()).abs());
    let mut total = 0.0;
    each_solid(level, |triangle, _| total += area(triangle));
    let (mut passed, mut points) = (0.0, Vec::new());
    each_solid(level, |triangle, _| {
        passed += area(triangle);
        while points.len() < CANDIDATES && passed > total * (points.len() as f64 + 0.5) / CANDIDATES as f64 {
            // The R2 sequence, folded into the triangle, scatters the points that share a large one.
            let step = (Vec2::new(0.754_877_7, 0.569_840_3) * (points.len() + 1) as f32).fract();
            let step = if step.element_sum() > 1.0 { 1.0 - step } else { step };
            let [a, b, c] = triangle.map(Vec3::xz);
            points.push(a + (b - a) * step.x + (c - a) * step.y);
        }
    });
    points
}

/// The highest solid under each point, in one pass over the triangles.
fn floors_under(level: &Level, points: &[Vec3]) -> Vec<Option<Floor>> {
    let mut floors: Vec<Option<Floor>> = vec![None; points.len()];
    if points.is_empty() {
        return floors;
    }
    let mut by_x: Vec<_> = points.iter().copied().enumerate().collect();
    by_x.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
    let mut tests_left = MAX_TESTS;
    each_solid(level, |triangle @ [a, b, c], mover| {
        let (left, right) = (a.x.min(b.x).min(c.x), a.x.max(b.x).max(c.x));
        let from = by_x.partition_point(|(_, point)| point.x < left);
        for &(index, point) in by_x[from..].iter().take_while(|(_, point)| point.x <= right).take(tests_left)
        {
            tests_left -= 1;
            if let Some(height) = height_at(triangle, point.xz())
                && height <= point.y
                && floors[index].is_none_or(|floor| height > floor.height)
            {
                floors[index] = Some(Floor { height, mover });
            }
        }
    });
    floors
}

fn height_at([a, b, c]: [Vec3; 3], point: Vec2) -> Option<f32> {
    /// As a share of a triangle. Markers are often exactly on the diagonal of a floor.
    const SEAM: f32 = 1e-5;
    let (first, second, offset) = (b - a, c - a, point - a.xz());
    let area = first.xz().perp_dot(second.xz());
    let (u, v) = (offset.perp_dot(second.xz()) / area, first.xz().perp_dot(offset) / area);
    (u >= -SEAM && v >= -SEAM && u + v <= 1.0 + SEAM).then_some(a.y + first.y * u + second.y * v)
}
