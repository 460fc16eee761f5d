//! Results go to standard output, as text or as JSON. All else goes to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn row(self, json: serde_json::Value, text: impl Display) -> anyhow::Result<()> {
        if self.json { print(json) } else { print(text) }
    }

    /// A line for people only.
    pub fn remark(self, text: impl Display) -> anyhow::Result<()> {
        if self.json { Ok(()) } else { print(text) }
    }
}

fn print(line: impl Display) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        // The reader, such as `head`, has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}
