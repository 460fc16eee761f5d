//! The panels that every app gets.

mod comparison;
mod exports;
mod flame;
mod frames;
mod spikes;
mod timeline;

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::{DebugWindow, ExportFolder, FrameLog, FrameRecord, Moment};
pub use comparison::{show_outcome, show_worth};
pub(crate) use frames::strip;

const TIMELINE: &str = "Timeline";

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Inspection>().init_resource::<ExportFolder>().add_message::<Revisit>();
    DebugWindow::add_panel(app, "Frames", frames::panel);
    DebugWindow::add_panel(app, "Frames", exports::panel);
    DebugWindow::add_panel(app, TIMELINE, timeline::panel);
    DebugWindow::add_panel(app, "Spikes", spikes::panel);
}

/// Asks the app to take its simulation back to a moment of the present run.
#[derive(Message, Clone, Copy, Debug)]
pub struct Revisit(pub Moment);

/// What the panels are looking at. Recording goes on while they are paused.
#[derive(Resource, Default)]
pub(crate) struct Inspection {
    paused: Option<VecDeque<FrameRecord>>,
    /// The frame in the Timeline.
    chosen: Option<FrameRecord>,
}

impl Inspection {
    fn frames<'a>(&'a self, log: &'a FrameLog) -> &'a VecDeque<FrameRecord> {
        self.paused.as_ref().unwrap_or(log.frames())
    }

    fn inspect(&mut self, frame: FrameRecord, log: &FrameLog, window: &mut DebugWindow) {
        self.paused.get_or_insert_with(|| log.frames().clone());
        self.chosen = Some(frame);
        window.go_to(TIMELINE);
    }

    fn pause_button(&mut self, ui: &mut bevy_egui::egui::Ui, log: &FrameLog) {
        let paused = self.paused.is_some();
        let button = bevy_egui::egui::Button::new(if paused { "Resume" } else { "Pause" }).selected(paused);
        if ui
            .add_sized([64.0, 20.0], button)
            .on_hover_text("Holds the charts still. The app goes on.")
            .clicked()
        {
            self.paused = (!paused).then(|| log.frames().clone());
        }
    }
}
