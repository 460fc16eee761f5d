//! Small RON files that are read and written whole.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use ron::ser::PrettyConfig;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tiltlab_level::ContentHash;

use super::lock::folder_of;
use super::{At, Failure, Lock};
use crate::messages::t;

/// Room for some 80,000 records.
const MAX_MIB: u64 = 16;

/// A file that is missing or blank gives the default.
pub fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T, Failure> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(T::default()),
        metadata => metadata.at(path)?,
    };
    // Opening a pipe would wait for ever.
    if !metadata.is_file() || metadata.len() > MAX_MIB << 20 {
        return Err(Failure::unreadable(path, t!("storage.too_large", mib = MAX_MIB)));
    }
    let bytes = fs::read(path).at(path)?;
    match encoding_rs::UTF_8.decode(&bytes).0 {
        text if text.trim().is_empty() => Ok(T::default()),
        text => ron::from_str(&text).map_err(|error| Failure::unreadable(path, error)),
    }
}

/// Changes the file as it is now, so that it keeps what another copy of the game has saved, and so that one that
/// can't be read is never replaced. Gives what it then holds.
pub fn update<T>(path: &Path, change: impl FnOnce(&mut T)) -> Result<T, Failure>
where
    T: Serialize + DeserializeOwned + Default,
{
    let lock = Lock::take(folder_of(path))?;
    let mut document = read(path)?;
    change(&mut document);
    lock.write(path, &document)?;
    Ok(document)
}

impl Lock {
    pub fn write(&self, path: &Path, document: &impl Serialize) -> Result<(), Failure> {
        let an_entry_to_a_line = PrettyConfig::new().depth_limit(2);
        let text = ron::ser::to_string_pretty(document, an_entry_to_a_line).expect("plain data serialises");
        self.replace(path, (text + "\n").as_bytes())
    }
}

/// A document's first field. It is written as `N`, and a later one is refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub struct Version<const N: u32>;

impl<const N: u32> From<Version<N>> for u32 {
    fn from(_: Version<N>) -> Self {
        N
    }
}

impl<const N: u32> TryFrom<u32> for Version<N> {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version <= N { Ok(Self) } else { Err(t!("storage.newer", version = version)) }
    }
}

/// A hash that is stored as its 64 digits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hex(pub ContentHash);

impl From<Hex> for String {
    fn from(Hex(hash): Hex) -> Self {
        hash.to_string()
    }
}

impl TryFrom<String> for Hex {
    type Error = blake3::HexError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        Ok(Self(ContentHash(blake3::Hash::from_hex(digits)?.into())))
    }
}
