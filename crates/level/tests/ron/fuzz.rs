//! Seeded fuzzing. Set `PROPTEST_CASES` for a longer run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use tiltlab_level::Source;

use crate::{MACHINES, SAMPLER, read};

pub fn seeded(cases: u32) -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { cases };
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

const NUMBERS: &[&str] =
    &["0", "-0.0", "-1", "0.001", "1e-30", "0.5", "3", "80", "360", "-99999", "99999", "NaN"];
const SCRAPS: &[&str] =
    &["", "(", ")", "[", "]", ",", "\"", "\\", "/*", "//", "é", "None", "Some(", "r#", "()", ".."];

const SAMPLES: &[&str] = &[SAMPLER, MACHINES];

/// A level cut into numbers, words and single signs.
fn tokens(text: &'static str) -> Vec<&'static str> {
    let word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-#".contains(byte);
    text.as_bytes().chunk_by(|a, b| word(a) && word(b)).map(|token| str::from_utf8(token).unwrap()).collect()
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn odd_numbers_give_a_level_or_a_placed_mistake(text in select(SAMPLES), edits in prop::collection::vec((any::<Index>(), select(NUMBERS)), 1..4)) {
        let mut tokens = tokens(text);
        let numbers: Vec<_> = (0..tokens.len()).filter(|&token| tokens[token].parse::<f32>().is_ok()).collect();
        for (index, number) in edits {
            tokens[*index.get(&numbers)] = number;
        }
        if let Err(error) = read(&tokens.concat()) {
            prop_assert!(error.position().is_some(), "{error}");
        }
    }

    #[test]
    fn mangled_text_gives_a_level_or_a_placed_mistake(text in select(SAMPLES), edits in prop::collection::vec((any::<[Index; 2]>(), select(SCRAPS), any::<bool>()), 1..3)) {
        let mut tokens = tokens(text);
        for ([to, from], scrap, borrow) in edits {
            *to.get_mut(&mut tokens) = if borrow { *from.get(&tokens) } else { scrap };
        }
        if let Err(error) = read(&tokens.concat()) {
            prop_assert!(error.position().is_some(), "{error}");
        }
    }

    #[test]
    fn a_damaged_source_is_never_taken_for_another(at: Index, byte: u8, cut: bool) {
        let source = Source::from_ron(SAMPLER);
        let mut bytes = source.to_bytes();
        if cut {
            bytes.truncate(at.index(bytes.len()));
        } else {
            *at.get_mut(&mut bytes) = byte;
        }
        prop_assert!(Source::from_bytes(&bytes).map_or(true, |stored| stored == source));
    }
}
