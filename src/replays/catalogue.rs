//! What is in the replays folder, from each file's header.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tiltlab_sim::ReplayHeader;

use super::ReplayFolder;
use super::folder::parse_name;
use crate::messages::t;
use crate::records::{Book, Record};
use crate::storage::{self, Failure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
    Recent,
    Saved,
    Records,
    Unreadable,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    pub shelf: Shelf,
    pub played: SystemTime,
    /// Or why it can't be played.
    pub header: Result<ReplayHeader, String>,
    /// Those that it holds.
    pub records: Vec<Record>,
}

impl Entry {
    pub fn file(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

/// The newest first, and whatever got in the way.
pub fn list(folder: &ReplayFolder, records: Option<&Path>) -> (Vec<Entry>, Vec<Failure>) {
    let mut failures = Vec::new();
    let files = folder.files().map_err(|failure| failures.push(failure)).unwrap_or_default();
    let recent = folder.recent().map_err(|failure| failures.push(failure)).unwrap_or_default();
    let book = read_book(records).map_err(|failure| failures.push(failure)).unwrap_or_default();
    let mut held = BTreeMap::<_, Vec<_>>::new();
    for record in book.records {
        held.entry(record.replay.clone().unwrap_or_default()).or_default().push(record);
    }

    let is_replay = |path: &PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("replay"));
    let entry = |path: PathBuf| {
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let header = folder.header(&path).map_err(|failure| failure.cause);
        let records = held.remove(&file).unwrap_or_default();
        let shelf = match header {
            Err(_) => Shelf::Unreadable,
            Ok(_) if !records.is_empty() => Shelf::Records,
            Ok(_) if recent.contains(&file) => Shelf::Recent,
            Ok(_) => Shelf::Saved,
        };
        let played = parse_name(&path).map_or_else(|| modified(&path), |(played, _)| played);
        Entry { path, shelf, played, header, records }
    };
    let mut entries: Vec<_> = files.into_iter().filter(is_replay).map(entry).collect();
    entries.sort_by_key(|entry| Reverse(entry.played));
    (entries, failures)
}

/// Refuses a replay that holds a record, by the file as it is now.
pub fn delete(folder: &ReplayFolder, records: Option<&Path>, entry: &Entry) -> Result<(), Failure> {
    let file = Some(entry.file());
    if read_book(records)?.records.iter().any(|record| record.replay == file) {
        return Err(Failure { path: entry.path.clone(), cause: t!("browser.holds_record") });
    }
    folder.delete(&entry.path)
}

fn read_book(records: Option<&Path>) -> Result<Book, Failure> {
    records.map_or(Ok(Book::default()), storage::read)
}

fn modified(path: &Path) -> SystemTime {
    std::fs::metadata(path).and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}
