//! Work on all cores that no frame waits for.

use std::sync::{Arc, Mutex};

/// Dropping it cancels the work, if that hasn't begun.
pub struct Background<T>(Arc<Mutex<Option<T>>>);

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let result = Arc::new(Mutex::new(None));
        let wanted = Arc::downgrade(&result);
        rayon::spawn_fifo(move || {
            if let Some(result) = wanted.upgrade() {
                let value = work();
                *result.lock().unwrap() = Some(value);
            }
        });
        Self(result)
    }

    /// The result, once.
    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap().take()
    }
}
