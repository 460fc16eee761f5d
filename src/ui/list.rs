//! A column of choices, worked by keyboard, gamepad or mouse.

use bevy_egui::egui::{self, Align2};

use super::paint::{Brush, INK, PANEL, WHITE, YELLOW};
use crate::input::{Action, Actions};

const WIDTH: f32 = 380.0;
const ROW_HEIGHT: f32 = 48.0;

/// Longer lists scroll.
const ROWS_SHOWN: usize = 8;

pub struct Row<T> {
    pub label: String,
    /// A row with a value is stepped by left and right.
    pub value: Option<String>,
    pub choice: T,
}

impl<T> Row<T> {
    pub fn new(label: impl Into<String>, choice: T) -> Self {
        Self { label: label.into(), value: None, choice }
    }
}

#[derive(Clone, Copy, Default)]
pub struct List {
    pub cursor: usize,
    top: usize,
}

impl List {
    /// Draws the rows downward from `offset`. Returns the one that was chosen, with -1 if by left, or else 1.
    pub fn show<'a, T>(
        &mut self,
        screen: &Brush,
        (anchor, offset): (Align2, [f32; 2]),
        rows: &'a [Row<T>],
        actions: &mut Actions,
    ) -> Option<(&'a T, i8)> {
        let context = screen.painter.ctx();
        // The DebugWindow may lie over the list.
        let pointer = context
            .pointer_hover_pos()
            .filter(|&at| context.layer_id_at(at).is_none_or(|layer| layer.order == egui::Order::Background));
        let (moved, clicked, wheel) = context.input(|input| {
            let wheel = input
                .events
                .iter()
                .map(|event| if let egui::Event::MouseWheel { delta, .. } = event { delta.y } else { 0.0 });
            (input.pointer.delta() != egui::Vec2::ZERO, input.pointer.primary_clicked(), wheel.sum::<f32>())
        });
        let wheel = if pointer.is_some() { wheel } else { 0.0 };
        let down = isize::from(actions.take(Action::Down) || wheel < 0.0)
            - isize::from(actions.take(Action::Up) || wheel > 0.0);
        self.cursor = (self.cursor as isize + down).rem_euclid(rows.len() as isize) as usize;
        self.top = self.top.clamp((self.cursor + 1).saturating_sub(ROWS_SHOWN), self.cursor);

        let place = |slot: f32| {
            screen.rect(anchor, [offset[0], offset[1] + ROW_HEIGHT * slot], [WIDTH, ROW_HEIGHT - 6.0])
        };
        let shown = || {
            rows.iter()
                .enumerate()
                .skip(self.top)
                .take(ROWS_SHOWN)
                .zip(0_u8..)
                .map(|(row, slot)| (row, place(slot.into())))
        };
        let hovered = shown()
            .find(|(_, rect)| pointer.is_some_and(|at| rect.contains(at)))
            .map(|((index, _), _)| index);
        self.cursor = hovered.filter(|_| moved || clicked).unwrap_or(self.cursor);
        for ((index, row), rect) in shown() {
            let (fill, ink) = if index == self.cursor { (YELLOW, INK) } else { (PANEL, WHITE) };
            let button = Brush { painter: screen.painter.with_clip_rect(rect), ..screen.within(rect) };
            button.panel(rect, fill);
            button.letters(Align2::LEFT_CENTER, [18.0, 0.0], 24.0, ink, &row.label);
            if let Some(value) = &row.value {
                button.letters(Align2::RIGHT_CENTER, [-18.0, 0.0], 24.0, ink, &format!("<  {value}  >"));
            }
        }
        if rows.len() > ROWS_SHOWN {
            let position = format!("{} / {}", self.cursor + 1, rows.len());
            screen.within(place(ROWS_SHOWN as f32)).outlined(
                Align2::CENTER_TOP,
                [0.0; 2],
                20.0,
                WHITE,
                &position,
            );
        }

        let row = &rows[self.cursor];
        let on_left_arrow =
            pointer.is_some_and(|at| (70.0..110.0).contains(&((place(0.0).right() - at.x) / screen.scale)));
        if row.value.is_some()
            && (actions.take(Action::Left) || clicked && hovered.is_some() && on_left_arrow)
        {
            return Some((&row.choice, -1));
        }
        let stepped = row.value.is_some() && actions.take(Action::Right);
        (stepped || actions.take(Action::Confirm) || clicked && hovered.is_some()).then_some((&row.choice, 1))
    }
}
