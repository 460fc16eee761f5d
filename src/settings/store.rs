//! The saved settings: only those that the player has changed in the game.

use std::collections::BTreeMap;

use std::path::PathBuf;

use anyhow::Context;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tiltlab_profiler::Comparison;

use super::{Assignment, SETTINGS, Settings};
use crate::messages::t;
use crate::storage::{self, Disk, Failure, SaveSystems, Version};
use crate::ui::Notices;

pub fn plugin(app: &mut App) {
    // A comparison's settings are not the player's.
    let is_unsaved =
        resource_exists::<Store>.and_then(Comparison::is_idle).and_then(resource_changed::<Settings>);
    app.add_systems(Last, save.run_if(is_unsaved).in_set(SaveSystems));
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    version: Version<1>,
    settings: BTreeMap<String, String>,
}

#[derive(Resource, Clone)]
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

    /// Saves what differs between the two, and keeps the rest of the file.
    pub fn save_changes(&self, before: &Settings, after: &Settings) -> Result<(), Failure> {
        let changed = SETTINGS.iter().filter(|setting| (setting.get)(before) != (setting.get)(after));
        let changes = changed.map(|setting| (setting.key.into(), (setting.get)(after)));
        storage::update(&self.0, |saved: &mut Saved| saved.settings.extend(changes)).map(drop)
    }

    fn read(&self) -> Result<Saved, Failure> {
        storage::read(&self.0)
    }
}

fn save(settings: Res<Settings>, store: Res<Store>, disk: Res<Disk>, mut last: Local<Option<Settings>>) {
    let Some(before) = last.replace(settings.clone()).filter(|before| before != &*settings) else { return };
    let (store, after) = (store.clone(), settings.clone());
    let report = |world: &mut World, saved: Result<(), Failure>| {
        if let Err(failure) = saved {
            world.resource_mut::<Notices>().flash(t!("notice.settings_not_saved", error = failure));
        }
    };
    disk.run(move || store.save_changes(&before, &after), report);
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
    fn the_sample_of_format_1_opens_however_it_is_saved() {
        let sample = include_str!("../../tests/samples/settings-1.ron");
        let (_folder, store) = store_holding("");
        assert_eq!(store.load().unwrap(), Settings::default());
        let utf_16 = format!("\u{feff}{sample}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [sample.into(), sample.replace('\n', "\r\n").into_bytes(), utf_16] {
            std::fs::write(&store.0, bytes).unwrap();
            let expected =
                Settings { frame_cap: FrameCap(Some(30)), shading: Shading::Simple, ..with_grid() };
            assert_eq!(store.load().unwrap(), expected);
        }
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
