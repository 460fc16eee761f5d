//! How tunes and jingles are written down.
//!
//! A line is bars with `|` between them. The words of a bar share its length equally: `.` is a rest, `-` holds
//! the word before, and any other starts something.

/// A word and its holds. Times are in bars.
#[derive(Debug, PartialEq)]
pub struct Step<'a> {
    pub word: &'a str,
    pub at: f32,
    pub length: f32,
}

pub fn steps(line: &str) -> Vec<Step<'_>> {
    let mut steps: Vec<Step> = Vec::new();
    for (bar, words) in line.split('|').enumerate() {
        let length = 1.0 / words.split_whitespace().count() as f32;
        for (index, word) in words.split_whitespace().enumerate() {
            match (word, steps.last_mut()) {
                ("-", Some(held)) => held.length += length,
                _ => steps.push(Step { word, at: bar as f32 + index as f32 * length, length }),
            }
        }
    }
    steps.retain(|step| step.word != ".");
    steps
}

/// The pitch of a note such as `c4`, which is middle C, `f#5` or `bb3`.
pub fn pitch(word: &str) -> f32 {
    let (semitone, octave) = semitone(word);
    (semitone + 12 * (octave.parse::<i32>().expect("a note ends in its octave") + 1)) as f32
}

/// Its root, and the semitones from there to its third, fifth, and seventh or octave.
#[derive(Debug, PartialEq)]
pub struct Chord {
    pub root: i32,
    pub tones: [i32; 4],
}

impl Chord {
    /// From a name such as `C`, `F#m`, `G7`, `Am7` or `Bbmaj7`.
    pub fn named(word: &str) -> Self {
        let (root, quality) = semitone(word);
        let tones = match quality {
            "" => [0, 4, 7, 12],
            "m" => [0, 3, 7, 12],
            "7" => [0, 4, 7, 10],
            "m7" => [0, 3, 7, 10],
            "maj7" => [0, 4, 7, 11],
            _ => panic!("there is no chord {word}"),
        };
        Self { root, tones }
    }

    /// The pitch of degree `1`, `3`, `5`, `7` or `8`, with the root in the octave that starts at `lowest`.
    pub fn degree(&self, word: &str, lowest: i32) -> f32 {
        let degree: usize = word.parse().expect("a degree is a number");
        let above = if degree == 8 { 12 } else { self.tones[degree / 2] };
        (in_octave(self.root, lowest) + above) as f32
    }

    /// Three tones in the octave that starts at `lowest`, so that chords join smoothly. The bass has the root.
    pub fn voiced(&self, lowest: i32) -> [f32; 3] {
        [1, 2, 3].map(|tone| in_octave(self.root + self.tones[tone], lowest) as f32)
    }
}

fn in_octave(semitone: i32, lowest: i32) -> i32 {
    lowest + (semitone - lowest).rem_euclid(12)
}

/// The semitones above C of the letter and accidental that a word starts with, and the rest of the word.
fn semitone(word: &str) -> (i32, &str) {
    let (letter, rest) = word.split_at(1);
    let natural = "c d ef g a b".find(&letter.to_lowercase()).expect("a note starts with its letter") as i32;
    match rest.split_at_checked(1) {
        Some(("#", rest)) => (natural + 1, rest),
        Some(("b", rest)) => (natural - 1, rest),
        _ => (natural, rest),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_cross_bars_and_rests_stay_silent() {
        let step = |word, at, length| Step { word, at, length };
        assert_eq!(
            steps("a4 . - b4 | - c5"),
            [step("a4", 0.0, 0.25), step("b4", 0.75, 0.75), step("c5", 1.5, 0.5)]
        );
    }

    #[test]
    fn notes_and_chords_are_read_as_a_musician_would() {
        assert_eq!(["c4", "a4", "f#5", "bb3", "b3"].map(pitch), [60.0, 69.0, 78.0, 58.0, 59.0]);
        assert_eq!(Chord::named("Bbmaj7").voiced(60), ["d4", "f4", "a4"].map(pitch));
        assert_eq!(
            ["1", "3", "5", "8"].map(|word| Chord::named("Bm").degree(word, 36)),
            [47.0, 50.0, 54.0, 59.0]
        );
    }
}
