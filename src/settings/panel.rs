//! The DebugWindow's switches.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tiltlab_profiler::DebugWindow;

use super::{Preset, SETTINGS, Setting, Settings, Store, Value};
use crate::schedule::FrameSystems;
use crate::ui::Notices;

/// Each steps one switch, in the order of the list, so that the mouse isn't needed while the ball rolls.
const HOTKEYS: [KeyCode; 9] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, "Switches", panel);
    app.add_systems(Update, hotkeys.run_if(DebugWindow::is_open).in_set(FrameSystems::Input))
        .add_systems(First, save.run_if(resource_exists::<Store>.and_then(resource_changed::<Settings>)));
}

fn choose(setting: &Setting, settings: &mut Settings, choice: &str) {
    (setting.set)(settings, choice).expect("a setting takes its own choices");
}

fn hotkeys(keys: Res<ButtonInput<KeyCode>>, mut settings: ResMut<Settings>) {
    for (setting, _) in SETTINGS.iter().zip(HOTKEYS).filter(|&(_, key)| keys.just_pressed(key)) {
        let (choices, now) = ((setting.choices)(), (setting.get)(&settings));
        let next = choices.iter().position(|choice| *choice == now).map_or(0, |at| (at + 1) % choices.len());
        choose(setting, &mut settings, &choices[next]);
    }
}

fn panel(InMut(ui): InMut<Ui>, mut settings: ResMut<Settings>) {
    let mut wanted = settings.clone();
    egui::Grid::new("switches").spacing([6.0, 2.0]).min_col_width(0.0).show(ui, |ui| {
        for (number, setting) in (1..).zip(SETTINGS) {
            ui.weak(if number <= HOTKEYS.len() { number.to_string() } else { String::new() });
            ui.label(setting.key).on_hover_text(setting.help);
            ui.horizontal(|ui| {
                let (mut choices, now) = ((setting.choices)(), (setting.get)(&wanted));
                if !choices.contains(&now) {
                    choices.push(now.clone());
                }
                for choice in choices {
                    if ui.selectable_label(choice == now, &choice).clicked() {
                        choose(setting, &mut wanted, &choice);
                    }
                }
            });
            ui.end_row();
        }
    });
    ui.horizontal(|ui| {
        for preset in Preset::choices() {
            if ui.button(format!("All {preset}")).clicked() {
                wanted.apply_preset(preset);
            }
        }
        ui.weak("Number keys step the switches");
    });
    settings.set_if_neq(wanted);
}

fn save(
    settings: Res<Settings>,
    store: Res<Store>,
    mut notices: ResMut<Notices>,
    mut last: Local<Option<Settings>>,
) {
    if let Some(before) = last.replace(settings.clone())
        && let Err(error) = store.save_changes(&before, &settings)
    {
        notices.flash(format!("The settings were not saved: {error:#}"));
    }
}
