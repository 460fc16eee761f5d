//! A ball's contacts: the few planes that keep it out of every triangle within reach.
//!
//! The nearest triangle gives a plane. Any triangle that lies behind that plane is *covered*, since the ball
//! can't get to it without crossing the plane, and gives no contact. The nearest triangle left gives the next
//! plane, and so on. Seams, T-junctions and the hidden faces between touching solids are all covered by the
//! floor that the ball rolls on, so none of this needs to know which triangles are neighbours.
//!
//! Triangles are taken in order of rank and then of id, so the order in which an index finds them is of no
//! consequence.

use arrayvec::ArrayVec;
use rapier3d::math::Vector;
use wide::f32x4;

use crate::block::Block;
use crate::kernel::{Closest, nearest};
use crate::lanes::{LaneSet, Lanes, Vectors, WIDTH, members};
use crate::probe::{Probe, Sphere};
use crate::{IndexKind, Kernel, Method, Surface};

/// The most contacts between one body and one surface.
pub const MAX_CONTACTS: usize = 12;

/// Faces that differ in height by less than this, in units, are flush.
const FLUSH: f32 = 5e-4;
/// A triangle that the ball has yet to reach may stand above a plane by this share of the gap and still be
/// covered, which spares a gentle curve a plane for every facet.
const SLACK_PER_GAP: f32 = 0.25;
/// The limit of that, in radii: how deep a fast ball can be in such a triangle for one tick.
const MOST_SLACK: f32 = 0.05;
/// The slack of each successive plane, in radii. Three exact planes hold a ball in any corner. Later ones
/// cover ever more, so that a snug bowl of fine facets is fenced all round before the planes run out.
const PLANE_SLACK: [f32; MAX_CONTACTS] =
    [0., 0., 0., 0.004, 0.008, 0.016, 0.03, 0.06, 0.12, 0.25, 0.25, 0.25];
/// A long triangle that leaves a plane at less than this slope is taken to lie in it, since rounding tilts
/// the normal of a small triangle.
const LEVEL_SLOPE: f32 = 0.005;
/// Of two triangles that share their nearest edge, the one that faces the ball must come first, to cover the
/// one that is hidden. This share of how far a triangle looks away is added to its rank.
const OBLIQUE_PENALTY: f32 = 0.002;
/// The most triangles looked at one by one, which bounds the cost of a fan of level slivers.
const MOST_ROUNDS: usize = 64;
/// Blocks remembered between rounds, on the stack. With more in reach, the index is asked again.
const REMEMBERED_BLOCKS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BallContact {
    /// Of unit length, from the surface to the ball.
    pub normal: Vector,
    /// The point of the contact's plane that is nearest the ball.
    pub point: Vector,
    /// From that point to the ball's skin. Negative when they overlap.
    pub gap: f32,
    pub triangle: u32,
}

/// A ball's contacts with one surface, the nearest first.
#[derive(Clone, Debug, Default)]
pub struct BallContacts {
    contacts: ArrayVec<BallContact, MAX_CONTACTS>,
    pub triangles_tested: u32,
}

impl std::ops::Deref for BallContacts {
    type Target = [BallContact];

    fn deref(&self) -> &[BallContact] {
        &self.contacts
    }
}

impl Surface {
    /// The contacts of a ball with what lies within `prediction` of its skin. Never allocates.
    #[inline]
    pub fn ball_contacts(
        &self,
        centre: Vector,
        radius: f32,
        prediction: f32,
        method: Method,
    ) -> BallContacts {
        let mut found = BallContacts::default();
        self.find_ball_contacts(centre, radius, prediction, method, &mut found);
        found
    }

    /// The same, into an empty list. Returning one copies all its room, which costs as much as a query in mid-air.
    #[inline(always)]
    pub(crate) fn find_ball_contacts(
        &self,
        centre: Vector,
        radius: f32,
        prediction: f32,
        method: Method,
        found: &mut BallContacts,
    ) {
        if centre.is_finite() {
            let reach = Sphere { centre, radius: radius + prediction };
            let fence = Fence { reach, radius, flush: flush_at(centre), found };
            match method.kernel {
                Kernel::Vector => fence.build::<f32x4>(self, method.index),
                Kernel::Scalar => fence.build::<f32>(self, method.index),
            }
        }
    }
}

/// [`FLUSH`], widened by the rounding of coordinates far from the origin.
#[inline]
pub fn flush_at(point: Vector) -> f32 {
    FLUSH + 2.0 * f32::EPSILON * point.abs().max_element()
}

/// The triangles of a block that may be in reach, and are not yet covered.
///
/// Most are covered before their turn comes, so the kernel measures a block only when it might hold the next.
#[derive(Clone, Copy)]
struct Candidates<'a> {
    block: &'a Block,
    /// Until measured, the distance to each triangle's box, which its rank is never below.
    ranks: [f32; WIDTH],
    lanes: LaneSet,
    /// Once measured, the triangles that the ball's centre is over.
    over_face: Option<LaneSet>,
}

impl Candidates<'_> {
    #[inline(always)]
    fn least_rank(&self) -> f32 {
        let [a, b, c, d] = self.ranks;
        a.lesser(b).lesser(c.lesser(d))
    }
}

type Remembered<'a> = ArrayVec<Candidates<'a>, REMEMBERED_BLOCKS>;

/// The search for the triangle that gives the next plane.
struct Next<'a> {
    /// The least [order](Block::order) that has not had its turn.
    from: u64,
    order: u64,
    rank: f32,
    /// Its block and lane, and whether the centre is over its face.
    triangle: Option<(&'a Block, usize, bool)>,
}

/// The planes found so far.
struct Fence<'a> {
    reach: Sphere,
    radius: f32,
    flush: f32,
    found: &'a mut BallContacts,
}

impl Fence<'_> {
    fn build<L: Lanes>(mut self, surface: &Surface, index: IndexKind) {
        let mut remembered = Remembered::new();
        let mut remembers_all = false;
        let mut from = 0;
        for _ in 0..MOST_ROUNDS {
            let mut next = Next { from, order: u64::MAX, rank: f32::INFINITY, triangle: None };
            if remembers_all {
                self.drop_covered::<L>(&mut remembered);
            } else {
                remembers_all = self.gather::<L>(surface, index, &mut remembered, &mut next);
            }
            for candidates in &mut remembered {
                self.consider::<L>(candidates, &mut next);
            }

            let Some((block, lane, over_face)) = next.triangle else { return };
            from = next.order + 1;
            self.add(block, lane, over_face);
            if self.found.contacts.is_full() {
                return;
            }
        }
    }

    /// Asks the index, and says whether all that it found could be remembered. The rest is considered at once.
    #[inline(always)]
    fn gather<'b, L: Lanes>(
        &mut self,
        surface: &'b Surface,
        index: IndexKind,
        remembered: &mut Remembered<'b>,
        next: &mut Next<'b>,
    ) -> bool {
        remembered.clear();
        let (mut tested, mut all) = (0, true);
        let (mut nearest, mut least) = (0, f32::INFINITY);
        surface.blocks_near(
            index,
            &self.reach,
            #[inline(always)]
            |block| {
                tested += block.len();
                let Some(mut candidates) = self.candidates::<L>(block) else { return };
                if remembered.is_full() {
                    all = false;
                    return self.consider::<L>(&mut candidates, next);
                }
                if candidates.least_rank() < least {
                    (nearest, least) = (remembered.len(), candidates.least_rank());
                }
                remembered.push(candidates);
            },
        );
        self.found.triangles_tested += tested;
        // Starting with the nearest box leaves few others worth measuring.
        if nearest != 0 {
            remembered.swap(0, nearest);
        }
        all
    }

    #[inline(always)]
    fn candidates<'b, L: Lanes>(&self, block: &'b Block) -> Option<Candidates<'b>> {
        let mut ranks = [f32::INFINITY; WIDTH];
        let lanes = L::across(
            #[inline(always)]
            |first| {
                let (min, max) = block.boxes::<L>(first);
                let met = L::set(self.reach.meets(min, max));
                if met != 0 {
                    self.reach.distance_squared(min, max).root().store(&mut ranks, first);
                }
                met
            },
        );
        let mut candidates = Candidates { block, ranks, lanes, over_face: None };
        self.drop_covered_lanes::<L>(&mut candidates);
        (candidates.lanes != 0).then_some(candidates)
    }

    /// Makes the best of a block's triangles the next, if it beats the best so far.
    #[inline(always)]
    fn consider<'b, L: Lanes>(&self, candidates: &mut Candidates<'b>, next: &mut Next<'b>) {
        let ranks = f32x4::from(candidates.ranks);
        let rivals =
            candidates.lanes & L::across(|first| L::set(L::load(&ranks, first).at_most(L::splat(next.rank))));
        if rivals == 0 {
            return;
        }
        let over_face = candidates.over_face.unwrap_or_else(|| self.measure::<L>(candidates));
        for lane in members(rivals & candidates.lanes) {
            let (block, rank) = (candidates.block, candidates.ranks[lane]);
            let order = block.order(lane, rank);
            if (next.from..next.order).contains(&order) {
                *next =
                    Next { order, rank, triangle: Some((block, lane, over_face >> lane & 1 == 1)), ..*next };
            }
        }
    }

    /// Runs the kernel, and gives the triangles that the centre is over.
    fn measure<L: Lanes>(&self, candidates: &mut Candidates) -> LaneSet {
        let (to_boxes, lanes) = (f32x4::from(candidates.ranks), candidates.lanes);
        let mut over_face = 0;
        candidates.lanes &= L::across(
            #[inline(always)]
            |first| {
                if L::COUNT == 1 && lanes >> first & 1 == 0 {
                    return 0;
                }
                let nearest = nearest::<L>(candidates.block, first, Vectors::splat(self.reach.centre));
                let distance = nearest.distance();
                // Beside a seam, rounding can put the next triangle's edge nearer than the face underneath.
                let penalty =
                    L::splat(self.flush) + nearest.obliqueness(distance) * L::splat(OBLIQUE_PENALTY);
                let rank = L::choose(nearest.over_face, distance, distance + penalty);
                rank.greater(L::load(&to_boxes, first)).store(&mut candidates.ranks, first);
                over_face |= L::set(nearest.over_face) << first;
                L::set(distance.at_most(L::splat(self.reach.radius)))
            },
        );
        candidates.over_face = Some(over_face);
        // The ranks have grown, and their slack with them.
        self.drop_covered_lanes::<L>(candidates);
        over_face
    }

    /// Forgets what the newest plane covers.
    #[inline(always)]
    fn drop_covered<L: Lanes>(&self, remembered: &mut Remembered) {
        let newest = self.found.len() - 1;
        let mut kept = 0;
        for at in 0..remembered.len() {
            let mut candidates = remembered[at];
            candidates.lanes &= !self.covered::<L>(&candidates, newest);
            remembered[kept] = candidates;
            kept += usize::from(candidates.lanes != 0);
        }
        remembered.truncate(kept);
    }

    #[inline(always)]
    fn drop_covered_lanes<L: Lanes>(&self, candidates: &mut Candidates) {
        for plane in 0..self.found.len() {
            candidates.lanes &= !self.covered::<L>(candidates, plane);
        }
    }

    /// How far a triangle at `distance` from the centre may stand above a plane that covers it.
    #[inline(always)]
    fn slack<L: Lanes>(&self, plane: usize, distance: L) -> L {
        let gap = (distance - L::splat(self.radius)).greater(L::splat(0.0));
        (gap * L::splat(SLACK_PER_GAP)).lesser(L::splat(MOST_SLACK * self.radius))
            + L::splat(self.flush + PLANE_SLACK[plane] * self.radius)
    }

    #[inline(always)]
    fn covered<L: Lanes>(&self, candidates: &Candidates, plane: usize) -> LaneSet {
        let contact = &self.found[plane];
        let (normal, point) = (Vectors::<L>::splat(contact.normal), Vectors::splat(contact.point));
        let ranks = f32x4::from(candidates.ranks);
        L::across(
            #[inline(always)]
            |first| {
                let [a, b, c] = candidates.block.load_corners::<L>(first);
                let top = normal.dot(a - point).greater(normal.dot(b - point)).greater(normal.dot(c - point));
                L::set(top.at_most(self.slack(plane, L::load(&ranks, first))))
            },
        )
    }

    /// Adds the plane of a triangle that no earlier plane covers whole.
    #[inline(always)]
    fn add(&mut self, block: &Block, lane: usize, over_face: bool) {
        let centre = self.reach.centre;
        let closest = if over_face {
            Closest::to_plane(block, lane, centre)
        } else {
            Closest::new(block, lane, centre)
        };
        let plane = if self.found.is_empty() {
            Some((closest.normal, closest.distance))
        } else {
            self.later_plane(&closest, block.triangle(lane))
        };
        if let Some((normal, distance)) = plane {
            self.found.contacts.push(BallContact {
                normal,
                point: centre - normal * distance,
                gap: distance - self.radius,
                triangle: block.ids[lane],
            });
        }
    }

    /// The normal, and the distance from the centre, of the plane for a triangle after the first.
    fn later_plane(&self, closest: &Closest, corners: [Vector; 3]) -> Option<(Vector, f32)> {
        let nearest_point = self.reach.centre - closest.normal * closest.distance;
        let mut rises_from_a_plane = false;
        for (plane, contact) in self.found.iter().enumerate() {
            let slack = self.slack(plane, closest.distance + self.flush);
            let level = |point: Vector| {
                contact.normal.dot(point - contact.point)
                    <= slack + LEVEL_SLOPE * point.distance(nearest_point)
            };
            if level(nearest_point) {
                if corners.into_iter().all(level) {
                    return None;
                }
                rises_from_a_plane = true;
            }
        }
        // The foot of a ramp, or the next facet of a bowl, is an edge that the ball can never touch: it will
        // meet the face. The face's plane won't do if it passes nearer than anything real, though.
        let clear = closest.face_distance + self.flush >= self.found[0].gap + self.radius;
        Some(if rises_from_a_plane && clear && closest.face_normal != Vector::ZERO {
            (closest.face_normal, closest.face_distance)
        } else {
            (closest.normal, closest.distance)
        })
    }
}
