//! Replays on disk, and the folder of levels beside them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use tiltlab_level::{ContentHash, Source, SourceError};
use xxhash_rust::xxh3::xxh3_64;

use super::{Replay, ReplayHeader, format_1};

const MAGIC: &[u8] = b"tiltlab replay\n";
const FORMAT_VERSION: u8 = 2;
/// Of all that comes before the body. The names in a header are cut short to fit.
const MAX_HEADER_BYTES: usize = 4096;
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

fn stored_level(path: &Path, hash: ContentHash) -> Result<Source, ReplayFault> {
    let source = Source::from_bytes(&read(path, MAX_LEVEL_BYTES)?)?;
    Some(source).filter(|source| source.hash() == hash).ok_or(ReplayFault::OtherLevel)
}

impl Replay {
    /// Writes the replay, and its level unless that is already stored whole. Neither is ever seen half written.
    pub fn save(&self, path: impl AsRef<Path>, source: &Source) -> Result<(), ReplayError> {
        let path = path.as_ref();
        if source.hash() != self.header.level {
            return Err(at(path)(ReplayFault::OtherLevel));
        }
        let level = Self::level_path(path, self.header.level);
        if stored_level(&level, self.header.level).is_err() {
            write(&level, &source.to_bytes()).map_err(at(&level))?;
        }
        write(path, &self.to_bytes()).map_err(at(path))
    }

    /// Reads a replay and the level that it was recorded on.
    pub fn open(path: impl AsRef<Path>) -> Result<(Self, Source), ReplayError> {
        let path = path.as_ref();
        let replay = read(path, MAX_BYTES).and_then(|bytes| Self::from_bytes(&bytes)).map_err(at(path))?;
        let level = Self::level_path(path, replay.header.level);
        if !level.exists() {
            return Err(at(path)(ReplayFault::MissingLevel(level)));
        }
        let source = stored_level(&level, replay.header.level).map_err(at(&level))?;
        Ok((replay, source))
    }

    /// Where the replay at `replay` keeps a level.
    pub fn level_path(replay: &Path, level: ContentHash) -> PathBuf {
        replay.with_file_name(LEVELS_FOLDER).join(format!("{level}.level"))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let header = postcard::to_stdvec(&self.header).expect("plain numbers always serialise");
        let header = postcard::to_stdvec(&with_checksum(&header)).expect("bytes always serialise");
        let body = postcard::to_stdvec(self).expect("plain numbers always serialise");
        let body = with_checksum(&lz4_flex::block::compress_prepend_size(&body));
        [MAGIC, &[FORMAT_VERSION], &header, &body].concat()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayFault> {
        let replay = match split(bytes)? {
            (None, body) => unpack(body).and_then(|body| format_1::read(&body)),
            (Some(header), body) => {
                unpack(body).and_then(|body| Self::from_body(&body)).filter(|replay| replay.header == header)
            }
        };
        replay.ok_or(ReplayFault::Damaged)
    }

    pub(crate) fn from_body(body: &[u8]) -> Option<Self> {
        postcard::from_bytes(body).ok().filter(Self::is_consistent)
    }
}

impl ReplayHeader {
    /// Reads only the start of a replay's file, and not its level. Format 1 has no header, so there it takes the
    /// whole file to make one.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let path = path.as_ref();
        let header = read(path, MAX_HEADER_BYTES).and_then(|start| match split(&start)? {
            (Some(header), _) => Ok(header),
            (None, _) => Ok(Replay::from_bytes(&read(path, MAX_BYTES)?)?.header),
        });
        header.map_err(at(path))
    }
}

/// A file's header, if its format has one, and its packed body.
fn split(bytes: &[u8]) -> Result<(Option<ReplayHeader>, &[u8]), ReplayFault> {
    let with_header = |rest| {
        let (header, body) = postcard::take_from_bytes(rest).ok()?;
        Some((Some(postcard::from_bytes(checked(header)?).ok()?), body))
    };
    match bytes.strip_prefix(MAGIC) {
        Some([1, body @ ..]) => Ok((None, body)),
        Some([FORMAT_VERSION, rest @ ..]) => with_header(rest).ok_or(ReplayFault::Damaged),
        Some(&[version, ..]) if version > FORMAT_VERSION => Err(ReplayFault::Newer(version)),
        None if !MAGIC.starts_with(bytes) => Err(ReplayFault::Foreign),
        _ => Err(ReplayFault::Damaged),
    }
}

fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    [&xxh3_64(bytes).to_le_bytes(), bytes].concat()
}

fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (checksum, rest) = bytes.split_first_chunk()?;
    (u64::from_le_bytes(*checksum) == xxh3_64(rest)).then_some(rest)
}

fn unpack(body: &[u8]) -> Option<Vec<u8>> {
    let (size, block) = lz4_flex::block::uncompressed_size(checked(body)?).ok()?;
    let fits = size <= MAX_BYTES.min(block.len() * MAX_COMPRESSION);
    fits.then(|| lz4_flex::block::decompress(block, size).ok())?
}

fn at(path: &Path) -> impl Fn(ReplayFault) -> ReplayError {
    move |fault| ReplayError { path: path.to_owned(), fault }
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
