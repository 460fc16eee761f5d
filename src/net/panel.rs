//! The Network panel: how the link is doing, and ways to make it worse.

use std::collections::VecDeque;
use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Sense, Ui};
use tiltlab_net::{MAX_INPUT_DELAY, Match, NetDiagnostics, Options, PREDICTION_WINDOW, Peer};
use tiltlab_profiler::{Comparison, DebugWindow, widgets};

use super::{Online, screens};

const SAMPLE_PERIOD: Duration = Duration::from_millis(100);
/// Twenty seconds.
const SAMPLES: usize = 200;
/// Bandwidth is a mean over this many samples, since one holds only a few datagrams.
const RATE_SAMPLES: usize = 10;
const GRAPH_HEIGHT: f32 = 54.0;
const SECOND_LINE: Color32 = Color32::from_rgb(110, 170, 255);

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, "Network", panel);
}

#[derive(Default)]
pub struct History {
    samples: VecDeque<Sample>,
    /// The deepest rollback since the last sample.
    depth: u32,
}

struct Sample {
    time: Duration,
    link: NetDiagnostics,
    depth: u32,
}

impl History {
    /// Call it after each update.
    pub fn note(&mut self, time: Duration, peer: &Peer) {
        self.depth = self.depth.max(peer.playing().map_or(0, |playing| playing.diagnostics().depth));
        if self.samples.back().is_none_or(|last| time >= last.time + SAMPLE_PERIOD) {
            self.samples.push_back(Sample {
                time,
                link: peer.diagnostics(),
                depth: std::mem::take(&mut self.depth),
            });
            self.samples.drain(..self.samples.len().saturating_sub(SAMPLES + RATE_SAMPLES));
        }
    }

    fn line(&self, value: impl Fn(&Sample) -> f32) -> Vec<f32> {
        self.samples.iter().map(value).collect()
    }

    /// In kB a second.
    fn rate(&self, total: impl Fn(&NetDiagnostics) -> u64) -> Vec<f32> {
        let pairs = self.samples.iter().zip(self.samples.iter().skip(RATE_SAMPLES));
        pairs
            .map(|(from, to)| {
                (total(&to.link) - total(&from.link)) as f32 / 1e3 / (to.time - from.time).as_secs_f32()
            })
            .collect()
    }
}

fn panel(
    InMut(ui): InMut<Ui>,
    mut commands: Commands,
    online: Option<ResMut<Online>>,
    comparison: Res<Comparison>,
) {
    let Some(mut online) = online else {
        if widgets::main_button(ui, "Spar with bots on this level").clicked() && !comparison.is_running() {
            commands.queue(screens::spar);
        }
        return widgets::hint(
            ui,
            "No socket is open. Sparring starts a networked match on this machine, with each bot a peer of its own.",
        );
    };
    let history = &online.history;
    graph(ui, "Ping", "ms", 50.0, &[history.line(|sample| sample.link.ping.as_secs_f32() * 1e3)]);
    graph(ui, "Loss, inward", "%", 10.0, &[history.line(|sample| sample.link.loss * 100.0)]);
    let rates = [history.rate(|link| link.sent.bytes), history.rate(|link| link.received.bytes)];
    graph(ui, "Sent and received", "kB/s", 10.0, &rates);
    graph(
        ui,
        "Rollback depth",
        "ticks",
        PREDICTION_WINDOW as f32,
        &[history.line(|sample| sample.depth as f32)],
    );
    if let Some(playing) = online.peer.playing() {
        facts(ui, playing);
    }

    widgets::heading(ui, "Added to this machine's link");
    sliders(ui, online.peer.options());
    if online.peer.is_host() {
        let guests = if online.is_sparring() { "bots" } else { "guests" };
        widgets::hint(
            ui,
            format!(
                "As you are the host, this affects all the {guests}. Ping and loss are the worst of theirs."
            ),
        );
    }
}

fn facts(ui: &mut Ui, playing: &Match) {
    let ((agreed, hash), counts) = (playing.agreed(), playing.diagnostics());
    let stalled = 100.0 * counts.stalls as f32 / counts.updates.max(1) as f32;
    let rows = [
        ("last agreed hash", format!("{hash} at tick {agreed}")),
        ("tick", format!("{} predicted, {} confirmed", playing.tick(), playing.confirmed_tick())),
        ("rollbacks", widgets::count(counts.rollbacks.into())),
        ("stalls", format!("{} ({stalled:.1}% of ticks)", widgets::count(counts.stalls.into()))),
    ];
    widgets::facts(ui, "match", rows);
}

fn sliders(ui: &mut Ui, Options { conditions, input_delay, .. }: &mut Options) {
    ui.spacing_mut().slider_width = 180.0;
    for (time, most, label) in [
        (&mut conditions.latency, 500, "latency, there and back"),
        (&mut conditions.jitter, 100, "jitter, early or late"),
    ] {
        let mut millis = time.as_millis() as u64;
        ui.add(egui::Slider::new(&mut millis, 0..=most).suffix(" ms").text(label));
        *time = Duration::from_millis(millis);
    }
    let mut percent = (conditions.loss * 100.0).round() as u8;
    ui.add(egui::Slider::new(&mut percent, 0..=50).suffix(" %").text("loss, each way"));
    conditions.loss = f32::from(percent) / 100.0;
    ui.add(egui::Slider::new(input_delay, 0..=MAX_INPUT_DELAY).suffix(" ticks").text("input delay"));
}

/// One or two lines, the newest at the right. The top is at least `least`, and doubles as the values need.
fn graph(ui: &mut Ui, title: &str, unit: &str, least: f32, lines: &[Vec<f32>]) {
    let (well, painter) = ui.allocate_painter(egui::vec2(ui.available_width(), GRAPH_HEIGHT), Sense::hover());
    painter.rect_filled(well.rect, 3.0, widgets::WELL);
    let highest = lines.iter().flatten().copied().fold(least, f32::max);
    let top = least * (highest / least).log2().ceil().exp2();
    let (inner, font) = (well.rect.shrink(4.0), FontId::proportional(12.0));
    let mut caption = painter.text(inner.left_top(), Align2::LEFT_TOP, title, font.clone(), widgets::TEXT);
    painter.text(
        inner.right_top(),
        Align2::RIGHT_TOP,
        format!("0 to {top} {unit}"),
        font.clone(),
        widgets::FAINT,
    );
    let plot = inner.with_min_y(caption.bottom());
    for (line, color) in lines.iter().zip([widgets::GOOD, SECOND_LINE]) {
        let points = line.iter().rev().take(SAMPLES).enumerate();
        let points = points
            .map(|(age, value)| plot.lerp_inside([1.0 - age as f32 / SAMPLES as f32, 1.0 - value / top]));
        painter.line(points.collect(), (1.2, color));
        let latest = format!("  {:.0} {unit}", line.last().unwrap_or(&0.0));
        caption = painter.text(caption.right_top(), Align2::LEFT_TOP, latest, font.clone(), color);
    }
}
