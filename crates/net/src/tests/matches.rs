//! Matches on bad links, with guests that stall, leave and go wrong.

use std::time::Duration;

use tiltlab_sim::{IndexKind, Input, Kernel, Method, Outcome, READY_TICKS};

use super::party::*;
use crate::peer::Side;
use crate::*;

fn long_match(players: u8, ticks: u32, hold: u32) {
    let mut party = Party::playing(players, ROUGH, ticks, players.into());
    party.hold = hold;
    party.run(2 * SECOND);
    let (before, started) = (party.peer(1).diagnostics(), party.updates);
    party.run(ticks - 4 * SECOND);
    let (after, updates) = (party.peer(1).diagnostics(), u64::from(party.updates - started));
    assert_eq!(after.sent.datagrams - before.sent.datagrams, updates);
    let per_second = |bytes| bytes * u64::from(SECOND) / updates;
    let (sent, received) = (
        per_second(after.sent.bytes - before.sent.bytes),
        per_second(after.received.bytes - before.received.bytes),
    );
    assert!(sent < 40_000 && received < 40_000, "{sent} and {received} bytes a second");
    assert!((150..280).contains(&after.ping.as_millis()) && (0.02..0.22).contains(&after.loss), "{after:?}");

    let records = party.finish(ticks / 50 + 10 * SECOND);
    party.assert_agreement(&records, ticks);
    for record in &records {
        let RollbackDiagnostics { stalls, updates, rollbacks, .. } = record.diagnostics;
        assert!(stalls * 50 < updates && rollbacks > ticks / 100, "{:?}", record.diagnostics);
    }
    let stalls = records.iter().map(|record| record.diagnostics.stalls).max().unwrap();
    println!(
        "{players} peers: at most {stalls} stalls in {ticks} ticks; a guest sends {sent} B/s, gets {received}"
    );
}

const TEN_MINUTES: u32 = 600 * SECOND;

#[test]
fn two_peers_agree_after_ten_rough_minutes() {
    long_match(2, TEN_MINUTES, 10);
}

#[test]
fn four_peers_agree_after_ten_rough_minutes() {
    long_match(4, TEN_MINUTES, 10);
}

#[test]
fn eight_peers_agree_after_ten_rough_minutes() {
    // Every stick moves on every tick, so every guess is wrong.
    long_match(8, TEN_MINUTES, 1);
}

#[test]
fn the_others_agree_on_the_tick_at_which_a_guest_went() {
    const TICKS: u32 = READY_TICKS + 150;
    for offset in (0..TICKS).step_by(7).chain(READY_TICKS + 40..READY_TICKS + 72).chain([TICKS - 1, TICKS]) {
        let mut party = Party::playing(4, ROUGH, TICKS, offset.into());
        for (guest, (loss, latency)) in (1..).zip([(0.0, 20), (0.35, 200), (0.15, 120)]) {
            party.peer(guest).options().conditions =
                Conditions { loss, latency: Duration::from_millis(latency), ..ROUGH };
        }
        party.run(offset);
        let goer = 1 + offset as usize % 3;
        if offset % 2 == 0 {
            party.peer(goer).leave();
        }
        party.players[goer].frozen = true;
        let records = party.finish(TICKS + 20 * SECOND);
        party.assert_agreement(&records, TICKS);

        let Record { left, frame, .. } = &records[0];
        assert!(left.iter().enumerate().all(|(player, tick)| tick.is_none() || player == goer), "{left:?}");
        if offset < TICKS - 1 {
            assert!(
                left[goer].is_some_and(|tick| tick <= offset + 2 && tick + 40 > offset),
                "{left:?} at {offset}"
            );
            assert_eq!(frame.players[goer].outcome.unwrap().0, Outcome::Timeout);
        }
    }
}

#[test]
fn a_long_match_outlives_a_guest_that_dies_and_still_seldom_stalls() {
    const TICKS: u32 = 240 * SECOND;
    let mut party = Party::playing(3, ROUGH, TICKS, 3);
    party.run(10 * SECOND);
    party.players[2].frozen = true;
    let records = party.finish(TICKS);
    party.assert_agreement(&records, TICKS);
    assert!(records.iter().all(|record| record.diagnostics.stalls * 50 < TICKS));
    let news = crate::News::Withdrew("Guest 2".into(), records[0].left[2].unwrap());
    assert!([0, 1].into_iter().all(|index| party.peer(index).take_news().contains(&news)));
}

#[test]
fn a_stall_longer_than_the_window_loses_nothing() {
    const TICKS: u32 = 20 * SECOND;
    for (staller, length) in [(0, 31), (1, 45), (2, 200), (0, 200)] {
        let mut party = Party::playing(3, ROUGH, TICKS, length.into());
        party.run(3 * SECOND);
        party.players[staller].frozen = true;
        party.run(length);
        party.players[staller].frozen = false;
        party.run(5 * SECOND);
        let stalls = |party: &mut Party| {
            [0, 1, 2].map(|index| party.peer(index).playing().unwrap().diagnostics().stalls)
        };
        let recovered = stalls(&mut party);
        assert!(recovered.iter().any(|&stalls| stalls > 0));
        party.run(10 * SECOND);
        assert!(stalls(&mut party).iter().zip(recovered).all(|(now, then)| (now - then) * 50 < 10 * SECOND));
        let records = party.finish(TICKS);
        party.assert_agreement(&records, TICKS);
        assert_eq!(records[0].left, [None; 3]);
    }
}

#[test]
fn a_guest_that_talks_but_hears_nothing_is_dropped() {
    let mut party = Party::playing(3, Conditions::default(), 10 * SECOND, 1);
    party.run(3 * SECOND);
    party.players[2].frozen = true;
    let Side::Guest(guest) = &mut party.peer(2).side else { unreachable!() };
    let mut link = guest.link.take().unwrap();
    party.until(5 * SECOND, |party| {
        let idle = message::ToHost::Lobby { name: "Idler".into(), level: None };
        party.inject(address(3), address(HOST), &link.seal(party.now(), &idle));
        party.host().playing().unwrap().left_at(2).is_some()
    });
    let records = party.finish(10 * SECOND);
    party.assert_agreement(&records, 10 * SECOND);
}

#[test]
fn settings_can_differ_and_change_in_a_match() {
    const TICKS: u32 = 15 * SECOND;
    let mut party = Party::playing(3, ROUGH, TICKS, 4);
    let indexes = [IndexKind::Octree, IndexKind::Grid, IndexKind::Bvh, IndexKind::Brute];
    for turn in 0..40 {
        let options = party.peer(turn % 3).options();
        options.method =
            Method { index: indexes[turn % 4], kernel: [Kernel::Vector, Kernel::Scalar][turn / 4 % 2] };
        options.input_delay = turn as u32 * 7 % (MAX_INPUT_DELAY + 3);
        party.run(20);
    }
    let records = party.finish(TICKS);
    party.assert_agreement(&records, TICKS);
}

#[test]
fn an_input_counts_at_once_or_after_its_delay() {
    for delay in [0, 4] {
        let mut party = Party::playing(2, ROUGH, 5 * SECOND, 1);
        party.players[1].stick = Some(Input::default());
        party.peer(1).options().input_delay = delay;
        party.run(3 * SECOND);
        party.players[1].stick = Some(Input { x: 127, y: 0, button: false });
        let pressed = party.peer(1).playing().unwrap().tick();
        party.until(SECOND, |party| party.peer(1).playing().unwrap().frame().players[1].tilt.x > 0.0);
        assert_eq!(party.peer(1).playing().unwrap().tick(), pressed + 1 + delay);
    }
}

#[test]
fn a_planted_desync_stops_everyone_within_a_second() {
    for (faulty, at) in [(1, 100), (2, 333), (0, 207)] {
        let mut party = Party::playing(3, ROUGH, 60 * SECOND, FAULTY);
        party.run(at);
        let planted = party.peer(faulty).desk.playing.as_mut().unwrap().plant_desync();
        let records = party.finish(SECOND);
        let Ending::Desync(desync) = &records[0].ending else { panic!("{:?}", records[0].ending) };
        assert_eq!(desync.tick, planted);
        assert!(records.iter().all(|record| record.ending == records[0].ending));

        let folder = tempfile::tempdir().unwrap();
        let report =
            records[faulty].save_desync_report(&folder.path().join("match.replay")).unwrap().unwrap();
        let report = std::fs::read_to_string(report).unwrap();
        assert!(report.starts_with(&format!("desync at tick {planted}:")));
        assert!(report.contains(&format!("\n{planted} {}\n", records[faulty].hashes[planted as usize])));
        party.until_ready();
    }
}

#[test]
fn guests_keep_their_replay_when_the_host_goes() {
    for (says_goodbye, failure) in [(true, Failure::HostLeft), (false, Failure::HostLost)] {
        let mut party = Party::playing(3, Conditions { loss: 0.0, ..ROUGH }, 60 * SECOND, 1);
        party.run(4 * SECOND);
        if says_goodbye {
            party.host().leave();
        }
        party.players[0].frozen = true;
        for record in party.finish(5 * SECOND) {
            assert!(record.ending == Ending::Cut && record.replay.ticks() > 3 * SECOND);
            party.assert_verifies(&record);
        }
        assert_eq!([party.failure_of(1), party.failure_of(2)], [failure.clone(), failure]);
    }
}

#[test]
fn after_a_match_everyone_is_back_in_the_lobby_for_another() {
    let mut party = Party::hosting(level(SPRINT), 4, 1);
    party.invite(CODE).options().conditions = ROUGH;
    party.host().add_bot();
    party.until(5 * SECOND, |party| party.host().lobby().unwrap().members.len() == 3);
    party.players.iter_mut().for_each(|player| player.stick = Some(Input { x: 0, y: 127, button: false }));
    for cut_short in [false, true, false] {
        party.until_ready();
        party.start(None);
        party.run(SECOND);
        if cut_short {
            party.host().end_match();
        }
        let records = party.finish(20 * SECOND);
        party.assert_agreement(&records, records[0].replay.ticks());
        party.assert_verifies(&records[1]);
        let goals =
            records[1].frame.players.iter().filter(|one| matches!(one.outcome, Some((Outcome::Goal, _))));
        assert_eq!(goals.count(), if cut_short { 0 } else { 3 });
    }
}

#[test]
fn a_guest_that_came_for_fewer_ticks_confirms_them_and_leaves() {
    let mut party = Party::gathered(arena(), 2, ROUGH, 1);
    party.peer(1).options().ticks = Some(150);
    party.start(Some(400));
    let records = party.finish(20 * SECOND);
    assert_eq!((&records[1].ending, records[1].replay.ticks()), (&Ending::Complete, 150));
    assert_eq!((records[1].replay.hash(), records[0].left[1]), (records[0].hashes[150], Some(150)));
    assert_eq!((party.peer(1).is_gone(), party.peer(1).failure().cloned()), (true, None));
}

fn bundled(name: &str) -> Content {
    let path = std::path::Path::new(name);
    Content::from_loaded(path, tiltlab_level::load(path, &Default::default()).unwrap())
}

/// Plays a level to its end over a rough link, and gives the last frame, which every peer must share.
fn play_out(party: &mut Party) -> tiltlab_sim::Frame {
    let records = party.finish(200 * SECOND);
    party.assert_agreement(&records, records[0].replay.ticks());
    for record in &records {
        assert_eq!(
            (record.frame.standings(), &record.frame),
            (records[0].frame.standings(), &records[0].frame)
        );
        assert!(record.diagnostics.rollbacks > 0);
    }
    records[0].frame.clone()
}

#[test]
fn a_race_ends_with_the_same_standings_on_every_peer() {
    let mut party = Party::gathered(bundled("speedway"), 3, ROUGH, 1);
    (0..3).for_each(|peer| party.peer(peer).options().bot = true);
    party.start(None);
    party.run(20 * SECOND);
    party.peer(2).leave();
    party.players[2].frozen = true;
    let frame = play_out(&mut party);
    let results: Vec<_> =
        frame.standings().iter().map(|&player| frame.players[usize::from(player)].outcome.unwrap()).collect();
    assert_eq!(
        (frame.standings().len(), frame.standings()[5]),
        (6, 2),
        "bots fill the grid, and a leaver is last"
    );
    assert!(results[..5].is_sorted_by_key(|result| result.1), "{results:?}");
    assert!(results[..5].iter().all(|result| result.0 == Outcome::Goal), "{results:?}");
}

#[test]
fn a_hole_of_golf_is_played_out_in_turn() {
    let mut party = Party::gathered(bundled("golf-1"), 2, ROUGH, 1);
    (0..2).for_each(|peer| party.peer(peer).options().bot = true);
    party.start(None);
    let frame = play_out(&mut party);
    assert!(frame.players.iter().all(|one| one.strokes > 0 && one.outcome.unwrap().0 == Outcome::Goal));
}

#[test]
fn golfers_who_do_nothing_have_their_strokes_played_for_them() {
    let mut party = Party::gathered(bundled("golf-1"), 2, ROUGH, 1);
    party.players.iter_mut().for_each(|player| player.stick = Some(Input::default()));
    party.start(None);
    party.run(55 * SECOND);
    assert_eq!(party.host().playing().unwrap().frame().players[0].strokes, 0);
    let frame = play_out(&mut party);
    assert!(frame.players.iter().all(|one| one.outcome.unwrap().0 == Outcome::Goal));
}

/// Timing decides which input falls on which tick, so this covers the link and the pacing as well.
#[test]
fn pinned_match() {
    let mut party = Party::playing(3, ROUGH, 10 * SECOND, 9);
    let records = party.finish(12 * SECOND);
    assert_eq!(
        party.assert_agreement(&records, 10 * SECOND).to_string(),
        "45bd437658ecf768",
        "If this machine alone differs, something is not deterministic. If you changed the physics or the timing of \
         the protocol on purpose, copy the new hash in, and run scripts/test-arm64."
    );
}
