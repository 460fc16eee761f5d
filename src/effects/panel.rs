//! The effects in the DebugWindow.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tiltlab_profiler::{DebugWindow, FrameLog, widgets};

use super::Effects;
use super::scatter::State;

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, "Simulation", show);
}

fn show(InMut(ui): InMut<Ui>, effects: Res<Effects>, log: Res<FrameLog>) {
    let Some((_, spectacle)) = &effects.0 else { return };
    let (physics, count) = (spectacle.physics.as_deref(), |count: usize| widgets::count(count as u64));
    let awake =
        physics.map_or(0, |physics| physics.loose_bodies().filter(|body| !body.is_sleeping()).count());
    let standing = spectacle.scatter.pieces.iter().filter(|piece| piece.state == State::Standing).count();
    widgets::heading(ui, "Effects");
    widgets::facts(
        ui,
        "effects",
        [
            (
                "bodies",
                format!(
                    "{} of {}, {} awake",
                    count(spectacle.bodies()),
                    count(spectacle.budget),
                    count(awake)
                ),
            ),
            ("confetti and debris", count(spectacle.bits.len())),
            ("scenery", format!("{} loose, {} standing", count(spectacle.scatter.loose()), count(standing))),
            ("stage triangles copied", count(physics.map_or(0, |physics| physics.ground.triangles()))),
            ("time a frame", widgets::time(log.time_under("tiltlab::effects"))),
        ],
    );
}
