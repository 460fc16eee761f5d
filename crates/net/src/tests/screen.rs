//! What a player sees of rollback.

use tiltlab_sim::{Event, Frame, Input, Outcome, Phase, Simulation};

use super::party::*;
use crate::*;

/// The frames that guest 1 shows in a match, each with the tick that it had confirmed by then, and the true frames.
fn watch(mut party: Party, ticks: u32) -> (Vec<(Frame, u32)>, Vec<Frame>) {
    party.start(Some(ticks));
    let mut shown = Vec::new();
    party.until(2 * ticks, |party| {
        let playing = party.peer(1).playing();
        shown.extend(playing.map(|playing| (playing.frame().clone(), playing.confirmed_tick())));
        !shown.is_empty() && playing.is_none()
    });
    let replay = party.peer(1).take_record().unwrap().replay;
    let mut offline = Simulation::new(party.content.stage.clone(), replay.setup());
    let mut truth = vec![offline.frame()];
    for tick in 0..ticks {
        offline.step(replay.inputs(tick));
        truth.push(offline.frame());
    }
    (shown, truth)
}

#[test]
fn events_show_once_and_results_only_when_confirmed() {
    let mut party = Party::gathered(level(SPRINT), 3, ROUGH, 1);
    // The host's stick trembles, so that nearly every tick is played many times over.
    party.players.iter_mut().for_each(|player| player.stick = Some(Input { x: 0, y: 127, button: false }));
    party.players[0].tremble = true;
    let (shown, truth) = watch(party, 8 * SECOND);

    let events = |frames: &mut dyn Iterator<Item = &Frame>| {
        let mut events: Vec<_> =
            frames.flat_map(|frame| &frame.events).map(|event| format!("{event:?}")).collect();
        events.sort();
        events
    };
    assert_eq!(events(&mut shown.iter().map(|(frame, _)| frame)), events(&mut truth.iter()));
    assert!(truth.iter().flat_map(|frame| &frame.events).any(|event| matches!(event, Event::Pickup { .. })));
    assert!(matches!(shown.last().unwrap().0.players[1].outcome, Some((Outcome::Goal, _))));

    let mut waited = 0;
    for (frame, confirmed) in &shown {
        let known = &truth[*confirmed as usize];
        assert!(frame.phase != Phase::Over || known.phase == Phase::Over);
        assert!(
            frame
                .players
                .iter()
                .zip(&known.players)
                .all(|(shown, known)| shown.outcome.is_none() || shown.outcome == known.outcome)
        );
        waited += u32::from(
            frame.players[1].outcome.is_none() && truth[frame.tick as usize].players[1].outcome.is_some(),
        );
    }
    assert!(waited > 5);
}

#[test]
fn a_correction_is_eased_in_and_then_gone() {
    let mut party = Party::gathered(
        level("Start(), Floor(size: (900, 900))"),
        2,
        Conditions { latency: 4 * ROUGH.latency, ..Conditions::default() },
        1,
    );
    party.hold = 60;
    party.players[1].stick = Some(Input::default());
    let (shown, truth) = watch(party, 20 * SECOND);
    let at = |frame: &Frame| frame.players[0].ball.pose.translation;
    let error = |(frame, _): &(Frame, u32)| at(frame) - at(&truth[frame.tick as usize]);

    let worst = shown.iter().map(|shown| error(shown).length()).fold(0.0, f32::max);
    let sharpest = shown.windows(2).map(|pair| error(&pair[0]).distance(error(&pair[1]))).fold(0.0, f32::max);
    assert!(worst > 0.3 && sharpest < worst / 4.0, "{worst} {sharpest}");
    assert!(shown[10 * SECOND as usize..].iter().any(|shown| error(shown).length() < 0.01));
}
