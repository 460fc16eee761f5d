//! Long work that the frames don't wait for. Each job has a thread, so that none queues behind another.

use std::thread::JoinHandle;

pub struct Job<T>(Option<JoinHandle<T>>);

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(Some(std::thread::spawn(work)))
    }

    /// The result, once.
    pub fn poll(&mut self) -> Option<T> {
        self.0.as_ref()?.is_finished().then(|| self.wait())?
    }

    pub fn wait(&mut self) -> Option<T> {
        Some(self.0.take()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}
