//! Replays on disk, and the folder of levels beside them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use tiltlab_level::{ContentHash, Source, SourceError};
use xxhash_rust::xxh3::xxh3_64;

use super::Replay;

const MAGIC: &[u8] = b"tiltlab replay\n";
const FORMAT_VERSION: u8 = 1;
/// Of a replay, packed or not: above the longest recording.
const MAX_BYTES: usize = 256 << 20;
/// Of a stored level: above the largest that loads.
const MAX_LEVEL_BYTES: usize = 5 << 28;
/// LZ4 spends at least a byte on every 255.
const MAX_COMPRESSION: usize = 255;
const LEVELS_FOLDER: &str = "replay-levels";

#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct ReplayError {
    /// The replay, or its stored level if the fault is there.
    pub path: PathBuf,
    pub fault: ReplayFault,
}

#[derive(Debug, thiserror::Error)]
pub enum ReplayFault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a tiltlab replay")]
    Foreign,
    #[error("the replay has format version {0}, and this release reads up to {FORMAT_VERSION}")]
    Newer(u8),
    #[error("the replay is damaged or cut short")]
    Damaged,
    #[error("the replay's level is missing: it should be at {}", .0.display())]
    MissingLevel(PathBuf),
    #[error("this is not the level that the replay was recorded on")]
    OtherLevel,
    #[error(transparent)]
    Level(#[from] SourceError),
}

impl Replay {
    /// Writes the replay, and its level unless that is already stored. Neither is ever seen half written.
    pub fn save(&self, path: impl AsRef<Path>, source: &Source) -> Result<(), ReplayError> {
        let path = path.as_ref();
        if source.hash() != self.level {
            return Err(at(path)(ReplayFault::OtherLevel));
        }
        let level = level_path(path, self.level);
        if !level.exists() {
            write(&level, &source.to_bytes()).map_err(at(&level))?;
        }
        write(path, &self.to_bytes()).map_err(at(path))
    }

    /// Reads a replay and the level that it was recorded on.
    pub fn open(path: impl AsRef<Path>) -> Result<(Self, Source), ReplayError> {
        let path = path.as_ref();
        let replay = read(path, MAX_BYTES).and_then(|bytes| Self::from_bytes(&bytes)).map_err(at(path))?;
        let level = level_path(path, replay.level);
        if !level.exists() {
            return Err(at(path)(ReplayFault::MissingLevel(level)));
        }
        let source = read(&level, MAX_LEVEL_BYTES).and_then(|bytes| {
            Some(Source::from_bytes(&bytes)?)
                .filter(|source| source.hash() == replay.level)
                .ok_or(ReplayFault::OtherLevel)
        });
        Ok((replay, source.map_err(at(&level))?))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("plain numbers always serialise");
        let packed = lz4_flex::block::compress_prepend_size(&body);
        [MAGIC, &[FORMAT_VERSION], &xxh3_64(&packed).to_le_bytes(), &packed].concat()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayFault> {
        match bytes.strip_prefix(MAGIC) {
            Some([FORMAT_VERSION, rest @ ..]) => Self::unpack(rest).ok_or(ReplayFault::Damaged),
            Some(&[version, ..]) if version > FORMAT_VERSION => Err(ReplayFault::Newer(version)),
            None if !MAGIC.starts_with(bytes) => Err(ReplayFault::Foreign),
            _ => Err(ReplayFault::Damaged),
        }
    }

    fn unpack(bytes: &[u8]) -> Option<Self> {
        let (checksum, packed) = bytes.split_first_chunk()?;
        let (size, block) = lz4_flex::block::uncompressed_size(packed).ok()?;
        if u64::from_le_bytes(*checksum) != xxh3_64(packed)
            || size > MAX_BYTES.min(block.len() * MAX_COMPRESSION)
        {
            return None;
        }
        Self::from_body(&lz4_flex::block::decompress(block, size).ok()?)
    }

    pub(crate) fn from_body(body: &[u8]) -> Option<Self> {
        postcard::from_bytes(body).ok().filter(Self::is_consistent)
    }
}

fn at(path: &Path) -> impl Fn(ReplayFault) -> ReplayError {
    move |fault| ReplayError { path: path.to_owned(), fault }
}

fn level_path(replay: &Path, level: ContentHash) -> PathBuf {
    replay.with_file_name(LEVELS_FOLDER).join(format!("{level}.level"))
}

/// Reads up to `most` bytes. What is longer is cut short, and fails to decode.
fn read(path: &Path, most: usize) -> Result<Vec<u8>, ReplayFault> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file").into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), ReplayFault> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}
