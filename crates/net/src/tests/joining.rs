//! The door and the lobby.

use tiltlab_level::ContentHash;
use tiltlab_sim::{Input, StateHash};

use super::party::*;
use crate::guest::Guest;
use crate::handshake::Versions;
use crate::message::{Relay, Span, ToGuest, encode};
use crate::peer::Side;
use crate::transport::MAX_DATAGRAM;
use crate::*;

fn members(party: &mut Party) -> usize {
    party.host().lobby().unwrap().members.len()
}

#[test]
fn a_code_can_be_typed_in_any_way_and_never_crosses_the_wire() {
    let mut party = Party::hosting(arena(), 8, 1);
    party.tap();
    for typed in ["h4td-9rwb", " H4TD9RWB\n", "H4TD – 9RWB"] {
        party.invite(typed);
    }
    party.run(SECOND);
    assert_eq!(members(&mut party), 4);
    for secret in [&b"H4TD"[..], b"9RWB", b"Guest", b"test.ron"] {
        assert!(
            !party
                .tap_so_far()
                .iter()
                .any(|sent| sent.bytes.windows(secret.len()).any(|part| part == secret))
        );
    }
    let password = |typed: &str| typed.parse::<JoinCode>().map(|code| code.password());
    assert_eq!((password("oil"), password("--")), (password("011"), Err(BadCode)));
    let [one, other] = [(); 2].map(|()| JoinCode::random().to_string());
    assert!(one != other && one.len() == 9);
}

#[test]
fn each_refusal_has_its_own_message() {
    let mut party = Party::hosting(arena(), 3, 1);
    party.invite("WRONG-CODE");
    assert_eq!(party.failure_of(1).to_string(), "wrong join code");

    let ours = Versions::OURS;
    for (versions, wanted) in [
        (
            Versions { protocol: 0, ..ours },
            format!("protocol version {PROTOCOL_VERSION} and you have version 0: you need"),
        ),
        (
            Versions { physics: 99, ..ours },
            format!("physics version {} and you have version 99: the host needs", ours.physics),
        ),
    ] {
        party.invite(CODE).side =
            Side::Guest(Guest::new(vec![address(HOST)], &CODE.parse().unwrap(), versions).into());
        assert_eq!(
            party.failure_of(party.players.len() - 1).to_string(),
            format!("the host has {wanted} to update tiltlab")
        );
    }

    party.invite(CODE);
    party.host().add_bot();
    party.run(SECOND);
    party.invite(CODE);
    assert_eq!(party.failure_of(5).to_string(), "the lobby is full: it has 3 players");
    party.host().remove(1);
    party.start(None);
    party.invite(CODE);
    assert_eq!(party.failure_of(6), Failure::InMatch);

    party.players[0].frozen = true;
    party.invite(CODE);
    assert_eq!(party.failure_of(7), Failure::Unreachable(address(HOST)));
}

#[test]
fn the_lobby_shows_names_and_pings_and_frees_the_seats_of_those_who_go() {
    let mut party =
        Party::gathered(arena(), 4, Conditions { latency: ROUGH.latency, ..Conditions::default() }, 1);
    party.peer(3).options().name = "\u{1b}[2JA name that goes on for far too long".into();
    party.run(2 * SECOND);
    let lobby = party.peer(1).lobby().unwrap().clone();
    let names: Vec<_> = lobby.members.iter().map(|member| member.name.to_string()).collect();
    assert_eq!(names, ["Host", "Guest 1", "Guest 2", "[2JA name that g"]);
    assert!(lobby.members[1..].iter().all(|member| (200..260).contains(&member.ping_ms)), "{lobby:?}");

    party.peer(1).leave();
    party.run(SECOND);
    assert_eq!((members(&mut party), party.peer(3).me()), (3, 2));
    party.host().remove(2);
    assert_eq!(party.failure_of(3), Failure::Removed);
    party.players[2].frozen = true;
    party.run(16 * SECOND);
    assert_eq!(party.host().start(), Err(NotReady::Alone));
}

#[test]
fn a_match_does_not_start_on_different_levels() {
    let mut party = Party::gathered(arena(), 2, ROUGH, 1);
    party.host().choose_level(level(SPRINT));
    assert_eq!(party.host().start(), Err(NotReady::Loading("Guest 1".into())));
    party.run(SECOND);
    let short = |content: Content| content.source.hash().to_string()[..8].to_owned();
    let (theirs, hosts) = (short(arena()), short(level(SPRINT)));
    let refusal = party.host().start().unwrap_err();
    assert_eq!(
        refusal.to_string(),
        format!(
            "Guest 1 has a different version of the level \"test.ron\": hash {theirs}, and the host's is {hosts}"
        )
    );
    assert_eq!(party.peer(1).lobby().unwrap().check(), Err(refusal));

    party.players[1].copy = None;
    party.host().choose_level(arena());
    party.run(SECOND);
    assert_eq!(party.host().start().unwrap_err().to_string(), "Guest 1 does not have the level \"test.ron\"");
}

#[test]
fn a_guest_looks_for_a_level_only_where_it_should() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.ron");
    std::fs::write(&path, "Level(version: 1, elements: [Start(), Floor(size: (9, 9))])").unwrap();
    let hash_of =
        |level: &std::path::Path| tiltlab_level::load(level, &Default::default()).unwrap().source.hash();
    let found = |name: &str, hash, own| {
        let offer = Offer { name: name.into(), title: Label::default(), hash };
        find_level(&offer, own).map(|(_, loaded)| loaded.source.hash())
    };
    let (own, meadow) = (hash_of(&path), hash_of("meadow".as_ref()));
    assert_eq!(found("meadow", meadow, Some(path.clone())), Some(meadow));
    assert_eq!(found("meadow", own, None), Some(meadow));
    assert_eq!(found("own.ron", own, Some(path.clone())), Some(own));
    assert_eq!(found(path.to_str().unwrap(), own, None), None);
}

#[test]
fn the_largest_messages_fit_a_datagram() {
    let name = Label::from("🐒".repeat(99));
    let member = Member {
        name: name.clone(),
        role: Role::Guest,
        ping_ms: u16::MAX,
        readiness: Readiness::Differs([0; 4]),
    };
    let level = Some(Offer { name: "x".repeat(255), title: name.clone(), hash: ContentHash([0; 32]) });
    let hash = StateHash(u64::MAX);
    let desync =
        Desync { tick: u32::MAX, agreed: Some(u32::MAX), guest: name, guests_hash: hash, hosts_hash: hash };
    let lobby = Lobby { level, members: vec![member; 8], capacity: 8 };
    let mut ledger = crate::play::Ledger::new(8);
    (0..100).for_each(|_| ledger.push(0, Input::default()));
    let inputs = vec![Span { first: u32::MAX, ..ledger.since(0, 0) }; 8];
    for message in [
        ToGuest::Lobby { lobby, you: 1, last: Some((u64::MAX, Ending::Desync(desync))) },
        ToGuest::Play(Relay {
            round: u64::MAX,
            inputs,
            tick: u32::MAX,
            agreed: u32::MAX,
            end: Some(u32::MAX),
        }),
    ] {
        // The number, the timing and the tag.
        let size = encode(&message).len() + 8 + 11 + 16;
        assert!(size <= MAX_DATAGRAM, "{size}");
    }
}
