//! What practice adds to the HUD: how to rewind, the best to beat, and whether the run still counts.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use tiltlab_sim::Outcome;

use super::ghost::Ghost;
use super::is_practice;
use crate::input::{Action, Prompts};
use crate::messages::t;
use crate::records::Measure;
use crate::session::Session;
use crate::ui::paint::{Brush, INK, WHITE, YELLOW};
use crate::ui::{Overlays, words};

const GHOST_BLUE: Color32 = Color32::from_rgb(170, 226, 255);

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show.run_if(is_practice).in_set(Overlays));
}

fn show(
    mut contexts: EguiContexts,
    session: Res<Session>,
    ghost: Res<Ghost>,
    prompts: Res<Prompts>,
) -> Result {
    if session.paused || session.waiting {
        return Ok(());
    }
    let screen = Brush::new(contexts.ctx_mut()?);
    let outcome = session.latest().frame.players[0].outcome;
    let failed = outcome.is_some_and(|(outcome, _)| outcome != Outcome::Goal);
    let prompt = t!("practice.hold_to_rewind", button = prompts.of(Action::Rewind));
    let best = ghost.record.as_ref().map(|record| match record.measure {
        Measure::Strokes => t!("practice.best_strokes", strokes = record.value),
        _ => t!("practice.best_time", time = words::time(record.value)),
    });
    let lines = [
        Some((prompt, if failed { YELLOW } else { WHITE })),
        best.map(|best| (best, GHOST_BLUE)),
        session.ineligible().map(|_| (t!("practice.no_record"), YELLOW)),
    ];
    let mut drop = 120.0;
    for (text, color) in lines.into_iter().flatten() {
        drop += 6.0 + screen.note(Align2::LEFT_TOP, [14.0, drop], color, &text);
    }
    if session.is_rewinding() {
        rewind_sign(&screen);
    }
    Ok(())
}

fn rewind_sign(screen: &Brush) {
    for x in [-36.0, 0.0] {
        let corners = [[0.0, 0.0], [36.0, -22.0], [36.0, 22.0]]
            .map(|[across, down]| screen.at(Align2::CENTER_TOP, [x + across, 124.0 + down]));
        let outline = egui::Stroke::new(3.0 * screen.scale, INK);
        screen.painter.add(egui::Shape::convex_polygon(corners.into(), GHOST_BLUE, outline));
    }
    screen.outlined(Align2::CENTER_TOP, [0.0, 154.0], 28.0, GHOST_BLUE, &t!("practice.rewinding"));
}
