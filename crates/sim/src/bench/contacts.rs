//! Contact generation alone: the recorded queries, put to each dispatcher as Rapier's narrow phase puts them.

use std::time::Duration;

use rapier3d::parry::query::{ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher};
use rapier3d::prelude::*;
use tiltlab_collision::{Collision, IndexKind, Kernel, Method, Surface};

use super::queries::{Pair, Queries, Query};
use super::stopwatch::{lap, race};
use super::{Row, stock};

/// Enough that reading the clock twice is lost in a lap, and few enough that even the slower side's laps
/// mostly run uninterrupted.
const QUERIES_PER_LAP: usize = 24;
/// Brute force stops after this many triangles, and stock Rapier is timed on the same queries.
const BRUTE_TRIANGLES: usize = 40_000_000;
/// As a share of the query's reach, or of one unit if that is more. Ours may prefer a face to an edge that is
/// a little nearer.
const SAME_GAP: f32 = 0.005;

type Dispatcher = dyn PersistentQueryDispatcher<ContactManifoldData, ContactData>;

/// The two sides of the benchmark found different contacts.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("for a ball at {centre}, our nearest contact has a gap of {ours} and stock Rapier's {stock}")]
pub struct Disagreement {
    centre: Vector,
    ours: f32,
    stock: f32,
}

/// One dispatcher, with the manifolds and the workspace that each pair keeps from step to step.
pub(super) struct Side<'a> {
    dispatcher: Box<Dispatcher>,
    pairs: Vec<([&'a dyn Shape; 2], Vec<ContactManifold>, Option<ContactManifoldsWorkspace>)>,
}

impl<'a> Side<'a> {
    /// Stock Rapier if there is no method.
    pub fn new(queries: &'a Queries, method: Option<Method>) -> Self {
        let dispatcher: Box<Dispatcher> = match method {
            None => Box::new(DefaultQueryDispatcher),
            Some(method) => {
                let collision = Collision::new();
                collision.set_method(method);
                collision.set_timed(false);
                queries.pairs.iter().for_each(|pair| surface_of(pair).prepare(method.index));
                Box::new(collision)
            }
        };
        let start = |pair: &'a Pair| {
            let (stage, body) = (if method.is_some() { &*pair.ours } else { &*pair.stock }, &*pair.body);
            (if pair.body_first { [body, stage] } else { [stage, body] }, Vec::new(), None)
        };
        Self { dispatcher, pairs: queries.pairs.iter().map(start).collect() }
    }

    fn ask(&mut self, query: &Query) -> &[ContactManifold] {
        let ([first, second], manifolds, workspace) = &mut self.pairs[query.pair];
        self.dispatcher
            .contact_manifolds(&query.pose, *first, *second, query.prediction, manifolds, workspace)
            .expect("both sides know balls and crates");
        manifolds
    }

    /// The least gap, or the prediction if nothing is that near.
    pub fn nearest(&mut self, query: &Query) -> f32 {
        let points = self.ask(query).iter().flat_map(|manifold| &manifold.points);
        points.map(|point| point.dist).fold(query.prediction, f32::min)
    }
}

fn surface_of(pair: &Pair) -> &Surface {
    pair.ours.as_shape().expect("only surfaces are recorded")
}

/// Checks every ball's nearest contact against the stock mesh's nearest point.
///
/// Stock's manifolds can't be the measure: `FIX_INTERNAL_EDGES` drops contacts with back faces, and moves those
/// with edges. They must hold nothing nearer, though.
pub fn check(queries: &Queries) -> Result<(), Disagreement> {
    let (mut our_side, mut stock_side) =
        (Side::new(queries, Some(Method::default())), Side::new(queries, None));
    for query in &queries.measured {
        let pair = &queries.pairs[query.pair];
        let Some(ball) = pair.body.as_ball() else { continue };
        let centre = if pair.body_first { query.pose.inverse() } else { query.pose }.translation;
        let to_mesh = pair.stock.project_local_point(centre, false).point.distance(centre);
        let (ours, stock) = (our_side.nearest(query), stock_side.nearest(query).min(to_mesh - ball.radius));
        let rounding = 8.0 * f32::EPSILON * centre.length();
        if (ours - stock).abs() > SAME_GAP * (ball.radius + query.prediction).max(1.0) + rounding {
            return Err(Disagreement { centre, ours, stock });
        }
    }
    Ok(())
}

pub fn measure(queries: &Queries) -> Vec<Row> {
    let all = &queries.measured[..];
    if all.is_empty() {
        return Vec::new();
    }
    let with = |index, kernel| Some(Method { index, kernel });
    let methods = [
        None,
        Some(Method::default()),
        with(IndexKind::Octree, Kernel::Scalar),
        with(IndexKind::Grid, Kernel::Vector),
        with(IndexKind::Bvh, Kernel::Vector),
    ];
    let mut rivals = methods.map(|method| move || time(queries, method, &queries.lead_in, all));
    let [stock, ours @ ..] = race(3, Duration::from_millis(500), rivals.each_mut().map(|rival| rival as _));
    let metrics = ["contacts", "contacts_scalar", "contacts_grid", "contacts_bvh"].into_iter().zip(ours);
    let mut rows: Vec<_> =
        metrics.map(|(metric, ours)| Row::per_query(metric, stock::NAME, [stock, ours], all.len())).collect();

    let mut triangles = 0;
    let affordable = all.iter().take_while(|query| {
        let before = triangles;
        triangles += surface_of(&queries.pairs[query.pair]).triangle_count();
        before < BRUTE_TRIANGLES
    });
    let few = &all[..affordable.count()];
    let mut stock = || time(queries, None, &queries.lead_in, few);
    // Brute force keeps nothing between steps that would shorten its search.
    let mut brute = || time(queries, with(IndexKind::Brute, Kernel::Vector), &[], few);
    let seconds = race(2, Duration::from_millis(100), [&mut stock, &mut brute]);
    rows.push(Row::per_query("contacts_brute", stock::NAME, seconds, few.len()));
    rows
}

fn time(queries: &Queries, method: Option<Method>, lead_in: &[Query], measured: &[Query]) -> Vec<Duration> {
    let mut side = Side::new(queries, method);
    let mut ask = |queries: &[Query]| queries.iter().for_each(|query| _ = side.ask(query));
    ask(lead_in);
    measured.chunks(QUERIES_PER_LAP).map(|queries| lap(|| ask(queries))).collect()
}
