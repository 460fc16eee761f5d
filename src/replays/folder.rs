//! The folder of replays, and its pruning.
//!
//! The only replays that are ever pruned are those named in the folder's list of recent runs. So whatever else is
//! there stays, and so does everything if the list is lost.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tiltlab_level::{ContentHash, Source};
use tiltlab_sim::{Replay, ReplayError, ReplayFault, ReplayHeader};

use crate::storage::{self, At, Failure, Hex, Lock, Version};

/// Some evenings of play, and a few megabytes.
pub const MOST_RECENT: usize = 200;

const RECENT_FILE: &str = "recent.ron";

/// Without it, no replay is saved. Its methods wait for the disk.
#[derive(Resource, Clone)]
pub struct ReplayFolder(pub PathBuf);

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Recent {
    version: Version<1>,
    /// The oldest first.
    replays: Vec<Expiring>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Expiring {
    file: String,
    level: Hex,
}

impl ReplayFolder {
    /// Saves a replay for good, and gives the file's name, which ends in `tag` and the extension.
    pub fn add(&self, replay: &Replay, source: &Source, tag: &str) -> Result<String, Failure> {
        let (lock, now) = (Lock::take(&self.0)?, SystemTime::now());
        // Another copy of the game may have finished in the same millisecond.
        let name = (0..)
            .map(|later| file_name(now + Duration::from_millis(later), source.name(), tag))
            .find(|name| !self.0.join(name).exists())
            .expect("the names never run out");
        let levels = self.stored_level(source.hash()).with_file_name("");
        lock.sweep(&levels);
        replay.save(self.0.join(&name), source)?;
        lock.sync(&levels).and_then(|()| lock.sync(&self.0)).at(&self.0)?;
        Ok(name)
    }

    /// Makes a replay the newest of the recent ones, and prunes all but the `most` newest.
    pub fn expire_in_turn(&self, file: &str, level: ContentHash, most: usize) -> Result<(), Failure> {
        self.change_recent(|recent| {
            recent.push(Expiring { file: file.into(), level: Hex(level) });
            let expired: Vec<_> = recent.drain(..recent.len().saturating_sub(most)).collect();
            for Expiring { file, level } in &expired {
                // The list names files, not paths. One that is no longer what the game wrote is kept.
                let path = self.0.join(Path::new(file).file_name().unwrap_or_default());
                if ReplayHeader::read(&path).is_ok_and(|header| header.level == level.0) {
                    remove(&path)?;
                }
            }
            self.remove_levels(expired.iter().map(|replay| replay.level.0).collect(), recent)
        })
    }

    /// Spares a replay from pruning. It fails if the replay has gone already.
    pub fn keep(&self, file: &str) -> Result<(), Failure> {
        let path = self.0.join(file);
        self.change_recent(|recent| {
            recent.retain(|replay| replay.file != file);
            fs::metadata(&path).map(drop).at(&path)
        })
    }

    /// Writes nothing, so that it works on a full disk.
    pub fn delete(&self, file: &Path) -> Result<(), Failure> {
        let _lock = Lock::take(&self.0)?;
        let level = ReplayHeader::read(file).map(|header| header.level);
        remove(file)?;
        self.remove_levels(level.into_iter().collect(), &[])
    }

    /// The files that will be pruned in their turn.
    pub fn recent(&self) -> Result<BTreeSet<String>, Failure> {
        let recent: Recent = storage::read(&self.0.join(RECENT_FILE))?;
        Ok(recent.replays.into_iter().map(|replay| replay.file).collect())
    }

    /// Fails too if the replay's level is missing.
    pub fn header(&self, file: &Path) -> Result<ReplayHeader, Failure> {
        let header = ReplayHeader::read(file)?;
        match self.stored_level(header.level) {
            level if level.exists() => Ok(header),
            level => Err(ReplayError { path: file.into(), fault: ReplayFault::MissingLevel(level) }.into()),
        }
    }

    /// Every file in the folder, replay or not.
    pub fn files(&self) -> Result<Vec<PathBuf>, Failure> {
        match fs::read_dir(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            files => files.and_then(|files| files.map(|file| Ok(file?.path())).collect()).at(&self.0),
        }
    }

    fn change_recent(
        &self,
        change: impl FnOnce(&mut Vec<Expiring>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let (lock, path) = (Lock::take(&self.0)?, self.0.join(RECENT_FILE));
        let mut recent: Recent = storage::read(&path)?;
        let changed = change(&mut recent.replays);
        lock.write(&path, &recent).and(changed)
    }

    /// Removes those of the stored levels that no replay needs. Call it under the lock.
    fn remove_levels(&self, mut levels: BTreeSet<ContentHash>, recent: &[Expiring]) -> Result<(), Failure> {
        // Mostly a recent run needs the level, which saves reading every file.
        recent.iter().for_each(|replay| _ = levels.remove(&replay.level.0));
        if levels.is_empty() {
            return Ok(());
        }
        for file in self.files()?.into_iter().filter(|file| file.is_file()) {
            match ReplayHeader::read(&file) {
                Ok(header) => _ = levels.remove(&header.level),
                Err(error) if matches!(error.fault, ReplayFault::Foreign) || is_empty(&file) => {}
                // There is no telling which level it needs.
                Err(_) => return Ok(()),
            }
        }
        levels.into_iter().try_for_each(|level| remove(&self.stored_level(level)))
    }

    fn stored_level(&self, level: ContentHash) -> PathBuf {
        Replay::level_path(&self.0.join(RECENT_FILE), level)
    }
}

fn is_empty(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|metadata| metadata.len() == 0)
}

fn remove(file: &Path) -> Result<(), Failure> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.at(file),
    }
}

/// Sorts by time.
fn file_name(played: SystemTime, level: &str, tag: &str) -> String {
    let millis = played.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis();
    // Forty characters of any script fit in a file name's 255 bytes.
    format!("{millis}-{}{tag}.replay", level.chars().take(40).collect::<String>())
}

/// The time and the level in a name that the game has given.
pub fn parse_name(file: &Path) -> Option<(SystemTime, &str)> {
    let (millis, level) =
        file.file_stem()?.to_str()?.split_once('-').filter(|(millis, _)| millis.len() == 13)?;
    Some((SystemTime::UNIX_EPOCH + Duration::from_millis(millis.parse().ok()?), level))
}
