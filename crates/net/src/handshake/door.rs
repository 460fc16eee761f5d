//! The host's side of the handshake.

use std::net::SocketAddr;
use std::time::Duration;

use rand_08::rngs::{OsRng, StdRng};
use rand_08::{Rng, SeedableRng};
use serde::Serialize;
use spake2::{Ed25519Group, Password, Spake2};

use super::tries::Tries;
use super::{ANSWER, Answer, Cookie, Envelope, KNOCK, Key, Knock, Refusal, Versions, identities};
use crate::JoinCode;
use crate::message::encode;

/// A cookie is good for the rest of its period and all of the next, which outlasts a guest's patience.
const COOKIE_PERIOD: Duration = Duration::from_secs(30);

pub struct Door {
    password: Password,
    secret: [u8; 32],
    tries: Tries,
    /// The proofs that let someone in, and when, for as long as their cookies are good.
    spent: Vec<(blake3::Hash, Duration)>,
}

pub enum Response {
    Reply(Vec<u8>),
    Admit(Key),
}

impl Door {
    pub fn new(code: &JoinCode) -> Self {
        let (secret, tries) = (OsRng.r#gen(), Tries::new());
        Self { password: Password::new(code.password()), secret, tries, spent: Vec::new() }
    }

    /// Deals with a stranger's datagram. `no_room` is told only to someone with the code.
    pub fn knock(
        &mut self,
        now: Duration,
        from: SocketAddr,
        datagram: &[u8],
        no_room: Option<Refusal>,
    ) -> Option<Response> {
        let envelope = Envelope::open(KNOCK, datagram)?;
        let ours = Versions::OURS;
        // The sender's address may be forged, so a reply must never be worth more than the knock cost.
        let reply = |answer: Option<Answer>| {
            let reply = match answer {
                Some(answer) => Envelope::wrap(ANSWER, ours.protocol, &envelope.attempt, &answer),
                None => Envelope::wrap(ANSWER, ours.protocol, &envelope.attempt, &()),
            };
            (reply.len() <= datagram.len()).then_some(Response::Reply(reply))
        };
        let refuse = |refusal| reply(Some(Answer::Refused(refusal)));
        if envelope.protocol != ours.protocol {
            return reply(None);
        }
        let knock: Knock = envelope.body()?;
        if knock.physics != ours.physics {
            return refuse(Refusal::Physics(ours.physics));
        }

        let period = now.as_secs() / COOKIE_PERIOD.as_secs();
        let cookie = |period: u64| -> Cookie {
            let mac = self.mac(&("cookie", period, from, envelope.attempt));
            std::array::from_fn(|at| mac[at])
        };
        let Some(given) = knock.cookie else { return reply(Some(Answer::Cookie(cookie(period)))) };
        // Hashes compare in constant time.
        let is_good = |period| blake3::hash(&cookie(period)) == blake3::hash(&given);
        if !(is_good(period) || is_good(period.wrapping_sub(1))) || !self.tries.spend(now, from) {
            return None;
        }

        let random = StdRng::from_seed(self.mac(&("share", given, &knock.share)));
        let [guest, host] = identities(ours);
        let (exchange, share) =
            Spake2::<Ed25519Group>::start_b_with_rng(&self.password, &guest, &host, random);
        let key = Key(exchange.finish(&knock.share).ok()?);
        let Some(proof) = knock.proof else { return reply(Some(Answer::Share(share))) };
        if key.proof() != proof {
            return refuse(Refusal::WrongCode);
        }

        // A replayed proof would start a second link on the same key.
        self.spent.retain(|&(_, when)| now < when + 2 * COOKIE_PERIOD);
        if self.spent.iter().any(|(spent, _)| *spent == proof) {
            return None;
        }
        if let Some(refusal) = no_room {
            return refuse(refusal);
        }
        self.spent.push((key.proof(), now));
        Some(Response::Admit(key))
    }

    fn mac(&self, facts: &impl Serialize) -> [u8; 32] {
        blake3::keyed_hash(&self.secret, &encode(facts)).into()
    }
}
