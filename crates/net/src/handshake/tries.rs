//! The limit on guesses at the code.
//!
//! A right guess can't be told from a wrong one before it is tried, so there is no count of failures that could lock
//! the door. Tries are paced instead, most tightly for a single socket, so that one guesser leaves tries for the
//! others behind its router, and one network for the rest of the world. The tables never grow.

use std::hash::{BuildHasher, Hash};
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

#[cfg(not(test))]
type Sorter = std::hash::RandomState;
/// Which senders share a bucket must not vary between runs of a test.
#[cfg(test)]
type Sorter = std::hash::BuildHasherDefault<std::hash::DefaultHasher>;

pub struct Tries {
    sockets: Buckets,
    networks: Buckets,
    everyone: Buckets,
}

impl Tries {
    /// Joining takes two tries. At the overall rate, half of all made-up codes take 87 years.
    pub fn new() -> Self {
        Self {
            sockets: Buckets::new(1024, 4),
            networks: Buckets::new(1024, 25),
            everyone: Buckets::new(1, 200),
        }
    }

    pub fn spend(&mut self, now: Duration, from: SocketAddr) -> bool {
        // One IPv6 customer has a whole /64.
        let network = match from.ip().to_canonical() {
            IpAddr::V4(ip) => u128::from(ip.to_bits()),
            IpAddr::V6(ip) => ip.to_bits() | u128::from(u64::MAX),
        };
        self.sockets.spend(now, from) && self.networks.spend(now, network) && self.everyone.spend(now, ())
    }
}

/// Token buckets that hold a second's worth, shared among senders by a secret hash.
struct Buckets {
    /// When each will be full again.
    full_at: Vec<Duration>,
    interval: Duration,
    hasher: Sorter,
}

impl Buckets {
    fn new(count: usize, per_second: u32) -> Self {
        let interval = Duration::from_secs(1) / per_second;
        Self { full_at: vec![Duration::ZERO; count], interval, hasher: Sorter::default() }
    }

    fn spend(&mut self, now: Duration, sender: impl Hash) -> bool {
        let bucket = self.hasher.hash_one(sender) as usize % self.full_at.len();
        let full_at = self.full_at[bucket].max(now) + self.interval;
        let allowed = full_at <= now + Duration::from_secs(1);
        if allowed {
            self.full_at[bucket] = full_at;
        }
        allowed
    }
}
