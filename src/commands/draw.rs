//! `shot` and `profile`.

use std::path::Path;

use anyhow::Context;
use serde_json::json;
use tiltlab_profiler::percentile;

use super::output::Output;
use crate::cli::Scene;
use crate::loading::Prepared;
use crate::offscreen::Offscreen;
use crate::session::Script;
use crate::settings::Settings;

fn open(scene: &Scene, settings: Settings) -> anyhow::Result<Offscreen> {
    let loaded = super::load(&scene.level)?;
    let level = Prepared::new(&scene.level, loaded.level, loaded.source, settings.collision);
    Ok(Offscreen::new(
        level,
        Script::Demo { views: scene.players, balls: scene.players },
        scene.size,
        settings,
    ))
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

pub fn profile(scene: &Scene, frames: u32, settings: Settings, output: Output) -> anyhow::Result<()> {
    let mut game = open(scene, settings)?;
    game.skip(tiltlab_sim::READY_TICKS);
    game.settle();
    let mut samples = Vec::new();
    for _ in indicatif::ProgressIterator::progress(0..frames) {
        let frame = game.play_frame();
        let tick = game.session().latest();
        samples.push([frame, tick.cost, tick.collision.time]);
    }
    let of = |column: usize, percent| percentile(samples.iter().map(|sample| sample[column]), percent);
    let (p50, p99, tick, collision, gpu) = (of(0, 50), of(0, 99), of(1, 50), of(2, 50), game.gpu_name());
    output.row(
        json!({
            "frame_ms_p50": p50, "frame_ms_p99": p99, "tick_ms_p50": tick, "collision_ms_p50": collision,
            "frames": frames, "gpu": gpu,
        }),
        format_args!(
            "{frames} frames on {gpu}\nframe      p50 {p50:.2} ms, p99 {p99:.2} ms\n\
             tick       p50 {tick:.4} ms\ncollision  p50 {collision:.4} ms"
        ),
    )
}
