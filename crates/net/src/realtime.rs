//! Peers on the real clock, without the game.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use tiltlab_sim::{Input, TICK_HZ};

use crate::{Content, Failure, JoinCode, Options, Peer, Udp};

/// A longer hold-up is not made up for.
const MOST_BEHIND: Duration = Duration::from_millis(250);

/// Sleeps from one tick to the next.
pub struct Metronome {
    start: Instant,
    due: Duration,
}

impl Default for Metronome {
    fn default() -> Self {
        Self { start: Instant::now(), due: Duration::ZERO }
    }
}

impl Metronome {
    /// The time for [`Peer::update`].
    pub fn now(&self) -> Duration {
        self.start.elapsed()
    }

    /// Gives the time on waking.
    pub fn wait(&mut self) -> Duration {
        let now = self.now();
        std::thread::sleep(self.due.saturating_sub(now));
        self.due = self.due.max(now.saturating_sub(MOST_BEHIND)) + Duration::from_secs(1) / TICK_HZ;
        self.now()
    }
}

/// Bots that join a host as guests, each with its own socket, thread and simulation. They leave when it is dropped.
#[derive(Default)]
pub struct Sparring {
    /// They share the host's stage, so that a large one is built only once.
    level: Arc<Mutex<Option<Content>>>,
}

impl Sparring {
    pub fn start(host: SocketAddr, code: &JoinCode, bots: u8) -> Result<Self, Failure> {
        let sparring = Self::default();
        for number in 1..=bots {
            let options = Options { name: format!("Bot {number}").into(), bot: true, ..Options::default() };
            let peer = Peer::join(Udp::toward(&[host])?, vec![host], code, options);
            let level = Arc::downgrade(&sparring.level);
            std::thread::spawn(move || spar(peer, &level));
        }
        Ok(sparring)
    }

    /// Call it with each level that the host chooses. The bots don't knock before the first.
    pub fn lend(&self, content: &Content) {
        *self.level.lock().expect("nothing panics with the lock") = Some(content.clone());
    }
}

fn spar(mut peer: Peer, level: &Weak<Mutex<Option<Content>>>) {
    let mut metronome = Metronome::default();
    while !peer.is_gone() {
        let now = metronome.wait();
        let Some(lent) = level.upgrade().and_then(|level| level.lock().ok().map(|lent| lent.clone())) else {
            return;
        };
        let Some(content) = lent else { continue };
        peer.update(now, Input::default());
        if peer.wanted().is_some_and(|offer| offer.hash == content.source.hash()) {
            peer.provide(content.source.hash(), Some(content));
        }
        drop((peer.take_record(), peer.take_news()));
    }
}
