//! A panel of lines, each with a name on the left and a value on the right.

use bevy_egui::egui::{Align2, Color32};

use super::paint::{Brush, PANEL};

const LINE: f32 = 30.0;

pub type Line = [(Color32, String); 2];

/// Returns the height that it takes.
pub fn card(screen: &Brush, (anchor, offset): (Align2, [f32; 2]), width: f32, lines: &[Line]) -> f32 {
    if lines.is_empty() {
        return 0.0;
    }
    let height = 16.0 + LINE * lines.len() as f32;
    let card = screen.within(screen.rect(anchor, offset, [width, height]));
    card.panel(card.area, PANEL);
    for (row, [(left_color, left), (right_color, right)]) in (0_u8..).zip(lines) {
        let y = 8.0 + LINE * (f32::from(row) + 0.5) - height / 2.0;
        let taken = card.letters(Align2::RIGHT_CENTER, [-20.0, y], 22.0, *right_color, right).width();
        let size = card.fitting(left, 22.0, width - 50.0 - taken / card.scale);
        card.letters(Align2::LEFT_CENTER, [20.0, y], size, *left_color, left);
    }
    height + 8.0
}
