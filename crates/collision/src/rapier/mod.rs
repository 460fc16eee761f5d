//! The hook into Rapier: a shape, and a dispatcher that answers for it and passes every other pair on.

mod dispatcher;
mod manifolds;
mod shape;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::time::{Duration, Instant};

use rapier3d::dynamics::IntegrationParameters;
use rapier3d::geometry::NarrowPhase;
use strum::VariantArray;

use crate::{IndexKind, Kernel, Method};

/// The work done against surfaces: contact queries and casts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CollisionDiagnostics {
    pub queries: u64,
    pub triangles_tested: u64,
    pub contacts: u64,
    /// Zero while [`Collision::set_timed`] is off.
    pub time: Duration,
}

/// The switches and counters of one physics world. Clones share them, as do clones of the narrow phase, so
/// restoring a snapshot never brings an old setting back.
#[derive(Clone, Debug, Default)]
pub struct Collision(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    index: AtomicU8,
    kernel: AtomicU8,
    untimed: AtomicBool,
    queries: Counter,
    triangles_tested: Counter,
    contacts: Counter,
    nanoseconds: Counter,
}

/// One thread steps a world at a time, so a count needs no locked instruction.
#[derive(Debug, Default)]
struct Counter(AtomicU64);

impl Counter {
    #[inline]
    fn add(&self, amount: u64) {
        self.0.store(self.0.load(Relaxed) + amount, Relaxed);
    }

    fn take(&self) -> u64 {
        self.0.swap(0, Relaxed)
    }
}

impl Collision {
    pub fn new() -> Self {
        Self::default()
    }

    /// A narrow phase that knows [`Surface`](crate::Surface)s.
    ///
    /// Turns contact clustering off, and it must stay off. The contacts are already merged, and they keep
    /// their places from tick to tick so that Rapier can update its solver graph rather than rebuild it.
    pub fn narrow_phase(&self, parameters: &mut IntegrationParameters) -> NarrowPhase {
        parameters.contact_clustering = false;
        NarrowPhase::with_query_dispatcher(self.clone())
    }

    #[inline]
    pub fn method(&self) -> Method {
        Method {
            index: IndexKind::VARIANTS[usize::from(self.0.index.load(Relaxed))],
            kernel: Kernel::VARIANTS[usize::from(self.0.kernel.load(Relaxed))],
        }
    }

    pub fn set_method(&self, method: Method) {
        self.0.index.store(method.index as u8, Relaxed);
        self.0.kernel.store(method.kernel as u8, Relaxed);
    }

    /// Whether queries are timed, which they are at first. Two readings of the clock can cost as much as the
    /// query between them.
    pub fn set_timed(&self, timed: bool) {
        self.0.untimed.store(!timed, Relaxed);
    }

    /// The work since the last call.
    pub fn take_diagnostics(&self) -> CollisionDiagnostics {
        CollisionDiagnostics {
            queries: self.0.queries.take(),
            triangles_tested: self.0.triangles_tested.take(),
            contacts: self.0.contacts.take(),
            time: Duration::from_nanos(self.0.nanoseconds.take()),
        }
    }

    /// Runs and counts a query that gives its result and the number of triangles that it tested.
    #[inline(always)]
    fn counted<T>(&self, query: impl FnOnce(Method) -> (T, u32)) -> T {
        let start = (!self.0.untimed.load(Relaxed)).then(Instant::now);
        let (result, tested) = query(self.method());
        self.0.queries.add(1);
        self.0.triangles_tested.add(tested.into());
        if let Some(start) = start {
            self.0.nanoseconds.add(start.elapsed().as_nanos() as u64);
        }
        result
    }
}
