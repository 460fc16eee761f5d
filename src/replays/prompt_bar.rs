//! A bar at the foot of the screen that names each control's buttons. A name can be clicked in its button's place.

use bevy_egui::egui::{self, Align2, Color32, Ui};

use crate::ui::paint::{Brush, PANEL, WHITE, YELLOW};

pub const GROOVE: Color32 = Color32::from_rgb(74, 80, 130);
pub const PALE: Color32 = Color32::from_rgb(196, 204, 240);

/// The buttons' names, each with what it orders, and what they are for.
pub type Control<T> = (Vec<(String, T)>, String);

/// Lets `add` take the pointer within a part of the screen. The DebugWindow still comes first.
pub fn clickable<R>(screen: &Brush, name: &str, rect: egui::Rect, add: impl FnOnce(&Ui, &Brush) -> R) -> R {
    let area = egui::Area::new(egui::Id::new(name)).order(egui::Order::Background).constrain(false);
    let contents = |ui: &mut Ui| {
        ui.allocate_rect(rect, egui::Sense::CLICK | egui::Sense::DRAG);
        add(ui, &screen.within(rect))
    };
    area.fixed_pos(rect.min).show(screen.painter.ctx(), contents).inner
}

/// `above` fills the rest of the bar. Returns what was ordered by the mouse.
pub fn show<T: Copy>(
    screen: &Brush,
    lift: f32,
    size: [f32; 2],
    controls: Vec<Control<T>>,
    above: impl FnOnce(&Ui, &Brush) -> Option<T>,
) -> Option<T> {
    clickable(screen, "prompt bar", screen.rect(Align2::CENTER_BOTTOM, [0.0, -lift], size), |ui, bar| {
        bar.panel(bar.area, PANEL);
        above(ui, bar).or(prompts(ui, bar, controls))
    })
}

fn prompts<T: Copy>(ui: &Ui, bar: &Brush, controls: Vec<Control<T>>) -> Option<T> {
    let font = egui::FontId::proportional((15.0 * bar.scale).round());
    let lay_out = |text| bar.painter.layout_no_wrap(text, font.clone(), Color32::PLACEHOLDER);
    let (pad, gap) = (6.0 * bar.scale, 4.0 * bar.scale);
    let mut pieces = Vec::new();
    for (buttons, purpose) in controls {
        pieces.extend(buttons.into_iter().map(|(name, order)| (lay_out(name), Some(order))));
        pieces.push((lay_out(purpose), None));
    }
    let width: f32 = pieces.iter().map(|(text, _)| text.size().x + 2.0 * pad + gap).sum();
    let mut at = bar.at(Align2::CENTER_BOTTOM, [0.0, -22.0]) - egui::vec2(width / 2.0, 0.0);
    let mut clicked = None;
    for (index, (text, order)) in pieces.into_iter().enumerate() {
        let rect = Align2::LEFT_CENTER.anchor_size(at, text.size() + egui::vec2(2.0 * pad, pad));
        at.x = rect.right() + gap;
        if order.is_none() {
            bar.painter.galley(rect.min + egui::vec2(0.0, pad / 2.0), text, PALE);
            continue;
        }
        let response = ui.interact(rect, egui::Id::new(("prompt", index)), egui::Sense::CLICK);
        bar.painter.rect_filled(rect, gap, GROOVE);
        let color = if response.hovered() { YELLOW } else { WHITE };
        bar.painter.galley(rect.min + egui::vec2(pad, pad / 2.0), text, color);
        clicked = clicked.or(order.filter(|_| response.clicked()));
    }
    clicked
}
