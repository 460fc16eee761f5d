//! Peers on the real clock, without the game.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tiltlab_sim::{Input, TICK_HZ};

use crate::{Failure, JoinCode, Options, Peer, Shelf, Udp};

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
pub struct Sparring(Arc<AtomicBool>);

impl Sparring {
    /// `shelf` makes each bot's.
    pub fn start(
        host: SocketAddr,
        code: &JoinCode,
        bots: u8,
        shelf: impl Fn() -> Shelf,
    ) -> Result<Self, Failure> {
        let sparring = Self(Arc::default());
        for number in 1..=bots {
            let options = Options { name: format!("Bot {number}").into(), bot: true, ..Options::default() };
            let mut peer = Peer::join(Udp::toward(&[host])?, vec![host], code, options);
            let (mut shelf, over) = (shelf(), sparring.0.clone());
            std::thread::spawn(move || {
                let mut metronome = Metronome::default();
                while peer.failure().is_none() && !over.load(Ordering::Relaxed) {
                    peer.update(metronome.wait(), Input::default());
                    shelf.serve(&mut peer);
                    drop((peer.take_record(), peer.take_news()));
                }
            });
        }
        Ok(sparring)
    }
}

impl Drop for Sparring {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
