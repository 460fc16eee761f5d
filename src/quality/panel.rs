//! The Quality tab: what is in force, and why.

use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use strum::VariantArray;
use tiltlab_profiler::{DebugWindow, widgets};

use super::governor::{Action, Decision, Mood};
use super::steps::Step;
use super::watch::Watch;
use super::{Circumstances, Quality};

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, "Quality", panel);
}

fn time(seconds: f32) -> String {
    widgets::time(Duration::from_secs_f32(seconds))
}

fn panel(InMut(ui): InMut<Ui>, circumstances: Circumstances, quality: Res<Quality>, watch: Res<Watch>) {
    let governor = &watch.governor;
    match (watch.hold, governor.mood) {
        (Some(hold), _) => _ = ui.label(format!("Holding still: {hold}.")),
        (None, Mood::Measuring) => _ = ui.label("Measuring…"),
        (None, Mood::OnTarget) => widgets::verdict(ui, true, "On target."),
        (None, Mood::HeldUp) => widgets::verdict(ui, false, "Slow, but frames spend their time waiting."),
        (None, Mood::OutOfSteps) => widgets::verdict(ui, false, "Slow, and no step is left that helps."),
    }
    let measured = |seconds: Option<f32>| seconds.map_or("unavailable".into(), time);
    let times = [
        ("target", widgets::time(watch.target)),
        ("a typical frame", measured(governor.reading.map(|reading| reading.interval))),
        ("its longest part", measured(governor.reading.and_then(|reading| reading.work))),
    ];
    widgets::facts(ui, "quality times", times);

    widgets::heading(ui, "In force");
    widgets::facts(ui, "quality in force", in_force(&quality));

    widgets::heading(ui, "Steps");
    let open = circumstances.situation().open_steps();
    let row = |&step: &Step| {
        let state = match () {
            _ if !open.contains(&step) => "closed",
            _ if governor.taken().contains(&step) => "taken",
            _ if governor.is_useless(step) => "gained nothing",
            _ => "not taken",
        };
        (step.to_string(), state)
    };
    widgets::facts(ui, "quality steps", Step::VARIANTS.iter().map(row));
    widgets::hint(ui, "A step is closed if its setting is not on auto, or is as low as it goes.");

    if !governor.decisions.is_empty() {
        widgets::heading(ui, "Decisions, newest first");
    }
    for &Decision { step, action, reading } in &governor.decisions {
        let frame = time(reading.interval);
        let text = match action {
            Action::Tried => format!("Tried {step}: frames took {frame}."),
            Action::Kept(gain) => format!("Kept {step}: {gain:.2} times as fast."),
            Action::TakenBack(gain) => format!("Took back {step}: only {gain:.2} times as fast."),
            Action::Released => format!("Released {step}: frames had long been on target."),
        };
        widgets::hint(ui, text);
    }
}

/// As the settings would be spelt.
fn in_force(quality: &Quality) -> [(&'static str, String); 7] {
    [
        ("shadows", if quality.shadows { "on" } else { "off" }.into()),
        ("shading", if quality.simple_shading { "simple" } else { "full" }.into()),
        ("effects_budget", quality.effects_budget.to_string()),
        ("lod_error", quality.lod_error.to_string()),
        ("far_plane", quality.far_plane.map_or("off".into(), |far| format!("{far:.0}"))),
        ("render_scale", format!("{:.0}", 100.0 * quality.render_scale)),
        ("backdrop", if quality.baked_backdrop { "baked" } else { "live" }.into()),
    ]
}
