//! How far a load has come.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Written by the loading thread, and read through a clone by the one that draws.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    fraction: f32,
    doing: String,
}

impl Progress {
    /// Where [`load`](crate::load) leaves it. The rest is for the caller's octree and art, which take longer.
    pub const LOADED: f32 = 0.4;

    /// From 0 to 1. It never goes back.
    pub fn fraction(&self) -> f32 {
        self.state().fraction
    }

    /// A few words on the current step.
    pub fn doing(&self) -> String {
        self.state().doing.clone()
    }

    pub fn report(&self, fraction: f32, doing: &str) {
        let mut state = self.state();
        state.fraction = state.fraction.max(fraction).min(1.0);
        doing.clone_into(&mut state.doing);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
