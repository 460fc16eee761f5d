//! What has to be typed to host or to join.

use bevy::prelude::*;
use bevy_egui::egui::{self, FontId, Key, RichText};
use tiltlab_net::{DEFAULT_PORT, JoinCode, Options};
use tiltlab_sim::MAX_PLAYERS;

use super::{Online, default_name, words};
use crate::input::{Actions, Button};
use crate::job::Job;
use crate::messages::t;
use crate::ui::list::MENU;
use crate::ui::paint::{Brush, INK, PANEL, RED, WHITE, YELLOW};

const WIDTH: f32 = 420.0;

pub struct Form {
    name: String,
    address: String,
    /// A host's is made up.
    code: Option<String>,
    opening: Option<Job<Result<Online, String>>>,
    error: Option<String>,
    fresh: bool,
}

impl Form {
    pub fn hosting() -> Self {
        Self { address: DEFAULT_PORT.to_string(), code: None, ..Self::joining() }
    }

    pub fn joining() -> Self {
        let (name, code) = (default_name().to_string(), Some(String::new()));
        Self { name, address: String::new(), code, opening: None, error: None, fresh: true }
    }

    /// Whether it stays up.
    pub fn show(&mut self, commands: &mut Commands, screen: &Brush, actions: &mut Actions) -> bool {
        let pad =
            [GamepadButton::South, GamepadButton::East].map(|it| actions.buttons.contains(&Button::Pad(it)));
        // Letters and Backspace are text here.
        actions.clear();
        let context = screen.painter.ctx();
        let area = egui::Area::new("network form".into()).fixed_pos(screen.at(MENU.0, MENU.1));
        let frame = egui::Frame::new()
            .fill(PANEL)
            .corner_radius(14.0 * screen.scale)
            .inner_margin(20.0 * screen.scale);
        let (go, back) =
            area.show(context, |ui| frame.show(ui, |ui| self.fields(ui, screen.scale)).inner).inner;
        let pressed = |key| !self.fresh && context.input(|input| input.key_pressed(key));
        let (go, back) = (go || pad[0] || pressed(Key::Enter), back || pad[1] || pressed(Key::Escape));
        self.fresh &= context.input(|input| input.key_down(Key::Enter) || input.key_down(Key::Space));
        screen.explain(&t!("form.about"));

        if go && self.opening.is_none() {
            self.opening = Some(self.open());
        }
        match self.opening.as_mut().and_then(Job::poll) {
            Some(Ok(online)) => commands.insert_resource(online),
            Some(Err(error)) => self.fail(error),
            None => {}
        }
        !back
    }

    /// Keeps what was typed, for another try.
    pub fn fail(&mut self, error: String) {
        (self.opening, self.error, self.fresh) = (None, Some(error), true);
    }

    /// Whether each of the two buttons was clicked.
    fn fields(&mut self, ui: &mut egui::Ui, scale: f32) -> (bool, bool) {
        let text = |text: &str, size: f32, color| RichText::new(text).size(size * scale).color(color);
        ui.set_width(WIDTH * scale);
        ui.spacing_mut().item_spacing.y = 8.0 * scale;
        ui.spacing_mut().button_padding = egui::vec2(22.0, 8.0) * scale;
        let mut field = |label: &str, hint: &str, value: &mut String| {
            ui.label(text(label, 17.0, WHITE));
            let edit =
                egui::TextEdit::singleline(value).font(FontId::proportional(24.0 * scale)).char_limit(255);
            ui.add(edit.hint_text(hint).desired_width(f32::INFINITY))
        };
        field(&t!("form.name"), "", &mut self.name);
        let address = match &mut self.code {
            Some(code) => {
                let address = field(&t!("form.address"), &t!("form.address_hint"), &mut self.address);
                field(&t!("lobby.code"), &t!("form.code_hint"), code);
                address
            }
            None => field(&t!("form.port"), "", &mut self.address),
        };
        if self.fresh {
            address.request_focus();
        }
        if let Some(error) = &self.error {
            ui.label(text(error, 17.0, RED));
        }
        let go = if self.code.is_some() { t!("form.join") } else { t!("form.host") };
        let buttons = |ui: &mut egui::Ui| {
            let go =
                ui.add_enabled(self.opening.is_none(), egui::Button::new(text(&go, 20.0, INK)).fill(YELLOW));
            (go.clicked(), ui.button(text(&t!("menu.back"), 20.0, WHITE)).clicked())
        };
        ui.horizontal(buttons).inner
    }

    fn open(&self) -> Job<Result<Online, String>> {
        let (address, code) = (self.address.clone(), self.code.clone());
        let options = Options { name: (&self.name).into(), ..default() };
        Job::start(move || {
            let online = match code {
                Some(code) => Online::join(&address, &code.parse().map_err(words::bad_code)?, options),
                None => Online::host(&address, JoinCode::random(), MAX_PLAYERS as u8, options),
            };
            online.map_err(|failure| words::failure(&failure))
        })
    }
}
