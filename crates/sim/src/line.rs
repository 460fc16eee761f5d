//! A line through a level, measured along its length: the way round a circuit, or down a hole.

use std::ops::Range;

use glam::Vec3;

/// In units. Points that are closer together than this count as one, so that every leg has a direction.
const SHORTEST_LEG: f32 = 0.01;

/// It ends where it began, and distances go on round it in both directions.
pub(crate) struct Line {
    /// Each with its distance from the first, which comes again at the end.
    points: Vec<(f32, Vec3)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Leg {
    /// The distance along the line at which it starts.
    pub start: f32,
    pub length: f32,
    pub from: Vec3,
    pub to: Vec3,
    /// Which of the line's legs it is.
    pub index: usize,
}

impl Line {
    /// `None` if the points are all in one place.
    pub fn new(through: &[Vec3]) -> Option<Self> {
        let mut points = vec![(0.0, *through.first()?)];
        for &point in through.iter().chain(through.first()) {
            let (distance, last) = points[points.len() - 1];
            let further = distance + last.distance(point);
            points.extend((further - distance >= SHORTEST_LEG).then_some((further, point)));
        }
        (points.len() > 2).then_some(Self { points })
    }

    pub fn length(&self) -> f32 {
        self.points[self.points.len() - 1].0
    }

    /// Once round, from the leg that holds a distance.
    pub fn legs_from(&self, distance: f32) -> impl Iterator<Item = Leg> {
        let (count, length) = (self.points.len() - 1, self.length());
        let laps = (distance / length).floor() * length;
        let first = self.points[1..count].partition_point(|&(end, _)| end <= distance - laps);
        (first..=first + count).map(move |number| {
            let index = number % count;
            let [(start, from), (end, to)] = [self.points[index], self.points[index + 1]];
            let laps = laps + (number / count) as f32 * length;
            Leg { start: laps + start, length: end - start, from, to, index }
        })
    }

    pub fn leg_at(&self, distance: f32) -> Leg {
        self.legs_from(distance).next().expect("a line has legs")
    }

    pub fn at(&self, distance: f32) -> Vec3 {
        self.leg_at(distance).at(distance)
    }

    /// The distance, among those `within`, at which the line is nearest to a point.
    pub fn nearest(&self, point: Vec3, within: Range<f32>) -> f32 {
        let on_each = self.legs_from(within.start).take_while(|leg| leg.start < within.end).map(|leg| {
            let along = leg.start + (point - leg.from).dot(leg.direction()).clamp(0.0, leg.length);
            let along = along.clamp(within.start, within.end.max(within.start));
            (leg.at(along).distance_squared(point), along)
        });
        on_each.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(within.start, |(_, along)| along)
    }
}

impl Leg {
    pub fn direction(&self) -> Vec3 {
        (self.to - self.from) / self.length
    }

    /// The level direction to its right.
    pub fn right(&self) -> Vec3 {
        self.direction().cross(Vec3::Y).normalize_or_zero()
    }

    fn at(&self, distance: f32) -> Vec3 {
        self.from + self.direction() * (distance - self.start)
    }
}
