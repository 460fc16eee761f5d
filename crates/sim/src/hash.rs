//! A fingerprint of the state, the same on every machine.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StateHash(pub u64);

impl StateHash {
    /// Postcard writes a float's exact bits, in one byte order.
    pub(crate) fn of(state: &impl Serialize) -> Self {
        Self(xxh3_64(&postcard::to_stdvec(state).expect("plain numbers always serialise")))
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
