//! The only way in which a reader reaches a file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::Dir;
use serde::{Deserialize, Serialize};

use crate::error::LoadError;
use crate::limits::{Budget, Limit};
use crate::source::Source;

/// A file's path from the level's folder, with forward slashes. It is the same on every machine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FileName(String);

impl FileName {
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    /// The file that this one means by `reference`, a path with either kind of slash.
    pub fn resolve(&self, reference: &str) -> Result<Self, String> {
        let path = reference.replace('\\', "/");
        // One letter before a colon is a drive. Two slashes begin a network share, which Windows would dial.
        let scheme =
            path.split_once(":/").is_some_and(|(scheme, _)| scheme.len() > 1 && !scheme.contains('/'));
        if scheme || path.starts_with("//") {
            return Err(format!(
                "`{reference}` is a URL or a network path; a level can only use local files"
            ));
        }
        let absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
        let mut parts: Vec<&str> = if absolute { Vec::new() } else { self.0.split('/').collect() };
        parts.pop();
        for (index, part) in path.split('/').enumerate() {
            match part {
                "" if index == 0 && absolute => parts.push(part),
                "" | "." => {}
                ".." if parts.last() == Some(&"") => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        Ok(Self(parts.join("/")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Without folders or extension.
    pub fn stem(&self) -> &str {
        Path::new(&self.0).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        Path::new(&self.0).extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn error(&self, cause: impl fmt::Display) -> LoadError {
        LoadError::new(&self.0, cause)
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where a level's files are.
pub(crate) enum Origin<'a> {
    /// The path of the level's own file.
    Disk(&'a Path),
    Embedded(&'a Dir<'a>),
    Stored(&'a Source),
}

/// Reads each file once, and remembers it.
pub(crate) struct Files<'a> {
    origin: Origin<'a>,
    root: FileName,
    read: BTreeMap<FileName, Arc<[u8]>>,
    watch: BTreeSet<PathBuf>,
    budget: Budget,
}

impl<'a> Files<'a> {
    pub fn new(origin: Origin<'a>, root: FileName) -> Self {
        Self { origin, root, read: BTreeMap::new(), watch: BTreeSet::new(), budget: Budget::default() }
    }

    /// The level's own file.
    pub fn root(&self) -> &FileName {
        &self.root
    }

    pub fn read(&mut self, name: &FileName) -> Result<Arc<[u8]>, LoadError> {
        let is_root = *name == self.root;
        // The root's name has lost whatever in its path was not Unicode.
        let beside = |level: &Path| {
            vec![if is_root { level.to_owned() } else { folder_of(level).join(name.as_str()) }]
        };
        self.find(name, beside)?.ok_or_else(|| name.error("no such file"))
    }

    /// Reads a file that may be in several places, or in none, and keeps it as `name`. `places` gets the
    /// path of the level's own file, and is called only when reading from disk.
    pub fn find(
        &mut self,
        name: &FileName,
        places: impl FnOnce(&Path) -> Vec<PathBuf>,
    ) -> Result<Option<Arc<[u8]>>, LoadError> {
        if let Some(bytes) = self.read.get(name) {
            return Ok(Some(bytes.clone()));
        }
        let bytes = match self.origin {
            Origin::Disk(level) => self.read_first(places(level)).map_err(|cause| name.error(cause))?,
            Origin::Embedded(folder) => folder.get_file(name.as_str()).map(|file| file.contents().into()),
            Origin::Stored(source) => source.file(name),
        };
        if let Some(bytes) = &bytes {
            self.read.insert(name.clone(), bytes.clone());
        }
        Ok(bytes)
    }

    fn read_first(&mut self, places: Vec<PathBuf>) -> io::Result<Option<Arc<[u8]>>> {
        for path in places {
            self.watch.insert(path.clone());
            // Look before opening, because opening a FIFO blocks and opening a device may act on it.
            let metadata = match fs::metadata(&path) {
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
                {
                    continue;
                }
                other => other?,
            };
            if !metadata.is_file() {
                return Err(io::Error::other("not a regular file"));
            }
            let length = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
            self.budget.spend(Limit::Files, 1).map_err(io::Error::other)?;
            self.budget.spend(Limit::Bytes, length).map_err(io::Error::other)?;
            let mut bytes = Vec::with_capacity(length);
            File::open(&path)?.take(metadata.len()).read_to_end(&mut bytes)?;
            return Ok(Some(bytes.into()));
        }
        Ok(None)
    }

    /// The file from which these very bytes were read.
    pub fn name_of(&self, bytes: &Arc<[u8]>) -> Option<&FileName> {
        self.read.iter().find(|(_, read)| Arc::ptr_eq(read, bytes)).map(|(name, _)| name)
    }

    /// What was read, and the paths on disk that were read or looked for.
    pub fn finish(self) -> (Source, Vec<PathBuf>) {
        (Source::new(self.root, self.read), self.watch.into_iter().collect())
    }
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
