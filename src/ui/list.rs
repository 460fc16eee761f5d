//! A column of choices, worked by keyboard, gamepad or mouse.

use bevy_egui::egui::{self, Align2};

use super::Cue;
use super::paint::{Brush, INK, PANEL, WHITE, YELLOW};
use crate::input::{Action, Actions};

/// Where the rows start on a screen with a [heading](Brush::heading).
pub const MENU: (Align2, [f32; 2]) = (Align2::LEFT_TOP, [64.0, 150.0]);

const ROW_HEIGHT: f32 = 48.0;

/// From one arrow of a value to the other.
const VALUE_WIDTH: [f32; 2] = [90.0, 230.0];

#[derive(Clone)]
pub struct Row<T> {
    pub label: String,
    pub choice: T,
    /// A row with a value is stepped by left and right.
    value: Option<String>,
    detail: String,
    about: String,
}

impl<T> Row<T> {
    pub fn new(label: impl Into<String>, choice: T) -> Self {
        Self { label: label.into(), choice, value: None, detail: String::new(), about: String::new() }
    }

    pub fn stepped(self, value: String) -> Self {
        Self { value: Some(value), ..self }
    }

    /// Goes at the row's right.
    pub fn detail(self, detail: String) -> Self {
        Self { detail, ..self }
    }

    /// Goes at the foot of the screen while the cursor is on the row.
    pub fn about(self, about: impl Into<String>) -> Self {
        Self { about: about.into(), ..self }
    }
}

#[derive(Clone, Copy)]
pub struct List {
    pub cursor: usize,
    top: usize,
    /// Longer lists scroll.
    shown: usize,
    wide: bool,
}

impl Default for List {
    fn default() -> Self {
        Self { cursor: 0, top: 0, shown: 8, wide: false }
    }
}

impl List {
    /// Takes the screen's height.
    pub fn long(&mut self) -> &mut Self {
        self.shown = 10;
        self
    }

    /// Has room for values that are words.
    pub fn wide(&mut self) -> &mut Self {
        (self.shown, self.wide) = (11, true);
        self
    }

    /// Draws the rows downward from `offset`. Returns the one that was chosen, with -1 if by left, or else 1.
    pub fn show<'a, T>(
        &mut self,
        screen: &Brush,
        (anchor, offset): (Align2, [f32; 2]),
        rows: &'a [Row<T>],
        actions: &mut Actions,
    ) -> Option<(&'a T, i8)> {
        let pointer = Pointer::read(screen.painter.ctx());
        let before = self.cursor.min(rows.len() - 1);
        let down = isize::from(actions.take(Action::Down) || pointer.wheel < 0.0)
            - isize::from(actions.take(Action::Up) || pointer.wheel > 0.0);
        self.cursor = (before as isize + down).rem_euclid(rows.len() as isize) as usize;
        self.top = self.top.clamp((self.cursor + 1).saturating_sub(self.shown), self.cursor);

        let width = if self.wide { 560.0 } else { 380.0 };
        // The longest lists close ranks, to leave room for a line about the row.
        let pitch = ROW_HEIGHT.min(10.0 * ROW_HEIGHT / self.shown as f32);
        let place = |index: usize| {
            let drop = pitch * (index - self.top) as f32;
            screen.rect(anchor, [offset[0], offset[1] + drop], [width, pitch - 6.0])
        };
        let shown = self.top..rows.len().min(self.top + self.shown);
        let hovered = shown.clone().find(|&index| pointer.at.is_some_and(|at| place(index).contains(at)));
        let cursor = hovered.filter(|_| pointer.moved || pointer.clicked).unwrap_or(self.cursor);
        let value_width = VALUE_WIDTH[usize::from(self.wide)];
        for index in shown.clone() {
            paint_row(&screen.within(place(index)), &rows[index], index == cursor, value_width);
        }
        if rows.len() > self.shown {
            let position = format!("{} / {}", cursor + 1, rows.len());
            screen.within(place(shown.end)).outlined(Align2::CENTER_TOP, [0.0, -2.0], 20.0, WHITE, &position);
        }
        let from_right = pointer.at.map_or(0.0, |at| (place(cursor).right() - at.x) / screen.scale);
        self.cursor = cursor;

        let row = &rows[cursor];
        screen.explain(&row.about);
        let clicked = pointer.clicked && hovered.is_some();
        let on_left_arrow = (from_right - 18.0 - value_width).abs() < 0.4 * value_width;
        let step = match row.value {
            Some(_) if actions.take(Action::Left) || clicked && on_left_arrow => Some(-1),
            Some(_) if actions.take(Action::Right) => Some(1),
            _ => (actions.take(Action::Confirm) || clicked).then_some(1),
        };
        let cues = [
            (cursor != before, Cue::Move),
            (step.is_some(), Cue::Confirm),
            (actions.is_pressed(Action::Back), Cue::Back),
        ];
        actions.cues.extend(cues.into_iter().filter_map(|(happened, cue)| happened.then_some(cue)));
        step.map(|step| (&row.choice, step))
    }
}

fn paint_row<T>(button: &Brush, row: &Row<T>, chosen: bool, value_width: f32) {
    let (fill, ink) = if chosen { (YELLOW, INK) } else { (PANEL, WHITE) };
    button.panel(button.area, fill);
    let taken = if let Some(value) = &row.value {
        let field = button.within(button.rect(Align2::RIGHT_CENTER, [-18.0, 0.0], [value_width, 0.0]));
        field.letters(Align2::LEFT_CENTER, [0.0; 2], 24.0, ink, "<");
        field.letters(
            Align2::CENTER_CENTER,
            [0.0; 2],
            field.fitting(value, 24.0, value_width - 44.0),
            ink,
            value,
        );
        field.letters(Align2::RIGHT_CENTER, [0.0; 2], 24.0, ink, ">");
        value_width
    } else {
        let color = if chosen { INK } else { YELLOW };
        button.letters(Align2::RIGHT_CENTER, [-18.0, 0.0], 20.0, color, &row.detail).width() / button.scale
    };
    let room = button.area.width() / button.scale - 44.0 - taken;
    button.letters(Align2::LEFT_CENTER, [18.0, 0.0], button.fitting(&row.label, 24.0, room), ink, &row.label);
}

struct Pointer {
    at: Option<egui::Pos2>,
    moved: bool,
    clicked: bool,
    wheel: f32,
}

impl Pointer {
    fn read(context: &egui::Context) -> Self {
        // The DebugWindow may lie over the list.
        let is_free =
            |&at: &_| context.layer_id_at(at).is_none_or(|layer| layer.order == egui::Order::Background);
        let at = context.pointer_hover_pos().filter(is_free);
        context.input(|input| {
            let turns = input.events.iter().filter_map(|event| match event {
                egui::Event::MouseWheel { delta, .. } => at.map(|_| delta.y),
                _ => None,
            });
            let moved = input.pointer.delta() != egui::Vec2::ZERO;
            Self { at, moved, clicked: input.pointer.primary_clicked(), wheel: turns.sum() }
        })
    }
}
