//! The saved settings: only those that the player has changed in the game.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Assignment, SETTINGS, Settings};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    settings: BTreeMap<String, String>,
}

#[derive(Resource)]
pub struct Store(pub PathBuf);

impl Store {
    /// Keys that this release doesn't know are passed over.
    pub fn load(&self) -> anyhow::Result<Settings> {
        let mut settings = Settings::default();
        for (key, value) in self.read()?.settings {
            if SETTINGS.iter().any(|setting| setting.key == key) {
                let assignment = Assignment::new(&key, &value).map_err(anyhow::Error::msg);
                assignment.with_context(|| self.0.display().to_string())?.apply(&mut settings);
            }
        }
        Ok(settings)
    }

    /// Saves what differs between the two. The file is read again first, so that it keeps what another copy
    /// of the game has saved, and so that one that can't be read is never replaced.
    pub fn save_changes(&self, before: &Settings, after: &Settings) -> anyhow::Result<()> {
        let mut saved = self.read()?;
        for setting in SETTINGS.iter().filter(|setting| (setting.get)(before) != (setting.get)(after)) {
            saved.settings.insert(setting.key.into(), (setting.get)(after));
        }
        let write = || -> anyhow::Result<()> {
            let folder = self.0.parent().context("it has no folder")?;
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(file, "{}", ron::ser::to_string_pretty(&saved, default())?)?;
            file.as_file().sync_all()?;
            file.persist(&self.0)?;
            Ok(())
        };
        write().with_context(|| self.0.display().to_string())
    }

    fn read(&self) -> anyhow::Result<Saved> {
        let read = || match std::fs::read(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Ok(Saved { version: VERSION, settings: default() })
            }
            bytes => {
                let saved: Saved = ron::from_str(&encoding_rs::UTF_8.decode(&bytes?).0)?;
                ensure!(saved.version <= VERSION, "its format {} is from a later release", saved.version);
                Ok(saved)
            }
        };
        read().with_context(|| self.0.display().to_string())
    }
}

#[cfg(test)]
mod tests {
    use tiltlab_sim::IndexKind;

    use super::*;
    use crate::settings::{FrameCap, Shading};

    fn store_holding(text: &str) -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store(folder.path().join("настройки.ron"));
        std::fs::write(&store.0, text).unwrap();
        (folder, store)
    }

    fn with_grid() -> Settings {
        Settings { collision: IndexKind::Grid, ..default() }
    }

    #[test]
    fn format_1_opens_and_keeps_unknown_keys() {
        let (_folder, store) =
            store_holding("\u{feff}(version: 1,\r\n settings: {\"frame_cap\": \"30\", \"volume\": \"7\"})");
        store.save_changes(&default(), &with_grid()).unwrap();
        assert_eq!(store.load().unwrap(), Settings { frame_cap: FrameCap(Some(30)), ..with_grid() });
        assert_eq!(store.read().unwrap().settings["volume"], "7");
    }

    #[test]
    fn a_value_from_the_command_line_is_not_saved() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store(folder.path().join("new/settings.ron"));
        let before = Settings { shading: Shading::Full, ..default() };
        store.save_changes(&before, &Settings { shading: Shading::Full, ..with_grid() }).unwrap();
        assert_eq!(store.load().unwrap(), with_grid());
    }

    #[test]
    fn an_unreadable_file_is_reported_and_kept() {
        for text in ["(version: 1, settings: {", "(version: 2, settings: {})"] {
            let (_folder, store) = store_holding(text);
            assert!(format!("{:#}", store.load().unwrap_err()).contains("настройки.ron"));
            assert!(store.save_changes(&default(), &with_grid()).is_err());
            assert_eq!(std::fs::read_to_string(&store.0).unwrap(), text);
        }
    }
}
