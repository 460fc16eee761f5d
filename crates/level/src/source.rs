//! The files that a level was read from, kept so that it can be read again after they change.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::files::{FileName, Files, Origin};
use crate::limits::Limit;
use crate::{Level, LoadError, Progress, load};

const MAGIC: &[u8] = b"tiltlab level\n";
const FORMAT_VERSION: u8 = 1;
/// In bytes: the limit on a level's files, with room for their names.
const MAX_UNPACKED: usize = Limit::Bytes.most() + (1 << 24);
/// LZ4 spends at least a byte on every 255.
const MAX_COMPRESSION: usize = 255;

/// Every file of a level, by its name from the level's folder. Cloning is cheap.
#[derive(Clone)]
pub struct Source {
    root: FileName,
    files: Arc<BTreeMap<FileName, Arc<[u8]>>>,
    hash: Arc<OnceLock<ContentHash>>,
}

/// BLAKE3 of a [`Source`]. Displays as 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ContentHash(pub [u8; 32]);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SourceError {
    #[error("not a stored tiltlab level")]
    Foreign,
    #[error("the stored level has format version {0}, and this release reads up to {FORMAT_VERSION}")]
    Version(u8),
    #[error("the stored level is damaged or cut short")]
    Damaged,
}

impl Source {
    pub(crate) fn new(root: FileName, files: BTreeMap<FileName, Arc<[u8]>>) -> Self {
        Self { root, files: Arc::new(files), hash: Arc::default() }
    }

    /// A level that is one RON text.
    pub fn from_ron(text: &str) -> Self {
        let root = FileName::new("level.ron");
        Self::new(root.clone(), BTreeMap::from([(root, text.as_bytes().into())]))
    }

    /// The name of the level's own file, without folders or extension.
    pub fn name(&self) -> &str {
        self.root.stem()
    }

    pub(crate) fn file(&self, name: &FileName) -> Option<Arc<[u8]>> {
        self.files.get(name).cloned()
    }

    /// Builds the level, without touching the disk.
    pub fn read(&self) -> Result<Arc<Level>, LoadError> {
        let mut files = Files::new(Origin::Stored(self), self.root.clone());
        Ok(load::read(&mut files, &Progress::default())?.level)
    }

    fn parts(&self) -> impl Iterator<Item = &[u8]> {
        let files = self.files.iter().flat_map(|(name, bytes)| [name.as_str().as_bytes(), bytes]);
        std::iter::once(self.root.as_str().as_bytes()).chain(files)
    }

    pub fn hash(&self) -> ContentHash {
        *self.hash.get_or_init(|| {
            let mut hasher = blake3::Hasher::new();
            for part in self.parts() {
                hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
            }
            ContentHash(hasher.finalize().into())
        })
    }

    /// The magic line, a version byte, the content hash, and an LZ4 block with its size in front. The block
    /// is the root's name and then each file's name and bytes, all as postcard byte strings.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut plain = Vec::new();
        for part in self.parts() {
            plain = postcard::to_extend(&part.len(), plain).expect("a Vec takes any length");
            plain.extend_from_slice(part);
        }
        [MAGIC, &[FORMAT_VERSION], &self.hash().0, &lz4_flex::block::compress_prepend_size(&plain)].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SourceError> {
        match bytes.strip_prefix(MAGIC).ok_or(SourceError::Foreign)? {
            [FORMAT_VERSION, body @ ..] => Self::unpack(body).ok_or(SourceError::Damaged),
            [version, ..] => Err(SourceError::Version(*version)),
            [] => Err(SourceError::Damaged),
        }
    }

    fn unpack(body: &[u8]) -> Option<Self> {
        let (hash, packed) = body.split_first_chunk()?;
        let (size, block) = lz4_flex::block::uncompressed_size(packed).ok()?;
        if size > MAX_UNPACKED.min(block.len().saturating_mul(MAX_COMPRESSION)) {
            return None;
        }
        let plain = lz4_flex::block::decompress(block, size).ok()?;
        let (root, mut rest) = postcard::take_from_bytes(&plain).ok()?;
        let mut files = BTreeMap::new();
        while !rest.is_empty() {
            let ((name, bytes), after) = postcard::take_from_bytes::<(FileName, &[u8])>(rest).ok()?;
            files.insert(name, bytes.into());
            Limit::Files.check(files.len()).ok()?;
            rest = after;
        }
        Some(Self::new(root, files)).filter(|source| source.hash().0 == *hash)
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.hash() == other.hash()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Source").field("root", &self.root).field("files", &self.files.keys()).finish()
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}
