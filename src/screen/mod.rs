//! How the views and the interface reach the window, in as few passes over its pixels as they can.
//!
//! Bevy draws into a texture of its own and copies that to the window, which takes a software renderer a fifth
//! of a frame. Here a view that needs nothing done to its picture draws straight into the window. Any other is
//! tone-mapped and stretched into it in one pass. The interface goes on top, at the window's own resolution.

mod develop;
mod direct;
mod interface;
mod pens;
#[cfg(test)]
mod tests;

use bevy::camera::NormalizedRenderTarget;
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, NormalizedRenderTargetExt};
use bevy::render::extract_component::{ExtractComponent, ExtractComponentPlugin};
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{RenderPassColorAttachment, TextureFormat};
use bevy::render::texture::{GpuImage, ManualTextureViews, OutputColorAttachment};
use bevy::render::view::{ExtractedView, ExtractedWindows, ViewTarget, ViewTargetAttachments};
use bevy::render::{Render, RenderApp, RenderSystems};

pub use interface::Interface;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        ExtractComponentPlugin::<OnScreen>::default(),
        ExtractComponentPlugin::<Interface>::default(),
    ))
    .add_plugins((develop::plugin, direct::plugin, interface::plugin));
    app.sub_app_mut(RenderApp).add_systems(
        Render,
        (
            take_screen_format.after(RenderSystems::ExtractCommands).before(RenderSystems::PrepareAssets),
            find_screen.in_set(RenderSystems::Queue),
            forget_screen.in_set(RenderSystems::Cleanup),
        ),
    );
}

/// A 3D camera with no target of its own, whose picture is stretched over the [`Interface`] camera's target.
#[derive(Component, Clone, Default, ExtractComponent)]
pub struct OnScreen;

/// This frame's window or image. There is none while the window is hidden.
#[derive(Resource)]
struct Screen {
    attachment: OutputColorAttachment,
    /// Shows wherever no view draws.
    background: LinearRgba,
}

impl Screen {
    /// The first pass of a frame clears it.
    fn attachment(&self) -> RenderPassColorAttachment<'_> {
        self.attachment.get_attachment(Some(self.background))
    }

    fn format(&self) -> TextureFormat {
        self.attachment.view_format
    }

    /// The texture's own, which is a frame behind the cameras' when a window is resized.
    fn size(&self) -> UVec2 {
        let texture = self.attachment.view.texture();
        UVec2::new(texture.width(), texture.height())
    }
}

/// With the screen's format, one set of pipelines draws into the screen and into a smaller picture.
fn take_screen_format(
    interface: Single<&ExtractedCamera, With<Interface>>,
    mut views: Query<(&ExtractedCamera, &mut ExtractedView), With<OnScreen>>,
    windows: Res<ExtractedWindows>,
    images: Res<RenderAssets<GpuImage>>,
    manual: Res<ManualTextureViews>,
) {
    let format = |target: &NormalizedRenderTarget| target.get_texture_view_format(&windows, &images, &manual);
    let Some(format) = interface.target.as_ref().and_then(format) else { return };
    for (_, mut view) in views.iter_mut().filter(|(camera, _)| !camera.hdr) {
        view.target_format = format;
    }
}

fn find_screen(
    mut commands: Commands,
    interface: Single<&ExtractedCamera, (With<Interface>, With<ViewTarget>)>,
    attachments: Res<ViewTargetAttachments>,
) {
    let background = match interface.clear_color {
        ClearColorConfig::Custom(color) => color.into(),
        _ => LinearRgba::BLACK,
    };
    if let Some(attachment) = interface.target.as_ref().and_then(|target| attachments.get(target)) {
        commands.insert_resource(Screen { attachment: attachment.clone(), background });
    }
}

/// A window can't be resized while anything holds its texture.
fn forget_screen(mut commands: Commands) {
    commands.remove_resource::<Screen>();
}
