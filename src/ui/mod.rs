//! The HUD and the menus, painted with egui.

mod hud;
mod list;
mod notices;
mod paint;
mod run_menu;
mod title_menu;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
use tiltlab_profiler::Comparison;

use crate::session::Session;
pub use notices::Notices;
pub use title_menu::TitleMenu;

pub fn plugin(app: &mut App) {
    let at_title = || resource_exists::<TitleMenu>;
    app.init_resource::<Notices>().add_observer(paint::install_theme).add_systems(
        EguiPrimaryContextPass,
        (
            (hud::show, run_menu::show.run_if(Comparison::is_idle))
                .chain()
                .run_if(resource_exists::<Session>.and_then(not(at_title()))),
            title_menu::show.run_if(at_title().and_then(Comparison::is_idle)),
            notices::show,
        )
            .chain(),
    );
}
