//! Sealed datagrams between a host and one guest.
//!
//! A datagram is its number, then a timing and a message under ChaCha20-Poly1305, with the number as the nonce and a
//! key for each direction. Every message says all that the ones before it did, so only the newest is passed on: that
//! stops replays, and nothing needs to be sent again.

use std::net::SocketAddr;
use std::time::Duration;

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit, Nonce};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::handshake::Key;
use crate::message::{decode, encode};

/// A datagram that this many later ones have overtaken is counted as lost.
const REORDERING: u64 = 16;
/// The weight of the latest round trip in the ping.
const PING_RESPONSE: f32 = 0.1;
/// In milliseconds. A longer round trip is a pause, or made up.
const LONGEST_PING: u32 = 3000;

/// In milliseconds, which wrap.
#[derive(Serialize, Deserialize)]
struct Timing {
    sent: u32,
    /// The `sent` of the newest datagram from the other side, plus how long ago that came.
    echo: Option<u32>,
}

pub struct Link {
    pub address: SocketAddr,
    outward: ChaCha20Poly1305,
    inward: ChaCha20Poly1305,
    sent: u64,
    newest: u64,
    /// Bit `n` is set if datagram `newest - n` came.
    arrived: u128,
    /// When the newest came.
    heard: Duration,
    their_time: Option<u32>,
    ping: Option<Duration>,
}

impl Link {
    pub fn to_guest(address: SocketAddr, key: &Key, now: Duration) -> Self {
        let cipher = |purpose| ChaCha20Poly1305::new(&key.derive(purpose).into());
        let (outward, inward) = (cipher("tiltlab 1 host to guest"), cipher("tiltlab 1 guest to host"));
        Self {
            address,
            outward,
            inward,
            sent: 0,
            newest: 0,
            arrived: 0,
            heard: now,
            their_time: None,
            ping: None,
        }
    }

    pub fn to_host(address: SocketAddr, key: &Key, now: Duration) -> Self {
        let mut link = Self::to_guest(address, key, now);
        std::mem::swap(&mut link.outward, &mut link.inward);
        link
    }

    pub fn seal(&mut self, now: Duration, message: &impl Serialize) -> Vec<u8> {
        let echo = self.their_time.map(|time| time.wrapping_add(millis(now.saturating_sub(self.heard))));
        self.seal_bytes(&encode(&(Timing { sent: millis(now), echo }, message)))
    }

    pub fn seal_bytes(&mut self, plain: &[u8]) -> Vec<u8> {
        self.sent += 1;
        let sealed = self.outward.encrypt(&nonce(self.sent), plain).expect("a datagram is short enough");
        [&self.sent.to_le_bytes(), &sealed[..]].concat()
    }

    /// The message, if it is authentic, well formed and the newest yet.
    pub fn open<T: DeserializeOwned>(&mut self, now: Duration, datagram: &[u8]) -> Option<T> {
        let (number, sealed) = datagram.split_first_chunk()?;
        let number = u64::from_le_bytes(*number);
        let plain = self.inward.decrypt(&nonce(number), sealed).ok()?;
        let (timing, message): (Timing, T) = decode(&plain)?;

        let shifted = |bits: u128, by: u64| if by < u128::BITS.into() { bits << by } else { 0 };
        if number <= self.newest {
            self.arrived |= shifted(1, self.newest - number);
            return None;
        }
        self.arrived = shifted(self.arrived, number - self.newest) | 1;
        (self.newest, self.heard, self.their_time) = (number, now, Some(timing.sent));
        let trip = timing.echo.map(|echo| millis(now).wrapping_sub(echo)).filter(|&trip| trip < LONGEST_PING);
        if let Some(trip) = trip.map(|trip| Duration::from_millis(trip.into())) {
            let blend = |ping: Duration| ping.mul_f32(1.0 - PING_RESPONSE) + trip.mul_f32(PING_RESPONSE);
            self.ping = Some(self.ping.map_or(trip, blend));
        }
        Some(message)
    }

    pub fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.heard)
    }

    /// The round trip, with the waits for each side's next update.
    pub fn ping(&self) -> Duration {
        self.ping.unwrap_or_default()
    }

    /// The share of the last two seconds' datagrams that never came.
    pub fn loss(&self) -> f32 {
        let judged = self.newest.min(u128::BITS.into()).saturating_sub(REORDERING) as u32;
        (judged - (self.arrived >> REORDERING).count_ones().min(judged)) as f32 / judged.max(1) as f32
    }
}

fn nonce(number: u64) -> Nonce {
    let mut nonce = Nonce::default();
    nonce[..8].copy_from_slice(&number.to_le_bytes());
    nonce
}

fn millis(time: Duration) -> u32 {
    time.as_millis() as u32
}
