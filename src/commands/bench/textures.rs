//! The `textures` suite.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_asset::RenderAssets;
use bevy::render::texture::GpuImage;
use tiltlab_level::Level;
use tiltlab_profiler::percentile;
use tiltlab_render::counters::resident;
use tiltlab_render::mipmaps::{ColorSpace, mipmapped};

use super::render::{counted, empty_level};
use super::{Bench, Measured};
use crate::offscreen::Offscreen;
use crate::scene::decode_textures;
use crate::session::Script;
use crate::settings::{Settings, Toggle};

const NAME: &str = "Bevy's sharing by path";
const ROUNDS: usize = 15;

pub fn measure(bench: &mut Bench) -> anyhow::Result<Vec<Measured>> {
    let level = crate::commands::load(bench.level)?.level;
    if level.materials.iter().all(|material| material.texture.is_none()) {
        return Ok(Vec::new());
    }
    // A game with nothing in it, so that no texture is on the GPU beforehand.
    let empty = empty_level(bench.settings)?;
    let mut game =
        Offscreen::new(empty, Script::Demo { views: 1, balls: 1 }, UVec2::splat(16), bench.settings.clone());
    *bench.hardware = game.hardware();

    let (mut times, mut bytes) = ([Vec::new(), Vec::new()], [0.0; 2]);
    for round in 0..ROUNDS {
        for (side, texture_dedup) in [Toggle::Off, Toggle::On].into_iter().enumerate() {
            game.app.insert_resource(Settings {
                texture_dedup,
                texture_packing: Toggle::Off,
                ..bench.settings.clone()
            });
            let (time, resident) = load(&mut game, &level, texture_dedup == Toggle::On);
            times[side].push(time);
            bytes[side] = resident as f64;
        }
        (bench.progress)(round as f32 / ROUNDS as f32);
    }
    Ok(vec![
        counted("texture_bytes", "bytes", NAME, bytes),
        counted(
            "texture_bytes_vs_ideal",
            "bytes",
            "the distinct pictures",
            [distinct_bytes(&level)? as f64, bytes[1]],
        ),
        counted("load", "ms", NAME, times.map(|times| percentile(times, 50))),
    ])
}

/// The time to decode the level's textures, make their mipmaps and have them on the GPU, less that of an idle
/// frame; and their bytes there.
fn load(game: &mut Offscreen, level: &Level, dedup: bool) -> (Duration, u64) {
    game.settle();
    let idle = (0..3).map(|_| game.still_frame()).min().unwrap_or_default();
    let start = Instant::now();
    let world = game.app.world_mut();
    let images = decode_textures(level, dedup).1.add_to(world);
    let in_use: Vec<Handle<StandardMaterial>> =
        images.iter().map(|image| world.add_asset(image.clone())).collect();
    game.still_frame();
    let time = start.elapsed().saturating_sub(idle);

    let on_gpu = game.app.sub_app(RenderApp).world().resource::<RenderAssets<GpuImage>>();
    let (bytes, _) =
        resident(images.iter().map(|image| on_gpu.get(image).expect("one frame uploads them all")));
    drop(in_use);
    (time, bytes)
}

/// Worked out without the plugin.
fn distinct_bytes(level: &Level) -> anyhow::Result<usize> {
    let used = level.materials.iter().filter_map(|material| material.texture);
    let pictures =
        used.map(|texture| level.images[texture.image].decode()).collect::<Result<HashSet<_>, _>>()?;
    Ok(pictures
        .into_iter()
        .filter_map(|pixels| mipmapped(pixels, ColorSpace::Srgb).data)
        .map(|data| data.len())
        .sum())
}
