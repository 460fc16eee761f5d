//! The DebugWindow's look, for its own panels and an app's.

use std::time::Duration;

use bevy_egui::egui::{
    self, Align2, Color32, FontId, Rect, Response, RichText, Sense, Stroke, Ui, pos2, vec2,
};

pub const BACKGROUND: Color32 = Color32::from_rgb(20, 22, 32);
/// Behind charts.
pub const WELL: Color32 = Color32::from_rgb(11, 12, 19);
pub const TEXT: Color32 = Color32::from_rgb(216, 220, 232);
pub const FAINT: Color32 = Color32::from_rgb(146, 153, 176);
pub const LINE: Color32 = Color32::from_rgb(46, 50, 70);
pub const ACCENT: Color32 = Color32::from_rgb(52, 104, 214);
pub const GOOD: Color32 = Color32::from_rgb(110, 220, 130);
pub const WARNING: Color32 = Color32::from_rgb(255, 196, 72);
pub const BAD: Color32 = Color32::from_rgb(255, 108, 112);

pub(crate) const SMALL: FontId = FontId::proportional(11.0);
const BODY: FontId = FontId::proportional(13.0);
const FIGURES: FontId = FontId::monospace(12.0);

pub(crate) const ROW_HEIGHT: f32 = 17.0;

pub(crate) fn apply_style(ui: &mut Ui) {
    let style = ui.style_mut();
    style.spacing.item_spacing = vec2(6.0, 4.0);
    style.spacing.button_padding = vec2(7.0, 2.0);
    style.spacing.scroll = egui::style::ScrollStyle { bar_width: 5.0, ..egui::style::ScrollStyle::solid() };
    style.interaction.selectable_labels = false;
    let visuals = &mut style.visuals;
    *visuals = egui::Visuals::dark();
    visuals.selection = egui::style::Selection { bg_fill: ACCENT, stroke: Stroke::new(1.0, Color32::WHITE) };
    (visuals.extreme_bg_color, visuals.weak_text_color, visuals.warn_fg_color) = (WELL, Some(FAINT), WARNING);
    let widgets = &mut visuals.widgets;
    (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke.color) = (TEXT, LINE);
    widgets.inactive.fg_stroke.color = TEXT;
    (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (LINE, LINE);
    let lit = Color32::from_rgb(68, 74, 104);
    (widgets.hovered.bg_fill, widgets.hovered.weak_bg_fill) = (lit, lit);
}

/// Starts a section.
pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.label(RichText::new(text).color(Color32::WHITE).size(14.0));
        let rest = ui.available_rect_before_wrap();
        ui.painter().hline(rest.x_range(), rest.center().y + 1.0, (1.0, LINE));
    });
}

/// A quiet line of explanation.
pub fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).color(FAINT).size(12.0));
}

/// Names and their values.
pub fn facts(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) {
    egui::Grid::new(id).spacing([12.0, 0.0]).show(ui, |ui| {
        for (name, value) in rows {
            ui.weak(name.into());
            ui.label(RichText::new(value).font(FIGURES));
            ui.end_row();
        }
    });
}

/// The result of a check.
pub fn verdict(ui: &mut Ui, passed: bool, text: impl std::fmt::Display) {
    let (color, sign) = if passed { (GOOD, '✔') } else { (BAD, '✖') };
    ui.colored_label(color, format!("{sign} {text}"));
}

/// The button that a panel is for.
pub fn main_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(
        egui::Button::new(RichText::new(text).color(Color32::WHITE)).fill(ACCENT).min_size(vec2(96.0, 24.0)),
    )
}

/// A table's row: a name, and figures in columns of `width` at the right. Returns the figures' cells too.
pub(crate) fn row(
    ui: &mut Ui,
    color: Color32,
    name: &str,
    figures: &[impl AsRef<str>],
    width: f32,
) -> (Response, Vec<Rect>) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    let left = rect.right() - width * figures.len() as f32;
    let names = ui.painter().with_clip_rect(rect.with_max_x(left));
    names.text(rect.left_center(), Align2::LEFT_CENTER, name, BODY, color);
    let cells = (0_u8..).zip(figures).map(|(column, figure)| {
        let cell =
            Rect::from_min_size(pos2(left + width * f32::from(column), rect.top()), vec2(width, ROW_HEIGHT));
        let color = if color == FAINT { FAINT } else { TEXT };
        ui.painter().text(cell.right_center(), Align2::RIGHT_CENTER, figure.as_ref(), FIGURES, color);
        cell
    });
    (response, cells.collect())
}

/// Takes the room for a chart, and returns a painter that is clipped to it.
pub(crate) fn chart(ui: &mut Ui, height: f32, sense: Sense) -> (Response, egui::Painter) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), height), sense);
    painter.rect_filled(response.rect, 0.0, WELL);
    (response, painter)
}

/// The least of 1, 2 and 5 times a power of ten that is no less than `value`.
pub(crate) fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.max(1e-6).log10().floor());
    [1.0, 2.0, 5.0].map(|step| step * power).into_iter().find(|&round| round >= value).unwrap_or(10.0 * power)
}

/// With thousands apart.
pub fn count(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1000), count % 1000),
    }
}

pub fn bytes(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{} kB", three_figures(bytes as f64 / 1e3)),
        _ => format!("{} MB", three_figures(bytes as f64 / 1e6)),
    }
}

pub fn time(time: Duration) -> String {
    milliseconds(crate::frame::millis(time))
}

pub(crate) fn milliseconds(millis: f64) -> String {
    match millis.abs() {
        0.0 => "0".into(),
        ..1.0 => format!("{} µs", three_figures(millis * 1e3)),
        ..1000.0 => format!("{} ms", three_figures(millis)),
        _ => format!("{} s", three_figures(millis / 1e3)),
    }
}

fn three_figures(value: f64) -> String {
    let decimals = usize::from(value.abs() < 99.95) + usize::from(value.abs() < 9.995);
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short_and_keep_their_unit() {
        assert_eq!([0, 999, 1000, 12_003_040].map(count), ["0", "999", "1,000", "12,003,040"]);
        assert_eq!([999, 1500, 123_456_789].map(bytes), ["999 B", "1.50 kB", "123 MB"]);
        assert_eq!([0.0, -0.0123, 9.999, 2500.0].map(milliseconds), ["0", "-12.3 µs", "10.0 ms", "2.50 s"]);
        assert_eq!([0.7, 1.0, 17.0, 51.0].map(round_up), [1.0, 1.0, 20.0, 100.0]);
    }
}
