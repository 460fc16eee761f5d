//! Frames as files: a trace in Chrome's format, which Perfetto opens, and a table with a row for each frame.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::frame::millis;
use crate::{FrameRecord, Part, recording};

/// The tracks of a trace. Threads follow them.
const FRAME_TRACK: u32 = 1;
const GPU_TRACK: u32 = 2;
const FIRST_THREAD_TRACK: u32 = 3;

/// Taken off each slice, so that rounding in a reader can't make it overlap the next.
const SEAM: Duration = Duration::from_nanos(2);

/// Where the window's exports go. By default, the current folder.
#[derive(Resource, Default)]
pub struct ExportFolder(pub PathBuf);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Trace,
    Csv,
}

impl Format {
    /// Replaces the file whole, or not at all. `parts` are the table's columns.
    pub fn save(self, path: &Path, frames: &[FrameRecord], parts: &[(Part, &str)]) -> io::Result<()> {
        let mut file = BufWriter::new(Self::draft(path)?);
        match self {
            Self::Trace => write_trace(&mut file, frames)?,
            Self::Csv => write_csv(&mut file, frames, parts)?,
        }
        file.into_inner()?.persist(path)?;
        Ok(())
    }

    /// Fails now if saving would fail later for want of a folder or of permission.
    pub fn check(path: &Path) -> io::Result<()> {
        if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { Self::draft(path).map(drop) }
    }

    fn draft(path: &Path) -> io::Result<tempfile::NamedTempFile> {
        // Made as any other file is, and not for its owner's eyes only.
        tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(path), |draft| std::fs::File::create_new(draft))
    }
}

/// A "complete" event. Times are in microseconds.
#[derive(Serialize)]
struct Slice<'a> {
    ph: char,
    pid: u32,
    tid: u32,
    name: &'a str,
    cat: &'a str,
    ts: f64,
    dur: f64,
}

pub fn write_trace(mut out: impl Write, frames: &[FrameRecord]) -> io::Result<()> {
    let metadata = |name, tid: u32, value: &str| json!({"ph": "M", "pid": 1, "tid": tid, "name": name, "args": {"name": value}});
    write!(
        out,
        "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{}",
        metadata("thread_name", FRAME_TRACK, "frames")
    )?;
    write!(out, ",\n{}", metadata("thread_name", GPU_TRACK, "GPU"))?;
    let track = |thread| FIRST_THREAD_TRACK + u32::from(thread);
    let threads: BTreeSet<_> =
        frames.iter().flat_map(|frame| frame.scopes.iter()).map(|scope| scope.thread).collect();
    for thread in threads {
        write!(out, ",\n{}", metadata("thread_name", track(thread), &recording::thread_name(thread)))?;
    }

    let mut slice = |tid, name: &str, cat: &str, start: Duration, length: Duration| -> io::Result<()> {
        let [ts, dur] = [start, length.saturating_sub(SEAM)].map(|time| time.as_nanos() as f64 / 1e3);
        out.write_all(b",\n")?;
        Ok(serde_json::to_writer(&mut out, &Slice { ph: 'X', pid: 1, tid, name, cat, ts, dur })?)
    };
    let mut gpu_free = Duration::ZERO;
    for frame in frames {
        slice(FRAME_TRACK, &format!("frame {}", frame.number), "frame", frame.start, frame.total)?;
        for scope in frame.scopes.iter() {
            slice(
                track(scope.thread),
                &scope.name.to_string(),
                scope.name.path(),
                scope.start(),
                scope.length(),
            )?;
        }
        // Slices on one track must not overlap, and the GPU finishes one frame before it starts another.
        for (pass, start, length) in frame.gpu.iter().flat_map(|gpu| gpu.laid_out()) {
            let start = start.max(gpu_free);
            slice(GPU_TRACK, pass, "GPU", start, length)?;
            gpu_free = start + length;
        }
    }
    out.write_all(b"\n]}\n")
}

/// Of a time in milliseconds, such as a part's.
pub fn column_name(name: &str) -> String {
    format!("{}_ms", name.to_lowercase().replace(' ', "_"))
}

/// What is unavailable is left empty.
pub fn write_csv(out: impl Write, frames: &[FrameRecord], parts: &[(Part, &str)]) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let columns = ["start", "total", "idle"].into_iter().chain(parts.iter().map(|&(_, name)| name));
    let columns = columns.map(column_name);
    table.write_record(["frame".into(), "tick".into()].into_iter().chain(columns))?;
    for frame in frames {
        let times = [frame.start - frames[0].start, frame.total, frame.idle].map(Some);
        let times = times.into_iter().chain(parts.iter().map(|&(part, _)| frame.part(part)));
        let times = times.map(|time| time.map(|time| format!("{:.4}", millis(time))).unwrap_or_default());
        let tick = frame.moment.map(|moment| moment.tick.to_string()).unwrap_or_default();
        table.write_record([frame.number.to_string(), tick].into_iter().chain(times))?;
    }
    table.flush()
}
