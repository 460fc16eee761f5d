//! One machine's part in a game.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use tiltlab_level::ContentHash;
use tiltlab_sim::{Input, Method};

use crate::guest::Guest;
use crate::handshake::Versions;
use crate::host::Host;
use crate::link::Link;
use crate::transport::Wire;
use crate::{
    Conditions, Content, Ending, Failure, JoinCode, Label, Lobby, Match, News, NotReady, Offer, Record,
    Traffic, Transport,
};

/// How long a match waits for a silent peer. Everyone stands still for most of it.
const MATCH_PATIENCE: Duration = Duration::from_secs(4);
/// In the lobby and before "go", when a machine may be busy with a level and nobody is rolling.
const LOBBY_PATIENCE: Duration = Duration::from_secs(15);
/// Nothing answers a goodbye, so it is said this often.
const GOODBYES: usize = 3;

/// A peer's own choices. They can change at any time, and differ between peers.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub name: Label,
    /// In ticks, up to [`MAX_INPUT_DELAY`](crate::MAX_INPUT_DELAY). Each makes others' rollbacks one shallower.
    pub input_delay: u32,
    pub method: Method,
    pub conditions: Conditions,
    /// Of the luck in the conditions. It is read once.
    pub seed: u64,
    /// Whether a bot plays for this peer. It is read as a match starts.
    pub bot: bool,
    /// A host's matches last exactly this long, whatever happens in them. A guest leaves after this many.
    pub ticks: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NetDiagnostics {
    /// These two are of a host's worst guest.
    pub ping: Duration,
    pub loss: f32,
    pub sent: Traffic,
    pub received: Traffic,
}

/// A host or a guest. Dropping it says goodbye.
pub struct Peer {
    pub(crate) desk: Desk,
    pub(crate) side: Side,
}

pub(crate) enum Side {
    Host(Box<Host>),
    Guest(Box<Guest>),
    /// It has left, or failed.
    Gone(Option<Failure>),
}

/// What a host and a guest both have.
pub(crate) struct Desk {
    pub now: Duration,
    pub options: Options,
    pub wire: Wire,
    /// `None` until a guest is let in.
    pub lobby: Option<Lobby>,
    /// This peer's place in it.
    pub me: u8,
    pub content: Option<Content>,
    pub playing: Option<Match>,
    records: VecDeque<Record>,
    pub news: Vec<News>,
}

impl Desk {
    fn new(transport: impl Transport + 'static, options: Options) -> Self {
        let wire = Wire::new(transport, options.seed);
        let (now, lobby, me, content, playing, records, news) = Default::default();
        Self { now, options, wire, lobby, me, content, playing, records, news }
    }

    pub fn receive(&mut self) -> Vec<(SocketAddr, Vec<u8>)> {
        self.wire.receive(self.now, &self.options.conditions)
    }

    pub fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        self.wire.send(self.now, &self.options.conditions, to, datagram);
    }

    pub fn tell(&mut self, link: &mut Link, message: &impl serde::Serialize) {
        self.send(link.address, &link.seal(self.now, message));
    }

    pub fn say_goodbye(&mut self, link: &mut Link, message: &impl serde::Serialize) {
        (0..GOODBYES).for_each(|_| self.tell(link, message));
    }

    pub fn patience(&self) -> Duration {
        let rolling = self.playing.as_ref().is_some_and(|playing| playing.is_under_way());
        if rolling { MATCH_PATIENCE } else { LOBBY_PATIENCE }
    }

    pub fn conclude(&mut self, ending: Ending) {
        self.records.extend(self.playing.take().map(|playing| playing.into_record(ending, &self.options)));
    }
}

impl Peer {
    /// Opens a lobby for `capacity` players, this one included.
    pub fn host(
        transport: impl Transport + 'static,
        code: &JoinCode,
        capacity: u8,
        options: Options,
    ) -> Self {
        let mut desk = Desk::new(transport, options);
        let host = Host::new(&mut desk, code, capacity);
        Self { desk, side: Side::Host(host.into()) }
    }

    /// Starts to join the host at whichever of `addresses` answers.
    ///
    /// # Panics
    /// If there are no addresses.
    pub fn join(
        transport: impl Transport + 'static,
        addresses: Vec<SocketAddr>,
        code: &JoinCode,
        options: Options,
    ) -> Self {
        let guest = Guest::new(addresses, code, Versions::OURS);
        Self { desk: Desk::new(transport, options), side: Side::Guest(guest.into()) }
    }

    /// Reads what has come, plays a tick with `input` if there is a match, and sends a datagram on each link. Call
    /// it 60 times a second, with the time since any fixed moment.
    pub fn update(&mut self, now: Duration, input: Input) {
        let desk = &mut self.desk;
        desk.now = now.max(desk.now);
        match &mut self.side {
            Side::Host(host) => host.update(desk, input),
            Side::Guest(guest) => {
                if let Err(failure) = guest.update(desk, input) {
                    self.close(failure);
                }
            }
            Side::Gone(_) => {}
        }
        self.desk.news.extend(self.desk.playing.iter_mut().flat_map(Match::take_departures));
        self.desk.wire.flush(self.desk.now);
    }

    /// Says goodbye. A match that was under way leaves its record.
    pub fn leave(&mut self) {
        self.close(None);
    }

    fn close(&mut self, failure: Option<Failure>) {
        match &mut self.side {
            Side::Host(host) => host.leave(&mut self.desk),
            Side::Guest(guest) => guest.leave(&mut self.desk),
            Side::Gone(_) => return,
        }
        self.desk.conclude(Ending::Cut);
        self.desk.wire.flush(Duration::MAX);
        self.side = Side::Gone(failure);
    }

    pub fn options(&mut self) -> &mut Options {
        &mut self.desk.options
    }

    pub fn is_host(&self) -> bool {
        matches!(self.side, Side::Host(_))
    }

    pub fn is_gone(&self) -> bool {
        matches!(self.side, Side::Gone(_))
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Side::Gone(failure) = &self.side { failure.as_ref() } else { None }
    }

    /// `None` while joining.
    pub fn lobby(&self) -> Option<&Lobby> {
        self.desk.lobby.as_ref()
    }

    /// This peer's place among the lobby's members.
    pub fn me(&self) -> u8 {
        self.desk.me
    }

    /// The lobby's level, once this peer has it.
    pub fn content(&self) -> Option<&Content> {
        let offer = self.lobby()?.level.as_ref()?;
        self.desk.content.as_ref().filter(|content| content.source.hash() == offer.hash)
    }

    pub fn playing(&self) -> Option<&Match> {
        self.desk.playing.as_ref()
    }

    /// The oldest match that has ended and not been taken.
    pub fn take_record(&mut self) -> Option<Record> {
        self.desk.records.pop_front()
    }

    /// Who has come and gone since the last call, in words.
    pub fn take_news(&mut self) -> Vec<News> {
        std::mem::take(&mut self.desk.news)
    }

    pub fn diagnostics(&self) -> NetDiagnostics {
        let links: Vec<&Link> = match &self.side {
            Side::Host(host) => host.links().collect(),
            Side::Guest(guest) => guest.link.iter().collect(),
            Side::Gone(_) => Vec::new(),
        };
        NetDiagnostics {
            ping: links.iter().map(|link| link.ping()).max().unwrap_or_default(),
            loss: links.iter().map(|link| link.loss()).fold(0.0, f32::max),
            sent: self.desk.wire.sent,
            received: self.desk.wire.received,
        }
    }

    /// The level that a guest should look for, and then [`provide`](Self::provide).
    pub fn wanted(&self) -> Option<&Offer> {
        let Side::Guest(guest) = &self.side else { return None };
        self.lobby()?.level.as_ref().filter(|offer| !guest.has_looked_for(offer))
    }

    /// Gives a guest what was found in the search for the level with that hash.
    pub fn provide(&mut self, wanted: ContentHash, found: Option<Content>) {
        if let Side::Guest(guest) = &mut self.side {
            guest.provide(&mut self.desk, wanted, found);
        }
    }

    /// This and the three below do something only for a host in its lobby.
    pub fn choose_level(&mut self, content: Content) {
        if let Some((host, desk)) = self.in_own_lobby() {
            host.choose_level(desk, content);
        }
    }

    /// Adds a bot if there is room.
    pub fn add_bot(&mut self) {
        if let Some((host, desk)) = self.in_own_lobby() {
            host.add_bot(desk);
        }
    }

    /// Removes a bot or a guest, by its place among the members.
    pub fn remove(&mut self, member: usize) {
        if let Some((host, desk)) = self.in_own_lobby() {
            host.remove(desk, member);
        }
    }

    pub fn start(&mut self) -> Result<(), NotReady> {
        let (host, desk) = self.in_own_lobby().ok_or(NotReady::NotHosting)?;
        host.start(desk)
    }

    /// A host ends its match early, and everyone returns to the lobby.
    pub fn end_match(&mut self) {
        if let (Side::Host(_), Some(playing)) = (&self.side, &mut self.desk.playing) {
            playing.end_in(0);
        }
    }

    fn in_own_lobby(&mut self) -> Option<(&mut Host, &mut Desk)> {
        match &mut self.side {
            Side::Host(host) if self.desk.playing.is_none() => Some((host, &mut self.desk)),
            _ => None,
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.leave();
    }
}
