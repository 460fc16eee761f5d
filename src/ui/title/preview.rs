//! The level under the cursor is loaded behind the menu, and shown whole with its records.

use std::path::{Path, PathBuf};

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::Align2;
use tiltlab_level::Mode;

use crate::loading::{self, CurrentLevel, Loading};
use crate::messages::t;
use crate::records::Records;
use crate::session::Script;
use crate::ui::card::card;
use crate::ui::paint::Brush;
use crate::ui::results::{bests, line};
use crate::views::Director;

/// The cursor must rest this many seconds, so that running down a list loads nothing.
const DWELL: f32 = 0.2;

#[derive(SystemParam)]
pub struct Preview<'w, 's> {
    current: Option<Res<'w, CurrentLevel>>,
    loading: Option<Res<'w, Loading>>,
    director: ResMut<'w, Director>,
    time: Res<'w, Time<Real>>,
    /// The level under the cursor, and the seconds until it is asked for.
    wanted: Local<'s, (Option<PathBuf>, Option<f32>)>,
}

impl Preview<'_, '_> {
    /// Whether the level that is loading was chosen to be played.
    pub fn is_starting(&self) -> bool {
        self.loading.as_ref().is_some_and(|loading| !loading.is_backdrop())
    }

    pub fn show(&mut self, commands: &mut Commands, screen: &Brush, level: Option<&Path>, records: &Records) {
        self.director.previewing = level.is_some();
        let current = self.current.as_ref().filter(|current| Some(&*current.path) == level);
        // A lab level would slow down the menus.
        let is_heavy = self.current.as_ref().is_some_and(|current| current.level().mode == Mode::Lab);
        let first = (is_heavy && level.is_none()).then(loading::first_floor);
        let level = level.or(first.as_deref());
        let (wanted, wait) = &mut *self.wanted;
        if wanted.as_deref() != level || self.current.as_ref().is_some_and(|shown| shown.is_changed()) {
            // A level that fails to load is asked for once.
            (*wanted, *wait) = (level.map(Into::into), Some(DWELL));
        }
        *wait = wait.map(|wait| wait - self.time.delta_secs());
        if let (Some(_), Some(path), None) = (wait.take_if(|wait| *wait <= 0.0), wanted.clone(), current) {
            commands.queue(|world: &mut World| loading::start(world, path, Script::BACKDROP));
        }

        let Some(current) = current else { return };
        let (mode, rules) = (current.level().mode, &current.level().rules);
        let facts = match mode {
            Mode::Race => Some(line(t!("preview.laps"), rules.laps)),
            Mode::Golf => Some(line(t!("golf.par"), rules.par)),
            Mode::Main => rules.seconds.map(|seconds| line(t!("preview.seconds"), seconds)),
            Mode::Lab => Some(line(t!("preview.triangles"), current.level().triangle_count())),
        };
        let lines: Vec<_> = facts.into_iter().chain(bests(current, records, None)).collect();
        card(screen, (Align2::RIGHT_TOP, [-40.0, 40.0]), 340.0, &lines);
    }
}
