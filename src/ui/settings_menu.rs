//! The settings that players change, and the rebinding of controls. The DebugWindow has the engine's.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::Align2;

use super::Notices;
use super::list::{List, MENU, Row};
use super::paint::{Brush, WHITE, YELLOW};
use crate::input::{Action, Actions, Button, Control};
use crate::messages::t;
use crate::settings::{Setting, Settings, Volume};
use crate::views::MAX_VIEWS;

/// Exists while it is up, over the title screen or a paused run.
#[derive(Resource, Default)]
pub struct SettingsMenu {
    list: List,
    controls: Option<Controls>,
}

#[derive(Default)]
struct Controls {
    list: List,
    /// A seat, or after the seats the keyboard's commands and then the gamepad's.
    group: usize,
    waiting_for: Option<Control>,
}

#[derive(Clone, Copy)]
enum Choice {
    Step(&'static str),
    Controls,
    Group,
    Bind(Control),
    Reset,
    Back,
}

pub fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    menu: ResMut<SettingsMenu>,
    mut settings: ResMut<Settings>,
    mut actions: ResMut<Actions>,
    mut notices: ResMut<Notices>,
) -> Result {
    let (screen, menu) = (Brush::new(contexts.ctx_mut()?), menu.into_inner());
    screen.heading(&if menu.controls.is_some() { t!("settings.controls") } else { t!("menu.settings") });
    if let Some(controls) = &mut menu.controls
        && let Some(control) = controls.waiting_for
    {
        let name = control_name(control);
        screen.outlined(Align2::CENTER_CENTER, [0.0; 2], 56.0, YELLOW, &t!("settings.press", control = name));
        screen.note(Align2::CENTER_CENTER, [0.0, 70.0], WHITE, &t!("settings.press_about"));
        if let Some(&button) = actions.buttons.first() {
            let cancels = matches!(button, Button::Key(KeyCode::Escape) | Button::Mouse(_));
            if !control.bind(button, &mut settings) && !cancels {
                notices.tell(t!("settings.refused", button = button.name(), control = name));
            }
            controls.waiting_for = None;
        }
        actions.clear();
        return Ok(());
    }
    let (mut rows, list) = match &mut menu.controls {
        Some(controls) => (control_rows(controls.group, &settings), &mut controls.list),
        None => (setting_rows(&settings), &mut menu.list),
    };
    rows.push(Row::new(t!("menu.back"), Choice::Back));
    let picked = list.wide().show(&screen, MENU, &rows, &mut actions).map(|(&choice, step)| (choice, step));
    match (picked.or(actions.take(Action::Back).then_some((Choice::Back, 1))), &mut menu.controls) {
        (Some((Choice::Step(key), step)), _) => step_setting(key, step, &mut settings),
        (Some((Choice::Controls, _)), controls) => *controls = Some(default()),
        (Some((Choice::Group, step)), Some(controls)) => {
            controls.group = (controls.group as i8 + step).rem_euclid(MAX_VIEWS as i8 + 2) as usize;
        }
        (Some((Choice::Bind(control), _)), Some(controls)) => controls.waiting_for = Some(control),
        (Some((Choice::Reset, _)), _) => Control::reset_all(&mut settings),
        (Some((Choice::Back, _)), controls @ Some(_)) => *controls = None,
        (Some((Choice::Back, _)), None) => commands.remove_resource::<SettingsMenu>(),
        _ => {}
    }
    if picked.is_some_and(|(choice, _)| !matches!(choice, Choice::Step(_) | Choice::Group)) {
        actions.clear();
    }
    Ok(())
}

fn step_setting(key: &str, step: i8, settings: &mut Settings) {
    // A volume stops at its ends, so that one step too many doesn't jump from silence to the loudest.
    let louder = |volume: &mut Volume| volume.0 = volume.0.saturating_add_signed(10 * step).min(100);
    match key {
        "sound_volume" => louder(&mut settings.sound_volume),
        "music_volume" => louder(&mut settings.music_volume),
        _ => Setting::named(key).step(settings, step),
    }
}

fn setting_rows(settings: &Settings) -> Vec<Row<Choice>> {
    let rows = [
        ("sound_volume", t!("settings.sound"), String::new()),
        ("music_volume", t!("settings.music"), String::new()),
        ("language", t!("settings.language"), t!("settings.language_about")),
        ("fullscreen", t!("settings.fullscreen"), String::new()),
        ("quality", t!("settings.quality"), t!("settings.quality_about")),
        ("shading", t!("settings.shading"), t!("settings.shading_about")),
        ("effects_budget", t!("settings.effects"), t!("settings.effects_about")),
        ("ghost", t!("settings.ghost"), t!("settings.ghost_about")),
        ("mouse_tilt", t!("settings.mouse_tilt"), t!("settings.mouse_tilt_about")),
    ];
    let rows = rows.into_iter().map(|(key, label, about)| {
        Row::new(label, Choice::Step(key))
            .stepped(value_name((Setting::named(key).get)(settings)))
            .about(about)
    });
    rows.chain([Row::new(t!("settings.controls"), Choice::Controls)]).collect()
}

fn value_name(value: String) -> String {
    match value.as_str() {
        "auto" => t!("value.auto"),
        "on" => t!("value.on"),
        "off" => t!("value.off"),
        "fixed" => t!("value.fixed"),
        "full" => t!("value.full"),
        "simple" => t!("value.simple"),
        "en" => t!("value.english"),
        "zh_cn" => t!("value.chinese"),
        _ => value,
    }
}

fn control_rows(group: usize, settings: &Settings) -> Vec<Row<Choice>> {
    let (name, controls): (_, Vec<_>) = match group.checked_sub(MAX_VIEWS) {
        None => (
            t!("settings.seat", number = group + 1),
            (0..Control::WAYS).map(|way| Control::Tilt { seat: group, way }).collect(),
        ),
        Some(0) => (t!("settings.keyboard"), (0..Control::COMMANDS).map(Control::Key).collect()),
        Some(_) => (t!("settings.gamepad"), (0..Control::COMMANDS).map(Control::Pad).collect()),
    };
    let rows = controls.into_iter().map(|control| {
        Row::new(control_name(control), Choice::Bind(control)).detail(Button::name(control.button(settings)))
    });
    let first = Row::new(t!("settings.group"), Choice::Group).stepped(name).about(t!("settings.group_about"));
    [first].into_iter().chain(rows).chain([Row::new(t!("settings.reset"), Choice::Reset)]).collect()
}

fn control_name(control: Control) -> String {
    match control {
        Control::Tilt { way: 0, .. } => t!("control.forward"),
        Control::Tilt { way: 1, .. } => t!("control.left"),
        Control::Tilt { way: 2, .. } => t!("control.back"),
        Control::Tilt { way: 3, .. } => t!("control.right"),
        Control::Tilt { .. } => t!("control.gently"),
        Control::Key(0) | Control::Pad(0) => t!("control.pause"),
        Control::Key(1) | Control::Pad(1) => t!("run.retry"),
        Control::Key(2) | Control::Pad(2) => t!("control.rewind"),
        Control::Key(_) | Control::Pad(_) => t!("control.swing"),
    }
}
