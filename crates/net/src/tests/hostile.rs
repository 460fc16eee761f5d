//! Datagrams that no honest peer would send.

use std::time::Duration;

use rand_08::rngs::StdRng;
use rand_08::seq::SliceRandom;
use rand_08::{Rng, SeedableRng};
use tiltlab_level::ContentHash;
use tiltlab_sim::{Input, StateHash};

use super::party::*;
use crate::handshake::Key;
use crate::link::Link;
use crate::message::{Relay, Report, Span, ToGuest, ToHost, encode};
use crate::peer::Side;
use crate::*;

const TICKS: u32 = 8 * SECOND;

/// Random, cut short, oversized, with a bit flipped, or as it was.
fn mangle(random: &mut StdRng, sample: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    match random.gen_range(0..5) {
        0 => bytes = (0..random.gen_range(0..300)).map(|_| random.r#gen()).collect(),
        1 => bytes.truncate(random.gen_range(0..sample.len())),
        2 => bytes.resize(random.gen_range(1150..70_000), 0),
        3 => bytes[random.gen_range(0..sample.len())] ^= 1 << random.gen_range(0..8),
        _ => {}
    }
    bytes
}

fn link_of(party: &mut Party, guest: usize) -> &mut Link {
    let Side::Guest(guest) = &mut party.peer(guest).side else { unreachable!() };
    guest.link.as_mut().unwrap()
}

/// The hash of a match in which `meddle` acts before each update.
fn meddled(mut meddle: impl FnMut(&mut Party, &mut StdRng, &[Datagram])) -> StateHash {
    let (mut party, mut random) = (Party::hosting(arena(), 4, 1), StdRng::seed_from_u64(1));
    party.tap();
    party.invite(CODE);
    party.invite(CODE);
    party.run(SECOND);
    party.start(Some(TICKS));
    let mut seen = party.tap();
    for _ in 0..TICKS - 5 {
        party.update();
        seen.extend(party.tap().into_iter().filter(|sent| sent.to.port() < 4));
        meddle(&mut party, &mut random, &seen);
    }
    let records = party.finish(SECOND);
    assert_eq!((&records[0].left[..], party.host().lobby().unwrap().members.len()), (&[None; 3][..], 3));
    party.assert_agreement(&records, TICKS)
}

#[test]
fn mangled_and_replayed_datagrams_change_nothing() {
    let meddle = |party: &mut Party, random: &mut StdRng, seen: &[Datagram]| {
        for _ in 0..20 {
            // The first few are the handshakes.
            let sample = if random.r#gen() { &seen[..12] } else { seen }.choose(random).unwrap();
            let from = *[sample.from, sample.to, address(2), address(99)].choose(random).unwrap();
            let to = *[sample.from, sample.to].choose(random).unwrap();
            party.inject(from, to, &mangle(random, &sample.bytes));
        }
    };
    assert_eq!(meddled(meddle), meddled(|_, _, _| {}));
}

#[test]
fn nonsense_sealed_by_a_guest_changes_nothing() {
    let meddle = |party: &mut Party, random: &mut StdRng, _: &[Datagram]| {
        let playing = party.peer(1).playing().unwrap();
        let (round, entered) = (playing.round, playing.ledger.reach(1));
        let mut extreme = || *[0, 1, 1 << 31, u32::MAX - 1, u32::MAX].choose(random).unwrap();
        let (have, far) = ((0..extreme() % 13).map(|_| extreme()).collect(), extreme().max(1 << 20));
        // Inputs for the past and for the far future, and hashes of ticks to come.
        let first = if random.r#gen() { 0 } else { far };
        let inputs = Span { first, values: vec![Input::ABSENT; entered.min(200) as usize] };
        let hashes = Span { first: far, values: vec![StateHash(0); 9] };
        let report = encode(&((0, false), ToHost::Play(Report { round, inputs, have, hashes })));
        let garbled = (0..10).map(|_| match random.gen_range(0..3) {
            0 => (0..random.gen_range(0..300)).map(|_| random.r#gen()).collect(),
            1 => report[..random.gen_range(0..report.len())].to_vec(),
            _ => [&report[..], &vec![0; random.gen_range(1..2000)]].concat(),
        });
        for plain in garbled.chain([report.clone()]).collect::<Vec<_>>() {
            let sealed = link_of(party, 1).seal_bytes(&plain);
            party.inject(address(2), address(HOST), &sealed);
        }
        // The guest's true report follows, as it would a tick later.
        let playing = party.peer(1).playing().unwrap();
        let (inputs, have, hashes) = (Span::default(), playing.ledger.lengths(), playing.latest_hashes());
        let now = party.now();
        let sealed = link_of(party, 1).seal(now, &ToHost::Play(Report { round, inputs, have, hashes }));
        party.inject(address(2), address(HOST), &sealed);
    };
    assert_eq!(meddled(meddle), meddled(|_, _, _| {}));
}

#[test]
fn a_guest_survives_whatever_its_host_says() {
    let mut random = StdRng::seed_from_u64(2);
    let mut party = Party::playing(2, Conditions::default(), 60 * SECOND, 1);
    party.run(SECOND);
    party.players[0].frozen = true;
    let (level, key) = (party.content.source.hash(), Key::of(b"a key"));
    let mut host = Link::to_guest(address(2), &key, party.now());
    *link_of(&mut party, 1) = Link::to_host(address(HOST), &key, party.now());
    for _ in 0..3000 {
        let round = party.peer(1).playing().map_or(0, |playing| playing.round);
        let mut number = || *[0, 1, 2, 7, 8, 9, 60, 200, 1 << 31, u32::MAX].choose(&mut random).unwrap();
        let input = |number: u32| {
            if number == 7 { Input::ABSENT } else { Input { x: number as i8, y: 0, button: false } }
        };
        let message = match number() {
            0 if number() < 3 => ToGuest::Start {
                round: number().into(),
                level,
                names: vec![Label::default(); number() as usize % 11],
                you: number() as u8,
            },
            1 if number() == 0 => ToGuest::Lobby {
                lobby: party.peer(1).lobby().unwrap().clone(),
                you: number() as u8,
                last: None,
            },
            _ => {
                let inputs = (0..number() % 11)
                    .map(|_| Span { first: number(), values: vec![input(number()); 40] })
                    .collect();
                ToGuest::Play(Relay {
                    round,
                    inputs,
                    tick: number(),
                    agreed: number(),
                    end: Some(number().max(900)),
                })
            }
        };
        party.inject(address(HOST), address(2), &host.seal(Duration::from_millis(number().into()), &message));
        party.update();
        assert!(party.peer(1).playing().is_none_or(|playing| playing.agreed().0 <= playing.confirmed_tick()));
    }
    // At most one match a second.
    let matches = std::iter::from_fn(|| party.peer(1).take_record()).count();
    assert!((2..=3000 / 60 + 1).contains(&matches), "{matches} matches");
}

#[test]
fn a_stranger_never_gets_more_than_it_sent() {
    let mut random = StdRng::seed_from_u64(3);
    let mut party = Party::hosting(arena(), 8, 1);
    party.tap();
    party.invite("WRONG");
    party.run(SECOND);
    let knocks: Vec<_> = party.tap().into_iter().filter(|sent| sent.to == address(HOST)).collect();
    let mut answered = 0;
    for _ in 0..3000 {
        let knock = knocks.choose(&mut random).unwrap();
        let bytes = mangle(&mut random, &knock.bytes);
        party.inject(*[knock.from, address(99)].choose(&mut random).unwrap(), address(HOST), &bytes);
        party.update();
        let replies = party.tap();
        assert!(replies.iter().map(|reply| reply.bytes.len()).sum::<usize>() <= bytes.len());
        answered += replies.len();
    }
    assert!(answered > 100 && party.host().lobby().unwrap().members.len() == 1);
}

#[test]
fn a_replayed_handshake_takes_no_seat() {
    let mut party = Party::hosting(arena(), 8, 1);
    party.tap();
    party.invite(CODE);
    party.run(SECOND);
    let recorded = party.tap();
    party.peer(1).leave();
    for _ in 0..20 {
        party.run(4 * SECOND);
        recorded.iter().take(9).for_each(|sent| party.inject(sent.from, sent.to, &sent.bytes));
        party.update();
        assert_eq!(party.host().lobby().unwrap().members.len(), 1);
    }
}

#[test]
fn guessing_is_slowed_and_the_right_code_still_gets_in() {
    let mut party = Party::hosting(arena(), 8, 1);
    party.tap();
    (0..3).for_each(|_| _ = party.invite("WRONG"));
    party.run(SECOND);
    let sent = party.tap();
    let proofs: Vec<_> = (2..5)
        .map(|port| {
            sent.iter()
                .rfind(|sent| sent.from == address(port) && sent.bytes.starts_with(b"tiltlab?"))
                .unwrap()
        })
        .collect();
    party.invite(CODE);
    for _ in 0..10 * SECOND {
        proofs.iter().cycle().take(30).for_each(|proof| party.inject(proof.from, proof.to, &proof.bytes));
        party.update();
    }
    let tried = party.tap().iter().filter(|reply| reply.to == address(2)).count();
    assert!((10..=45).contains(&tried), "{tried} of 6000");
    assert!(party.peer(4).lobby().is_some());
}

#[test]
fn pinned_datagram() {
    let mut link = Link::to_host(address(HOST), &Key::of(b"a key"), Duration::ZERO);
    let inputs = Span { first: 300, values: vec![Input { x: -5, y: 127, button: false }, Input::ABSENT] };
    let hashes = Span { first: 290, values: vec![StateHash(0x0123_4567_89ab_cdef)] };
    let lobby = ToHost::Lobby { name: "Åsa".into(), level: Some((ContentHash([7; 32]), Readiness::Ready)) };
    let mut all = blake3::Hasher::new();
    for message in
        [lobby, ToHost::Play(Report { round: 1 << 40, inputs, have: vec![1, 70_000], hashes }), ToHost::Bye]
    {
        all.update(&link.seal(Duration::from_secs(3), &message));
    }
    assert_eq!(
        (PROTOCOL_VERSION, &all.finalize().to_hex()[..16]),
        (2, "d41c417be90df44d"),
        "If you changed the wire on purpose, raise PROTOCOL_VERSION and copy the new values in."
    );
}
