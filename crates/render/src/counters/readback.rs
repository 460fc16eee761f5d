//! Reads the arguments of indirect draws, which only the GPU knows.

use std::any::TypeId;
use std::ops::Range;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::batching::gpu_preprocessing::{
    IndirectBatchSet, IndirectParametersBuffers, IndirectParametersIndexed, IndirectParametersNonIndexed,
};
use bevy::render::render_resource::{Buffer, BufferDescriptor, BufferUsages, MapMode, PollType};
use bevy::render::renderer::{RenderContext, RenderDevice};

use super::Drawn;

pub struct IndirectDraw {
    pub phase: TypeId,
    pub indexed: bool,
    pub range: Range<u32>,
    /// Where the GPU keeps how much of `range` is in use, on devices that can draw by such a count.
    pub batch_set: Option<u32>,
    /// Which copies hold its arguments and its batch sets.
    pub copies: Option<[usize; 2]>,
}

/// Copies of buffers, each with its words once they have been read.
#[derive(Default)]
pub struct Readback(Vec<(Buffer, Option<Vec<u32>>)>);

impl Readback {
    /// Copies the buffers that these draws used, as they are at this point of the frame.
    pub fn copy<'a>(
        &mut self,
        draws: impl Iterator<Item = &'a mut IndirectDraw>,
        buffers: &IndirectParametersBuffers,
        context: &mut RenderContext,
    ) {
        let mut copied = HashMap::new();
        let mut copy = |buffer: Option<&Buffer>| {
            let buffer = buffer.filter(|buffer| buffer.usage().contains(BufferUsages::COPY_SRC))?;
            Some(*copied.entry(buffer.id()).or_insert_with(|| {
                let copy = context.render_device().create_buffer(&BufferDescriptor {
                    label: Some("counted draws"),
                    size: buffer.size(),
                    usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
                    mapped_at_creation: false,
                });
                context.command_encoder().copy_buffer_to_buffer(buffer, 0, &copy, 0, buffer.size());
                self.0.push((copy, None));
                self.0.len() - 1
            }))
        };
        for draw in draws {
            let Some(phase) = buffers.get(&draw.phase) else { continue };
            let (arguments, batch_sets) = if draw.indexed {
                (phase.indexed.data_buffer(), phase.indexed.batch_sets_buffer())
            } else {
                (phase.non_indexed.data_buffer(), phase.non_indexed.batch_sets_buffer())
            };
            draw.copies = copy(arguments).zip(copy(batch_sets)).map(Into::into);
        }
    }

    /// Call it once the frame has been submitted.
    pub fn drawn(&mut self, draw: &IndirectDraw, device: &RenderDevice) -> Option<Drawn> {
        let [arguments, batch_sets] = draw.copies?;
        let used = match draw.batch_set {
            Some(set) => *self
                .read(batch_sets, device)?
                .get(set as usize * size_of::<IndirectBatchSet>() / 4)? as usize,
            None => usize::MAX,
        };
        let stride = if draw.indexed {
            size_of::<IndirectParametersIndexed>()
        } else {
            size_of::<IndirectParametersNonIndexed>()
        };
        // Both kinds of record begin with the vertex count and the instance count.
        let records = self.read(arguments, device)?.chunks_exact(stride / 4).skip(draw.range.start as usize);
        let drawn =
            records.take(draw.range.len().min(used)).map(|record| Drawn::one_draw(record[0], record[1]));
        Some(drawn.fold(Drawn::default(), |sum, more| sum + more))
    }

    fn read(&mut self, copy: usize, device: &RenderDevice) -> Option<&[u32]> {
        let (buffer, words) = &mut self.0[copy];
        if words.is_none() {
            let (done, mapped) = std::sync::mpsc::channel();
            buffer.slice(..).map_async(MapMode::Read, move |result| _ = done.send(result));
            device.poll(PollType::wait_indefinitely()).ok()?;
            mapped.recv().ok()?.ok()?;
            *words = Some(bytemuck::pod_collect_to_vec(&buffer.slice(..).get_mapped_range()));
        }
        words.as_deref()
    }
}
