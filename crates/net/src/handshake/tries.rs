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
        // A refused try costs nothing, or one network could empty every socket's bucket from its many ports.
        let charges = [
            self.sockets.charge(now, from),
            self.networks.charge(now, network),
            self.everyone.charge(now, ()),
        ];
        let allowed = charges.iter().all(|&(_, full_at)| full_at <= now + Duration::from_secs(1));
        if allowed {
            charges.into_iter().for_each(|(bucket, full_at)| *bucket = full_at);
        }
        allowed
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

    /// The sender's bucket, and when it would be full again after one more try.
    fn charge(&mut self, now: Duration, sender: impl Hash) -> (&mut Duration, Duration) {
        let bucket = self.hasher.hash_one(sender) as usize % self.full_at.len();
        let full_at = self.full_at[bucket].max(now) + self.interval;
        (&mut self.full_at[bucket], full_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_with_many_ports_leaves_the_tries_of_the_others() {
        let mut tries = Tries::new();
        let flood = (1..30_000).filter(|&port| tries.spend(Duration::ZERO, ([127, 0, 0, 2], port).into()));
        assert_eq!(flood.count(), 25);
        assert!((3..50).all(|host| tries.spend(Duration::ZERO, ([127, 0, 0, host], 1).into())));
    }
}
