//! The Spikes panel.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Layout, RichText, Ui};

use super::{Inspection, Revisit};
use crate::widgets::{self, TEXT, WARNING};
use crate::{DebugWindow, FrameLog, Spikes};

pub fn panel(
    InMut(ui): InMut<Ui>,
    log: Res<FrameLog>,
    mut spikes: ResMut<Spikes>,
    mut inspection: ResMut<Inspection>,
    mut window: ResMut<DebugWindow>,
    mut revisits: MessageWriter<Revisit>,
) {
    ui.horizontal(|ui| {
        if ui.button("Clear").clicked() {
            spikes.restart(&log);
        }
        widgets::hint(ui, "The slowest frames, and what took longer than usual.");
    });
    if spikes.all().is_empty() {
        ui.label("No frame has stood out from those before it.");
    }
    for spike in spikes.all() {
        ui.separator();
        ui.horizontal(|ui| {
            ui.label(RichText::new(widgets::time(spike.frame.busy())).size(15.0).color(WARNING));
            ui.weak(format!("usually {}", widgets::time(spike.usual)));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(moment) = spike.frame.moment {
                    let same_run = log.moment.is_some_and(|now| now.run == moment.run);
                    let button =
                        ui.add_enabled(same_run, egui::Button::new(format!("Go to tick {}", moment.tick)));
                    if button.on_disabled_hover_text("That was in an earlier run").clicked() {
                        revisits.write(Revisit(moment));
                    }
                }
                if ui.button("Inspect").clicked() {
                    inspection.inspect(spike.frame.clone(), &log, &mut window);
                }
            });
        });
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for cause in &spike.causes {
                let figures = [widgets::time(cause.took), format!("was {}", widgets::time(cause.usual))];
                widgets::row(ui, TEXT, &log.parts.label(cause.name), &figures, 88.0)
                    .0
                    .on_hover_text(cause.name.path());
            }
            if spike.causes.is_empty() {
                widgets::hint(ui, "No one system explains it. The machine may have been busy.");
            }
        });
    }
}
