//! What the synthesiser puts out, and which sounds a run makes.

use std::f32::consts::TAU;
use std::sync::{Arc, Mutex};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use strum::IntoEnumIterator;
use tiltlab_level::{Level, Mode, Music, Pickup, PickupKind};
use tiltlab_sim::{Event, Frame, Outcome, Phase, PlayerFrame, TICK_HZ, ready_ticks};

use super::listener::{Heard, Listener, Scene, Spacing};
use super::mixer::{CEILING, Controls, Desk, Mixer};
use super::music::Score;
use super::notation::{Chord, pitch, steps};
use super::rolling::Roll;
use super::sounds::Sound;
use super::voice::{BLOCK, Bus, INAUDIBLE, Note, RATE, TURN, Voice, sine};
use super::{Speakers, patches, tunes};
use crate::fixed_logic::TICK;
use crate::session::{self, Script, Session};

const TUNES: [Music; 5] = [Music::Orchard, Music::Lagoon, Music::Orbit, Music::Race, Music::Golf];

struct Studio {
    desk: Arc<Mutex<Desk>>,
    mixer: Mixer,
}

impl Studio {
    fn new() -> Self {
        let desk = Arc::<Mutex<Desk>>::default();
        let mut studio = Self { mixer: Mixer::new(desk.clone()), desk };
        studio.desk().controls = Controls { sound_volume: 1.0, music_volume: 1.0, ..default() };
        studio.record(0.3);
        studio
    }

    fn desk(&self) -> std::sync::MutexGuard<'_, Desk> {
        self.desk.lock().unwrap()
    }

    /// The left side.
    fn record(&mut self, seconds: f32) -> Vec<f32> {
        self.mixer.by_ref().take(2 * (seconds * RATE as f32) as usize).step_by(2).collect()
    }
}

fn peak(samples: &[f32]) -> f32 {
    assert!(samples.iter().all(|sample| sample.is_finite()));
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

fn crossings(samples: &[f32]) -> usize {
    samples.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count()
}

#[test]
fn the_sine_is_a_sine_and_a_note_is_in_tune() {
    for phase in (0..=u32::MAX).step_by(999_983) {
        assert!((sine(phase) - (phase as f32 / TURN * TAU).sin()).abs() < 0.0011);
    }
    let note = Note { patch: &patches::PING, at: 0.0, held: 2.0, pitch: pitch("a4"), gain: 1.0, pan: 0.0 };
    let mut voice = Voice::new(note, 0);
    let second = (0..RATE as usize / BLOCK).flat_map(|_| {
        let mut bus = Bus::SILENT;
        voice.play(&mut bus);
        bus.0[0]
    });
    assert!(crossings(&second.collect::<Vec<_>>()).abs_diff(440) <= 1);
}

#[test]
fn every_sound_is_heard_starts_and_ends_softly_and_has_no_offset() {
    let full = [Sound::Stroke { strength: 1.0 }, Sound::Impact { strength: 1.0 }, Sound::Switch { on: true }];
    for sound in Sound::iter().chain(full).chain([Sound::Hurry { seconds: 9 }, Sound::Banana { streak: 99 }])
    {
        let mut samples = Vec::new();
        for note in sound.notes(1.0, 0.0) {
            let (mut voice, mut own, mut going) = (Voice::new(note, 1), Vec::new(), true);
            while going {
                let mut bus = Bus::SILENT;
                going = voice.play(&mut bus);
                own.extend(bus.0[0]);
                assert!(own.len() < 6 * RATE as usize, "{sound:?} goes on");
            }
            let first = own.iter().find(|&&sample| sample != 0.0).unwrap_or(&0.0);
            assert!(first.abs() < 0.01 && own[own.len() - 1].abs() < INAUDIBLE, "{sound:?} clicks");
            samples.resize(samples.len().max(own.len()), 0.0);
            samples.iter_mut().zip(own).for_each(|(sum, sample)| *sum += sample);
        }
        assert!((0.03..CEILING).contains(&peak(&samples)), "{sound:?} peaks at {}", peak(&samples));
        assert!(
            (samples.iter().sum::<f32>() / samples.len() as f32).abs() < 0.003,
            "{sound:?} has an offset"
        );
    }
}

#[test]
fn everything_at_once_does_not_clip_and_the_volumes_apply_live() {
    let mut studio = Studio::new();
    studio.desk().next_tune = Some(Score::of(Music::Race));
    studio.desk().controls.rolls.fill(Roll { spin: 200.0, pan: -1.0 });
    (0..3).flat_map(|_| Sound::iter()).for_each(|sound| studio.desk().play(sound, 1.0, -1.0));
    assert!((0.8..=CEILING).contains(&peak(&studio.record(0.6))));

    studio.desk().controls = Controls::default();
    studio.record(2.0);
    assert!(peak(&studio.record(0.1)) < INAUDIBLE);
    studio.desk().controls.music_volume = 1.0;
    assert!(peak(&studio.record(0.6)) > 0.1);
}

#[test]
fn a_record_waits_for_the_goal_to_be_played() {
    let mut desk = Desk::default();
    desk.play(Sound::Goal, 1.0, 0.0);
    let goal = std::mem::take(&mut desk.notes);
    desk.play(Sound::Record, 1.0, 0.0);
    assert!(goal.iter().all(|note| note.at + note.held <= desk.notes[0].at));
}

#[test]
fn rolling_rises_in_level_and_pitch_with_speed_and_stops() {
    let mut studio = Studio::new();
    let [slow, fast, flying] = [6.0, 40.0, 0.0].map(|spin| {
        studio.desk().controls.rolls[0].spin = spin;
        studio.record(0.4);
        studio.record(0.4)
    });
    assert!(peak(&fast) > 2.0 * peak(&slow) && peak(&slow) > 0.01 && peak(&flying) < INAUDIBLE);
    assert!(crossings(&fast) > crossings(&slow) * 3 / 2);
}

#[test]
fn tunes_are_long_in_range_and_in_harmony() {
    for music in TUNES {
        let Score { notes, seconds } = Score::of(music);
        assert!(seconds > 45.0 && notes[notes.len() - 1].at > seconds - 1.0, "{music:?}");
        for [chords, melody] in tunes::tune(music).phrases {
            assert!(chords.split('|').count() == 4 && melody.split('|').count() == 4, "{melody}");
            assert!(melody.split('|').all(|bar| bar.split_whitespace().count() == 8), "{melody}");
            // A slip of the pen shows as a note that starts a bar, or is held, and is foreign to its chord.
            for step in steps(melody).iter().filter(|step| step.at.fract() == 0.0 || step.length > 0.3) {
                let chord =
                    Chord::named(steps(chords).iter().rfind(|chord| chord.at <= step.at).unwrap().word);
                let interval = (pitch(step.word) as i32 - chord.root) % 12;
                assert!(chord.tones.contains(&interval), "{music:?}: {step:?} over {chords}");
                assert!((pitch("c4")..=pitch("c6")).contains(&pitch(step.word)));
            }
        }
    }
}

#[test]
fn a_tune_goes_round() {
    let mut studio = Studio::new();
    let note = Note { patch: &patches::WOOD, at: 0.0, held: 0.05, pitch: 70.0, gain: 0.5, pan: 0.0 };
    studio.desk().next_tune = Some(Score { notes: vec![note], seconds: 0.5 });
    studio.record(0.35);
    for _ in 0..3 {
        assert!(peak(&studio.record(0.2)) > 0.2 && peak(&studio.record(0.3)) < 0.05);
    }
}

/// The first of three balls has the view, the second is beside it, and the third is far away.
fn frame(tick: u32) -> Frame {
    let mut players = vec![PlayerFrame::default(); 3];
    (players[1].ball.pose.translation.x, players[2].ball.pose.translation.x) = (1.0, 500.0);
    Frame { tick, players, phase: Phase::Rolling, ..default() }
}

fn hear(listener: &mut Listener, level: &Level, frame: &Frame, events: &[Event]) -> Vec<Heard> {
    listener.hear(&Scene { level, frame, viewed: 0..1 }, events.iter().copied())
}

#[test]
fn only_viewed_balls_are_loud_and_only_they_get_jingles() {
    let heard = |event: fn(u8) -> Event| {
        [0, 1, 2].map(|player| hear(&mut default(), &default(), &frame(200), &[event(player)]).pop())
    };
    let [Some(own), Some(near), None] = heard(|player| Event::Bumper { player, bumper: 0 }) else { panic!() };
    assert!(own == Sound::Bumper.into() && near.loudness < 0.4);
    let goals = heard(|player| Event::Finished { player, outcome: Outcome::Goal });
    assert_eq!(goals, [Some(Sound::Goal.into()), None, None]);
    assert_eq!(heard(|player| Event::Lap { player, lap: 3 })[0], Some(Sound::LastLap.into()));

    let split = Scene { level: &default(), frame: &frame(200), viewed: 0..2 };
    assert_eq!([0, 1].map(|player| split.made(player, Sound::Boost).unwrap().pan), [-0.5, 0.5]);
}

#[test]
fn pickups_in_a_row_rise_and_start_again_after_a_gap() {
    let banana = Pickup { place: default(), radius: 0.4, kind: PickupKind::Bananas(1) };
    let (level, mut listener) = (Level { pickups: vec![banana], ..default() }, Listener::default());
    let pitches = [100, 130, 160, 400].map(|tick| {
        let heard = hear(&mut listener, &level, &frame(tick), &[Event::Pickup { player: 0, pickup: 0 }]);
        heard[0].sound.notes(1.0, 0.0).next().unwrap().pitch
    });
    assert!(pitches[0] < pitches[1] && pitches[1] < pitches[2] && pitches[3] == pitches[0]);
}

#[test]
fn the_start_and_the_last_ten_seconds_are_counted_at_any_frame_rate() {
    for (mode, start) in [(Mode::Main, vec![Sound::Ready]), (Mode::Race, vec![Sound::Count; 3])] {
        for ticks_a_frame in [1, 7] {
            let (level, mut listener, go) =
                (Level { mode, ..default() }, Listener::default(), ready_ticks(mode));
            let end = go + 15 * TICK_HZ;
            let heard = (0..end + 100).step_by(ticks_a_frame).flat_map(|tick| {
                let phase = if tick < go { Phase::Ready } else { Phase::Rolling };
                let frame =
                    Frame { phase, ticks_left: Some(end.saturating_sub(tick.max(go))), ..frame(tick) };
                hear(&mut listener, &level, &frame, &[])
            });
            let hurry = (1..=10).rev().map(|seconds| Sound::Hurry { seconds });
            assert!(heard.map(|heard| heard.sound).eq(start.iter().copied().chain(hurry)), "{mode:?}");
        }
    }
}

#[test]
fn a_rattle_of_one_sound_is_thinned_but_a_hard_hit_gets_through() {
    let (mut spacing, tap) = (Spacing::default(), Sound::Impact { strength: 0.1 });
    assert_eq!((0..60).filter(|&tick| spacing.admits(tap.into(), f64::from(tick) / 60.0)).count(), 7);
    assert!(spacing.admits(Sound::Impact { strength: 0.9 }.into(), 0.99));
}

#[test]
fn in_the_game_menus_pauses_seeks_and_retries_sound_as_they_should() {
    let mut app = session::tests::game(Script::BACKDROP);
    app.add_message::<crate::ui::Cue>()
        .add_message::<crate::effects::Clatter>()
        .add_plugins(super::listening);
    // Whether there was a sound effect, a new tune, and at the end a ball rolling.
    let play = |app: &mut App, frames| {
        (0..frames).for_each(|_| app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK)).update());
        let desk = std::mem::take(&mut *app.world().resource::<Speakers>().0.lock().unwrap());
        [!desk.notes.is_empty(), desk.next_tune.is_some(), desk.controls.rolls[0].spin > 1.0]
    };
    assert_eq!(play(&mut app, 200), [false, true, false]);
    app.world_mut().write_message(crate::ui::Cue::Confirm);
    assert_eq!(play(&mut app, 1), [true, false, false]);

    session::start(app.world_mut(), Script::Play { people: 0, bots: 1 });
    assert_eq!(play(&mut app, 130), [true, false, true]);
    app.world_mut().resource_mut::<Session>().paused = true;
    assert_eq!(play(&mut app, 10), [false; 3]);
    for tick in [20, 90, 125] {
        session::seek(app.world_mut(), tick);
        assert_eq!(play(&mut app, 2), [false; 3], "at {tick}");
    }
    session::retry(app.world_mut());
    assert_eq!(play(&mut app, 10), [true, false, false]);
}
