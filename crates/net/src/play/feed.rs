//! The socket through which GGRS gets its inputs, which is not a network.
//!
//! GGRS's own protocol trusts what peers send, reads the real clock, and needs a path between every two of them. So
//! inputs travel by ours, and once checked are handed over here, as if each player were a remote peer on a perfect
//! link. GGRS's messages can be built only through serde, so the types below mirror them.

use std::sync::{Arc, Mutex, MutexGuard};

use ggrs::{Message, NonBlockingSocket};
use serde::{Deserialize, Serialize};
use tiltlab_sim::Input;

use crate::message::{decode, encode};

/// The first variants of GGRS's `MessageBody`.
#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input { statuses: Vec<(bool, i32)>, disconnect: bool, frame: i32, acknowledged: i32, bytes: Vec<u8> },
}

/// Clones share one queue. A player's address is its number.
#[derive(Clone, Default)]
pub struct Feed(Arc<Mutex<Vec<(u8, Message)>>>);

impl Feed {
    /// Inputs must come in order, each with the one before it, since GGRS takes their difference.
    pub fn input(&self, (player, players): (u8, usize), tick: u32, previous: Input, input: Input) {
        let length = (size_of::<Input>() as u16).to_le_bytes();
        let difference =
            [previous.x ^ input.x, previous.y ^ input.y, (previous.button ^ input.button).into()]
                .map(i8::cast_unsigned);
        let body = Body::Input {
            statuses: vec![(false, ggrs::NULL_FRAME); players],
            disconnect: false,
            frame: tick as i32,
            acknowledged: ggrs::NULL_FRAME,
            bytes: bitfield_rle::encode([&length[..], &difference].concat()),
        };
        self.push(player, &body);
    }

    fn push(&self, player: u8, body: &Body) {
        let header = 1_u16;
        self.queue()
            .push((player, decode(&encode(&(header, body))).expect("this is the pinned GGRS's layout")));
    }

    fn queue(&self) -> MutexGuard<'_, Vec<(u8, Message)>> {
        self.0.lock().expect("one thread uses a feed at a time")
    }
}

impl NonBlockingSocket<u8> for Feed {
    fn send_to(&mut self, message: &Message, &player: &u8) {
        if let Some((_, Body::SyncRequest(token))) = decode::<(u16, Body)>(&encode(message)) {
            self.push(player, &Body::SyncReply(token));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, Message)> {
        std::mem::take(&mut self.queue())
    }
}
