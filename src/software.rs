//! What suits a renderer that runs on the CPU, whichever optimisations are on.

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy::render::RenderApp;

use crate::shading::is_software;

pub struct SoftwareRendererPlugin;

impl Plugin for SoftwareRendererPlugin {
    fn build(&self, _: &mut App) {}

    fn finish(&self, app: &mut App) {
        if is_software(app.world().resource()) {
            keep_freed_memory();
            run_systems_in_turn(app.world_mut());
            run_systems_in_turn(app.sub_app_mut(RenderApp).world_mut());
        }
    }
}

/// Handing hundreds of tiny systems to other threads costs more than running them, and the rasteriser needs
/// those cores. Systems that scan many entities still share that work out.
fn run_systems_in_turn(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        // The executor holds this choice, and extraction leaves its commands to the render thread.
        let applies_commands = schedule.label() != ExtractSchedule.intern();
        schedule.set_executor(SingleThreadedExecutor::new()).set_apply_final_deferred(applies_commands);
    }
}

/// The rasteriser allocates and frees megabytes for each pass, and glibc would hand them back to the system and
/// fault them in again. It keeps twice the largest block that has been freed, if that is under 32 MiB. To other
/// allocators this is nothing.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}
