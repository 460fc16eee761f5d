//! Arranges a tune: its melody, and a band that follows its chords.

use tiltlab_level::Music;

use super::notation::{Chord, pitch, steps};
use super::tunes;
use super::voice::{Note, Patch};

const PHRASE_BARS: usize = 4;

/// The phrases in the order that they are played: two verses, the bridge, and a last verse.
const FORM: [usize; 8] = [0, 1, 0, 2, 3, 4, 0, 2];

/// Where the octaves of the bass's roots and of the chords start: B1, and G3, under the melody.
const BASS_FROM: i32 = 35;
const CHORDS_FROM: i32 = 55;

pub struct Tune {
    /// Beats a minute, four to a bar.
    pub tempo: f32,
    /// How late the second half of a beat comes, in beats.
    pub swing: f32,
    /// Chords and melody of the theme, its open answer, its closing answer, and the bridge's two halves.
    pub phrases: [[&'static str; 2]; 5],
    /// Who has the melody in the first verse, the second, the bridge and the last.
    pub leads: [&'static Patch; 4],
    pub band: &'static [Part],
}

pub struct Part {
    pub patch: &'static Patch,
    pub role: Role,
    pub gain: f32,
    pub pan: f32,
    /// Repeated through each phrase of the verses, and of the bridge. An `o` is a softer `x`.
    pub patterns: [&'static str; 2],
}

pub enum Role {
    /// Plays degrees of the chord, low.
    Bass,
    /// Plays the whole chord at an `x`, or degrees of it.
    Chords,
    /// Plays this note.
    Drum(&'static str),
}

/// Notes in order of their start, to be played round and round.
pub struct Score {
    pub notes: Vec<Note>,
    pub seconds: f32,
}

impl Score {
    pub fn of(music: Music) -> Self {
        let tune = tunes::tune(music);
        let mut notes = Vec::new();
        for (place, &phrase) in FORM.iter().enumerate() {
            let [chords, melody] = tune.phrases[phrase];
            let mut add = |patch, bar: f32, bars: f32, pitch, gain, pan| {
                let [at, end] = [bar, bar + bars].map(|bar| tune.seconds((place * PHRASE_BARS) as f32 + bar));
                // Lifting early parts the notes, and leaning on the beat keeps them from sounding typed.
                let stress = if (4.0 * bar).fract() == 0.0 { 1.0 } else { 0.85 };
                notes.push(Note { patch, at, held: 0.88 * (end - at), pitch, gain: gain * stress, pan });
            };
            for step in steps(melody) {
                add(tune.leads[place / 2], step.at, step.length, pitch(step.word), 0.2, 0.0);
            }
            let chords = steps(chords);
            for part in tune.band {
                let pattern = part.patterns[usize::from(place / 2 == 2)];
                let line = vec![pattern; PHRASE_BARS / pattern.split('|').count()].join("|");
                for step in steps(&line) {
                    let chord =
                        chords.iter().rfind(|chord| chord.at <= step.at).expect("a chord comes first");
                    let gain = if step.word == "o" { 0.5 * part.gain } else { part.gain };
                    for pitch in part.role.pitches(step.word, &Chord::named(chord.word)) {
                        add(part.patch, step.at, step.length, pitch, gain, part.pan);
                    }
                }
            }
        }
        notes.sort_by(|a, b| a.at.total_cmp(&b.at));
        Self { notes, seconds: tune.seconds((FORM.len() * PHRASE_BARS) as f32) }
    }
}

impl Tune {
    fn seconds(&self, bars: f32) -> f32 {
        let beats = 4.0 * bars;
        let lateness = self.swing * (1.0 - (2.0 * beats.fract() - 1.0).abs());
        (beats + lateness) * 60.0 / self.tempo
    }
}

impl Role {
    fn pitches(&self, word: &str, chord: &Chord) -> Vec<f32> {
        match (self, word) {
            (Self::Drum(note), _) => vec![pitch(note)],
            (Self::Bass, degree) => vec![chord.degree(degree, BASS_FROM)],
            (Self::Chords, "x" | "o") => chord.voiced(CHORDS_FROM).into(),
            (Self::Chords, degree) => vec![chord.degree(degree, CHORDS_FROM)],
        }
    }
}
