//! What is in force of the settings that trade looks for speed.

use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;

use crate::schedule::FrameSystems;
use crate::settings::{AutoToggle, Backdrop, Settings, Shading};
use crate::shading::is_software;

pub fn plugin(app: &mut App) {
    app.init_resource::<Quality>().add_systems(Update, resolve.in_set(FrameSystems::Load));
}

/// The settings, with a value for each one that is left to the game.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub struct Quality {
    pub simple_shading: bool,
    pub shadows: bool,
    /// In bodies.
    pub effects_budget: u32,
    /// In pixels.
    pub lod_error: f32,
    pub far_plane: Option<f32>,
    /// The 3D picture's share of the canvas's width and height.
    pub render_scale: f32,
    pub baked_backdrop: bool,
}

pub fn resolve(settings: Res<Settings>, adapter: Res<RenderAdapterInfo>, mut quality: ResMut<Quality>) {
    let software = is_software(&adapter);
    let simple_shading = match settings.shading {
        Shading::Auto => software,
        Shading::Full => false,
        Shading::Simple => true,
    };
    quality.set_if_neq(Quality {
        simple_shading,
        shadows: !simple_shading && settings.shadows != AutoToggle::Off,
        effects_budget: settings.effects_budget.0.map_or(if software { 150 } else { 1000 }, u32::from),
        lod_error: settings.lod_error.0,
        far_plane: settings.far_plane.0.map(f32::from),
        render_scale: settings.render_scale.0.map_or(1.0, |percent| f32::from(percent) / 100.0),
        baked_backdrop: settings.backdrop == Backdrop::Baked,
    });
}
