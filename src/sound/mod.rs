//! Sound effects and music, synthesised as they play.

mod listener;
mod mixer;
mod music;
mod notation;
mod patches;
mod rolling;
mod sounds;
#[cfg(test)]
mod tests;
mod tunes;
mod voice;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::audio::{AddAudioSource, AudioPlugin, ChannelCount, SampleRate, Source};
use bevy::prelude::*;
use tiltlab_level::Music;

use crate::effects::{Clatter, impact_strength};
use crate::fixed_logic::Shown;
use crate::loading::CurrentLevel;
use crate::schedule::FrameSystems;
use crate::session::{Happened, Jumped, Script, Session};
use crate::settings::Settings;
use crate::ui::Cue;
use listener::{Heard, Listener, Scene, Spacing};
use mixer::{Controls, Desk, Mixer};
use music::Score;
use sounds::Sound;

/// A run that has shown one moment for this many seconds has stopped, for whatever reason, and nothing rolls.
const STOPPED: f64 = 0.1;

/// Opens the sound device, so it is only for a game in a window.
pub fn plugin(app: &mut App) {
    // ALSA would print a line for each device that it fails to open.
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
    app.add_plugins(AudioPlugin::default()).add_audio_source::<Speakers>().add_plugins(listening);
    let speakers = app.world().resource::<Speakers>().clone();
    let stream = app.world_mut().add_asset(speakers);
    app.world_mut().spawn(AudioPlayer::<Speakers>(stream));
    // With no device the stream never gets a sink.
    app.configure_sets(Update, SoundSystems.run_if(any_with_component::<AudioSink>));
}

fn listening(app: &mut App) {
    app.init_resource::<Speakers>()
        .add_systems(Update, listen.in_set(SoundSystems).after(FrameSystems::Present));
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct SoundSystems;

#[derive(Asset, Resource, TypePath, Clone, Default)]
struct Speakers(Arc<Mutex<Desk>>);

impl Decodable for Speakers {
    type Decoder = Mixer;

    fn decoder(&self) -> Mixer {
        Mixer::new(self.0.clone())
    }
}

impl Source for Mixer {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { ChannelCount::new(2).unwrap() }
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(voice::RATE).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}

#[derive(Default)]
struct Memory {
    music: Option<Music>,
    /// The number of the run, and what its sounds remember.
    run: Option<u64>,
    listener: Listener,
    spacing: Spacing,
    /// The moment of the run that was last shown, and the real time when it last went forward.
    seconds: f32,
    advanced: f64,
}

fn listen(
    speakers: Res<Speakers>,
    settings: Res<Settings>,
    time: Res<Time<Real>>,
    shown: Res<Shown>,
    session: Option<Res<Session>>,
    current: Option<Res<CurrentLevel>>,
    mut cues: MessageReader<Cue>,
    mut happened: MessageReader<Happened>,
    mut clatter: MessageReader<Clatter>,
    mut jumped: MessageReader<Jumped>,
    mut memory: Local<Memory>,
) {
    let now = time.elapsed_secs_f64();
    let mut heard: Vec<Heard> = cues.read().map(|&cue| Sound::from(cue).into()).collect();
    let (mut rolls, mut next_tune) = (default(), None);
    if let (Some(session), Some(current)) = (session, current) {
        let (level, behind_menus) = (current.level(), matches!(session.script, Script::Demo { .. }));
        // Menus change the level behind them too often for the music to follow.
        if memory.music.is_none_or(|playing| playing != level.music && !behind_menus) {
            (memory.music, next_tune) = (Some(level.music), Some(Score::of(level.music)));
        }
        let (before, frame) = session.last_two_frames();
        let scene = Scene { level, frame, viewed: session.viewed() };
        if memory.run.replace(session.number()) != Some(session.number()) {
            memory.listener = Listener::default();
        }
        if std::mem::replace(&mut memory.seconds, shown.seconds) < shown.seconds {
            memory.advanced = now;
        }
        if behind_menus || !jumped.is_empty() {
            memory.listener = Listener::at(&scene);
        } else {
            heard.extend(memory.listener.hear(&scene, happened.read().map(|happened| happened.0)));
            heard.extend(clatter.read().filter_map(|&Clatter { player, speed }| {
                scene.made(player, Sound::Clatter { strength: impact_strength(speed, &level.physics) })
            }));
            if now - memory.advanced < STOPPED {
                rolls = scene.rolls(before);
            }
        }
    }
    happened.clear();
    clatter.clear();
    jumped.clear();

    let [sound_volume, music_volume] =
        [settings.sound_volume, settings.music_volume].map(|volume| f32::from(volume.0) / 100.0);
    let mut desk = speakers.0.lock().unwrap();
    desk.controls = Controls { sound_volume, music_volume, rolls };
    desk.next_tune = next_tune.or(desk.next_tune.take());
    for heard in heard.into_iter().filter(|&heard| memory.spacing.admits(heard, now)) {
        desk.play(heard.sound, heard.loudness, heard.pan);
    }
}

impl From<Cue> for Sound {
    fn from(cue: Cue) -> Self {
        match cue {
            Cue::Move => Self::Move,
            Cue::Confirm => Self::Confirm,
            Cue::Back => Self::Back,
            Cue::ExtraLife => Self::ExtraLife,
            Cue::Record => Self::Record,
        }
    }
}
