//! The interface's colours, lettering and scale.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontFamily, FontId, Painter, Pos2, Rect};
use bevy_egui::{EguiContext, PrimaryEguiContext};

pub const INK: Color32 = Color32::from_rgb(22, 24, 60);
pub const PANEL: Color32 = Color32::from_rgba_premultiplied(14, 16, 44, 247);
pub const WHITE: Color32 = Color32::WHITE;
pub const YELLOW: Color32 = Color32::from_rgb(255, 214, 48);
pub const RED: Color32 = Color32::from_rgb(255, 92, 100);
pub const GREEN: Color32 = Color32::from_rgb(110, 240, 120);

const DISPLAY: &str = "display";

pub fn display_family() -> FontFamily {
    FontFamily::Name(DISPLAY.into())
}

pub fn install_theme(added: On<Add, PrimaryEguiContext>, mut contexts: Query<&mut EguiContext>) -> Result {
    let mut fonts = egui::FontDefinitions::default();
    let face = egui::FontData::from_static(include_bytes!("../../assets/fonts/tiltlab-round.ttf"));
    fonts.font_data.insert(DISPLAY.into(), Arc::new(face));
    let faces = [vec![DISPLAY.into()], fonts.families[&FontFamily::Proportional].clone()].concat();
    fonts.families.insert(display_family(), faces);
    let context = contexts.get_mut(added.entity)?.into_inner().get_mut();
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    // Shadows cover many pixels, which a software renderer pays for.
    context.global_style_mut(|style| {
        style.visuals.text_options.subpixel_binning = false;
        style.visuals.window_shadow = egui::Shadow::NONE;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
    });
    Ok(())
}

/// Paints in a part of the screen. Sizes and offsets are as in a 1280×720 window, and scale from there.
#[derive(Clone)]
pub struct Brush {
    pub painter: Painter,
    pub area: Rect,
    pub scale: f32,
}

impl Brush {
    pub fn new(context: &egui::Context) -> Self {
        let area = context.content_rect();
        // In steps, so that dragging a window's edge doesn't fill the font atlas with sizes.
        let scale = ((area.width() / 1280.0).min(area.height() / 720.0) * 16.0).round().max(4.0) / 16.0;
        Self { painter: context.layer_painter(egui::LayerId::background()), area, scale }
    }

    /// A point at `offset` from a corner, the middle of an edge, or the centre.
    pub fn at(&self, anchor: Align2, offset: [f32; 2]) -> Pos2 {
        anchor.pos_in_rect(&self.area) + egui::Vec2::from(offset) * self.scale
    }

    /// A box whose own `anchor` lies at the area's, plus `offset`.
    pub fn rect(&self, anchor: Align2, offset: [f32; 2], size: [f32; 2]) -> Rect {
        anchor.anchor_size(self.at(anchor, offset), egui::Vec2::from(size) * self.scale)
    }

    pub fn within(&self, area: Rect) -> Self {
        Self { area, ..self.clone() }
    }

    pub fn panel(&self, rect: Rect, fill: Color32) {
        self.painter.rect_filled(rect, 14.0 * self.scale, fill);
    }

    fn display_font(&self, size: f32) -> FontId {
        FontId::new((size * self.scale).round(), display_family())
    }

    /// The size, up to `size`, at which `text` is no wider than `width`.
    pub fn fitting(&self, text: &str, size: f32, width: f32) -> f32 {
        let natural = self.painter.layout_no_wrap(text.into(), self.display_font(size), WHITE).size().x;
        (size * width * self.scale / natural).floor().clamp(size / 3.0, size)
    }

    /// The name of a menu's screen.
    pub fn heading(&self, text: &str) {
        self.outlined(
            Align2::LEFT_CENTER,
            [58.0, 78.0 - self.area.height() / self.scale / 2.0],
            self.fitting(text, 92.0, 780.0),
            YELLOW,
            text,
        );
    }

    /// A line about what is chosen in a menu.
    pub fn explain(&self, text: &str) {
        if !text.is_empty() {
            self.note(Align2::LEFT_BOTTOM, [64.0, -22.0], WHITE, text);
        }
    }

    /// Display lettering, for use on a panel.
    pub fn letters(&self, anchor: Align2, offset: [f32; 2], size: f32, color: Color32, text: &str) -> Rect {
        self.painter.text(self.at(anchor, offset), anchor, text, self.display_font(size), color)
    }

    /// Display lettering with an outline, which reads against any sky.
    pub fn outlined(&self, anchor: Align2, [x, y]: [f32; 2], size: f32, color: Color32, text: &str) {
        let width = (0.055 * size).max(1.5);
        for [dx, dy] in [[-1.0, -0.6], [0.0, -1.1], [1.0, -0.6], [1.0, 1.0], [0.0, 1.6], [-1.0, 1.0]] {
            self.letters(anchor, [x + dx * width, y + dy * width], size, INK, text);
        }
        self.letters(anchor, [x, y], size, color, text);
    }

    /// Ordinary text on a panel of its own, wrapped to fit. Returns the panel's height.
    pub fn note(&self, anchor: Align2, offset: [f32; 2], color: Color32, text: &str) -> f32 {
        let margin = egui::vec2(14.0, 7.0) * self.scale;
        let width = (860.0 * self.scale).min(self.area.width() - 4.0 * margin.x);
        let font = FontId::proportional((18.0 * self.scale).round().max(11.0));
        let galley = self.painter.layout(text.into(), font, color, width);
        let rect = anchor.anchor_size(self.at(anchor, offset), galley.size() + 2.0 * margin);
        self.panel(rect, PANEL);
        self.painter.galley(rect.min + margin, galley, color);
        rect.height() / self.scale
    }
}
