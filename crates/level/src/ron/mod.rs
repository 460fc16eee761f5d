//! Levels written by hand.

use crate::files::FileName;
use crate::reading::Reading;
use crate::{Level, Listing, LoadError};

pub(crate) fn read(_: &mut Reading, file: &FileName) -> Result<Level, LoadError> {
    Err(file.error("RON levels can't be read yet"))
}

pub(crate) fn listing(file: &FileName, _: &str) -> Result<Listing, LoadError> {
    Err(file.error("RON levels can't be read yet"))
}
