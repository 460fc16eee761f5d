//! The one synthesiser behind every note: a sine that a second sine bends, and a band of noise.

use std::f32::consts::{PI, TAU};

/// Samples a second. Most devices open at this rate, and need no resampling.
pub const RATE: u32 = 44_100;

/// Envelopes and sweeps are worked out once for this many samples, and joined by straight lines.
pub const BLOCK: usize = 64;
pub const BLOCK_SECONDS: f32 = BLOCK as f32 / RATE as f32;

/// 60 dB down. A note that has faded this far is over.
pub const INAUDIBLE: f32 = 0.001;

/// In Hz, as a singer's.
const VIBRATO_RATE: f32 = 5.3;

/// The seconds that a note which is cut short takes to fall by a factor of e.
const CUT: f32 = 0.05;

/// An instrument. Its decays are the seconds that a fall by a factor of e takes.
#[derive(Debug, PartialEq)]
pub struct Patch {
    /// The modulator's frequency over the note's. A whole number is harmonic, and anything else is a bell.
    pub ratio: f32,
    /// How far the modulator bends the phase at first and at last, in radians, and the decay between them.
    pub brightness: [f32; 2],
    pub mellowing: f32,
    /// In seconds.
    pub attack: f32,
    pub decay: f32,
    /// The share of its level that a held note keeps.
    pub sustain: f32,
    pub release: f32,
    /// The note starts this many semitones off, and comes home with the decay `glide`.
    pub bend: f32,
    pub glide: f32,
    /// In semitones.
    pub vibrato: f32,
    /// The share that is noise, and how many semitones above the note its band lies.
    pub noise: f32,
    pub hiss: f32,
    /// The share that goes to the echo.
    pub echo: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    pub patch: &'static Patch,
    /// In seconds: when it starts, and for how long it is held.
    pub at: f32,
    pub held: f32,
    /// In semitones, with middle C at 60.
    pub pitch: f32,
    pub gain: f32,
    /// From -1 at the left to 1 at the right.
    pub pan: f32,
}

/// A block of sound: left, right, and what goes to the echo.
pub struct Bus(pub [[f32; BLOCK]; 3]);

impl Bus {
    pub const SILENT: Self = Self([[0.0; BLOCK]; 3]);

    pub fn add(&mut self, samples: &[f32; BLOCK], pan: f32, echo: f32) {
        let gains = [(0.5 - 0.5 * pan).sqrt(), (0.5 + 0.5 * pan).sqrt(), echo];
        let [left, right, sent] = &mut self.0;
        for at in 0..BLOCK {
            left[at] += samples[at] * gains[0];
            right[at] += samples[at] * gains[1];
            sent[at] += samples[at] * gains[2];
        }
    }
}

/// A note as it sounds.
pub struct Voice {
    note: Note,
    /// In seconds, and negative until the note starts.
    age: f32,
    cut_at: f32,
    level: f32,
    /// Of the note and the modulator. They wrap at a whole turn.
    phases: [u32; 2],
    noise: Noise,
}

impl Voice {
    pub fn new(note: Note, seed: u32) -> Self {
        let noise = Noise::new(seed);
        Self { note, age: -note.at, cut_at: f32::INFINITY, level: 0.0, phases: [0; 2], noise }
    }

    /// Fades it quickly, but without a click.
    pub fn cut(&mut self) {
        self.cut_at = self.cut_at.min(self.age);
    }

    /// Adds the next block to `bus`, and returns whether there is more.
    pub fn play(&mut self, bus: &mut Bus) -> bool {
        self.age += BLOCK_SECONDS;
        if self.age <= 0.0 {
            return true;
        }
        let (Note { patch, held, pitch, gain, pan, .. }, age) = (self.note, self.age);
        let fade = |seconds: f32, decay: f32| (-seconds.max(0.0) / decay).exp();
        let envelope = (patch.sustain + (1.0 - patch.sustain) * fade(age, patch.decay))
            * fade(age - held, patch.release)
            * fade(age - self.cut_at, CUT);
        let audible = envelope > INAUDIBLE;
        let target = if audible { gain * envelope * (age / patch.attack).min(1.0) } else { 0.0 };

        // Vibrato comes in only on a long note.
        let vibrato = patch.vibrato * (2.0 * age).min(1.0) * (TAU * VIBRATO_RATE * age).sin();
        let pitch = pitch + patch.bend * fade(age, patch.glide) + vibrato;
        let [first, last] = patch.brightness;
        let depth = (last + (first - last) * fade(age, patch.mellowing)) / TAU * TURN;
        let step = hertz(pitch) / RATE as f32 * TURN;
        // A whole ratio must be exact, or the two sines drift apart and the wave gains an offset.
        let steps = [step as u32, (f64::from(step as u32) * f64::from(patch.ratio)) as u64 as u32];

        let mut samples = [0.0; BLOCK];
        if patch.noise > 0.0 {
            self.noise.fill(&mut samples, hertz(pitch + patch.hiss), patch.noise);
        }
        let (slope, tone) = ((target - self.level) / BLOCK as f32, 1.0 - patch.noise);
        let ([mut phase, mut modulator], mut level) = (self.phases, self.level);
        for sample in &mut samples {
            phase = phase.wrapping_add(steps[0]);
            modulator = modulator.wrapping_add(steps[1]);
            level += slope;
            let bent = phase.wrapping_add((sine(modulator) * depth) as i64 as u32);
            *sample = (*sample + tone * sine(bent)) * level;
        }
        (self.phases, self.level) = ([phase, modulator], target);
        bus.add(&samples, pan, patch.echo);
        audible
    }
}

/// A whole turn of a phase.
pub const TURN: f32 = 4_294_967_296.0;

pub fn hertz(pitch: f32) -> f32 {
    440.0 * ((pitch - 69.0) / 12.0).exp2()
}

/// A parabola, corrected once. It is within 0.0011 of a sine.
#[inline(always)]
pub fn sine(phase: u32) -> f32 {
    let half_turns = phase as i32 as f32 * (2.0 / TURN);
    let parabola = 4.0 * half_turns * (1.0 - half_turns.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}

/// White noise through a state-variable band-pass filter, which stays stable as it is swept.
pub struct Noise {
    seed: u32,
    band: f32,
    low: f32,
}

impl Noise {
    /// The band's width over its centre.
    const WIDTH: f32 = 0.6;

    pub fn new(seed: u32) -> Self {
        Self { seed: seed.wrapping_mul(0x9e37_79b9), band: 0.0, low: 0.0 }
    }

    /// Its peaks reach about `gain` wherever the band lies.
    pub fn fill(&mut self, samples: &mut [f32; BLOCK], hertz: f32, gain: f32) {
        let tangent = (PI * (hertz / RATE as f32).min(0.4)).tan();
        let feedback = 1.0 / (1.0 + tangent * (tangent + Self::WIDTH));
        let gain = 0.6 * gain * (Self::WIDTH / (tangent * feedback)).sqrt();
        for sample in samples {
            self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let white = self.seed as i32 as f32 * (2.0 / TURN);
            let band = feedback * (self.band + tangent * (white - self.low));
            self.band = 2.0 * band - self.band;
            self.low += 2.0 * tangent * band;
            *sample = band * gain;
        }
    }
}
