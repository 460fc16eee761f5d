//! Reads the arguments of indirect draws, which only the GPU knows.

use std::any::TypeId;
use std::ops::Range;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::{
    IndirectBatchSet, IndirectParametersBuffers, IndirectParametersIndexed, IndirectParametersNonIndexed,
};
use bevy::render::render_resource::{Buffer, BufferDescriptor, BufferId, BufferUsages, MapMode, PollType};
use bevy::render::renderer::{RenderDevice, RenderQueue};

use super::Drawn;

pub struct IndirectDraw {
    pub phase: TypeId,
    pub indexed: bool,
    pub range: Range<u32>,
    /// Where the GPU keeps how much of `range` is in use, on devices that can draw by such a count.
    pub batch_set: Option<u32>,
}

/// Copies each buffer once, when it is first needed.
pub struct Readback<'w> {
    world: &'w World,
    words: HashMap<BufferId, Option<Vec<u32>>>,
}

impl<'w> Readback<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, words: default() }
    }

    pub fn drawn(&mut self, draw: &IndirectDraw) -> Option<Drawn> {
        let phase = self.world.resource::<IndirectParametersBuffers>().get(&draw.phase)?;
        let (arguments, batch_sets, stride) = if draw.indexed {
            let buffers = &phase.indexed;
            (buffers.data_buffer()?, buffers.batch_sets_buffer()?, size_of::<IndirectParametersIndexed>())
        } else {
            let buffers = &phase.non_indexed;
            (buffers.data_buffer()?, buffers.batch_sets_buffer()?, size_of::<IndirectParametersNonIndexed>())
        };
        let used = match draw.batch_set {
            Some(set) => {
                *self.read(batch_sets)?.get(set as usize * size_of::<IndirectBatchSet>() / 4)? as usize
            }
            None => usize::MAX,
        };
        // Both kinds of record begin with the vertex count and the instance count.
        let records = self.read(arguments)?.chunks_exact(stride / 4).skip(draw.range.start as usize);
        let drawn =
            records.take(draw.range.len().min(used)).map(|record| Drawn::one_draw(record[0], record[1]));
        Some(drawn.fold(Drawn::default(), |sum, more| sum + more))
    }

    fn read(&mut self, buffer: &Buffer) -> Option<&[u32]> {
        self.words.entry(buffer.id()).or_insert_with(|| download(self.world, buffer)).as_deref()
    }
}

fn download(world: &World, buffer: &Buffer) -> Option<Vec<u32>> {
    if !buffer.usage().contains(BufferUsages::COPY_SRC) {
        return None;
    }
    let device = world.resource::<RenderDevice>();
    let copy = device.create_buffer(&BufferDescriptor {
        label: Some("counted draws"),
        size: buffer.size(),
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&default());
    encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, buffer.size());
    world.resource::<RenderQueue>().submit([encoder.finish()]);
    let (done, mapped) = std::sync::mpsc::channel();
    copy.slice(..).map_async(MapMode::Read, move |result| _ = done.send(result));
    device.poll(PollType::wait_indefinitely()).ok()?;
    mapped.recv().ok()?.ok()?;
    Some(bytemuck::pod_collect_to_vec(&copy.slice(..).get_mapped_range()))
}
