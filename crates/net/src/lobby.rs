//! Who is here, and what they are to play.

use std::fmt;

use serde::{Deserialize, Serialize};
use tiltlab_level::ContentHash;

/// In characters: at four bytes each, a full lobby still fits a datagram.
const MAX_LABEL: usize = 16;

/// A short name that is safe to print, whoever sent it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Label(String);

impl<T: AsRef<str>> From<T> for Label {
    fn from(text: T) -> Self {
        let turns_text = |c: char| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let printable = text.as_ref().trim().chars().filter(|&c| !c.is_control() && !turns_text(c));
        Self(printable.take(MAX_LABEL).collect())
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lobby {
    pub level: Option<Offer>,
    /// In the order of the players of the next match. The host is first.
    pub members: Vec<Member>,
    pub capacity: u8,
}

/// The host's level. Each guest finds its own copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    /// A bundled level's name, or a file's without its folder.
    pub name: String,
    pub title: Label,
    pub hash: ContentHash,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: Label,
    pub role: Role,
    /// To the host.
    pub ping_ms: u16,
    pub readiness: Readiness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Host,
    Guest,
    /// Played on the host's machine.
    Bot,
}

/// How a member stands with the host's level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Readiness {
    Loading,
    Ready,
    Missing,
    /// It has a level of that name, whose hash starts so.
    Differs([u8; 4]),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotReady {
    #[error("only the host can start, and only from the lobby")]
    NotHosting,
    #[error("no level is chosen")]
    NoLevel,
    #[error("a match needs two players")]
    Alone,
    #[error("{0} is still loading the level")]
    Loading(Label),
    #[error("{who} does not have the level {level:?}")]
    Missing { who: Label, level: String },
    #[error(
        "{who} has a different version of the level {level:?}: hash {theirs:08x}, and the host's is {hosts:08x}"
    )]
    Differs { who: Label, level: String, theirs: u32, hosts: u32 },
}

impl Lobby {
    /// Whether a match can start.
    pub fn check(&self) -> Result<(), NotReady> {
        self.level.as_ref().ok_or(NotReady::NoLevel)?;
        self.members.iter().try_for_each(|member| self.check_member(member))?;
        if self.members.len() < 2 { Err(NotReady::Alone) } else { Ok(()) }
    }

    pub fn check_member(&self, member: &Member) -> Result<(), NotReady> {
        let offer = self.level.as_ref().ok_or(NotReady::NoLevel)?;
        let (who, level) = (member.name.clone(), offer.name.clone());
        match member.readiness {
            Readiness::Ready => Ok(()),
            Readiness::Loading => Err(NotReady::Loading(who)),
            Readiness::Missing => Err(NotReady::Missing { who, level }),
            Readiness::Differs(theirs) => {
                let [theirs, hosts] = [theirs, start_of(offer.hash)].map(u32::from_be_bytes);
                Err(NotReady::Differs { who, level, theirs, hosts })
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.members.len() >= self.capacity.into()
    }
}

impl NotReady {
    /// Whether waiting won't help, because someone's level is not the host's.
    pub fn is_mismatch(&self) -> bool {
        matches!(self, Self::Missing { .. } | Self::Differs { .. })
    }
}

pub(crate) fn start_of(hash: ContentHash) -> [u8; 4] {
    std::array::from_fn(|at| hash.0[at])
}
