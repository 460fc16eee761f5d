//! The GPU's time, from timestamps written between Bevy's passes.
//!
//! `RenderDiagnosticsPlugin` would leave out shadow maps, not say which frame a time is from, and cost the same
//! with the window closed. Here a frame costs two timestamps until someone looks.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::upscaling::upscaling;
use bevy::core_pipeline::{Core2d, Core2dSystems, Core3d, Core3dSystems};
use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::pbr::{
    EARLY_SHADOW_PASS, LATE_SHADOW_PASS, early_prepass_build_indirect_parameters, per_view_shadow_pass,
    shared_shadow_pass,
};
use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue};
use bevy::render::{RenderApp, RenderStartup};
use bevy_egui::render::egui_pass;
use wgpu::{Buffer, BufferUsages, Features, QUERY_SIZE, QuerySet};

use crate::frame_log::turn_frame;
use crate::{DebugWindow, FrameLog, FrameStart, recording};

/// A frame's GPU times have normally arrived this many frames after it.
pub const GPU_LAG: u64 = 4;

/// The timestamps in a frame: enough for thirty cameras.
const MOST_MARKS: usize = 256;

/// The frames that may be waiting to be read back. Further ones go untimed.
const READBACKS: usize = 6;

pub(crate) fn plugin(app: &mut App) {
    let link = Link::default();
    app.insert_resource(link.clone()).add_systems(FrameStart, exchange_times.after(turn_frame));
    let Some(render) = app.get_sub_app_mut(RenderApp) else { return };
    render
        .insert_resource(link)
        .add_systems(RenderStartup, make_timer)
        .add_systems(
            RenderGraph,
            (
                begin_timing.in_set(RenderGraphSystems::Begin),
                end_timing.after(RenderGraphSystems::Render).before(RenderGraphSystems::Submit),
            ),
        )
        .add_systems(
            Core3d,
            (
                end_pass("preparing meshes")
                    .after(early_prepass_build_indirect_parameters)
                    .before(per_view_shadow_pass::<EARLY_SHADOW_PASS>)
                    .before(shared_shadow_pass::<EARLY_SHADOW_PASS>),
                end_pass("shadow maps and prepass")
                    .after(per_view_shadow_pass::<LATE_SHADOW_PASS>)
                    .after(shared_shadow_pass::<LATE_SHADOW_PASS>)
                    .after(Core3dSystems::Prepass)
                    .before(Core3dSystems::MainPass),
                end_pass("opaque pass").after(main_opaque_pass_3d).before(main_transparent_pass_3d),
                end_pass("transparent pass")
                    .after(Core3dSystems::MainPass)
                    .before(Core3dSystems::EarlyPostProcess),
                end_pass("post-processing and output").after(upscaling),
            ),
        )
        .add_systems(
            Core2d,
            (
                end_pass("2D and interface")
                    .after(Core2dSystems::PostProcess)
                    .after(egui_pass)
                    .before(upscaling),
                end_pass("post-processing and output").after(upscaling),
            ),
        );
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GpuTimes {
    /// When the CPU handed the frame over. The GPU has a clock of its own, and started no earlier than this.
    pub submitted: Duration,
    /// In order, camera after camera. With the window closed there is only one.
    pub passes: Vec<(&'static str, Duration)>,
}

impl GpuTimes {
    pub fn total(&self) -> Duration {
        self.passes.iter().map(|&(_, time)| time).sum()
    }

    /// Each pass with its start, as if the GPU had begun at once.
    pub(crate) fn laid_out(&self) -> impl Iterator<Item = (&'static str, Duration, Duration)> {
        self.passes.iter().scan(self.submitted, |start, &(name, length)| {
            Some((name, std::mem::replace(start, *start + length), length))
        })
    }
}

/// Shared by the main world, the render world and wgpu's callbacks.
#[derive(Resource, Clone, Default)]
struct Link(Arc<Mutex<Exchange>>);

#[derive(Default)]
struct Exchange {
    frame: u64,
    recording: bool,
    each_pass: bool,
    spare: Vec<Buffer>,
    /// The frame being encoded.
    timed: Option<Timed>,
    arrived: Vec<(u64, GpuTimes)>,
}

struct Timed {
    readback: Buffer,
    each_pass: bool,
    /// For each timestamp after the first, the pass that it ends.
    passes: Vec<&'static str>,
}

#[derive(Resource)]
struct Timer {
    marks: QuerySet,
    resolved: Buffer,
}

fn exchange_times(link: Res<Link>, mut log: ResMut<FrameLog>, window: Res<DebugWindow>) {
    let link = &mut *link.0.lock().unwrap();
    (link.frame, link.recording, link.each_pass) =
        (log.number(), log.recording, window.open || log.time_passes);
    for (frame, times) in link.arrived.extract_if(.., |(frame, _)| *frame < link.frame) {
        log.set_gpu_times(frame, times);
    }
}

fn make_timer(mut commands: Commands, device: Res<RenderDevice>, link: Res<Link>) {
    if !device.features().contains(Features::TIMESTAMP_QUERY | Features::TIMESTAMP_QUERY_INSIDE_ENCODERS) {
        return;
    }
    let (device, label, count) = (device.wgpu_device(), Some("profiler timestamps"), MOST_MARKS as u32);
    let size = u64::from(count * QUERY_SIZE);
    let buffer = |usage| {
        device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
    };
    link.0.lock().unwrap().spare =
        (0..READBACKS).map(|_| buffer(BufferUsages::COPY_DST | BufferUsages::MAP_READ)).collect();
    commands.insert_resource(Timer {
        marks: device.create_query_set(&wgpu::QuerySetDescriptor {
            label,
            ty: wgpu::QueryType::Timestamp,
            count,
        }),
        resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
    });
}

fn begin_timing(timer: If<Res<Timer>>, link: Res<Link>, mut context: RenderContext) {
    let mut link = link.0.lock().unwrap();
    if link.recording
        && let Some(readback) = link.spare.pop()
    {
        link.timed = Some(Timed { readback, each_pass: link.each_pass, passes: Vec::new() });
        context.command_encoder().write_timestamp(&timer.marks, 0);
    }
}

/// A system for a camera's schedule. The GPU's time since the last pass ended goes under this name.
pub fn end_pass(pass: &'static str) -> ScheduleConfigs<ScheduleSystem> {
    let mark = move |timer: If<Res<Timer>>, link: Res<Link>, mut context: RenderContext| {
        let timed = &mut link.0.lock().unwrap().timed;
        if let Some(timed) =
            timed.as_mut().filter(|timed| timed.each_pass && timed.passes.len() + 2 < MOST_MARKS)
        {
            timed.passes.push(pass);
            context.command_encoder().write_timestamp(&timer.marks, timed.passes.len() as u32);
        }
    };
    mark.into_configs()
}

fn end_timing(timer: If<Res<Timer>>, link: Res<Link>, queue: Res<RenderQueue>, mut context: RenderContext) {
    let (frame, timed) = {
        let mut link = link.0.lock().unwrap();
        (link.frame, link.timed.take())
    };
    let Some(Timed { readback, each_pass, mut passes }) = timed else { return };
    passes.push(if each_pass { "other passes" } else { "all passes" });
    let (encoder, last) = (context.command_encoder(), passes.len() as u32);
    encoder.write_timestamp(&timer.marks, last);
    encoder.resolve_query_set(&timer.marks, 0..last + 1, &timer.resolved, 0);
    encoder.copy_buffer_to_buffer(&timer.resolved, 0, &readback, 0, None);

    let (link, nanos_a_step, submitted) = (link.clone(), queue.get_timestamp_period(), recording::now());
    encoder.map_buffer_on_submit(&readback.clone(), wgpu::MapMode::Read, .., move |mapped| {
        if mapped.is_err() {
            return;
        }
        let stamps: Vec<_> =
            readback.get_mapped_range(..).as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect();
        readback.unmap();
        let lengths = stamps.windows(2).map(|pair| {
            Duration::from_nanos((pair[1].saturating_sub(pair[0]) as f64 * f64::from(nanos_a_step)) as u64)
        });
        let mut link = link.0.lock().unwrap();
        link.arrived.push((frame, GpuTimes { submitted, passes: passes.into_iter().zip(lengths).collect() }));
        link.spare.push(readback);
    });
}
