//! Turns `tracing`'s spans into timed scopes. Spans belong to the process and not to an app, and so does this.

mod names;
mod subscriber;

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

pub use names::{Kind, ScopeName};
pub use subscriber::{install_subscriber, layer};

/// A thread's scopes beyond this many in one frame are lost. A frame has about a thousand.
const MOST_SCOPES: usize = 100_000;

static RECORDING: AtomicBool = AtomicBool::new(true);
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
static LANES: Mutex<Vec<Arc<Lane>>> = Mutex::new(Vec::new());

thread_local! {
    static THREAD: RefCell<Option<Thread>> = const { RefCell::new(None) };
}

/// One run of a system, a schedule or a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    pub name: ScopeName,
    pub thread: u16,
    pub depth: u16,
    /// These are all in nanoseconds, to keep a frame small.
    start: u64,
    length: u64,
    inside: u64,
    lent: u64,
}

impl Scope {
    /// On the clock of [`FrameRecord::start`](crate::FrameRecord::start).
    pub fn start(&self) -> Duration {
        Duration::from_nanos(self.start)
    }

    pub fn length(&self) -> Duration {
        Duration::from_nanos(self.length)
    }

    /// The length, less any other systems that the thread ran while this one waited for its tasks.
    pub fn total(&self) -> Duration {
        Duration::from_nanos(self.length - self.lent)
    }

    /// The length, less every scope inside.
    pub fn own(&self) -> Duration {
        Duration::from_nanos(self.length - self.inside)
    }
}

/// A thread's finished scopes.
struct Lane {
    index: u16,
    name: String,
    finished: Mutex<Vec<Scope>>,
}

impl Lane {
    /// Takes over the lane of an ended thread if it can, so that short-lived threads don't pile up. A thread
    /// with no name, such as Bevy's render thread, goes by its first scope.
    fn claim(first: ScopeName) -> Arc<Self> {
        let name = std::thread::current().name().unwrap_or(first.path()).to_owned();
        let mut lanes = LANES.lock().unwrap();
        if let Some(lane) = lanes.iter().find(|lane| Arc::strong_count(lane) == 1 && lane.name == name) {
            return lane.clone();
        }
        let lane = Arc::new(Self { index: lanes.len() as u16, name, finished: Mutex::default() });
        lanes.push(lane.clone());
        lane
    }
}

struct Thread {
    lane: Arc<Lane>,
    open: Vec<Scope>,
}

pub(crate) fn now() -> Duration {
    EPOCH.elapsed()
}

pub(crate) fn set_recording(on: bool) {
    RECORDING.store(on, Ordering::Relaxed);
}

pub(crate) fn thread_name(thread: u16) -> String {
    LANES.lock().unwrap()[usize::from(thread)].name.clone()
}

/// The scopes that have ended since the last call, thread by thread.
pub(crate) fn take_scopes() -> Arc<[Scope]> {
    let lanes = LANES.lock().unwrap();
    let mut finished: Vec<_> = lanes.iter().map(|lane| lane.finished.lock().unwrap()).collect();
    let scopes = finished.iter().map(|scopes| &scopes[..]).collect::<Vec<_>>().concat();
    finished.iter_mut().for_each(|scopes| scopes.clear());
    scopes.into()
}

fn enter(name: ScopeName) {
    if RECORDING.load(Ordering::Relaxed) {
        // A span may be entered while its thread's storage is being dropped.
        _ = THREAD.try_with(|thread| {
            let mut thread = thread.borrow_mut();
            let Thread { lane, open } =
                thread.get_or_insert_with(|| Thread { lane: Lane::claim(name), open: Vec::new() });
            let (thread, depth, start) = (lane.index, open.len() as u16, now().as_nanos() as u64);
            open.push(Scope { name, thread, depth, start, length: 0, inside: 0, lent: 0 });
        });
    }
}

fn exit(name: ScopeName) {
    _ = THREAD.try_with(|thread| {
        let Some(Thread { lane, open }) = &mut *thread.borrow_mut() else { return };
        let Some(at) = open.iter().rposition(|scope| scope.name == name) else { return };
        let mut scope = open.remove(at);
        scope.length = (now().as_nanos() as u64).saturating_sub(scope.start).max(scope.inside);
        if let Some(parent) = open[..at].last_mut() {
            parent.inside += scope.length;
            if parent.name.kind() == Kind::System && name.kind() == Kind::System {
                parent.lent += scope.length;
            }
        }
        let mut finished = lane.finished.lock().unwrap();
        if finished.len() < MOST_SCOPES {
            finished.push(scope);
        }
    });
}
