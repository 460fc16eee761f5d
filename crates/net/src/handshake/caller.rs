//! The guest's side of the handshake.

use std::net::SocketAddr;
use std::time::Duration;

use rand_08::Rng;
use rand_08::rngs::OsRng;
use spake2::{Ed25519Group, Password, Spake2};

use super::{ANSWER, Answer, Attempt, Envelope, KNOCK, Key, Knock, Refusal, Versions, identities};
use crate::{Failure, JoinCode};

/// The rate at which a host takes tries from one socket.
const RETRY: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Caller {
    /// A name may have several addresses. The first to answer is kept.
    hosts: Vec<SocketAddr>,
    versions: Versions,
    attempt: Attempt,
    knock: Knock,
    /// Finished once only: each proof gives a false host one guess at the code.
    exchange: Option<Spake2<Ed25519Group>>,
    started: Option<Duration>,
    next_knock: Duration,
}

impl Caller {
    pub fn new(hosts: Vec<SocketAddr>, code: &JoinCode, versions: Versions) -> Self {
        assert!(!hosts.is_empty(), "a guest needs an address to call");
        let [guest, host] = identities(versions);
        let (exchange, share) =
            Spake2::start_a_with_rng(&Password::new(code.password()), &guest, &host, OsRng);
        Self {
            hosts,
            versions,
            attempt: OsRng.r#gen(),
            knock: Knock { physics: versions.physics, share, cookie: None, proof: None },
            exchange: Some(exchange),
            started: None,
            next_knock: Duration::ZERO,
        }
    }

    /// The knocks that are due.
    pub fn knocks(&mut self, now: Duration) -> Result<Vec<(SocketAddr, Vec<u8>)>, Failure> {
        if now > *self.started.get_or_insert(now) + PATIENCE {
            let failure = if self.knock.cookie.is_some() { Failure::Busy } else { Failure::Unreachable };
            return Err(failure(self.hosts[0]));
        }
        if now < self.next_knock {
            return Ok(Vec::new());
        }
        self.next_knock = now + RETRY;
        let knock = Envelope::wrap(KNOCK, self.versions.protocol, &self.attempt, &self.knock);
        Ok(self.hosts.iter().map(|&host| (host, knock.clone())).collect())
    }

    /// Gives the key once there is one. Knocking goes on until the host shows that it has the same.
    pub fn hear(&mut self, from: SocketAddr, datagram: &[u8]) -> Result<Option<Key>, Failure> {
        let envelope = Envelope::open(ANSWER, datagram).filter(|envelope| envelope.attempt == self.attempt);
        let Some(envelope) = envelope else { return Ok(None) };
        let Versions { protocol, physics } = self.versions;
        if envelope.protocol != protocol {
            return Err(Failure::Version {
                what: "protocol",
                host: envelope.protocol.into(),
                guest: protocol.into(),
            });
        }
        match envelope.body() {
            Some(Answer::Cookie(cookie)) if self.knock.cookie.is_none() => {
                (self.hosts, self.knock.cookie, self.next_knock) = (vec![from], Some(cookie), Duration::ZERO);
                Ok(None)
            }
            Some(Answer::Share(share)) => {
                let key = self.exchange.take().and_then(|exchange| exchange.finish(&share).ok()).map(Key);
                if let Some(key) = &key {
                    (self.knock.proof, self.next_knock) = (Some(key.proof().into()), Duration::ZERO);
                }
                Ok(key)
            }
            Some(Answer::Refused(refusal)) => Err(match refusal {
                Refusal::Physics(host) => Failure::Version { what: "physics", host, guest: physics },
                Refusal::WrongCode => Failure::WrongCode,
                Refusal::Full(players) => Failure::Full(players),
                Refusal::InMatch => Failure::InMatch,
            }),
            _ => Ok(None),
        }
    }
}
