//! A host and its guests, and the network between them.

use std::collections::{BTreeMap, VecDeque};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rand_08::rngs::StdRng;
use rand_08::{Rng, SeedableRng};
use tiltlab_level::Source;
use tiltlab_sim::{Input, Method, Simulation, Stage, StateHash, TICK_HZ};

use crate::*;

pub const SECOND: u32 = TICK_HZ;
pub const CODE: &str = "H4TD-9RWB";
/// 200 ms a round trip.
pub const ROUGH: Conditions = Conditions {
    latency: Duration::from_millis(200),
    jitter: Duration::from_millis(50),
    loss: 0.1,
    duplicates: 0.05,
};

/// Small enough that the balls keep meeting, with a side to fall off. It never ends.
const ARENA: &str = "Start(), Floor(size: (14, 14)), Bumper(at: (2, 0, -3)), Banana(at: (-2, 0, -2)),
    Banana(at: (0, 0, -4)), Banana(at: (3, 0, 3)), Box(at: (0, 0, -7), size: (14, 2, 1)),
    Box(at: (7, 0, 0), size: (1, 2, 14)), Box(at: (-7, 0, 0), size: (1, 2, 14))";
/// Full forward reaches the goal.
pub const SPRINT: &str =
    "Start(), Floor(size: (40, 40)), Banana(at: (0, 0, -2)), Goal(at: (0, 0, -14), radius: 9)";

pub fn level(elements: &str) -> Content {
    let source = Source::from_ron(&format!("Level(version: 1, time: None, elements: [{elements}])"));
    Content::new(Path::new("test.ron"), Arc::new(Stage::new(source.read().unwrap())), source)
}

pub fn arena() -> Content {
    level(ARENA)
}

pub fn address(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

pub const HOST: u16 = 1;

#[derive(Clone)]
pub struct Datagram {
    pub from: SocketAddr,
    pub to: SocketAddr,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Network {
    mailboxes: BTreeMap<SocketAddr, VecDeque<Datagram>>,
    /// All that is sent while it is `Some`.
    pub tap: Option<Vec<Datagram>>,
}

pub struct Port(SocketAddr, Arc<Mutex<Network>>);

impl Transport for Port {
    fn send(&mut self, to: SocketAddr, bytes: &[u8]) {
        let (datagram, mut network) =
            (Datagram { from: self.0, to, bytes: bytes.into() }, self.1.lock().unwrap());
        network.tap.iter_mut().for_each(|tap| tap.push(datagram.clone()));
        network.mailboxes.entry(to).or_default().push_back(datagram);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        let datagram = self.1.lock().unwrap().mailboxes.get_mut(&self.0)?.pop_front()?;
        let length = datagram.bytes.len().min(buffer.len());
        buffer[..length].copy_from_slice(&datagram.bytes[..length]);
        Some((datagram.from, length))
    }
}

pub struct Player {
    pub peer: Peer,
    /// It is not updated, as if its process had been stopped.
    pub frozen: bool,
    /// Its copy of whatever level is offered.
    pub copy: Option<Content>,
    /// Overrides the random stick.
    pub stick: Option<Input>,
    /// Makes that stick differ a little from each tick to the next.
    pub tremble: bool,
    held: Input,
    random: StdRng,
}

pub struct Party {
    pub network: Arc<Mutex<Network>>,
    /// The host is first.
    pub players: Vec<Player>,
    pub content: Content,
    pub updates: u32,
    /// The mean number of ticks for which a stick is held.
    pub hold: u32,
    seed: u64,
}

impl Party {
    pub fn hosting(content: Content, capacity: u8, seed: u64) -> Self {
        let mut party =
            Self { network: Arc::default(), players: Vec::new(), content, updates: 0, hold: 10, seed };
        let options = Options { name: "Host".into(), ..Options::default() };
        let mut host = Peer::host(party.port(HOST), &CODE.parse().unwrap(), capacity, options);
        host.choose_level(party.content.clone());
        party.seat(host);
        party
    }

    /// Everyone in the lobby and ready, each guest behind a link in those conditions.
    pub fn gathered(content: Content, players: u8, conditions: Conditions, seed: u64) -> Self {
        let mut party = Self::hosting(content, players, seed);
        for count in 2..=players {
            party.invite(CODE).options().conditions = conditions;
            // One at a time, so that their order is known.
            party.until(10 * SECOND, |party| {
                party.host().lobby().unwrap().members.len() == usize::from(count)
            });
        }
        party.until_ready();
        party
    }

    /// Everyone at the start of a match of `ticks`.
    pub fn playing(players: u8, conditions: Conditions, ticks: u32, seed: u64) -> Self {
        let mut party = Self::gathered(arena(), players, conditions, seed);
        party.start(Some(ticks));
        party
    }

    pub fn start(&mut self, ticks: Option<u32>) {
        self.host().options().ticks = ticks;
        self.host().start().unwrap();
    }

    pub fn port(&self, port: u16) -> Port {
        Port(address(port), self.network.clone())
    }

    pub fn invite(&mut self, code: &str) -> &mut Peer {
        let number = self.players.len();
        let seed = self.seed * 100 + number as u64;
        let options = Options { name: format!("Guest {number}").into(), seed, ..Options::default() };
        let port = self.port(HOST + number as u16);
        self.seat(Peer::join(port, vec![address(HOST)], &code.parse().unwrap(), options))
    }

    fn seat(&mut self, peer: Peer) -> &mut Peer {
        let random = StdRng::seed_from_u64(self.seed * 100 + self.players.len() as u64);
        let copy = Some(self.content.clone());
        self.players.push(Player {
            peer,
            frozen: false,
            copy,
            stick: None,
            tremble: false,
            held: Input::default(),
            random,
        });
        &mut self.players.last_mut().unwrap().peer
    }

    pub fn host(&mut self) -> &mut Peer {
        self.peer(0)
    }

    pub fn peer(&mut self, index: usize) -> &mut Peer {
        &mut self.players[index].peer
    }

    pub fn now(&self) -> Duration {
        Duration::from_secs(self.updates.into()) / TICK_HZ
    }

    pub fn update(&mut self) {
        self.updates += 1;
        let now = self.now();
        for player in self.players.iter_mut().filter(|player| !player.frozen) {
            if player.random.gen_ratio(1, self.hold) {
                player.held = Input {
                    x: player.random.r#gen(),
                    y: player.random.r#gen(),
                    button: self.updates.is_multiple_of(3),
                };
            }
            let stick = player.stick.unwrap_or(player.held);
            player.peer.update(
                now,
                Input { x: stick.x ^ i8::from(player.tremble && self.updates.is_multiple_of(2)), ..stick },
            );
            if let Some(offer) = player.peer.wanted() {
                player.peer.provide(offer.hash, player.copy.clone());
            }
            // What the player sees must rest on the same past as the results do.
            if let Some(playing) = player.peer.playing() {
                let (tick, hash) = playing.settled();
                assert!(
                    playing.hash_at(tick).is_none_or(|confirmed| confirmed == hash) || self.seed == FAULTY
                );
            }
        }
    }

    pub fn run(&mut self, updates: u32) {
        (0..updates).for_each(|_| self.update());
    }

    /// Gives the number of updates that it took.
    #[track_caller]
    pub fn until(&mut self, most: u32, mut done: impl FnMut(&mut Self) -> bool) -> u32 {
        let taken = (0..=most).find(|_| {
            done(self) || {
                self.update();
                false
            }
        });
        taken.expect("it should have happened by now")
    }

    #[track_caller]
    pub fn until_ready(&mut self) {
        self.until(10 * SECOND, |party| party.host().lobby().unwrap().check().is_ok());
    }

    #[track_caller]
    pub fn failure_of(&mut self, index: usize) -> Failure {
        self.until(20 * SECOND, |party| party.peer(index).is_gone());
        self.peer(index).failure().unwrap().clone()
    }

    /// Plays until the match is over for all who are running, and gives their records.
    #[track_caller]
    pub fn finish(&mut self, most: u32) -> Vec<Record> {
        self.until(most, |party| party.players.iter().all(|one| one.frozen || one.peer.playing().is_none()));
        self.players.iter_mut().filter(|one| !one.frozen).map(|one| one.peer.take_record().unwrap()).collect()
    }

    /// Checks that every record is complete, and is what one machine gets from the same inputs.
    #[track_caller]
    pub fn assert_agreement(&self, records: &[Record], ticks: u32) -> StateHash {
        let replay = &records[0].replay;
        let mut offline = Simulation::new(self.content.stage.clone(), replay.setup());
        (0..ticks).for_each(|tick| offline.step(replay.inputs(tick)));
        for record in records {
            assert_eq!((&record.ending, record.replay.ticks()), (&Ending::Complete, ticks));
            assert_eq!((record.replay.hash(), &record.left), (offline.hash(), &records[0].left));
            assert!(record.replay == *replay);
        }
        offline.hash()
    }

    #[track_caller]
    pub fn assert_verifies(&self, record: &Record) {
        assert_eq!(
            record.replay.verify(self.content.stage.clone(), Method::default()),
            Ok(record.replay.hash())
        );
    }

    pub fn tap(&self) -> Vec<Datagram> {
        self.network.lock().unwrap().tap.replace(Vec::new()).unwrap_or_default()
    }

    pub fn tap_so_far(&self) -> Vec<Datagram> {
        self.network.lock().unwrap().tap.clone().unwrap()
    }

    pub fn inject(&self, from: SocketAddr, to: SocketAddr, bytes: &[u8]) {
        self.network.lock().unwrap().mailboxes.entry(to).or_default().push_back(Datagram {
            from,
            to,
            bytes: bytes.into(),
        });
    }
}

/// The seed of a party in which a simulation is made to go wrong.
pub const FAULTY: u64 = 666;
