//! Replays from before there were headers, buttons, races or golf.

use serde::Deserialize;
use tiltlab_level::{ContentHash, Level};

use super::track::{Columns, Track, TrackReader};
use super::{Replay, ReplayHeader};
use crate::{Input, Outcome, StateHash};

#[derive(Deserialize)]
struct Body {
    physics_version: u32,
    level: ContentHash,
    players: u8,
    respawn: bool,
    outcome: Option<Outcome>,
    hash: StateHash,
    hashes: Vec<StateHash>,
    sticks: Vec<[i8; 2]>,
    movers: u32,
    props: u8,
    samples: Vec<u8>,
}

pub(super) fn read(body: &[u8]) -> Option<Replay> {
    let Body {
        physics_version,
        level,
        players,
        respawn,
        outcome,
        hash,
        hashes,
        sticks,
        movers,
        props,
        samples,
    } = postcard::from_bytes(body).ok()?;
    let ticks = sticks.len().checked_div(players.into())? as u32;
    let header = ReplayHeader { physics_version, ticks, outcome, ..ReplayHeader::blank(level, players) };
    let inputs = sticks.into_iter().map(|[x, y]| Input { x, y, button: false }).collect();
    let track = Track { columns: Columns::Common, balls: players, movers, props, samples };
    let mut replay =
        Some(Replay { header, respawn, hash, hashes, inputs, track }).filter(Replay::is_consistent)?;

    let nowhere = Level::default();
    let mut reader = TrackReader::new(&replay.track, &nowhere);
    (0..=ticks).try_for_each(|_| reader.advance(&replay.track, &nowhere));
    replay.header.note(reader.sample());
    Some(replay)
}
