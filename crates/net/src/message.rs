//! What a host and a guest tell each other, once a tick. Each message stands alone, so any may be lost.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tiltlab_level::ContentHash;
use tiltlab_sim::{Input, StateHash};

use crate::{Ending, Label, Lobby, Readiness};

/// Tells one match from the next.
pub type Round = u64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToHost {
    /// With the level that was offered, and how the guest stands with it.
    Lobby {
        name: Label,
        level: Option<(ContentHash, Readiness)>,
    },
    Play(Report),
    Bye,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToGuest {
    Lobby { lobby: Lobby, you: u8, last: Option<(Round, Ending)> },
    Start { round: Round, level: ContentHash, names: Vec<Label>, you: u8 },
    Play(Relay),
    Bye { last: Option<(Round, Ending)> },
    Removed,
}

/// Values for consecutive ticks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span<T> {
    pub first: u32,
    pub values: Vec<T>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub round: Round,
    /// The guest's own, from the first that the host may lack.
    pub inputs: Span<Input>,
    /// How many of each player's inputs the guest has.
    pub have: Vec<u32>,
    /// Of its latest confirmed ticks.
    pub hashes: Span<StateHash>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relay {
    pub round: Round,
    /// Each player's, from the first that the guest may lack. For the guest's own it says only how many came.
    pub inputs: Vec<Span<Input>>,
    /// The host's, for the guest to keep pace with.
    pub tick: u32,
    /// The last tick whose hash every peer has shown to be the same.
    pub agreed: u32,
    /// The last tick of the match, once that is decided.
    pub end: Option<u32>,
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages always serialise")
}

/// Postcard reserves no more room for a list than the bytes left could fill.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes).ok().and_then(|(message, rest)| rest.is_empty().then_some(message))
}
