//! The Frames panel: a stacked bar for each recent frame.

use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::egui::{Color32, RichText, Ui};
use egui_plot::{Bar, BarChart, HLine, Plot, PlotBounds};

use crate::frame_log::{FRAMES_KEPT, FrameLog, FrameRecord, percentile};

const RENDERING: Color32 = Color32::from_rgb(86, 156, 240);

/// A frame at 60 Hz, in milliseconds.
const BUDGET: f64 = 1e3 / 60.0;

pub fn panel(InMut(ui): InMut<Ui>, log: Res<FrameLog>) {
    let times = |of: &dyn Fn(&FrameRecord) -> Duration| log.frames().iter().map(of).collect::<Vec<_>>();
    let mut layers: Vec<_> =
        log.spans().map(|(id, span)| (span.name, span.color, times(&|f| f.span(id)))).collect();
    layers.push(("rendering", RENDERING, times(&FrameRecord::rendering)));

    let [p50, p99] = [50, 99].map(|percent| percentile(times(&|frame| frame.total), percent));
    ui.monospace(format!("{:5.0} fps   p50 {p50:5.1} ms   p99 {p99:5.1} ms", 1e3 / p50.max(1e-3)));

    let mut tops = vec![0.0; log.frames().len()];
    let first = FRAMES_KEPT - tops.len();
    let charts: Vec<_> = layers
        .iter()
        .map(|(name, color, times)| {
            let bars = times.iter().zip(&mut tops).enumerate().map(|(frame, (time, top))| {
                let height = time.as_secs_f64() * 1e3;
                let base = std::mem::replace(top, *top + height);
                Bar::new((first + frame) as f64, height)
                    .base_offset(base)
                    .width(1.0)
                    .fill(*color)
                    .stroke((0.0, *color))
            });
            BarChart::new(*name, bars.collect()).allow_hover(false)
        })
        .collect();
    // One long frame, such as a level's first, must not flatten the rest.
    let height = 1.3 * percentile(tops.iter().map(|&top| Duration::from_secs_f64(top / 1e3)), 97).max(BUDGET);
    Plot::new("frames")
        .height(96.0)
        .show_axes([false, true])
        .show_grid([false, true])
        .y_axis_min_width(24.0)
        .show_x(false)
        .show_y(false)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show(ui, |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max([0.0, 0.0], [FRAMES_KEPT as f64, height]));
            charts.into_iter().for_each(|chart| plot.bar_chart(chart));
            plot.hline(HLine::new("60 Hz", BUDGET).color(Color32::WHITE));
        });

    ui.horizontal_wrapped(|ui| {
        for (name, color, times) in &layers {
            let mean = times.iter().sum::<Duration>().as_secs_f64() * 1e3 / times.len().max(1) as f64;
            ui.label(RichText::new(format!("{name} {mean:.2} ms")).color(*color))
                .on_hover_text("The mean for a frame");
        }
    });
}
