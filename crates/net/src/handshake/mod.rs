//! From a join code to a shared key, by SPAKE2.
//!
//! The guest repeats one knock, and fills in more of it as answers come:
//!
//! | The knock has | The host |
//! | --- | --- |
//! | the guest's share of the exchange | answers with a cookie, which only the real holder of the address gets |
//! | also the cookie | spends one of that address's tries, and answers with its own share |
//! | also proof of the key | admits the guest, or says why not |
//!
//! The host keeps nothing between these, because its share follows from its secret and the knock. The guest proves
//! first, so each guess at the code takes a try at the host and none can be checked offline. The host's proof is
//! its first sealed datagram.

mod caller;
mod door;
mod tries;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use spake2::Identity;

pub use self::caller::Caller;
pub use self::door::{Door, Response};
use crate::message::{decode, encode};

const KNOCK: &[u8] = b"tiltlab?";
const ANSWER: &[u8] = b"tiltlab!";

/// Chosen at random by a guest and repeated in answers, so that only someone on the path can forge one.
type Attempt = [u8; 16];
type Cookie = [u8; 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    pub protocol: u16,
    pub physics: u32,
}

impl Versions {
    pub const OURS: Self = Self { protocol: crate::PROTOCOL_VERSION, physics: tiltlab_sim::PHYSICS_VERSION };
}

/// What the exchange gives both sides, if they had the same code.
#[derive(Clone)]
pub struct Key(Vec<u8>);

impl Key {
    pub fn derive(&self, purpose: &str) -> [u8; 32] {
        blake3::derive_key(purpose, &self.0)
    }

    /// Compares in constant time.
    fn proof(&self) -> blake3::Hash {
        self.derive("tiltlab 1 guest's proof").into()
    }
}

#[derive(Serialize, Deserialize)]
struct Knock {
    physics: u32,
    share: Vec<u8>,
    cookie: Option<Cookie>,
    proof: Option<[u8; 32]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Answer {
    Cookie(Cookie),
    Share(Vec<u8>),
    Refused(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Refusal {
    Physics(u32),
    WrongCode,
    Full(u8),
    InMatch,
}

/// How knocks and answers begin in every version of the protocol, so that any two can tell that they differ.
struct Envelope<'a> {
    protocol: u16,
    attempt: Attempt,
    body: &'a [u8],
}

impl<'a> Envelope<'a> {
    fn wrap(magic: &[u8], protocol: u16, attempt: &Attempt, body: &impl Serialize) -> Vec<u8> {
        [magic, &protocol.to_le_bytes(), attempt, &encode(body)].concat()
    }

    fn open(magic: &[u8], datagram: &'a [u8]) -> Option<Self> {
        let (protocol, rest) = datagram.strip_prefix(magic)?.split_first_chunk()?;
        let (&attempt, body) = rest.split_first_chunk()?;
        Some(Self { protocol: u16::from_le_bytes(*protocol), attempt, body })
    }

    fn body<T: DeserializeOwned>(&self) -> Option<T> {
        decode(self.body)
    }
}

/// The guest's and the host's. They bind the versions into the key.
fn identities(versions: Versions) -> [Identity; 2] {
    let Versions { protocol, physics } = versions;
    ["guest", "host"].map(|side| Identity::new(format!("tiltlab {protocol} {physics} {side}").as_bytes()))
}

#[cfg(test)]
impl Key {
    pub fn of(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

#[test]
fn pinned_exchange() {
    use rand_08::SeedableRng;
    use spake2::{Ed25519Group, Password, Spake2};

    let random = rand_08::rngs::StdRng::seed_from_u64;
    let ([guest, host], code) = (identities(Versions { protocol: 1, physics: 1 }), Password::new("H4TD9RWB"));
    let (exchange, share) = Spake2::<Ed25519Group>::start_a_with_rng(&code, &guest, &host, random(1));
    let (_, answer) = Spake2::<Ed25519Group>::start_b_with_rng(&code, &guest, &host, random(2));
    let proof = Some(Key(exchange.finish(&answer).unwrap()).proof().into());
    let knock =
        Envelope::wrap(KNOCK, 1, &[3; 16], &Knock { physics: 1, share, cookie: Some([4; 16]), proof });
    let answer = Envelope::wrap(ANSWER, 1, &[3; 16], &Answer::Share(answer));
    assert_eq!(&blake3::hash(&[knock, answer].concat()).to_hex()[..16], "72d655f9a408e964");
}
