//! The right to change a folder, which one copy of the game has at a time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::{At, Failure};

/// Empty, and never removed: another copy may be waiting on it.
const LOCK_FILE: &str = ".lock";

/// The system lets go of it when the game ends, however that happens.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Makes the folder if need be, waits for it, and clears away what a killed writer left in it.
    pub fn take(folder: &Path) -> Result<Self, Failure> {
        let take = || {
            fs::create_dir_all(folder)?;
            let file = File::create(folder.join(LOCK_FILE))?;
            file.lock()?;
            Ok(Self { _file: file })
        };
        let lock = take().at(folder)?;
        lock.sweep(folder);
        Ok(lock)
    }

    /// Removes the temporary files from a folder that is only written under this lock.
    pub fn sweep(&self, folder: &Path) {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        for file in files.filter(|file| file.file_name().to_str().is_some_and(is_temporary)) {
            _ = fs::remove_file(file.path());
        }
    }

    /// The file holds all of its old bytes or all of the new, whenever the game or the machine stops.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        let replace = || {
            // A link, as to a folder of dotfiles, stays a link.
            let path = fs::canonicalize(path).unwrap_or(path.into());
            let mut file = NamedTempFile::new_in(folder_of(&path))?;
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            self.sync(folder_of(&path))
        };
        replace().at(path)
    }

    /// Makes the renames in a folder outlast a power cut.
    pub fn sync(&self, folder: &Path) -> io::Result<()> {
        // Windows can't open a folder as a file.
        if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
    }
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().expect("a file is in a folder")
}

/// As [`NamedTempFile`] names them.
fn is_temporary(name: &str) -> bool {
    let is_random = |rest: &str| rest.len() == 6 && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
    name.strip_prefix(".tmp").is_some_and(is_random)
}
