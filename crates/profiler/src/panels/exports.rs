//! The buttons that save the frames in the graph.

use std::path::PathBuf;
use std::time::SystemTime;

use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{IoTaskPool, Task};
use bevy_egui::egui::Ui;

use super::Inspection;
use crate::{ExportFolder, Format, FrameLog, widgets};

#[derive(Default)]
pub struct Export {
    path: PathBuf,
    saving: Option<Task<std::io::Result<()>>>,
    result: Option<std::io::Result<()>>,
}

pub fn panel(
    InMut(ui): InMut<Ui>,
    log: Res<FrameLog>,
    inspection: Res<Inspection>,
    folder: Res<ExportFolder>,
    mut export: Local<Export>,
) {
    if let Some(result) = export.saving.as_mut().and_then(check_ready) {
        (export.saving, export.result) = (None, Some(result));
    }
    ui.horizontal(|ui| {
        if export.saving.is_some() {
            ui.disable();
        }
        for (format, label, extension) in
            [(Format::Trace, "Save trace for Perfetto", "json"), (Format::Csv, "Save CSV", "csv")]
        {
            if ui.button(label).clicked() {
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
                let (folder, path) = (folder.0.clone(), folder.0.join(format!("frames-{now}.{extension}")));
                let frames = Vec::from(inspection.frames(&log).clone());
                let parts: Vec<_> = log.parts().map(|(part, name, _)| (part, name)).collect();
                (export.path, export.result) = (path.clone(), None);
                export.saving = Some(IoTaskPool::get().spawn(async move {
                    std::fs::create_dir_all(folder)?;
                    format.save(&path, &frames, &parts)
                }));
            }
        }
    });
    match &export.result {
        Some(Ok(())) => widgets::verdict(ui, true, format_args!("Saved {}", export.path.display())),
        Some(Err(error)) => widgets::verdict(ui, false, format_args!("{}: {error}", export.path.display())),
        None => {}
    }
}
