//! Networked play for tiltlab.
//!
//! A [`Peer`] is a host or one of its guests. Its owner calls [`Peer::update`] once a tick with the time, so the
//! same code runs in the game, headless, and in tests on a fake clock. From the wire up:
//!
//! | Module | Job |
//! | --- | --- |
//! | `transport` | UDP, and the bad conditions that can be added to it |
//! | `handshake` | From a join code to a shared key |
//! | `link` | Sealed datagrams, ping and loss |
//! | `message`, `host`, `guest` | The lobby, and the relay of inputs and hashes |
//! | `play` | Prediction, rollback, and the confirmed run |

mod code;
mod failure;
mod guest;
mod handshake;
mod host;
mod link;
mod lobby;
mod message;
mod news;
mod peer;
mod play;
mod realtime;
mod record;
mod shelf;
#[cfg(test)]
mod tests;
mod transport;

pub use code::{BadCode, JoinCode};
pub use failure::Failure;
pub use lobby::{Label, Lobby, Member, NotReady, Offer, Readiness, Role};
pub use news::News;
pub use peer::{NetDiagnostics, Options, Peer};
pub use play::{Match, RollbackDiagnostics};
pub use realtime::{Metronome, Sparring};
pub use record::{Desync, Ending, Record};
pub use shelf::{Content, Shelf, find_level};
pub use transport::{Conditions, DEFAULT_PORT, Traffic, Transport, Udp, resolve};

/// Goes up with any change to what crosses the wire.
pub const PROTOCOL_VERSION: u16 = 2;
/// The most ticks that a peer plays beyond the inputs that it knows: half a second. One guest's input reaches
/// another through the host, which at 200 ms a round trip takes 12 ticks before jitter and loss.
pub const PREDICTION_WINDOW: u32 = 30;
/// In ticks.
pub const MAX_INPUT_DELAY: u32 = 10;
