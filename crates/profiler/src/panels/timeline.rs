//! The Timeline panel: one frame as a flame chart and as a table.

use std::cmp::Reverse;
use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};

use super::Inspection;
use super::flame::{self, Zoom};
use crate::widgets::{self, FAINT, ROW_HEIGHT};
use crate::{FrameLog, FrameRecord, GPU_LAG, Part, ScopeName, Usage};

/// Until it is paused, it shows a new frame this often: long enough to read one.
const REFRESH: Duration = Duration::from_millis(700);

/// In points.
const TALLEST_CHART: f32 = 380.0;
const WIDEST_TABLE: f32 = 680.0;
const COLUMN_WIDTH: f32 = 66.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Column {
    #[default]
    Own,
    Total,
    Calls,
}

const COLUMNS: [(Column, &str); 3] =
    [(Column::Own, "self"), (Column::Total, "total"), (Column::Calls, "calls")];

#[derive(Default)]
pub struct State {
    zoom: Zoom,
    sorted_by: Column,
    search: String,
    /// The frame that `rows` are of.
    tabled: u64,
    rows: Vec<Row>,
}

struct Row {
    label: String,
    /// `None` for a GPU pass.
    name: Option<ScopeName>,
    usage: Usage,
}

pub fn panel(
    InMut(ui): InMut<Ui>,
    log: Res<FrameLog>,
    mut inspection: ResMut<Inspection>,
    mut state: Local<State>,
) {
    let newest = inspection.frames(&log).iter().rev().nth(GPU_LAG as usize);
    let is_due = |newest: &&FrameRecord| {
        inspection
            .chosen
            .as_ref()
            .is_none_or(|shown| inspection.paused.is_none() && newest.start > shown.start + REFRESH)
    };
    if let Some(newest) = newest.filter(is_due) {
        inspection.chosen = Some(newest.clone());
    }
    let Some(frame) = inspection.chosen.clone() else { return };
    ui.horizontal(|ui| {
        inspection.pause_button(ui, &log);
        let tick = frame.moment.map(|moment| format!(", tick {}", moment.tick)).unwrap_or_default();
        ui.label(format!("Frame {}{tick}: {}", frame.number, widgets::time(frame.total)));
        ui.add(
            egui::TextEdit::singleline(&mut state.search).hint_text("Search").desired_width(f32::INFINITY),
        );
    });
    if frame.scopes.is_empty() {
        return widgets::hint(
            ui,
            "No scopes were recorded. The app needs Bevy's `trace` feature and the profiler's subscriber.",
        );
    }
    let search = state.search.trim().to_lowercase();
    let found = |text: &str| search.is_empty() || text.to_lowercase().contains(&search);
    let height = (0.42 * ui.ctx().content_rect().height()).round().min(TALLEST_CHART);
    flame::show(ui, height, &frame, &mut state.zoom, |name| found(name.path()));
    widgets::hint(ui, "Scroll or click to zoom, drag to pan, double-click to see it all.");

    if state.tabled != frame.number {
        (state.tabled, state.rows) = (frame.number, rows(&frame, &log));
    }
    ui.scope(|ui| table(ui, &mut state, &log, found));
}

fn rows(frame: &FrameRecord, log: &FrameLog) -> Vec<Row> {
    let scopes = frame.usage().into_iter().map(|(name, usage)| Row {
        label: log.parts.label(name),
        name: Some(name),
        usage,
    });
    let mut passes = std::collections::BTreeMap::<_, Usage>::new();
    for &(pass, time) in frame.gpu.iter().flat_map(|gpu| &gpu.passes) {
        let usage = passes.entry(pass).or_default();
        *usage = Usage { own: usage.own + time, total: usage.total + time, calls: usage.calls + 1 };
    }
    scopes
        .chain(passes.into_iter().map(|(pass, usage)| Row {
            label: format!("GPU: {pass}"),
            name: None,
            usage,
        }))
        .collect()
}

fn table(ui: &mut Ui, state: &mut State, log: &FrameLog, found: impl Fn(&str) -> bool) {
    ui.set_max_width(ui.available_width().min(WIDEST_TABLE));
    ui.spacing_mut().item_spacing.y = 0.0;
    // The rows' scroll bar floats, so that they line up with the titles.
    ui.spacing_mut().scroll = egui::style::ScrollStyle::floating();
    let titles =
        COLUMNS.map(|(column, title)| format!("{}{title}", if column == state.sorted_by { "⏷" } else { "" }));
    let (_, cells) = widgets::row(ui, FAINT, "Systems, scopes and passes", &titles, COLUMN_WIDTH);
    for (cell, (column, title)) in cells.into_iter().zip(COLUMNS) {
        if ui.interact(cell, ui.id().with(title), Sense::click()).on_hover_text("Sort by this").clicked() {
            state.sorted_by = column;
        }
    }
    state.rows.sort_by_key(|Row { usage, .. }| {
        Reverse(match state.sorted_by {
            Column::Own => usage.own.as_nanos(),
            Column::Total => usage.total.as_nanos(),
            Column::Calls => usage.calls.into(),
        })
    });
    let rows: Vec<_> =
        state.rows.iter().filter(|row| found(row.name.map_or(&row.label, |name| name.path()))).collect();
    let gpu = log.parts().find(|&(part, ..)| part == Part::Gpu).map_or(FAINT, |(.., color)| color);
    let height = (ui.clip_rect().bottom() - ui.cursor().top() - 8.0).max(ui.available_height() - 2.0);
    egui::ScrollArea::vertical().max_height(height).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, showing| {
        for Row { label, name, usage } in &rows[showing] {
            let figures = [widgets::time(usage.own), widgets::time(usage.total), usage.calls.to_string()];
            let (response, _) =
                widgets::row(ui, name.map_or(gpu, flame::color), label, &figures, COLUMN_WIDTH);
            if let Some(name) = name {
                response.on_hover_text(name.path());
            }
        }
    });
}
