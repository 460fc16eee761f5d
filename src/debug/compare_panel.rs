//! The Compare panel: an A/B test of one switch, or of each optimisation in turn.

use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tiltlab_profiler::{Comparison, DebugWindow, FrameLog, Variant, show_outcome, show_worth, widgets};

use super::variant;
use crate::net::Online;
use crate::session::Session;
use crate::settings::{Assignment, Preset, SETTINGS, Setting, Settings};

/// These set the pace of ticks and frames, which a comparison takes over.
const PACING: [&str; 3] = ["timestep", "interpolation", "frame_cap"];

/// For each comparison.
const SECONDS: [u64; 3] = [5, 15, 60];

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, "Compare", panel);
}

struct Form {
    /// Into [`SETTINGS`].
    switch: usize,
    /// The baseline's value and the other side's, once there is a switch for them.
    values: Option<[String; 2]>,
    /// Into [`SECONDS`].
    length: usize,
    /// Into the outcomes.
    detailed: usize,
}

impl Default for Form {
    fn default() -> Self {
        Self { switch: 0, values: None, length: 1, detailed: 0 }
    }
}

fn panel(
    InMut(ui): InMut<Ui>,
    mut commands: Commands,
    mut comparison: ResMut<Comparison>,
    settings: Res<Settings>,
    session: Option<Res<Session>>,
    online: Option<Res<Online>>,
    log: Res<FrameLog>,
    mut form: Local<Form>,
) {
    if comparison.is_running() {
        return progress(ui, &mut comparison);
    }
    if session.is_none() {
        return widgets::hint(ui, "There is no run to compare on yet.");
    }
    if online.is_some() {
        return widgets::hint(ui, "A comparison takes over the run, so it needs a game that is not online.");
    }
    if let Some(sides) = form.show(ui, &settings) {
        let budget = Duration::from_secs(SECONDS[form.length]);
        form.detailed = 0;
        commands.queue(move |world: &mut World| {
            super::compare(world, sides, budget);
            world.resource_mut::<DebugWindow>().lock();
        });
    }
    if let Some(error) = &comparison.error {
        widgets::verdict(ui, false, format_args!("The comparison stopped: {error}"));
    }
    if comparison.outcomes.len() > 1 {
        show_worth(ui, &comparison.outcomes, &mut form.detailed);
    }
    match comparison.outcomes.get(form.detailed) {
        Some(outcome) => show_outcome(ui, outcome, &log),
        None => widgets::hint(
            ui,
            "Both sides replay your last five seconds in alternating blocks, with vsync and the frame cap off. \
             Then you are back here, with your own settings.\n\n\
             Measure all starts from every optimisation on, and sets each to stock in turn.",
        ),
    }
}

/// It is small and steady, since the frames that draw it are being timed.
fn progress(ui: &mut Ui, comparison: &mut Comparison) {
    ui.add(egui::ProgressBar::new(comparison.progress()).corner_radius(2).desired_height(8.0));
    ui.horizontal(|ui| {
        if ui.button("Cancel (Esc)").clicked() {
            comparison.cancel();
        }
        ui.label(format!("Playing {}", comparison.playing().unwrap_or("nothing")));
    });
}

impl Form {
    /// Returns the comparisons to start, if any.
    fn show(&mut self, ui: &mut Ui, settings: &Settings) -> Option<Vec<[Variant; 2]>> {
        let setting = &SETTINGS[self.switch];
        let values = self.values.get_or_insert_with(|| usual_values(setting, settings));
        let before = self.switch;
        egui::Grid::new("compare").num_columns(2).spacing([8.0, 3.0]).show(ui, |ui| {
            ui.weak("Switch");
            egui::ComboBox::from_id_salt("switch")
                .selected_text(setting.key)
                .width(150.0)
                .height(400.0)
                .popup_style(ui.style().as_ref().clone().into())
                .show_ui(ui, |ui| {
                    for (index, setting) in SETTINGS
                        .iter()
                        .enumerate()
                        .filter(|(_, setting)| setting.engine && !PACING.contains(&setting.key))
                    {
                        ui.selectable_value(&mut self.switch, index, setting.key).on_hover_text(setting.help);
                    }
                });
            ui.end_row();
            for (title, value) in ["Baseline", "Against"].into_iter().zip(values.iter_mut()) {
                ui.weak(title);
                ui.horizontal_wrapped(|ui| crate::settings::choices(ui, setting, value));
                ui.end_row();
            }
        });
        let sides = values.each_ref().map(|value| with(settings, setting.key, value));
        self.values.take_if(|_| self.switch != before);
        let buttons = ui.horizontal(|ui| {
            let one = widgets::main_button(ui, "Run the test").clicked().then(|| vec![sides]);
            let all = widgets::main_button(ui, "Measure all").clicked().then(|| each_optimisation(settings));
            ui.weak("for");
            for (index, seconds) in SECONDS.into_iter().enumerate() {
                ui.selectable_value(&mut self.length, index, format!("{seconds} s"));
            }
            ui.weak("each");
            one.or(all)
        });
        buttons.inner
    }
}

fn preset(settings: &Settings, preset: Preset) -> Settings {
    let mut settings = settings.clone();
    settings.apply_preset(preset);
    settings
}

/// The player's value against the default, or else stock or the next choice against the player's.
fn usual_values(setting: &Setting, settings: &Settings) -> [String; 2] {
    let (now, choices) = ((setting.get)(settings), (setting.choices)());
    let stock = (setting.get)(&preset(settings, Preset::Stock));
    if now != choices[0] {
        [now, choices[0].clone()]
    } else {
        [if stock == now { choices[1].clone() } else { stock }, now]
    }
}

fn with(settings: &Settings, key: &str, value: &str) -> Variant {
    let mut settings = settings.clone();
    Assignment::new(key, value).expect("a setting takes its own values").apply(&mut settings);
    variant(format!("{key}={value}"), settings)
}

/// Each switch that the presets set, with the rest optimised, and then all of them at once.
fn each_optimisation(settings: &Settings) -> Vec<[Variant; 2]> {
    let presets = [Preset::Stock, Preset::Optimised];
    let both = presets.map(|wanted| preset(settings, wanted));
    let switches = SETTINGS.iter().map(|setting| (setting.key, both.each_ref().map(setting.get)));
    let tests = switches
        .filter(|(_, [stock, ours])| stock != ours)
        .chain([("preset", presets.map(|preset| preset.to_string()))]);
    tests.map(|(key, values)| values.map(|value| with(&both[1], key, &value))).collect()
}
