//! Makes the one stream that is played, on the device's thread.

use std::sync::{Arc, Mutex};

use super::music::Score;
use super::rolling::{Roll, Rumble};
use super::sounds::Sound;
use super::voice::{BLOCK, BLOCK_SECONDS, Bus, Note, RATE, Voice};
use crate::views::MAX_VIEWS;

/// The most notes of sound effects at once, which bounds the work and what a stalled device leaves waiting.
const MOST_NOTES: usize = 128;

/// The limiter holds every sample under this, which leaves room for resampling.
pub const CEILING: f32 = 0.9;
/// The share of the limiter's hold that is left after a sample: it lets go in a fifth of a second.
const LIMITER_HOLD: f32 = 1.0 - 5.0 / RATE as f32;

/// The gain that keeps sound effects above the music when their volumes are equal.
const FOREGROUND: f32 = 1.7;
/// The share of the music's level that is left under a fanfare.
const DUCKED: f32 = 0.15;
/// In seconds: the breath between two tunes, and how fast a volume follows its setting.
const BREATH: f32 = 0.4;
const FADER: f32 = 0.06;

/// The delays of the left and the right echo, in samples, and the share that goes round again.
const ECHOES: [usize; 2] = [7_507, 11_311];
const FEEDBACK: f32 = 0.4;

/// What the game asks of the mixer.
#[derive(Default)]
pub struct Desk {
    pub controls: Controls,
    /// The mixer takes it, and plays it from its start.
    pub next_tune: Option<Score>,
    pub notes: Vec<Note>,
    /// The seconds until the fanfares are over.
    fanfare: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Controls {
    /// From 0 to 1.
    pub sound_volume: f32,
    pub music_volume: f32,
    pub rolls: [Roll; MAX_VIEWS],
}

impl Desk {
    pub fn play(&mut self, sound: Sound, loudness: f32, pan: f32) {
        // A record or a life comes with the goal, and waits for its fanfare.
        let wait = if matches!(sound, Sound::Record | Sound::ExtraLife) { self.fanfare } else { 0.0 };
        for note in sound.notes(loudness, pan).take(MOST_NOTES - self.notes.len()) {
            let note = Note { at: wait + note.at, ..note };
            if sound.is_fanfare() {
                self.fanfare = self.fanfare.max(note.at + note.held);
            }
            self.notes.push(note);
        }
    }
}

/// Yields samples for the left and the right in turn, for ever.
pub struct Mixer {
    desk: Arc<Mutex<Desk>>,
    controls: Controls,
    sounds: Channel,
    music: Channel,
    rumbles: [Rumble; MAX_VIEWS],
    tune: Option<Score>,
    /// The next note of the tune, and the seconds since its start.
    cursor: usize,
    clock: f64,
    ducked: bool,
    echoes: [Echo; 2],
    peak: f32,
    output: [f32; 2 * BLOCK],
    sent: usize,
}

/// Voices that share a volume.
#[derive(Default)]
struct Channel {
    voices: Vec<Voice>,
    started: u32,
    gain: f32,
}

impl Channel {
    fn start(&mut self, note: Note) {
        if self.voices.len() < MOST_NOTES {
            self.started = self.started.wrapping_add(1);
            self.voices.push(Voice::new(note, self.started));
        }
    }

    /// Adds its voices to `own`, and that to `mix`.
    fn play(&mut self, gain: f32, mut own: Bus, mix: &mut Bus) {
        self.voices.retain_mut(|voice| voice.play(&mut own));
        let slope = (gain - self.gain) / (FADER * RATE as f32);
        for (mix, own) in mix.0.iter_mut().zip(&own.0) {
            for at in 0..BLOCK {
                mix[at] += own[at] * (self.gain + slope * at as f32);
            }
        }
        self.gain = flushed(self.gain + slope * BLOCK as f32);
    }
}

/// A delay that dulls what passes through it.
struct Echo {
    line: Vec<f32>,
    at: usize,
    dulled: f32,
}

impl Echo {
    fn pass(&mut self, sample: f32) -> f32 {
        self.dulled = flushed(self.dulled + 0.3 * (self.line[self.at] - self.dulled));
        self.line[self.at] = sample;
        self.at = if self.at + 1 == self.line.len() { 0 } else { self.at + 1 };
        self.dulled
    }
}

/// Whatever fades for ever would end in subnormal numbers, which some processors are very slow with.
fn flushed(value: f32) -> f32 {
    if value.abs() < 1e-9 { 0.0 } else { value }
}

impl Mixer {
    pub fn new(desk: Arc<Mutex<Desk>>) -> Self {
        Self {
            desk,
            controls: Controls::default(),
            sounds: Channel::default(),
            music: Channel::default(),
            rumbles: std::array::from_fn(|view| Rumble::new(view as u32)),
            tune: None,
            cursor: 0,
            clock: 0.0,
            ducked: false,
            echoes: ECHOES.map(|length| Echo { line: vec![0.0; length], at: 0, dulled: 0.0 }),
            peak: CEILING,
            output: [0.0; 2 * BLOCK],
            sent: 2 * BLOCK,
        }
    }

    /// The device must never wait for the game, so a busy desk is left for the next block.
    fn read_desk(&mut self) {
        let Ok(mut desk) = self.desk.try_lock() else { return };
        self.controls = desk.controls;
        desk.fanfare = (desk.fanfare - BLOCK_SECONDS).max(0.0);
        self.ducked = desk.fanfare > 0.0 && desk.controls.sound_volume > 0.0;
        desk.notes.drain(..).for_each(|note| self.sounds.start(note));
        if let Some(tune) = desk.next_tune.take() {
            self.music.voices.iter_mut().for_each(Voice::cut);
            (self.tune, self.cursor, self.clock) = (Some(tune), 0, -f64::from(BREATH));
        }
    }

    fn follow_tune(&mut self) {
        let Some(tune) = &self.tune else { return };
        self.clock += f64::from(BLOCK_SECONDS);
        if self.clock >= f64::from(tune.seconds) {
            (self.cursor, self.clock) = (0, self.clock - f64::from(tune.seconds));
        }
        while let Some(note) = tune.notes.get(self.cursor).filter(|note| f64::from(note.at) <= self.clock) {
            if self.controls.music_volume > 0.0 {
                self.music.start(Note { at: 0.0, ..*note });
            }
            self.cursor += 1;
        }
    }

    fn mix_block(&mut self) {
        self.read_desk();
        self.follow_tune();
        let (mut mix, mut rolling) = (Bus::SILENT, Bus::SILENT);
        for (rumble, roll) in self.rumbles.iter_mut().zip(self.controls.rolls) {
            rumble.play(roll, &mut rolling);
        }
        let ducking = if self.ducked { DUCKED } else { 1.0 };
        // Squared, equal steps of a volume sound about equal.
        self.sounds.play(FOREGROUND * self.controls.sound_volume.powi(2), rolling, &mut mix);
        self.music.play(self.controls.music_volume.powi(2) * ducking, Bus::SILENT, &mut mix);

        let ([left, right, sent], [left_echo, right_echo]) = (&mix.0, &mut self.echoes);
        for at in 0..BLOCK {
            let left = left[at] + left_echo.pass(sent[at] + FEEDBACK * right_echo.dulled);
            let right = right[at] + right_echo.pass(sent[at] + FEEDBACK * left_echo.dulled);
            self.peak = (self.peak * LIMITER_HOLD).max(CEILING).max(left.abs()).max(right.abs());
            self.output[2 * at] = left / self.peak * CEILING;
            self.output[2 * at + 1] = right / self.peak * CEILING;
        }
    }
}

impl Iterator for Mixer {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.sent == self.output.len() {
            self.mix_block();
            self.sent = 0;
        }
        self.sent += 1;
        Some(self.output[self.sent - 1])
    }
}
