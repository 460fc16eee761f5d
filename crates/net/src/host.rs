//! The host: it keeps the lobby, relays every input, and compares everyone's hashes with its own.
//!
//! No guest ever has an input of another's that the host lacks. So when a guest goes, the host alone can say at
//! which tick, and nobody has to take back anything confirmed.

use std::net::SocketAddr;
use std::time::Duration;

use tiltlab_level::ContentHash;
use tiltlab_sim::{Input, MAX_PLAYERS, StateHash, TICK_HZ};

use crate::handshake::{Door, Refusal, Response};
use crate::link::Link;
use crate::message::{Relay, Report, Round, Span, ToGuest, ToHost};
use crate::peer::Desk;
use crate::{
    Content, Desync, Ending, JoinCode, Label, Lobby, Match, Member, News, NotReady, Readiness, Role,
};

/// The ticks that a match goes on for once it has a result, for the balls to fly and the players to see it.
const ENCORE_TICKS: u32 = 3 * TICK_HZ;

pub(crate) struct Host {
    door: Door,
    capacity: u8,
    /// The members after the host. During a match a seat is never removed, so seat `n` is player `n + 1`.
    seats: Vec<Seat>,
    last: Option<(Round, Ending)>,
    /// When the match last had a tick confirmed.
    progressed: Duration,
}

enum Seat {
    Guest(Box<Visitor>),
    Bot(Label),
    Vacated,
}

struct Visitor {
    link: Link,
    /// `None` until it has spoken.
    name: Option<Label>,
    level: Option<(ContentHash, Readiness)>,
    /// Its newest in this match.
    report: Option<Report>,
    agreed: Option<u32>,
}

impl Host {
    pub fn new(desk: &mut Desk, code: &JoinCode, capacity: u8) -> Self {
        let capacity = capacity.clamp(2, MAX_PLAYERS as u8);
        let host =
            Self { door: Door::new(code), capacity, seats: Vec::new(), last: None, progressed: desk.now };
        host.publish(desk);
        host
    }

    pub fn update(&mut self, desk: &mut Desk, input: Input) {
        for (from, datagram) in desk.receive() {
            self.hear(desk, from, &datagram);
        }
        if let Some(ending) = self.play(desk, input) {
            self.last = desk.playing.as_ref().map(|playing| (playing.round, ending.clone()));
            desk.conclude(ending);
        }
        self.drop_the_lost(desk);
        if desk.playing.is_none() {
            self.close_ranks();
        }
        self.publish(desk);
        for (player, visitor) in visitors(&mut self.seats) {
            let message = visitor.message(desk, player, &self.last);
            desk.tell(&mut visitor.link, &message);
        }
    }

    fn hear(&mut self, desk: &mut Desk, from: SocketAddr, datagram: &[u8]) {
        let Some((player, visitor)) = visitors(&mut self.seats).find(|(_, known)| known.link.address == from)
        else {
            return self.hear_stranger(desk, from, datagram);
        };
        match (visitor.link.open(desk.now, datagram), &mut desk.playing) {
            (Some(ToHost::Lobby { name, level }), None) => {
                if visitor.name.is_none() {
                    desk.news.push(News::Joined(name.clone()));
                }
                (visitor.name, visitor.level) = (Some(name), level);
            }
            (Some(ToHost::Play(report)), Some(playing)) if report.round == playing.round => {
                playing.learn(player, &report.inputs);
                visitor.report = Some(report);
            }
            (Some(ToHost::Bye), _) => self.vacate(desk, player, News::Left),
            _ => {}
        }
    }

    fn hear_stranger(&mut self, desk: &mut Desk, from: SocketAddr, datagram: &[u8]) {
        let no_room = match desk.playing {
            _ if self.is_full() => Some(Refusal::Full(self.capacity)),
            Some(_) => Some(Refusal::InMatch),
            None => None,
        };
        match self.door.knock(desk.now, from, datagram, no_room) {
            Some(Response::Reply(reply)) => desk.send(from, &reply),
            Some(Response::Admit(key)) => {
                let link = Link::to_guest(from, &key, desk.now);
                let visitor = Visitor { link, name: None, level: None, report: None, agreed: None };
                self.seats.push(Seat::Guest(visitor.into()));
            }
            None => {}
        }
    }

    /// Plays a tick, and says how the match ended if it has.
    fn play(&mut self, desk: &mut Desk, input: Input) -> Option<Ending> {
        let playing = desk.playing.as_mut()?;
        let confirmed = playing.confirmed_tick();
        playing.update(input, 1, &desk.options);
        if playing.confirmed_tick() > confirmed {
            self.progressed = desk.now;
        }
        if playing.has_result() && desk.options.ticks.is_none() {
            playing.end_in(ENCORE_TICKS);
        }

        let mut agreed = playing.confirmed_tick();
        for (player, visitor) in visitors(&mut self.seats) {
            if let Err(desync) = visitor.compare(playing, player) {
                return Some(Ending::Desync(desync));
            }
            agreed = agreed.min(visitor.agreed.unwrap_or(0));
        }
        playing.agree(agreed);
        (Some(agreed) == playing.end).then_some(Ending::Complete)
    }

    /// A guest is lost if it is silent, or if it talks but holds the match up.
    fn drop_the_lost(&mut self, desk: &mut Desk) {
        let (now, patience) = (desk.now, desk.patience());
        let stuck = desk.playing.as_ref().filter(|_| now > self.progressed + patience);
        let lost: Vec<_> = visitors(&mut self.seats)
            .filter(|(player, visitor)| {
                let holds_up = |playing: &Match| match playing.is_played_out() {
                    true => visitor.agreed != playing.end,
                    false => playing.waits_for(*player),
                };
                visitor.link.silence(now) > patience || stuck.is_some_and(holds_up)
            })
            .map(|(player, _)| player)
            .collect();
        for player in lost {
            self.vacate(desk, player, News::Lost);
            self.progressed = now;
        }
    }

    fn vacate(&mut self, desk: &mut Desk, player: u8, why: fn(Label) -> News) {
        let seat = std::mem::replace(&mut self.seats[usize::from(player) - 1], Seat::Vacated);
        let Seat::Guest(mut visitor) = seat else { return };
        desk.say_goodbye(&mut visitor.link, &ToGuest::Removed);
        match &mut desk.playing {
            Some(playing) => playing.withdraw(player),
            None => desk.news.extend(visitor.name.map(why)),
        }
    }

    /// Brings the desk's lobby up to date.
    fn publish(&self, desk: &mut Desk) {
        let level = desk.content.as_ref().map(Content::offer);
        let at_home =
            |name: &Label, role| Member { name: name.clone(), role, ping_ms: 0, readiness: Readiness::Ready };
        let others = self.seats.iter().filter_map(|seat| match seat {
            Seat::Guest(visitor) => Some(visitor.member(level.as_ref().map(|offer| offer.hash))),
            Seat::Bot(name) => Some(at_home(name, Role::Bot)),
            Seat::Vacated => None,
        });
        let members = std::iter::once(at_home(&desk.options.name, Role::Host)).chain(others).collect();
        desk.lobby = Some(Lobby { level, members, capacity: self.capacity });
    }

    fn is_full(&self) -> bool {
        1 + self.seats.iter().filter(|seat| !matches!(seat, Seat::Vacated)).count() >= self.capacity.into()
    }

    pub fn choose_level(&mut self, desk: &mut Desk, content: Content) {
        desk.content = Some(content);
        self.publish(desk);
    }

    pub fn add_bot(&mut self, desk: &mut Desk) {
        let is_taken =
            |name: &Label| desk.lobby.iter().flat_map(|lobby| &lobby.members).any(|m| m.name == *name);
        let name =
            (1..=MAX_PLAYERS).map(|number| format!("Bot {number}").into()).find(|name| !is_taken(name));
        let room = !self.is_full();
        self.seats.extend(name.filter(|_| room).map(Seat::Bot));
        self.publish(desk);
    }

    pub fn remove(&mut self, desk: &mut Desk, member: usize) {
        if (1..=self.seats.len()).contains(&member) {
            self.vacate(desk, member as u8, News::Removed);
            self.close_ranks();
            self.publish(desk);
        }
    }

    fn close_ranks(&mut self) {
        self.seats.retain(|seat| !matches!(seat, Seat::Vacated));
    }

    pub fn start(&mut self, desk: &mut Desk) -> Result<(), NotReady> {
        let (Some(lobby), Some(content)) = (&desk.lobby, &desk.content) else {
            return Err(NotReady::NoLevel);
        };
        lobby.check()?;
        let names = lobby.members.iter().map(|member| member.name.clone()).collect();
        let mut playing = Match::new(rand_08::random(), content, names, 0, &desk.options);
        for (player, _) in (0..).zip(&lobby.members).filter(|(_, member)| member.role == Role::Bot) {
            playing.add_bot(player);
        }
        for (_, visitor) in visitors(&mut self.seats) {
            // It is ready again when it says so from the lobby.
            (visitor.level, visitor.report, visitor.agreed) = (None, None, None);
        }
        (desk.playing, self.progressed) = (Some(playing), desk.now);
        Ok(())
    }

    pub fn leave(&mut self, desk: &mut Desk) {
        for (_, visitor) in visitors(&mut self.seats) {
            desk.say_goodbye(&mut visitor.link, &ToGuest::Bye { last: self.last.clone() });
        }
    }

    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.seats
            .iter()
            .filter_map(|seat| if let Seat::Guest(visitor) = seat { Some(&visitor.link) } else { None })
    }
}

/// Each guest, with its number as a player.
fn visitors(seats: &mut [Seat]) -> impl Iterator<Item = (u8, &mut Visitor)> {
    (1..).zip(seats).filter_map(|(player, seat)| match seat {
        Seat::Guest(visitor) => Some((player, &mut **visitor)),
        _ => None,
    })
}

impl Visitor {
    fn member(&self, level: Option<ContentHash>) -> Member {
        let readiness = self.level.filter(|&(hash, _)| Some(hash) == level);
        Member {
            name: self.name.clone().unwrap_or_else(|| "…".into()),
            role: Role::Guest,
            ping_ms: self.link.ping().as_millis() as u16,
            readiness: readiness.map_or(Readiness::Loading, |(_, readiness)| readiness),
        }
    }

    fn compare(&mut self, playing: &Match, player: u8) -> Result<(), Desync> {
        let Some(Span::<StateHash> { first, values }) = self.report.as_ref().map(|report| &report.hashes)
        else {
            return Ok(());
        };
        for (tick, &guests_hash) in (*first..=u32::MAX).zip(values) {
            let Some(hosts_hash) = playing.hash_at(tick) else { break };
            if hosts_hash != guests_hash {
                let guest = playing.names()[usize::from(player)].clone();
                return Err(Desync { tick, agreed: self.agreed, guest, guests_hash, hosts_hash });
            }
            self.agreed = self.agreed.max(Some(tick));
        }
        Ok(())
    }

    fn message(&self, desk: &Desk, you: u8, last: &Option<(Round, Ending)>) -> ToGuest {
        let Some(playing) = &desk.playing else {
            return ToGuest::Lobby { lobby: desk.lobby.clone().unwrap_or_default(), you, last: last.clone() };
        };
        let round = playing.round;
        let Some(report) = &self.report else {
            let level = playing.content().source.hash();
            return ToGuest::Start { round, level, names: playing.names().into(), you };
        };
        let lacked = |player: u8| match report.have.get(usize::from(player)) {
            Some(&have) if player != you => playing.ledger.since(player, have),
            _ => playing.ledger.since(player, u32::MAX),
        };
        let inputs = (0..playing.names().len() as u8).map(lacked).collect();
        ToGuest::Play(Relay {
            round,
            inputs,
            tick: playing.tick(),
            agreed: playing.agreed().0,
            end: playing.end,
        })
    }
}
