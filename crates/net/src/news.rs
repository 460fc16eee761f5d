//! Who has come and gone.

use std::fmt;

use crate::Label;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum News {
    Joined(Label),
    Left(Label),
    Lost(Label),
    Removed(Label),
    /// In mid-match, at this tick.
    Withdrew(Label, u32),
}

impl fmt::Display for News {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Joined(name) => write!(f, "{name} joined"),
            Self::Left(name) => write!(f, "{name} left"),
            Self::Lost(name) => write!(f, "{name} lost the connection"),
            Self::Removed(name) => write!(f, "{name} was removed"),
            Self::Withdrew(name, tick) => write!(f, "{name} left at tick {tick}"),
        }
    }
}
