//! The floor, walls and rails of a track, swept along its legs.

use glam::{Vec2, Vec3};

use super::path::{Leg, Station};
use super::tube::tube;
use super::{Built, Part, Shape, Vertex, forward, mix, projected, share, steps};
use crate::limits::OverLimit;

/// In radians: seven and a half degrees of a pipe's section.
const CURL_STEP: f32 = 0.131;
/// In units, across a floor that twists.
const WIDTH_STEP: f32 = 1.0;
const WALL_THICKNESS: f32 = 0.3;
/// In units: level with the centre of the usual ball, so that a rail neither lifts it nor wedges it.
const RAIL_HEIGHT: f32 = 0.5;
const RAIL_RADIUS: f32 = 0.09;
const RAIL_SIDES: usize = 6;
const POST_RADIUS: f32 = 0.06;
const POST_SPACING: f32 = 3.0;

/// The legs are consecutive, and at least one.
fn stations(shape: &Shape, legs: &[Leg]) -> Result<Vec<Station>, OverLimit> {
    shape.afford([legs.iter().map(Leg::rows).sum(), 4])?;
    let rows = legs.iter().flat_map(|leg| (1..=leg.rows()).map(|row| leg.at(share(row, leg.rows()))));
    Ok([legs[0].from].into_iter().chain(rows).collect())
}

/// A point of the section: `side` half-widths and then `offset` from the centre of the surface.
#[derive(Clone, Copy)]
struct Corner {
    side: f32,
    offset: Vec2,
}

impl Corner {
    fn new(side: f32, across: f32, up: f32) -> Self {
        Self { side, offset: Vec2::new(across, up) }
    }

    fn on(self, station: &Station) -> Vec2 {
        self.offset + Vec2::X * self.side * station.width / 2.0
    }
}

/// The strip that a line of corners leaves. It faces left of that line, seen along the track.
fn strip(shape: &mut Shape, part: Part, stations: &[Station], line: &[Corner]) -> Built {
    let (origin, last) = (shape.origin, line.len() - 1);
    shape.patch(part, [stations.len() - 1, last], |row, column| {
        let station = &stations[row];
        let [from, at, to] = [0, column, last].map(|corner| line[corner].on(station));
        let (position, normal) = station.point(at, (to - from).perp().normalize_or(Vec2::Y));
        Vertex { position, normal, uv: Vec2::new(origin.x + at.x - at.y, origin.z - station.distance) }
    })
}

/// The sides, underside and ends of a bar, whose `top` runs from left to right.
fn body(shape: &mut Shape, stations: &[Station], top: &[Corner], depth: f32) -> Built {
    let under = |corner: &Corner| Corner { offset: corner.offset - Vec2::Y * depth, ..*corner };
    let last = top.len() - 1;
    strip(shape, Part::Trim, stations, &[top[last], under(&top[last])])?;
    strip(shape, Part::Trim, stations, &top.iter().rev().map(under).collect::<Vec<_>>())?;
    strip(shape, Part::Trim, stations, &[under(&top[0]), top[0]])?;
    [(&stations[0], -1.0), (&stations[stations.len() - 1], 1.0)].into_iter().try_for_each(|(end, way)| {
        shape.patch(Part::Trim, [1, last], |row, column| {
            let at = [top[column], under(&top[column])][row].on(end);
            projected(end.point(at, Vec2::Y).0, forward(end.heading) * way, Vec3::ZERO)
        })
    })
}

pub(crate) fn floor(shape: &mut Shape, legs: &[Leg], thickness: f32) -> Built {
    let stations = stations(shape, legs)?;
    let most = |of: fn(&Station) -> f32| stations.iter().map(of).fold(f32::MIN, f32::max);
    let curled = steps(most(|station| station.curl), CURL_STEP);
    let twisted =
        if legs.iter().any(Leg::twists) { steps(most(|station| station.width), WIDTH_STEP) } else { 1 };
    // An odd number puts a level strip, not a crease, down the middle of a pipe.
    let columns = curled.max(twisted) | 1;

    let border = shape.border(-most(|station| -station.width));
    let [left, right] = [-1.0, 1.0].map(|side| Corner::new(side, 0.0, 0.0));
    let sides = (0..=columns).map(|column| mix(-1.0, 1.0, share(column, columns)));
    let mut top: Vec<_> = sides.map(|side| Corner::new(side, -side * border, 0.0)).collect();
    strip(shape, Part::Face, &stations, &top)?;
    if border > 0.0 {
        strip(shape, Part::Trim, &stations, &[left, top[0]])?;
        strip(shape, Part::Trim, &stations, &[top[columns], right])?;
        top = [&[left], &top[..], &[right]].concat();
    }
    // Only a curled floor needs its underside to follow the top, column for column.
    let flat = [left, right];
    body(shape, &stations, if most(|station| station.curl) > 0.0 { &top } else { &flat }, thickness)
}

/// Just outside the edge on `side`: -1 for the left, or 1.
pub(crate) fn wall(shape: &mut Shape, legs: &[Leg], side: f32, height: f32, thickness: f32) -> Built {
    let stations = stations(shape, legs)?;
    let top = [side - 1.0, side + 1.0].map(|out| Corner::new(side, out * WALL_THICKNESS / 2.0, height));
    strip(shape, Part::Trim, &stations, &top)?;
    body(shape, &stations, &top, height + thickness)
}

/// On posts along the edge on `side`.
pub(crate) fn rail(shape: &mut Shape, legs: &[Leg], side: f32) -> Built {
    let point = |station: &Station, height: f32| {
        station.point(Corner::new(side, -side * RAIL_RADIUS, height).on(station), Vec2::Y).0
    };
    let points: Vec<_> = stations(shape, legs)?.iter().map(|station| point(station, RAIL_HEIGHT)).collect();
    tube(shape, Part::Trim, &points, RAIL_RADIUS, RAIL_SIDES)?;
    let posts = legs.iter().flat_map(|leg| {
        let count = steps(leg.plan.length, POST_SPACING);
        (1..=count).map(move |post| leg.at(share(post, count)))
    });
    [legs[0].from].into_iter().chain(posts).try_for_each(|station| {
        tube(shape, Part::Trim, &[0.0, RAIL_HEIGHT].map(|height| point(&station, height)), POST_RADIUS, 4)
    })
}
