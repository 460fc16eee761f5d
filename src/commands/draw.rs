//! `shot` and `profile`.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, ensure};
use bevy::prelude::{Window, World};
use bevy::render::renderer::RenderAdapterInfo;
use bevy::window::{PresentMode, WindowResolution};
use serde_json::json;
use tiltlab_profiler::{Format, FrameLog, FrameRecord, Part, column_name, percentile};

use super::output::Output;
use crate::app;
use crate::cli::{Profile, Scene};
use crate::debug::Capture;
use crate::job::Job;
use crate::loading::{CurrentLevel, Prepared};
use crate::offscreen::Offscreen;
use crate::session::{self, Script};
use crate::settings::Settings;

/// A trace of this many frames is about a gigabyte.
const MOST_TRACED: u32 = 5000;

fn prepare(scene: &Scene, settings: &Settings) -> anyhow::Result<(Prepared, Script)> {
    let loaded = super::load(&scene.level)?;
    let level = Prepared::new(&scene.level, loaded.level, loaded.source, settings);
    Ok((level, Script::Demo { views: scene.players, balls: scene.players }))
}

pub fn open(scene: &Scene, settings: Settings) -> anyhow::Result<Offscreen> {
    let (level, script) = prepare(scene, &settings)?;
    Ok(Offscreen::new(level, script, scene.size, settings))
}

pub fn shot(scene: &Scene, out: &Path, tick: u32, settings: Settings, output: Output) -> anyhow::Result<()> {
    let mut game = open(scene, settings)?;
    game.skip(tick);
    game.settle();
    let counts = game.counts();
    game.picture()?
        .save_with_format(out, image::ImageFormat::Png)
        .with_context(|| out.display().to_string())?;
    let (draw_calls, triangles) = (counts.draw_calls(), counts.drawn().map(|drawn| drawn.triangles));
    output.row(
        json!({
            "draw_calls": draw_calls, "triangles": triangles, "texture_bytes": counts.texture_bytes,
            "sub_draws": counts.drawn().map(|drawn| drawn.sub_draws),
            "material_switches": counts.material_switches(),
            "shadow_triangles": counts.shadow.drawn.map(|drawn| drawn.triangles),
        }),
        format_args!(
            "{}: {draw_calls} draw calls, {} triangles, {} bytes of textures",
            out.display(),
            triangles.map_or("unavailable".into(), |count| count.to_string()),
            counts.texture_bytes,
        ),
    )
}

pub fn profile(profile: &Profile, settings: Settings, output: Output) -> anyhow::Result<()> {
    let Profile { scene, frames: wanted, window, trace, csv } = profile;
    ensure!(
        trace.is_none() || *wanted <= MOST_TRACED,
        "a trace holds at most {MOST_TRACED} frames, not {wanted}"
    );
    let files =
        [(Format::Trace, trace), (Format::Csv, csv)].map(|(format, path)| Some((format, path.as_deref()?)));
    for (_, path) in files.into_iter().flatten() {
        Format::check(path).with_context(|| path.display().to_string())?;
    }

    let (send, sent) = mpsc::channel::<FrameRecord>();
    let (progress, traced) = (indicatif::ProgressBar::new((*wanted).into()), trace.is_some());
    let mut collected = Job::start(move || {
        let trim = |frame| if traced { frame } else { FrameRecord::without_scopes(&frame) };
        progress
            .with_finish(indicatif::ProgressFinish::AndClear)
            .wrap_iter(sent.into_iter())
            .map(trim)
            .collect::<Vec<_>>()
    });
    let begin = |world: &mut World| {
        session::skip(world, tiltlab_sim::ready_ticks(world.resource::<CurrentLevel>().level().mode));
        world.insert_resource(Capture::new(*wanted, send));
        world.resource_mut::<FrameLog>().time_passes = traced;
        let parts: Vec<_> =
            world.resource::<FrameLog>().parts().map(|(part, name, _)| (part, name)).collect();
        (parts, world.resource::<RenderAdapterInfo>().name.clone())
    };
    let (parts, gpu) = if *window {
        play_in_window(scene, settings, begin)?
    } else {
        play_off_screen(scene, settings, begin)?
    };
    let frames = collected.wait().unwrap_or_default();
    ensure!(frames.len() == *wanted as usize, "the window was closed after {} frames", frames.len());

    for (format, path) in files.into_iter().flatten() {
        format.save(path, &frames, &parts).with_context(|| path.display().to_string())?;
    }
    report(&frames, &parts, &gpu, output)
}

fn play_off_screen<T>(
    scene: &Scene,
    settings: Settings,
    begin: impl FnOnce(&mut World) -> T,
) -> anyhow::Result<T> {
    let mut game = open(scene, settings)?;
    let result = begin(game.app.world_mut());
    while game.app.should_exit().is_none() {
        game.play_frame();
    }
    game.app.world_mut().remove_resource::<Capture>();
    Ok(result)
}

fn play_in_window<T>(
    scene: &Scene,
    settings: Settings,
    begin: impl FnOnce(&mut World) -> T,
) -> anyhow::Result<T> {
    let (level, script) = prepare(scene, &settings)?;
    ensure!(super::play::has_display(), "there is no display to open a window on; leave out --window");
    let mut app = app::new(app::Output::Window, settings);
    app.finish();
    app.cleanup();
    let world = app.world_mut();
    let mut window = world.query::<&mut Window>().single_mut(world)?;
    window.resolution = WindowResolution::new(scene.size.x, scene.size.y).with_scale_factor_override(1.0);
    window.present_mode = PresentMode::AutoNoVsync;
    level.enter(world, script);
    let result = begin(world);
    ensure!(app.run().is_success(), "the game stopped with an error");
    Ok(result)
}

fn report(frames: &[FrameRecord], parts: &[(Part, &str)], gpu: &str, output: Output) -> anyhow::Result<()> {
    let mean = frames.iter().map(|frame| frame.total.as_secs_f64() * 1e3).sum::<f64>() / frames.len() as f64;
    let mut json = json!({ "frames": frames.len(), "gpu": gpu, "frame_ms_mean": mean });
    let mut text = format!("{} frames on {gpu}\n{:<14} {:>10} {:>10}", frames.len(), "ms", "p50", "p99");
    let ticks = |frame: &FrameRecord| {
        parts
            .iter()
            .filter(|&&(part, name)| matches!(part, Part::App(_)) && name != crate::effects::PART)
            .map(|&(part, _)| frame.part(part))
            .sum()
    };
    let of =
        |time: &dyn Fn(&FrameRecord) -> Option<Duration>| frames.iter().filter_map(time).collect::<Vec<_>>();
    let rows = [("frame", of(&|frame| Some(frame.total))), ("tick", of(&ticks))].into_iter();
    for (name, times) in rows.chain(parts.iter().map(|&(part, name)| (name, of(&|frame| frame.part(part))))) {
        text += &format!("\n{name:<14}");
        for percent in [50, 99] {
            let time = (!times.is_empty()).then(|| percentile(times.iter().copied(), percent));
            json[format!("{}_p{percent}", column_name(name))] = json!(time);
            text += &time.map_or(" unavailable".into(), |time| format!(" {time:>10.3}"));
        }
    }
    output.row(json, text)
}
