//! One frame's scopes as a flame chart, with a band for each thread and one for the GPU.

use std::time::Duration;

use bevy_egui::egui::{Align2, Color32, Mesh, Rect, Sense, Ui, ecolor::Hsva, pos2, vec2};

use crate::frame::millis;
use crate::widgets::{self, FAINT, LINE, SMALL, TEXT, WELL};
use crate::{FrameRecord, Kind, ScopeName, recording};

/// In points.
const ROW: f32 = 13.0;
const RULER: f32 = 14.0;
const NARROWEST_LABELLED: f32 = 26.0;

/// The least of a frame that can fill the chart.
const DEEPEST_ZOOM: f64 = 1e-4;

/// The part of the chart that shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zoom {
    /// As shares of the frame.
    from: f64,
    span: f64,
    /// In points.
    down: f32,
}

impl Default for Zoom {
    fn default() -> Self {
        Self { from: 0.0, span: 1.0, down: 0.0 }
    }
}

struct Band {
    title: String,
    blocks: Vec<Block>,
}

struct Block {
    name: ScopeName,
    row: u16,
    /// In milliseconds since the frame began.
    start: f64,
    length: Duration,
    own: Duration,
}

/// One hue for each crate, so that neighbours that belong together look it.
pub fn color(name: ScopeName) -> Color32 {
    if name.kind() == Kind::Schedule {
        return Color32::from_rgb(124, 132, 160);
    }
    let hash = |text: &str| {
        text.bytes().fold(7_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    };
    let share = |text| (hash(text) >> 8 & 255) as f32 / 255.0;
    let path = name.path();
    Hsva::new(share(path.split("::").next().unwrap_or(path)), 0.66, 0.62 + 0.3 * share(path), 1.0).into()
}

fn bands(frame: &FrameRecord) -> Vec<Band> {
    let since_start = |time| millis(time) - millis(frame.start);
    let mut bands: Vec<_> = (frame.scopes.chunk_by(|a, b| a.thread == b.thread))
        .map(|scopes| {
            let top = scopes.iter().map(|scope| scope.depth).min().unwrap_or(0);
            let blocks = scopes.iter().map(|scope| Block {
                name: scope.name,
                row: scope.depth - top,
                start: since_start(scope.start()),
                length: scope.length(),
                own: scope.own(),
            });
            Band { title: recording::thread_name(scopes[0].thread), blocks: blocks.collect() }
        })
        .collect();
    // Workers last. Their names start with a capital.
    bands.sort_by_key(|band| (band.title != "main", band.title.starts_with(char::is_uppercase)));
    if let Some(gpu) = &frame.gpu {
        let blocks = gpu.laid_out().map(|(pass, start, length)| Block {
            name: ScopeName::new(Kind::Span, pass),
            row: 0,
            start: since_start(start),
            length,
            own: length,
        });
        bands.insert(
            0,
            Band { title: "GPU, from when it was handed the frame".into(), blocks: blocks.collect() },
        );
    }
    bands
}

/// Blocks that `matches` refuses are dimmed.
pub fn show(
    ui: &mut Ui,
    height: f32,
    frame: &FrameRecord,
    zoom: &mut Zoom,
    matches: impl Fn(ScopeName) -> bool,
) {
    let (response, painter) = widgets::chart(ui, height, Sense::click_and_drag());
    let rect = response.rect;
    let bands = bands(frame);
    let ends = bands.iter().flat_map(|band| &band.blocks).map(|block| block.start + millis(block.length));
    let whole = ends.fold(millis(frame.total), f64::max).max(1e-3);

    if let Some(pointer) = response.hover_pos() {
        // Taking the wheel's motion keeps the panel from scrolling too.
        let (wheel, pinch) =
            ui.input_mut(|input| (std::mem::take(&mut input.smooth_scroll_delta).y, input.zoom_delta()));
        let span = (zoom.span / f64::from(pinch * (wheel / 120.0).exp())).clamp(DEEPEST_ZOOM, 1.0);
        zoom.from += f64::from((pointer.x - rect.left()) / rect.width()) * (zoom.span - span);
        zoom.span = span;
    }
    zoom.from -= f64::from(response.drag_delta().x / rect.width()) * zoom.span;
    zoom.from = zoom.from.clamp(0.0, 1.0 - zoom.span);
    zoom.down -= response.drag_delta().y;
    let (from, span) = (zoom.from * whole, zoom.span * whole);
    let x = |time: f64| rect.left() + rect.width() * ((time - from) / span).clamp(-0.1, 1.1) as f32;

    let step = widgets::round_up(span * f64::from(70.0 / rect.width()));
    for mark in (from / step).ceil() as u32..=((from + span) / step) as u32 {
        let (time, decimals) = (f64::from(mark) * step, (-step.log10()).ceil().max(0.0) as usize);
        painter.vline(x(time), rect.y_range(), (1.0, LINE));
        painter.text(
            pos2(x(time) + 3.0, rect.top()),
            Align2::LEFT_TOP,
            format!("{time:.decimals$} ms"),
            SMALL,
            FAINT,
        );
    }

    let painter = painter.with_clip_rect(rect.with_min_y(rect.top() + RULER));
    let (mut mesh, mut labels, mut pointed) = (Mesh::default(), Vec::new(), None);
    let mut top = rect.top() + RULER - zoom.down;
    for band in &bands {
        painter.text(pos2(rect.left() + 3.0, top + 1.0), Align2::LEFT_TOP, &band.title, SMALL, TEXT);
        top += ROW + 2.0;
        let mut rows = 1;
        for block in &band.blocks {
            let y = top + ROW * f32::from(block.row);
            let place = Rect::from_x_y_ranges(
                x(block.start)..=x(block.start + millis(block.length)),
                y..=y + ROW - 1.0,
            );
            // Most scopes are far narrower than a pixel.
            if place.width() < 0.5 || !rect.x_range().intersects(place.x_range()) {
                continue;
            }
            rows = rows.max(block.row + 1);
            let place = place.with_max_x((place.right() - 1.0).max(place.left() + 1.0));
            mesh.add_colored_rect(place, if matches(block.name) { color(block.name) } else { LINE });
            labels
                .extend((place.width() >= NARROWEST_LABELLED).then_some((place.intersect(rect), block.name)));
            pointed =
                response.hover_pos().filter(|&at| place.expand(0.5).contains(at)).map(|_| block).or(pointed);
        }
        top += ROW * f32::from(rows);
    }
    zoom.down = zoom.down.clamp(0.0, (top + zoom.down - rect.bottom()).max(0.0));
    painter.add(mesh);
    for (place, name) in labels.into_iter().filter(|(place, _)| place.is_positive()) {
        let color = if matches(name) { WELL } else { FAINT };
        painter.with_clip_rect(place).text(
            place.left_center() + vec2(2.0, 0.0),
            Align2::LEFT_CENTER,
            name,
            SMALL,
            color,
        );
    }

    if response.double_clicked() {
        *zoom = Zoom::default();
    } else if let Some(block) = pointed {
        if response.clicked() {
            let span = (1.1 * millis(block.length) / whole).clamp(DEEPEST_ZOOM, 1.0);
            *zoom = Zoom { from: block.start / whole - span / 22.0, span, ..*zoom };
        }
        response.on_hover_ui_at_pointer(|ui| {
            ui.strong(block.name.to_string());
            ui.monospace(format!(
                "{} in all, {} itself",
                widgets::time(block.length),
                widgets::time(block.own)
            ));
            widgets::hint(ui, block.name.path());
        });
    }
}
