//! The peer, and what the game keeps beside it.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use bevy::prelude::*;
use tiltlab_net::{Content, Failure, JoinCode, Label, Metronome, Options, Peer, Record, Sparring, Udp};
use tiltlab_sim::Input;

use super::panel::History;
use crate::fixed_logic::Clock;
use crate::replays::{MOST_RECENT, ReplayFolder};

/// Exists while the game has a socket open.
#[derive(Resource)]
pub struct Online {
    pub peer: Peer,
    pub metronome: Metronome,
    /// What a host tells its guests.
    pub invitation: Option<(Vec<SocketAddr>, JoinCode)>,
    /// A guest's copy of the level, if it is not in one of the usual places.
    pub own_level: Option<PathBuf>,
    /// For the first match only.
    pub starts_when_full: bool,
    /// The game quits after one match.
    pub plays_once: bool,
    /// Gets each match's record.
    pub records: Option<Sender<Record>>,
    pub(super) last: Option<Record>,
    pub(super) clock: Clock,
    pub(super) history: History,
    sparring: Option<Sparring>,
}

impl Online {
    /// `bind` is an address, or a port to open on all of this machine's.
    pub fn host(bind: &str, code: JoinCode, capacity: u8, options: Options) -> Result<Self, Failure> {
        let socket = match bind.trim().parse() {
            Ok(port) => Udp::listen_everywhere(port)?,
            Err(_) => Udp::listen(tiltlab_net::resolve(bind)?[0])?,
        };
        let addresses = socket.addresses();
        let peer = Peer::host(socket, &code, capacity, options);
        Ok(Self { invitation: Some((addresses, code)), ..Self::new(peer) })
    }

    /// Looking up a name may take seconds.
    pub fn join(address: &str, code: &JoinCode, options: Options) -> Result<Self, Failure> {
        let addresses = tiltlab_net::resolve(address)?;
        Ok(Self::new(Peer::join(Udp::toward(&addresses)?, addresses, code, options)))
    }

    /// Hosts on loopback, for bots that join from this process as peers of their own.
    pub fn spar(bots: u8, options: Options) -> Result<Self, Failure> {
        let code = JoinCode::random();
        let socket = Udp::listen((Ipv4Addr::LOCALHOST, 0).into())?;
        let sparring = Sparring::start(socket.addresses()[0], &code, bots)?;
        let peer = Peer::host(socket, &code, 1 + bots, options);
        Ok(Self { sparring: Some(sparring), starts_when_full: true, ..Self::new(peer) })
    }

    fn new(peer: Peer) -> Self {
        Self {
            peer,
            metronome: default(),
            invitation: None,
            own_level: None,
            starts_when_full: false,
            plays_once: false,
            records: None,
            last: None,
            clock: default(),
            history: default(),
            sparring: None,
        }
    }

    pub fn choose_level(&mut self, content: Content) {
        self.sparring.iter().for_each(|bots| bots.lend(&content));
        self.peer.choose_level(content);
    }

    pub(super) fn is_sparring(&self) -> bool {
        self.sparring.is_some()
    }

    pub(super) fn update(&mut self, input: Input) {
        let now = self.metronome.now();
        self.peer.update(now, input);
        self.history.note(now, &self.peer);
    }

    pub(super) fn file(&mut self, record: Record) {
        if let Some(records) = &self.records {
            _ = records.send(record.clone());
        }
        self.last = Some(record);
    }
}

/// The account's name.
pub fn default_name() -> Label {
    ["USER", "USERNAME"]
        .into_iter()
        .find_map(|variable| std::env::var(variable).ok())
        .unwrap_or("Player".into())
        .into()
}

/// Gives the paths of the replay and, after a desync, of the report.
pub fn save(record: &Record, folder: &ReplayFolder) -> anyhow::Result<(PathBuf, Option<PathBuf>)> {
    let file = folder.add(&record.replay, &record.source, &format!(".p{}", record.me + 1))?;
    let report = record.save_desync_report(&folder.0.join(&file))?;
    if report.is_none() {
        // If this fails the replay stays for good, which loses nothing.
        _ = folder.expire_in_turn(&file, record.source.hash(), MOST_RECENT);
    }
    Ok((folder.0.join(file), report))
}
