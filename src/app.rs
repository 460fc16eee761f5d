//! Puts the game together.

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::settings::{InstanceFlags, WgpuSettings};
use bevy::window::ExitCondition;
use bevy::winit::{WinitPlugin, WinitSettings};
use bevy_egui::EguiPlugin;
use tiltlab_profiler::ProfilerPlugin;
use tiltlab_render::counters::{self, RenderCountersPlugin};

use crate::fixed_logic::FixedLogicPlugin;
use crate::net::NetPhysicsPlugin;
use crate::octree_collision::OctreeCollisionPlugin;
use crate::settings::Settings;
use crate::{debug, input, loading, render_switches, scene, schedule, session, settings, shading, ui, views};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Window,
    /// Each update draws its own frame in full before it returns.
    Offscreen,
}

pub fn new(output: Output, settings: Settings) -> App {
    let mut app = App::new();
    add_engine(&mut app, output);
    app.insert_resource(settings).add_plugins((
        (EguiPlugin { bindless_mode_array_size: None }, ProfilerPlugin, RenderCountersPlugin),
        (crate::screen::plugin, crate::software::SoftwareRendererPlugin),
        (schedule::plugin, settings::plugin, input::plugin, loading::plugin, session::plugin),
        (FixedLogicPlugin, OctreeCollisionPlugin, debug::plugin, render_switches::plugin, NetPhysicsPlugin),
        (crate::course::plugin, crate::messages::plugin, crate::quality::plugin, crate::effects::plugin),
        (crate::practice::plugin, crate::replays::plugin),
        (shading::plugin, scene::plugin, views::plugin, ui::plugin),
    ));
    if output == Output::Window {
        app.add_plugins(crate::sound::plugin);
    }
    app
}

fn add_engine(app: &mut App, output: Output) {
    let mut wgpu = WgpuSettings::default();
    if !cfg!(windows) {
        // Only DirectX needs indirect draws rewritten, and every draw pays for the check.
        wgpu.instance_flags.remove(InstanceFlags::VALIDATION_INDIRECT_CALL);
    }
    let logged = if cfg!(feature = "tracy") {
        DefaultPlugins.set(LogPlugin { custom_layer: tiltlab_profiler::layer, ..default() })
    } else {
        // A software renderer is a supported way to play, so Bevy's warning about one is noise.
        tiltlab_profiler::install_subscriber("warn,wgpu=error,winit=error,bevy_render::renderer=error");
        DefaultPlugins.build().disable::<LogPlugin>()
    };
    // `sound` opens the device, when there is a window.
    let logged = logged.disable::<bevy::audio::AudioPlugin>();
    // Bevy keeps cores back for asset loading, which the game does on threads of its own. On two cores that
    // would leave its parallel scans, culling among them, with one.
    let mut pools = TaskPoolOptions::default();
    pools.compute.min_threads = bevy::tasks::available_parallelism();
    let plugins = logged.set(TaskPoolPlugin { task_pool_options: pools }).set(RenderPlugin {
        render_creation: wgpu.into(),
        // Otherwise things would be missing until their shaders were ready. Loading warms those.
        synchronous_pipeline_compilation: true,
        debug_flags: counters::DEBUG_FLAGS,
    });
    match output {
        Output::Window => {
            let window = Window { title: "tiltlab".into(), name: Some("tiltlab".into()), ..default() };
            app.add_plugins(plugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
                .insert_resource(WinitSettings::continuous());
        }
        Output::Offscreen => {
            let no_window =
                WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
            app.add_plugins(
                plugins
                    .set(no_window)
                    .disable::<WinitPlugin>()
                    .disable::<GilrsPlugin>()
                    .disable::<PipelinedRenderingPlugin>()
                    .disable::<bevy::app::TerminalCtrlCHandlerPlugin>(),
            );
        }
    }
}
