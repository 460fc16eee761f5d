//! The Frames panel: a stacked bar for each recent frame, and how their times are spread.

use std::collections::VecDeque;
use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Mesh, Rect, RichText, Sense, Ui, pos2, vec2};

use super::Inspection;
use crate::frame::millis;
use crate::frame_log::FRAMES_KEPT;
use crate::widgets::{self, FAINT, GOOD, LINE, SMALL, TEXT, WARNING, milliseconds};
use crate::{DebugWindow, FrameLog, FrameRecord, percentile};

const PERCENTILES: [(&str, usize); 4] = [("p50", 50), ("p95", 95), ("p99", 99), ("worst", 100)];

const BINS: usize = 48;

/// A frame that vsync paces is within this many budgets.
const SLACK: f32 = 1.05;

pub fn panel(
    InMut(ui): InMut<Ui>,
    log: Res<FrameLog>,
    mut inspection: ResMut<Inspection>,
    mut window: ResMut<DebugWindow>,
) {
    ui.horizontal(|ui| {
        inspection.pause_button(ui, &log);
        widgets::hint(ui, "Click a frame to see it in the Timeline.");
    });
    let height = (0.21 * ui.ctx().content_rect().height()).round();
    if let Some(frame) = graph(ui, height, &log, &inspection, true) {
        inspection.inspect(frame, &log, &mut window);
    }
    let frames = inspection.frames(&log);
    ui.scope(|ui| table(ui, &log, frames));
    widgets::hint(ui, "White is the whole frame. Parts run side by side, so a bar can pass it.");
    widgets::heading(ui, &format!("The last {} frames", frames.len()));
    histogram(ui, frames, log.budget);
}

/// The graph in brief, for above the other tabs.
pub fn strip(
    InMut(ui): InMut<Ui>,
    log: Res<FrameLog>,
    mut inspection: ResMut<Inspection>,
    mut window: ResMut<DebugWindow>,
) {
    if let Some(frame) = graph(ui, 34.0, &log, &inspection, false) {
        inspection.inspect(frame, &log, &mut window);
    }
}

fn color_against(budget: Duration, time: Duration) -> Color32 {
    let color = if time <= budget.mul_f32(SLACK) { GOOD } else { WARNING };
    color.lerp_to_gamma(widgets::WELL, 0.35)
}

/// Returns the frame that was clicked. Bars go in one plain mesh, which a software renderer draws cheaply.
fn graph(
    ui: &mut Ui,
    height: f32,
    log: &FrameLog,
    inspection: &Inspection,
    stacked: bool,
) -> Option<FrameRecord> {
    let frames = inspection.frames(log);
    let (response, painter) = widgets::chart(ui, height, Sense::click());
    let rect = response.rect;
    let parts = |frame: &'_ FrameRecord| -> Vec<_> {
        log.parts().filter_map(|(part, _, color)| Some((frame.part(part)?, color))).collect()
    };
    let tallness = |frame: &FrameRecord| match stacked {
        true => frame.total.max(parts(frame).iter().map(|&(time, _)| time).sum()),
        false => frame.total,
    };
    // One long frame, such as a level's first, must not flatten the rest.
    let top = 1.3 * percentile(frames.iter().map(tallness), 95).max(millis(log.budget));
    let y = |time: f64| rect.bottom() - rect.height() * (time / top).min(1.0) as f32;
    let width = rect.width() / frames.len().max(FRAMES_KEPT / 4) as f32;
    let left = |index: usize| rect.right() - width * (frames.len() - index) as f32;
    let bar = |index, from: f32, to: f32| Rect::from_x_y_ranges(left(index)..=left(index) + width, to..=from);

    let mut mesh = Mesh::default();
    for (index, frame) in frames.iter().enumerate() {
        let whole = y(millis(frame.total));
        if !stacked {
            mesh.add_colored_rect(bar(index, rect.bottom(), whole), color_against(log.budget, frame.total));
            continue;
        }
        let (mut sum, mut base) = (0.0, rect.bottom());
        for (time, color) in parts(frame) {
            sum += millis(time);
            if base - y(sum) >= 0.5 {
                mesh.add_colored_rect(bar(index, std::mem::replace(&mut base, y(sum)), y(sum)), color);
            }
        }
        mesh.add_colored_rect(bar(index, whole + 1.5, whole), Color32::WHITE);
    }
    painter.add(mesh);

    let label = |at, anchor: Align2, text: String, color| {
        let galley = painter.layout_no_wrap(text, SMALL, color);
        let place = anchor.anchor_size(at, galley.size());
        painter.rect_filled(place.expand2(vec2(3.0, 0.0)), 0.0, widgets::WELL);
        painter.galley(place.min, galley, color);
    };
    let budget = y(millis(log.budget));
    painter.hline(rect.x_range(), budget, (1.0, if stacked { GOOD } else { FAINT }));
    if stacked {
        let text = format!("budget {}", widgets::time(log.budget));
        label(pos2(rect.left() + 3.0, budget - 1.0), Align2::LEFT_BOTTOM, text, GOOD);
    }
    let scale = if inspection.paused.is_some() { "paused".into() } else { milliseconds(top) };
    label(rect.left_top() + vec2(3.0, 0.0), Align2::LEFT_TOP, scale, FAINT);

    let chosen = inspection.chosen.as_ref().filter(|_| inspection.paused.is_some());
    let chosen = chosen.and_then(|chosen| frames.iter().position(|frame| frame.number == chosen.number));
    let pointed = response.hover_pos().or(response.interact_pointer_pos());
    let pointed = pointed.and_then(|at| (0..frames.len()).rfind(|&index| left(index) <= at.x));
    for index in chosen.into_iter().chain(pointed) {
        painter.vline(left(index) + width / 2.0, rect.y_range(), (1.5, Color32::WHITE));
    }
    let (frame, clicked) = (&frames[pointed?], response.clicked());
    response.on_hover_ui_at_pointer(|ui| {
        let parts = log.parts().filter_map(|(part, name, _)| Some((name, widgets::time(frame.part(part)?))));
        widgets::facts(ui, "frame", [("whole frame", widgets::time(frame.total))].into_iter().chain(parts));
    });
    clicked.then(|| frame.clone())
}

fn table(ui: &mut Ui, log: &FrameLog, frames: &VecDeque<FrameRecord>) {
    ui.spacing_mut().item_spacing.y = 0.0;
    widgets::row(ui, FAINT, "", &PERCENTILES.map(|(title, _)| title), 70.0);
    let mut row = |color, name, times: Vec<Duration>| {
        match times.is_empty() {
            true => widgets::row(ui, color, name, &["unavailable"], 140.0),
            false => widgets::row(
                ui,
                color,
                name,
                &PERCENTILES.map(|(_, percent)| milliseconds(percentile(times.iter().copied(), percent))),
                70.0,
            ),
        };
    };
    row(Color32::WHITE, "whole frame", frames.iter().map(|frame| frame.total).collect());
    for (part, name, color) in log.parts().collect::<Vec<_>>().into_iter().rev() {
        row(color, name, frames.iter().filter_map(|frame| frame.part(part)).collect());
    }
}

fn histogram(ui: &mut Ui, frames: &VecDeque<FrameRecord>, budget: Duration) {
    let range = widgets::round_up(percentile(frames.iter().map(|frame| frame.total), 99).max(millis(budget)));
    let mut bins = [0_u16; BINS];
    for frame in frames {
        bins[((millis(frame.total) / range * BINS as f64) as usize).min(BINS - 1)] += 1;
    }
    let (response, painter) = widgets::chart(ui, 74.0, Sense::hover());
    let plot = response.rect.with_max_y(response.rect.bottom() - 14.0);
    let (most, width) = (f32::from(bins.into_iter().max().unwrap_or(1)), plot.width() / BINS as f32);
    let time_at = |bin: usize| range * bin as f64 / BINS as f64;
    let mut mesh = Mesh::default();
    for (bin, &count) in bins.iter().enumerate().filter(|&(_, &count)| count > 0) {
        let size = vec2(width - 1.0, (f32::from(count) / most * (plot.height() - 4.0)).max(2.0));
        let bar = Align2::LEFT_BOTTOM.anchor_size(plot.left_bottom() + vec2(bin as f32 * width, 0.0), size);
        mesh.add_colored_rect(bar, color_against(budget, Duration::from_secs_f64(time_at(bin) / 1e3)));
    }
    painter.add(mesh);
    painter.hline(plot.x_range(), plot.bottom(), (1.0, LINE));
    painter.vline(plot.left() + plot.width() * (millis(budget) / range) as f32, plot.y_range(), (1.0, GOOD));
    for (share, anchor) in [(0.0, Align2::LEFT_TOP), (0.5, Align2::CENTER_TOP), (1.0, Align2::RIGHT_TOP)] {
        let text = format!(
            "{}{}",
            milliseconds(range * f64::from(share)),
            if share == 1.0 { " and over" } else { "" }
        );
        painter.text(plot.lerp_inside(egui::vec2(share, 1.0)), anchor, text, SMALL, FAINT);
    }
    if let Some(at) = response.hover_pos() {
        let bin = (((at.x - plot.left()) / width) as usize).min(BINS - 1);
        let text = format!("{} frames from {}", bins[bin], milliseconds(time_at(bin)));
        response.on_hover_text_at_pointer(RichText::new(text).color(TEXT));
    }
}
