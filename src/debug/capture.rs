//! Plays one tick to a frame and collects the frames, for `tiltlab profile`.

use std::sync::mpsc::Sender;

use bevy::prelude::*;
use tiltlab_profiler::{FrameLog, FrameRecord, GPU_LAG, is_compiling_shaders};

use crate::session::Session;
use crate::settings;

/// The frames in a row with nothing pending, after which the picture has caught up.
const SETTLED_FRAMES: u32 = 4;

pub fn plugin(app: &mut App) {
    app.add_systems(
        First,
        collect_frames.run_if(resource_exists::<Capture>.and_then(resource_exists::<Session>)),
    );
}

/// The app exits once it has sent its frames.
#[derive(Resource)]
pub struct Capture {
    frames: u32,
    send: Sender<FrameRecord>,
    settled: u32,
    first: Option<u64>,
}

impl Capture {
    pub fn new(frames: u32, send: Sender<FrameRecord>) -> Self {
        Self { frames, send, settled: 0, first: None }
    }
}

fn collect_frames(world: &mut World) {
    world.resource_scope(|world, mut capture: Mut<Capture>| {
        let number = world.resource::<FrameLog>().number();
        let Some(first) = capture.first else {
            world.resource_mut::<Session>().hold();
            let busy = is_compiling_shaders(world) || settings::pending(world).is_some();
            capture.settled = if busy { 0 } else { capture.settled + 1 };
            capture.first = (capture.settled > SETTLED_FRAMES).then_some(number + 1);
            return;
        };
        world.resource_mut::<Session>().step_once();
        let (complete, end) = (number.saturating_sub(GPU_LAG), first + u64::from(capture.frames));
        if let Some(frame) =
            world.resource::<FrameLog>().frame(complete).filter(|_| (first..end).contains(&complete))
        {
            _ = capture.send.send(frame.clone());
        }
        if complete + 1 >= end {
            world.write_message(AppExit::Success);
        }
    });
}
