//! What a surface can have that a `StandardMaterial` has no field for.

use std::time::Duration;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::{Render, RenderApp, RenderSystems};

/// See-through materials smoother than this get a bright rim, which is what makes them read as glass.
const GLASS_ROUGHNESS: f32 = 0.3;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Finishes>().add_plugins(ExtractResourcePlugin::<ShaderClock>::default());
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        let set_time = set_time.run_if(resource_exists::<ShaderClock>);
        render_app.add_systems(Render, set_time.in_set(RenderSystems::PrepareAssets));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Coat {
    #[default]
    Bare,
    /// A fine grain, laid out by the mesh's texture coordinates, under a clear coat.
    Layered,
    /// Ripples that mirror the sky. They follow the texture coordinates if those scroll, and else the world's
    /// X and Z.
    Water,
    /// Smooth, see-through materials have this one without asking.
    Glass,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Finish {
    pub coat: Coat,
    /// Added to the texture coordinates each second. The shaders do that, so no asset changes.
    pub scroll: Vec2,
}

/// Give a material its finish in the frame in which it is added.
#[derive(Resource, Default)]
pub struct Finishes(pub HashMap<AssetId<StandardMaterial>, Finish>);

impl Finishes {
    pub(super) fn of(&self, id: AssetId<StandardMaterial>, material: &StandardMaterial) -> Finish {
        let mut finish = self.0.get(&id).copied().unwrap_or_default();
        let glassy =
            material.alpha_mode == AlphaMode::Blend && material.perceptual_roughness < GLASS_ROUGHNESS;
        if material.unlit {
            finish.coat = Coat::Bare;
        } else if glassy && finish.coat == Coat::Bare {
            finish.coat = Coat::Glass;
        }
        finish
    }
}

/// While this exists, shaders read it in place of the app's time, so that surfaces pause and rewind with a game.
#[derive(Resource, Clone, Copy, Default, ExtractResource)]
pub struct ShaderClock(pub Duration);

fn set_time(clock: Res<ShaderClock>, mut time: ResMut<Time>) {
    let delta = time.delta().min(clock.0);
    *time = Time::default();
    time.advance_to(clock.0 - delta);
    time.advance_by(delta);
}
