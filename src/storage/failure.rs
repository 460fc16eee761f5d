//! Why a file was not read or written, in the player's words.

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tiltlab_sim::{ReplayError, ReplayFault};

use crate::messages::t;

#[derive(Debug)]
pub struct Failure {
    pub path: PathBuf,
    pub cause: String,
}

impl Failure {
    pub(super) fn unreadable(path: &Path, reason: impl fmt::Display) -> Self {
        Self { path: path.into(), cause: t!("storage.unreadable", reason = reason) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

impl std::error::Error for Failure {}

impl From<ReplayError> for Failure {
    fn from(ReplayError { path, fault }: ReplayError) -> Self {
        let cause = match fault {
            ReplayFault::Io(error) => explain(&error),
            ReplayFault::Foreign => t!("storage.foreign"),
            ReplayFault::Newer(version) => t!("storage.newer", version = version),
            ReplayFault::Damaged => t!("storage.damaged"),
            ReplayFault::MissingLevel(level) => t!("storage.missing_level", path = level.display()),
            fault => fault.to_string(),
        };
        Self { path, cause }
    }
}

pub trait At<T> {
    /// Names the file that the system's error is about.
    fn at(self, path: &Path) -> Result<T, Failure>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Failure> {
        self.map_err(|error| Failure { path: path.into(), cause: explain(&error) })
    }
}

fn explain(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => t!("storage.full"),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => t!("storage.forbidden"),
        _ => error.to_string(),
    }
}
