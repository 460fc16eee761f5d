//! Why a level could not be loaded.

use std::fmt;
use std::path::{Path, PathBuf};

/// Displays as `file: cause`, or as `file:line:column: cause` for a mistake in text.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadError {
    file: PathBuf,
    position: Option<Position>,
    cause: String,
    watch: Vec<PathBuf>,
}

/// A place in a text. Both count from one, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl LoadError {
    pub(crate) fn new(file: impl Into<PathBuf>, cause: impl fmt::Display) -> Self {
        Self { file: file.into(), position: None, cause: cause.to_string(), watch: Vec::new() }
    }

    pub(crate) fn at(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Readers name files from the level's folder. The user needs them from the working directory.
    pub(crate) fn on_disk(self, folder: &Path, watch: Vec<PathBuf>) -> Self {
        Self { file: folder.join(self.file), watch, ..self }
    }

    pub fn position(&self) -> Option<Position> {
        self.position
    }

    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The files that were read or looked for. Loading may succeed once one of them changes.
    pub fn watch(&self) -> &[PathBuf] {
        &self.watch
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(Position { line, column }) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.cause)
    }
}

impl std::error::Error for LoadError {}

/// The end of a message about the unknown name `found`: the name that was probably meant, or the choices.
pub(crate) fn suggest<'a>(found: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    /// Jaro-Winkler similarity below which a guess misleads more than it helps.
    const ALIKE: f64 = 0.8;
    /// Enough for every list of fields and elements, but not for a level's thousand materials.
    const MOST_LISTED: usize = 64;
    /// Comparing is quadratic in the length, and no slip of the hand needs more characters to recognise.
    const MOST_COMPARED: usize = 64;

    let plain = |name: &str| name.chars().take(MOST_COMPARED).collect::<String>().to_lowercase();
    let known: Vec<&str> = known.into_iter().collect();
    let found = plain(found);
    let likeness = known.iter().map(|name| (strsim::jaro_winkler(&found, &plain(name)), name));
    match likeness.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score >= ALIKE => format!("did you mean `{name}`?"),
        Some(_) => format!("the choices are {}", known[..known.len().min(MOST_LISTED)].join(", ")),
        None => "none is defined".to_owned(),
    }
}
