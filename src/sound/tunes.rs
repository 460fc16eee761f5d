//! The music, in the [notation](super::notation).

use tiltlab_level::Music;

use super::music::{Part, Role, Tune};
use super::patches::*;
use super::voice::Patch;

pub fn tune(music: Music) -> &'static Tune {
    match music {
        Music::Orchard => &ORCHARD,
        Music::Lagoon => &LAGOON,
        Music::Orbit => &ORBIT,
        Music::Race => &RACE,
        Music::Golf => &GOLF,
    }
}

const fn bass(patch: &'static Patch, patterns: [&'static str; 2]) -> Part {
    Part { patch, role: Role::Bass, gain: 0.19, pan: 0.0, patterns }
}

const fn chords(patch: &'static Patch, gain: f32, pan: f32, patterns: [&'static str; 2]) -> Part {
    Part { patch, role: Role::Chords, gain, pan, patterns }
}

const fn drum(
    patch: &'static Patch,
    note: &'static str,
    gain: f32,
    pan: f32,
    patterns: [&'static str; 2],
) -> Part {
    Part { patch, role: Role::Drum(note), gain, pan, patterns }
}

/// A skipping two-step in C major.
const ORCHARD: Tune = Tune {
    tempo: 126.0,
    swing: 0.1,
    phrases: [
        [
            "C | Am | F | G",
            "e5 . g5 e5 c5 - d5 e5 | a4 - c5 e5 - . c5 . | f5 . a5 f5 c5 - d5 f5 | d5 - b4 g4 - . a4 b4",
        ],
        [
            "C | Am | Dm | G",
            "e5 . g5 e5 c5 - d5 e5 | a5 - g5 e5 - . c5 e5 | f5 - e5 d5 - a4 d5 f5 | d5 - - - . g4 a4 b4",
        ],
        [
            "C | E7 | F G | C",
            "e5 . g5 e5 c5 - d5 e5 | g#5 - e5 d5 - . b4 d5 | c5 f5 a5 - g5 - d5 - | c5 - - - . . . .",
        ],
        [
            "F | G | Em | Am",
            "a4 - - c5 f5 - e5 - | d5 - - b4 g4 - b4 d5 | e5 - - g5 b4 - d5 - | c5 - - b4 a4 - . .",
        ],
        [
            "Dm | D7 | G | G7",
            "f5 - - e5 d5 - a4 - | f#5 - - e5 d5 - c5 - | b4 - d5 - g5 - a5 - | g5 - f5 - d5 - b4 -",
        ],
    ],
    leads: [&MARIMBA, &FLUTE, &REED, &MARIMBA],
    band: &[
        bass(&BASS, ["1 . 5 . | 1 - . 5 8 - 5 .", "1 - - 5 1 - 5 -"]),
        chords(&GUITAR, 0.06, -0.4, [". x . x | . . x o . . x .", "1 5 8 5 3 5 8 5"]),
        chords(&STRINGS, 0.022, 0.4, [".", "x"]),
        drum(&KICK, "a1", 0.26, 0.0, ["x . x .", "x . . o x . . ."]),
        drum(&SNARE, "g3", 0.11, 0.1, [". x . x | . x . x | . x . x | . . x . . o x x", ". . . x"]),
        drum(&SHAKER, "g8", 0.04, 0.45, ["x o x o x o x o", "x x x x"]),
    ],
};

/// A calypso in F major.
const LAGOON: Tune = Tune {
    tempo: 132.0,
    swing: 0.0,
    phrases: [
        [
            "F | Bb | C | F",
            "a4 - . c5 - . f5 . | d5 - . f5 - d5 bb4 . | c5 - . e5 - . g5 e5 | f5 - c5 a4 - . . .",
        ],
        [
            "Dm | Gm | Bb | C7",
            "a4 - . d5 - . f5 . | g5 - . d5 - bb4 d5 . | f5 - . d5 - . bb4 d5 | c5 - - . g4 a4 bb4 g4",
        ],
        [
            "Dm | Gm | Bb C | F",
            "a4 - . d5 - . f5 . | g5 - . bb5 - g5 d5 . | f5 - d5 . e5 - g5 e5 | f5 - - - . . . .",
        ],
        [
            "Bbmaj7 | Am7 | Gm7 | Fmaj7",
            ". d5 f5 a5 - - f5 - | . c5 e5 g5 - - e5 - | . bb4 d5 f5 - - d5 bb4 | c5 - - a4 - - . .",
        ],
        [
            "Bbmaj7 | Am7 D7 | Gm7 | C7",
            ". d5 f5 a5 - - f5 - | g5 - e5 - f#5 - a5 - | g5 - - d5 - - bb4 d5 | e5 - - c5 - bb4 g4 -",
        ],
    ],
    leads: [&STEEL_PAN, &MARIMBA, &FLUTE, &STEEL_PAN],
    band: &[
        bass(&BASS, ["1 - . 3 5 - 1 .", "1 - - 5 1 - 5 ."]),
        chords(&GUITAR, 0.055, 0.4, [". x . x . x o x", ". . x . . . x o"]),
        chords(&MARIMBA, 0.07, -0.45, [". | . . . . . 5 3 1", "1 . 5 8 . 5 3 ."]),
        drum(&KICK, "a1", 0.25, 0.0, ["x . . o x . . .", "x . x ."]),
        drum(&BONGO, "c4", 0.1, -0.3, [". . x . . . o x", ". . . . . . x o"]),
        drum(&BONGO, "f4", 0.09, 0.3, [". . . x . o . . | . o . x . x . .", ". . x . . . . ."]),
        drum(&SHAKER, "g8", 0.04, 0.5, ["x o o x o o x o"; 2]),
    ],
};

/// A drifting night song in E minor.
const ORBIT: Tune = Tune {
    tempo: 116.0,
    swing: 0.0,
    phrases: [
        [
            "Em | Cmaj7 | G | D",
            "b4 - - - e5 - f#5 g5 | - - e5 - b4 - - - | d5 - - - g5 - a5 g5 | f#5 - - - d5 - a4 -",
        ],
        [
            "Em | Cmaj7 | Am7 | B7",
            "b4 - - - e5 - f#5 g5 | - - b5 - g5 - e5 - | c5 - - e5 a5 - g5 - | f#5 - - - d#5 - b4 -",
        ],
        [
            "Am7 | Cmaj7 | D | Em",
            "c5 - - - e5 - g5 a5 | - - g5 - e5 - b4 - | a4 - d5 - f#5 - - d5 | e5 - - - - - . .",
        ],
        [
            "Cmaj7 | D | Bm7 | Em",
            "e4 - g4 - b4 - c5 - | d5 - - a4 - - f#4 - | f#4 - a4 - b4 - d5 - | e5 - - b4 - - g4 -",
        ],
        [
            "Am7 | Bm7 | Cmaj7 | B7",
            "a4 - c5 - e5 - g5 - | f#5 - - d5 - - b4 - | c5 - e5 - g5 - b5 - | a5 - - f#5 - - d#5 -",
        ],
    ],
    leads: [&BELL, &REED, &PIANO, &FLUTE],
    band: &[
        bass(&SYNTH_BASS, ["1 . 1 1 . 1 8 1", "1 - - - - - 5 8"]),
        chords(&STRINGS, 0.028, -0.4, ["x"; 2]),
        chords(&GUITAR, 0.055, 0.5, ["1 5 8 5 3 5 7 5 1 5 8 5 7 5 3 5", "1 3 5 7 8 7 5 3"]),
        drum(&KICK, "g1", 0.26, 0.0, ["x x x x", "x . . . . o . ."]),
        drum(&SNARE, "e3", 0.1, 0.0, [". x . x", ". . x . | . . x . | . . x . | . . . . x o o x"]),
        drum(&HAT, "b8", 0.045, -0.3, [". x . x . x . x", ". o . o"]),
    ],
};

/// A driving anthem in A major.
const RACE: Tune = Tune {
    tempo: 156.0,
    swing: 0.0,
    phrases: [
        [
            "A | G | D | A",
            "a4 . a4 c#5 - e5 - c#5 | d5 - b4 g4 - b4 d5 - | f#5 . f#5 e5 - d5 - f#5 | e5 - - - c#5 - . .",
        ],
        [
            "F#m | D | Bm | E",
            "f#5 . f#5 e5 - c#5 - a4 | d5 - f#5 a5 - f#5 d5 - | b4 . b4 d5 - f#5 - d5 | e5 - - - g#4 - b4 -",
        ],
        [
            "F#m | D | F G | A",
            "f#5 . f#5 e5 - c#5 - a4 | d5 - f#5 a5 - f#5 d5 - | f5 - c5 f5 g5 - d5 g5 | a5 - - - - . . .",
        ],
        [
            "D | E | C#m | F#m",
            "f#5 - - - - - e5 d5 | e5 - - b4 - - g#4 - | e5 - - - - - g#5 e5 | c#5 - - a4 - - f#4 -",
        ],
        [
            "Bm | C#m | D | E",
            "b4 - d5 - f#5 - d5 - | c#5 - e5 - g#5 - e5 - | d5 - f#5 - a5 - f#5 - | g#5 - e5 - b4 - g#4 -",
        ],
    ],
    leads: [&BRASS, &REED, &FLUTE, &BRASS],
    band: &[
        bass(&SYNTH_BASS, ["1 8 1 8 1 8 5 8", "1 1 1 1 1 1 1 5"]),
        chords(&PIANO, 0.05, -0.4, ["x - . x . . x . | x - . x . x - .", "x - - x - - x -"]),
        chords(&GUITAR, 0.05, 0.5, [".", "1 3 5 8 1 3 5 8 1 3 5 8 5 3 5 8"]),
        drum(&KICK, "a1", 0.27, 0.0, ["x x x x", "x . . x x . . ."]),
        drum(&SNARE, "a3", 0.13, 0.1, [". x . x | . x . x | . x . x | . . . . x . . . x . o o x o x x"; 2]),
        drum(&HAT, "b8", 0.045, 0.35, ["o x o x o x o x"; 2]),
    ],
};

/// A slow bossa nova in D major.
const GOLF: Tune = Tune {
    tempo: 104.0,
    swing: 0.0,
    phrases: [
        [
            "Dmaj7 | Bm7 | Em7 | A7",
            "f#4 - a4 c#5 - - a4 - | d5 - - b4 - - . . | g4 - b4 d5 - - b4 - | c#5 - - a4 - - . .",
        ],
        [
            "F#m7 | B7 | Em7 | A7",
            "a4 - c#5 e5 - - c#5 - | d#5 - - f#5 - - b4 - | e5 - - d5 - b4 g4 - | a4 - - - . . g4 e4",
        ],
        [
            "Gmaj7 | Gm | Em7 A7 | Dmaj7",
            "b4 - d5 f#5 - - d5 - | d5 - - bb4 - - g4 - | g4 - b4 - c#5 - e5 - | d5 - - - - - . .",
        ],
        [
            "Am7 | D7 | Gmaj7 | Gmaj7",
            ". e5 - c5 - a4 c5 e5 | f#5 - - d5 - - c5 - | b4 - - d5 - - f#5 - | g5 - f#5 - d5 - . .",
        ],
        [
            "Bm7 | E7 | Em7 | A7",
            ". f#5 - d5 - b4 d5 f#5 | g#5 - - e5 - - d5 - | b4 - - e5 - - g5 - | e5 - - c#5 - a4 g4 -",
        ],
    ],
    leads: [&PIANO, &FLUTE, &BELL, &FLUTE],
    band: &[
        bass(&BASS, ["1 - - 5 5 - - 1"; 2]),
        chords(&GUITAR, 0.055, -0.35, ["x - o . . x - . | . x - . x - o ."; 2]),
        chords(&STRINGS, 0.02, 0.4, [".", "x"]),
        drum(&KICK, "g1", 0.15, 0.0, ["x . . o x . . o"; 2]),
        drum(&WOOD, "d5", 0.06, 0.3, ["x . . x . . x . | . . x . . x . ."; 2]),
        drum(&SHAKER, "f8", 0.03, -0.5, ["x o x o x o x o"; 2]),
    ],
};
