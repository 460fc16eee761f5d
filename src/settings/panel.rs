//! The Optimisations panel: every switch, with what it does and what it is doing.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, RichText, Ui};
use tiltlab_profiler::{DebugWindow, widgets};

use super::{Preset, SETTINGS, Setting, Settings, SwitchStatus, Value};
use crate::schedule::FrameSystems;

pub const OPTIMISATIONS: &str = "Optimisations";

/// Counters that changed every frame could not be read.
const REFRESH: Duration = Duration::from_millis(250);

/// Each steps one switch, in the order of the list, so that the mouse isn't needed while the ball rolls.
const HOTKEYS: [KeyCode; 9] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, OPTIMISATIONS, panel);
    app.add_systems(Update, hotkeys.run_if(DebugWindow::is_open).in_set(FrameSystems::Input));
}

fn hotkeys(keys: Res<ButtonInput<KeyCode>>, mut settings: ResMut<Settings>) {
    for (setting, _) in SETTINGS.iter().zip(HOTKEYS).filter(|&(_, key)| keys.just_pressed(key)) {
        setting.step(&mut settings, 1);
    }
}

/// A button for each of a setting's values.
pub fn choices(ui: &mut Ui, setting: &Setting, value: &mut String) {
    ui.spacing_mut().item_spacing.x = 2.0;
    let mut choices = (setting.choices)();
    if !choices.contains(value) {
        choices.push(value.clone());
    }
    for choice in choices {
        if ui.add(egui::Button::new(&choice).selected(choice == *value)).clicked() {
            *value = choice;
        }
    }
}

#[derive(Default)]
struct Readings {
    taken: Option<Instant>,
    statuses: Vec<(&'static str, SwitchStatus)>,
}

fn panel(InMut(ui): InMut<Ui>, world: &mut World, mut readings: Local<Readings>) {
    if readings.taken.is_none_or(|taken| taken.elapsed() > REFRESH) {
        *readings = Readings { taken: Some(Instant::now()), statuses: super::statuses(world) };
    }
    let mut wanted = world.resource::<Settings>().clone();
    ui.horizontal(|ui| {
        for preset in Preset::choices() {
            let mut applied = wanted.clone();
            applied.apply_preset(preset);
            let button = egui::Button::new(format!("All {preset}")).selected(applied == wanted);
            if ui.add_sized([104.0, 24.0], button).clicked() {
                wanted = applied;
            }
        }
        widgets::hint(ui, "Number keys step the switches.");
    });
    counters(ui, &crate::debug::render_counts(world));
    for (number, setting) in (1..).zip(SETTINGS.iter().filter(|setting| setting.engine)) {
        let status = readings.statuses.iter().find(|(key, _)| *key == setting.key).map(|(_, status)| status);
        ui.scope(|ui| switch(ui, number, setting, status, &mut wanted));
    }
    world.resource_mut::<Settings>().set_if_neq(wanted);
}

fn switch(
    ui: &mut Ui,
    number: usize,
    setting: &Setting,
    status: Option<&SwitchStatus>,
    settings: &mut Settings,
) {
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.separator();
    let mut value = (setting.get)(settings);
    ui.horizontal(|ui| {
        let left = ui.cursor().left();
        if number <= HOTKEYS.len() {
            ui.weak(number.to_string());
        }
        ui.label(RichText::new(setting.key).color(Color32::WHITE).size(14.0));
        ui.add_space((left + 124.0 - ui.cursor().left()).max(0.0));
        ui.horizontal_wrapped(|ui| choices(ui, setting, &mut value));
    });
    setting.choose(settings, &value);
    widgets::hint(ui, setting.help);
    let Some(status) = status else { return };
    counters(ui, &status.counters);
    if status.in_force.as_ref() != Some(&value) {
        ui.label(RichText::new("Taking effect…").color(widgets::WARNING).size(12.0));
    } else if let Some(cost) = &status.cost {
        counters(ui, &[("own cost", cost.clone())]);
    }
}

fn counters(ui: &mut Ui, counters: &[(&str, String)]) {
    let mut line = egui::text::LayoutJob::default();
    let format = |color| egui::TextFormat::simple(egui::FontId::proportional(12.0), color);
    for (name, value) in counters {
        // A line may break between counters, and not inside one.
        line.append(&format!("{name} ").replace(' ', "\u{a0}"), 0.0, format(widgets::FAINT));
        line.append(&format!("{}    ", value.replace(' ', "\u{a0}")), 0.0, format(widgets::GOOD));
    }
    if !counters.is_empty() {
        ui.label(line);
    }
}
