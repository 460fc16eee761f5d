//! A guest: it talks only to the host, and keeps pace with it.

use std::net::SocketAddr;
use std::time::Duration;

use tiltlab_level::ContentHash;
use tiltlab_sim::{Input, MAX_PLAYERS};

use crate::handshake::{Caller, Versions};
use crate::link::Link;
use crate::lobby::start_of;
use crate::message::{Relay, Report, Round, ToGuest, ToHost};
use crate::peer::Desk;
use crate::play::Pace;
use crate::{Content, Ending, Failure, JoinCode, Match, Offer, Readiness};

/// A guest stops with a failure, or with none when it has played the ticks that it came for.
type Stop = Option<Failure>;

/// Every match costs two simulations and a saved replay, so a host can't start them faster than this. It
/// repeats its word to start, so a real match is only delayed.
const START_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Guest {
    /// Until the host lets it in.
    caller: Option<Caller>,
    pub link: Option<Link>,
    /// The level last looked for, and what came of it.
    level: Option<(ContentHash, Readiness)>,
    /// The host's newest in this match.
    relay: Option<Relay>,
    pace: Pace,
    /// No match starts before this.
    next_start: Duration,
}

impl Guest {
    pub fn new(addresses: Vec<SocketAddr>, code: &JoinCode, versions: Versions) -> Self {
        let caller = Some(Caller::new(addresses, code, versions));
        Self {
            caller,
            link: None,
            level: None,
            relay: None,
            pace: Pace::default(),
            next_start: Duration::ZERO,
        }
    }

    pub fn update(&mut self, desk: &mut Desk, input: Input) -> Result<(), Stop> {
        for (from, datagram) in desk.receive() {
            let link = self.link.as_mut().filter(|link| link.address == from);
            if let Some(message) = link.and_then(|link| link.open(desk.now, &datagram)) {
                self.caller = None;
                self.hear(desk, message)?;
            } else if let Some(caller) = &mut self.caller
                && let Some(key) = caller.hear(from, &datagram)?
            {
                self.link = Some(Link::to_host(from, &key, desk.now));
            }
        }
        if let Some(caller) = &mut self.caller {
            caller.knocks(desk.now)?.iter().for_each(|(to, knock)| desk.send(*to, knock));
            return Ok(());
        }
        let Some(link) = &mut self.link else { return Ok(()) };
        if link.silence(desk.now) > desk.patience() {
            return Err(Some(Failure::HostLost));
        }

        let Some(playing) = &mut desk.playing else {
            let message = ToHost::Lobby { name: desk.options.name.clone(), level: self.level };
            desk.tell(link, &message);
            return Ok(());
        };
        playing.update(input, self.pace.ticks_due(), &desk.options);
        let (me, relay) = (playing.me(), self.relay.as_ref());
        let delivered = relay.and_then(|relay| relay.inputs.get(usize::from(me))).map_or(0, |own| own.first);
        // With a shorter stay than the host's, it leaves once the host has all that it confirmed, and agrees.
        if playing.is_played_out()
            && relay.is_some_and(|relay| relay.end != playing.end && relay.agreed >= playing.confirmed_tick())
            && delivered >= playing.confirmed_tick()
        {
            desk.conclude(Ending::Complete);
            return Err(None);
        }
        let (inputs, have) = (playing.ledger.since(me, delivered), playing.ledger.lengths());
        let report = Report { round: playing.round, inputs, have, hashes: playing.latest_hashes() };
        desk.tell(link, &ToHost::Play(report));
        Ok(())
    }

    fn hear(&mut self, desk: &mut Desk, message: ToGuest) -> Result<(), Stop> {
        match message {
            ToGuest::Lobby { lobby, you, last } if is_seated(you, lobby.members.len()) => {
                conclude(desk, last);
                desk.conclude(Ending::Cut);
                (desk.lobby, desk.me) = (Some(lobby), you);
            }
            ToGuest::Start { round, level, names, you }
                if is_seated(you, names.len()) && desk.playing.is_none() && desk.now >= self.next_start =>
            {
                self.next_start = desk.now + START_INTERVAL;
                let content = desk.content.as_ref().filter(|content| content.source.hash() == level);
                desk.playing = content.map(|content| Match::new(round, content, names, you, &desk.options));
                (self.relay, self.pace) = Default::default();
            }
            ToGuest::Play(relay) => {
                if let Some(playing) = desk.playing.as_mut().filter(|playing| playing.round == relay.round) {
                    for (player, inputs) in (0..playing.names().len() as u8).zip(&relay.inputs) {
                        playing.learn(player, inputs);
                    }
                    playing.end = playing.end.into_iter().chain(relay.end).min();
                    playing.agree(relay.agreed);
                    let ping = self.link.as_ref().map(Link::ping).unwrap_or_default();
                    self.pace.observe(relay.tick, ping, playing.tick());
                    self.relay = Some(relay);
                }
            }
            ToGuest::Bye { last } => {
                conclude(desk, last);
                return Err(Some(Failure::HostLeft));
            }
            // A host can't remove anyone during a match.
            ToGuest::Removed if desk.playing.is_some() => return Err(Some(Failure::Dropped)),
            ToGuest::Removed => return Err(Some(Failure::Removed)),
            ToGuest::Lobby { .. } | ToGuest::Start { .. } => {}
        }
        Ok(())
    }

    pub fn has_looked_for(&self, offer: &Offer) -> bool {
        self.level.is_some_and(|(hash, _)| hash == offer.hash)
    }

    pub fn provide(&mut self, desk: &mut Desk, wanted: ContentHash, found: Option<Content>) {
        let readiness = match found.as_ref().map(|found| found.source.hash()) {
            Some(hash) if hash == wanted => Readiness::Ready,
            Some(hash) => Readiness::Differs(start_of(hash)),
            None => Readiness::Missing,
        };
        (self.level, desk.content) = (Some((wanted, readiness)), found);
    }

    pub fn leave(&mut self, desk: &mut Desk) {
        if let Some(link) = &mut self.link {
            desk.say_goodbye(link, &ToHost::Bye);
        }
    }
}

fn is_seated(you: u8, players: usize) -> bool {
    (1..players).contains(&you.into()) && players <= MAX_PLAYERS
}

/// Ends the match as the host says that it did.
fn conclude(desk: &mut Desk, last: Option<(Round, Ending)>) {
    let round = desk.playing.as_ref().map(|playing| playing.round);
    if let Some((_, ending)) = last.filter(|&(ended, _)| Some(ended) == round) {
        desk.conclude(ending);
    }
}
