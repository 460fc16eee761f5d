//! A bad network, made to order from a seed.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use rand_08::rngs::StdRng;
use rand_08::{Rng, SeedableRng};

/// The datagrams that can be under way. More are lost, as in a router.
const QUEUE: usize = 8192;

/// What a peer adds to its real network. The default adds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// Added to a round trip: half each way.
    pub latency: Duration,
    /// Each datagram is early or late by up to this much, which also reorders them.
    pub jitter: Duration,
    /// The share of datagrams lost, each way.
    pub loss: f32,
    /// The share of datagrams that arrive twice.
    pub duplicates: f32,
}

/// One direction.
pub(super) struct Lossy {
    random: StdRng,
    /// By arrival time, then by order of sending.
    under_way: BTreeMap<(Duration, u64), (SocketAddr, Vec<u8>)>,
    pushed: u64,
}

impl Lossy {
    pub fn new(seed: u64) -> Self {
        Self { random: StdRng::seed_from_u64(seed), under_way: BTreeMap::new(), pushed: 0 }
    }

    pub fn push(&mut self, now: Duration, conditions: &Conditions, address: SocketAddr, datagram: &[u8]) {
        if self.unit() < conditions.loss || self.under_way.len() >= QUEUE {
            return;
        }
        for _ in 0..1 + u8::from(self.unit() < conditions.duplicates) {
            let latest = conditions.latency / 2 + conditions.jitter;
            let delay = latest.saturating_sub(conditions.jitter.mul_f32(2.0 * self.unit()));
            self.pushed += 1;
            self.under_way.insert((now + delay, self.pushed), (address, datagram.into()));
        }
    }

    pub fn due(&mut self, now: Duration) -> impl Iterator<Item = (SocketAddr, Vec<u8>)> {
        std::iter::from_fn(move || {
            Some(self.under_way.first_entry().filter(|first| first.key().0 <= now)?.remove())
        })
    }

    fn unit(&mut self) -> f32 {
        self.random.gen_range(0.0..1.0)
    }
}
