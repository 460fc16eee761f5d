//! The secret that a host tells its guests.

use std::fmt;
use std::str::FromStr;

use rand_08::rngs::OsRng;
use rand_08::seq::SliceRandom;

/// Crockford's base 32, which leaves out the letters that are mistaken for digits.
const ALPHABET: &[u8] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const MAX_CHARS: usize = 64;

/// Letter case, dashes, spaces, and O, I or L for a digit make no difference to it.
#[derive(Clone, Debug)]
pub struct JoinCode(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a join code has 1 to {MAX_CHARS} characters, with a letter or digit among them, like H4TD-9RWB")]
pub struct BadCode;

impl JoinCode {
    /// Forty bits.
    pub fn random() -> Self {
        let half =
            || (0..4).filter_map(|_| ALPHABET.choose(&mut OsRng)).map(|&c| char::from(c)).collect::<String>();
        Self(format!("{}-{}", half(), half()))
    }

    pub(crate) fn password(&self) -> String {
        let plain = |c| match c {
            'O' => '0',
            'I' | 'L' => '1',
            _ => c,
        };
        self.0.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_uppercase).map(plain).collect()
    }
}

impl FromStr for JoinCode {
    type Err = BadCode;

    fn from_str(typed: &str) -> Result<Self, BadCode> {
        let code = Self(typed.trim().into());
        if code.password().is_empty() || code.0.chars().count() > MAX_CHARS { Err(BadCode) } else { Ok(code) }
    }
}

impl fmt::Display for JoinCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
