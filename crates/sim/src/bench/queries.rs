//! Recording each request that Rapier makes for the contacts of a surface.

use std::sync::{Arc, Mutex};

use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, NonlinearRigidMotion, PersistentQueryDispatcher,
    QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection, TypedWorkspaceData,
    Unsupported, WorkspaceData,
};
use rapier3d::prelude::*;
use tiltlab_collision::{Collision, Surface};

use super::run::Run;
use super::stock::StockMeshes;
use crate::Simulation;

/// Two colliders, from when Rapier first asks about them until it forgets their contacts.
pub struct Pair {
    pub ours: SharedShape,
    pub stock: SharedShape,
    pub body: SharedShape,
    pub body_first: bool,
}

#[derive(Clone, Copy)]
pub struct Query {
    pub pair: usize,
    /// The second collider's pose in the frame of the first.
    pub pose: Pose,
    pub prediction: f32,
}

#[derive(Default)]
pub struct Queries {
    pub pairs: Vec<Pair>,
    /// The last queries before measuring starts, which fill the pairs' manifolds and workspaces.
    pub lead_in: Vec<Query>,
    pub measured: Vec<Query>,
}

impl Queries {
    pub fn record(run: &Run, meshes: &StockMeshes) -> Self {
        let log = Arc::new(Mutex::new(Self::default()));
        let shape_of = |surface: &Surface| SharedShape::new(surface.clone());
        let mut simulation = Simulation::with_shapes(run.stage.clone(), run.setup, &shape_of, |parameters| {
            let collision = Collision::new();
            drop(collision.narrow_phase(parameters));
            NarrowPhase::with_query_dispatcher(
                Listener { log: log.clone(), meshes: meshes.clone() }.chain(collision),
            )
        });
        let locked = || log.lock().expect("nothing panics with the log in hand");
        for tick in &run.lead_in {
            tick.play(&mut simulation);
            let log = &mut *locked();
            log.lead_in = std::mem::take(&mut log.measured);
        }
        run.measured.iter().for_each(|tick| tick.play(&mut simulation));
        std::mem::take(&mut locked())
    }
}

/// Notes each request and declines it, so that the next dispatcher in the chain answers.
struct Listener {
    log: Arc<Mutex<Queries>>,
    meshes: StockMeshes,
}

/// A pair's number. As its workspace, it lasts exactly as long as stock Rapier's own would.
#[derive(Clone)]
struct PairNumber(usize);

impl WorkspaceData for PairNumber {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(self.clone())
    }
}

/// Implements dispatcher methods that decline.
macro_rules! decline {
    ($($name:ident($($argument:ty),*) -> $answer:ty;)*) => {
        $(fn $name(&self, $(_: $argument),*) -> Result<$answer, Unsupported> {
            Err(Unsupported)
        })*
    };
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Listener {
    fn contact_manifolds(
        &self,
        &pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        _: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let body_first = second.as_shape::<Surface>().is_some();
        let (surface, body) = if body_first { (second, first) } else { (first, second) };
        let surface = surface.as_shape::<Surface>().ok_or(Unsupported)?;
        let mut log = self.log.lock().map_err(|_| Unsupported)?;
        let number = workspace.get_or_insert_with(|| {
            let (ours, stock) = (SharedShape::new(surface.clone()), self.meshes.standing_for(surface));
            log.pairs.push(Pair { ours, stock, body: SharedShape(body.clone_dyn().into()), body_first });
            PairNumber(log.pairs.len() - 1).into()
        });
        let &PairNumber(pair) = number.0.downcast_ref().ok_or(Unsupported)?;
        log.measured.push(Query { pair, pose, prediction });
        Err(Unsupported)
    }

    decline! {
        contact_manifold_convex_convex(
            &Pose, &dyn Shape, &dyn Shape, Option<&dyn NormalConstraints>, Option<&dyn NormalConstraints>, f32,
            &mut ContactManifold
        ) -> ();
    }
}

impl QueryDispatcher for Listener {
    decline! {
        intersection_test(&Pose, &dyn Shape, &dyn Shape) -> ShapeIntersection;
        distance(&Pose, &dyn Shape, &dyn Shape) -> ShapeDistance;
        contact(&Pose, &dyn Shape, &dyn Shape, f32) -> Option<Contact>;
        closest_points(&Pose, &dyn Shape, &dyn Shape, f32) -> ClosestPoints;
        cast_shapes(&Pose, Vector, &dyn Shape, &dyn Shape, ShapeCastOptions) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            &NonlinearRigidMotion, &dyn Shape, &NonlinearRigidMotion, &dyn Shape, f32, f32, bool
        ) -> Option<ShapeCastHit>;
    }
}
