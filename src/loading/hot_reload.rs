//! Saving a level, or a file that it uses, loads it again.
//!
//! Files are polled, because editors save in many ways (in place, by renaming, by deleting first), and a
//! file that is missing has to be waited for too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bevy::prelude::*;
use bevy::time::common_conditions::on_real_timer;

use super::Loading;
use crate::net::Online;
use crate::schedule::FrameSystems;

const POLL: Duration = Duration::from_millis(200);

pub fn plugin(app: &mut App) {
    let idle = resource_exists::<Watched>.and_then(not(resource_exists::<Loading>));
    // Peers have agreed on their level.
    let idle = idle.and_then(not(resource_exists::<Online>));
    // A replay is of the level as it was.
    let idle = idle.and_then(not(resource_exists::<crate::replays::Viewer>));
    app.add_systems(Update, poll.run_if(idle.and_then(on_real_timer(POLL))).in_set(FrameSystems::Load));
}

/// `None` for a file that isn't there.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(file: &Path) -> Stamp {
    let metadata = std::fs::metadata(file).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[derive(Resource)]
pub struct Watched {
    pub level: PathBuf,
    stamps: BTreeMap<PathBuf, Stamp>,
    stirred: bool,
}

impl Watched {
    /// Make it before loading, so that a save during the load counts.
    pub fn new(level: PathBuf) -> Self {
        Self { stamps: [(level.clone(), stamp(&level))].into(), level, stirred: false }
    }

    /// Watches just `files`. Those watched already keep their stamps.
    pub fn now_on(self, files: &[PathBuf]) -> Self {
        let stamped =
            |file: &PathBuf| (file.clone(), self.stamps.get(file).copied().unwrap_or_else(|| stamp(file)));
        Self { stamps: files.iter().map(stamped).collect(), ..self }
    }

    /// True once the files have changed and then stayed the same for one poll, so that a half-written
    /// export isn't read.
    fn has_settled_change(&mut self) -> bool {
        let mut changed = false;
        for (file, known) in &mut self.stamps {
            let now = stamp(file);
            changed |= std::mem::replace(known, now) != now;
        }
        std::mem::replace(&mut self.stirred, changed) && !changed
    }
}

fn poll(world: &mut World) {
    if world.resource_mut::<Watched>().has_settled_change() {
        let watched = world.remove_resource().expect("just polled");
        super::begin(world, watched, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn polls<const N: usize>(watched: &mut Watched) -> [bool; N] {
        std::array::from_fn(|_| watched.has_settled_change())
    }

    #[test]
    fn a_save_counts_once_when_it_has_finished() {
        let folder = tempfile::tempdir().unwrap();
        let (level, model) = (folder.path().join("a.ron"), folder.path().join("missing.glb"));
        std::fs::write(&level, "1").unwrap();
        let mut watched = Watched::new(level.clone()).now_on(&[level, model.clone()]);
        assert_eq!(polls(&mut watched), [false, false]);
        std::fs::write(&model, "half").unwrap();
        assert_eq!(polls(&mut watched), [false]);
        std::fs::write(&model, "the whole").unwrap();
        assert_eq!(polls(&mut watched), [false, true, false]);
    }

    #[test]
    fn a_save_during_the_load_counts() {
        let folder = tempfile::tempdir().unwrap();
        let level = folder.path().join("a.ron");
        std::fs::write(&level, "1").unwrap();
        let watched = Watched::new(level.clone());
        std::fs::write(&level, "22").unwrap();
        assert_eq!(polls(&mut watched.now_on(&[level])), [false, true]);
    }
}
