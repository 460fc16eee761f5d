//! Errors, warnings and the progress of a load, on screen.

use std::fmt::Display;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::Align2;

use super::paint::{Brush, PANEL, RED, WHITE, YELLOW};
use crate::loading::Loading;
use crate::messages::t;

const READING_TIME: Duration = Duration::from_secs(7);

/// A load that is over this soon shows no bar, which would only flicker.
const QUICK_LOAD: Duration = Duration::from_millis(400);

/// More would hide the game. All of them reach the terminal.
const MOST_SHOWN: usize = 3;

#[derive(Resource, Default)]
pub struct Notices {
    /// Why the level's last save didn't load. It stays until one does.
    pub level_error: Option<String>,
    passing: Vec<(Box<dyn Fn() -> String + Send + Sync>, Instant)>,
}

impl Notices {
    /// Shows `text` for a few seconds, and prints it.
    pub fn flash(&mut self, text: impl Display) {
        eprintln!("warning: {text}");
        self.tell(text);
    }

    /// Shows `text` for a few seconds.
    pub fn tell(&mut self, text: impl Display) {
        let text = text.to_string();
        self.passing.push((Box::new(move || text.clone()), Instant::now()));
    }

    /// Like [`Self::flash`], for what happens before the language is settled.
    pub fn flash_at_start(&mut self, text: impl Fn() -> String + Send + Sync + 'static) {
        eprintln!("warning: {}", text());
        self.passing.push((Box::new(text), Instant::now()));
    }
}

pub fn show(
    mut contexts: EguiContexts,
    mut notices: ResMut<Notices>,
    loading: Option<Res<Loading>>,
    time: Res<Time<Real>>,
    mut waited: Local<Duration>,
) -> Result {
    let screen = Brush::new(contexts.ctx_mut()?);
    notices.passing.retain(|(_, since)| since.elapsed() < READING_TIME);
    let error = notices.level_error.iter().map(|error| (t!("notice.level_error", error = error), RED));
    let passing = notices.passing.iter().take(MOST_SHOWN).map(|(text, _)| (text(), YELLOW));
    let mut drop = 88.0;
    for (text, color) in error.chain(passing) {
        drop += 6.0 + screen.note(Align2::CENTER_TOP, [0.0, drop], color, &text);
    }
    *waited = if loading.is_some() { *waited + time.delta() } else { Duration::ZERO };
    if let Some(loading) = loading.filter(|_| *waited > QUICK_LOAD) {
        let card = screen.within(screen.rect(Align2::CENTER_CENTER, [0.0; 2], [460.0, 96.0]));
        card.panel(card.area, PANEL);
        card.letters(Align2::CENTER_TOP, [0.0, 18.0], 24.0, WHITE, &t!("notice.loading"));
        for (fraction, color) in [(1.0, PANEL), (loading.progress.fraction(), YELLOW)] {
            card.panel(card.rect(Align2::LEFT_BOTTOM, [30.0, -20.0], [400.0 * fraction, 14.0]), color);
        }
    }
    Ok(())
}
