//! Datagrams in and out, under whatever conditions the user adds.

mod lossy;
mod udp;

use std::net::SocketAddr;
use std::time::Duration;

pub use self::lossy::Conditions;
use self::lossy::Lossy;
pub use self::udp::{DEFAULT_PORT, Udp, resolve};

/// In bytes. It fits the smallest packet that IPv6 must carry whole.
pub(crate) const MAX_DATAGRAM: usize = 1200;
/// A flood can't keep an update from ending. This is more than a socket's buffer holds.
const MOST_READS: usize = 4096;
/// Of IPv6 and UDP, in bytes: the most that the network adds to a datagram.
const HEADERS: usize = 48;

/// A socket that never blocks, and may lose, repeat and reorder what it carries.
pub trait Transport: Send + Sync {
    fn send(&mut self, to: SocketAddr, datagram: &[u8]);
    /// The sender and length of the next datagram, which is cut to fit the buffer.
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)>;
}

/// Totals for one direction, with IP and UDP headers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub datagrams: u64,
    pub bytes: u64,
}

impl Traffic {
    fn count(&mut self, datagram: &[u8]) {
        self.datagrams += 1;
        self.bytes += (datagram.len() + HEADERS) as u64;
    }
}

pub(crate) struct Wire {
    transport: Box<dyn Transport>,
    outward: Lossy,
    inward: Lossy,
    pub sent: Traffic,
    pub received: Traffic,
}

impl Wire {
    pub fn new(transport: impl Transport + 'static, seed: u64) -> Self {
        let (sent, received) = Default::default();
        let (outward, inward) = (Lossy::new(seed), Lossy::new(!seed));
        Self { transport: Box::new(transport), outward, inward, sent, received }
    }

    pub fn receive(&mut self, now: Duration, conditions: &Conditions) -> Vec<(SocketAddr, Vec<u8>)> {
        // With a byte to spare, an oversized datagram can be told from a full one.
        let mut buffer = [0; MAX_DATAGRAM + 1];
        for _ in 0..MOST_READS {
            let Some((from, length)) = self.transport.receive(&mut buffer) else { break };
            if length <= MAX_DATAGRAM {
                self.inward.push(now, conditions, from, &buffer[..length]);
            }
        }
        self.inward.due(now).inspect(|(_, datagram)| self.received.count(datagram)).collect()
    }

    pub fn send(&mut self, now: Duration, conditions: &Conditions, to: SocketAddr, datagram: &[u8]) {
        self.sent.count(datagram);
        self.outward.push(now, conditions, to, datagram);
    }

    pub fn flush(&mut self, now: Duration) {
        for (to, datagram) in self.outward.due(now) {
            self.transport.send(to, &datagram);
        }
    }
}
