//! Mistakes in a level's text, and where they are.

use ron::error::{Error, SpannedError};

use super::Text;
use super::node::COMMON_FIELDS;
use crate::error::suggest;
use crate::files::FileName;
use crate::limits::{MAX_NESTING, OverLimit};
use crate::{LoadError, Position};

/// A place in the text. `ron` keeps no spans, but it lends names and strings straight from the text, so
/// their addresses say where they stood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot(usize);

impl Spot {
    pub fn of(borrowed: &str) -> Self {
        Self(borrowed.as_ptr().addr())
    }

    fn position(self, text: &str) -> Option<Position> {
        let before = text.get(..self.0.checked_sub(text.as_ptr().addr())?)?;
        let line = before.rsplit('\n').next()?;
        Some(Position { line: before.matches('\n').count() + 1, column: line.chars().count() + 1 })
    }
}

/// Something wrong with a level that parses.
#[derive(Debug)]
pub(super) struct Mistake {
    spot: Option<Spot>,
    cause: String,
}

impl Mistake {
    /// Places the mistake, unless it has a closer place already.
    pub fn near(self, spot: impl Into<Option<Spot>>) -> Self {
        Self { spot: self.spot.or(spot.into()), ..self }
    }

    pub fn too_deep() -> Self {
        format!("elements are nested more than {MAX_NESTING} deep").into()
    }

    /// Finds its place in the level's text, or in one that the level includes.
    pub fn among(self, level: &Text, included: &[Text]) -> LoadError {
        let mut texts = std::iter::once(level).chain(included);
        let place = texts.find_map(|Text { file, text }| Some((file, self.spot?.position(text)?)));
        let (file, position) = place.unwrap_or((&level.file, Position { line: 1, column: 1 }));
        file.error(self.cause).at(position)
    }
}

impl From<String> for Mistake {
    fn from(cause: String) -> Self {
        Self { spot: None, cause }
    }
}

impl From<OverLimit> for Mistake {
    fn from(limit: OverLimit) -> Self {
        limit.to_string().into()
    }
}

pub(super) fn parse_error(file: &FileName, SpannedError { code, span }: SpannedError) -> LoadError {
    // These concern the token just read. The rest concern the one that should have come next.
    let behind = matches!(
        code,
        Error::Message(_)
            | Error::NoSuchStructField { .. }
            | Error::NoSuchEnumVariant { .. }
            | Error::DuplicateStructField { .. }
    );
    let cause = match code {
        Error::NoSuchStructField { expected, found, outer } => {
            let is_element = outer.as_deref().is_some_and(|name| super::elements::NAMES.contains(&name));
            let known = expected.iter().chain(if is_element { COMMON_FIELDS } else { &[] });
            format!("unknown field `{found}`; {}", suggest(&found, known.copied()))
        }
        Error::NoSuchEnumVariant { expected, found, outer } => {
            let what = outer.map_or("name".to_owned(), |outer| outer.to_lowercase());
            format!("unknown {what} `{found}`; {}", suggest(&found, expected.iter().copied()))
        }
        Error::ExceededRecursionLimit => Mistake::too_deep().cause,
        Error::InvalidEscape(_) => "a backslash in a string begins an escape; write `/` or `\\\\`".to_owned(),
        Error::ExpectedFloat => "expected a number".to_owned(),
        Error::ExpectedNamedStructLike("Level") => "expected `Level(`, which begins a level".to_owned(),
        Error::ExpectedNamedStructLike("World")
        | Error::ExpectedDifferentStructName { expected: "World", .. } => {
            "expected `World(`, which begins an included file".to_owned()
        }
        other => other.to_string(),
    };
    let at = if behind { span.start } else { span.end };
    file.error(cause).at(Position { line: at.line, column: at.col })
}
