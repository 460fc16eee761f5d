//! The HUD and the menus, painted with egui.

mod hud;
pub mod list;
mod notices;
pub mod paint;
mod run_menu;
mod title_menu;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
use tiltlab_profiler::Comparison;

use crate::net::{self, NetScreen};
use crate::session::Session;
pub use hud::seconds;
pub use notices::Notices;
pub use title_menu::TitleMenu;

/// Something that the interface wants to be heard.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Move,
    Confirm,
    Back,
    ExtraLife,
    Record,
}

/// Pauses a run that people are playing on this machine alone.
pub fn interrupt(session: &mut Session) {
    let playing = session.script.people() > 0 && session.latest().frame.phase != tiltlab_sim::Phase::Over;
    session.paused |= playing && !session.script.is_networked();
}

pub fn plugin(app: &mut App) {
    let at_title = || resource_exists::<TitleMenu>;
    let networked = || resource_exists::<NetScreen>;
    app.init_resource::<Notices>().add_message::<Cue>().add_observer(paint::install_theme).add_systems(
        EguiPrimaryContextPass,
        (
            (hud::show, run_menu::show.run_if(Comparison::is_idle.and_then(not(networked()))))
                .chain()
                .run_if(resource_exists::<Session>.and_then(not(at_title().or_else(net::covers_the_game)))),
            title_menu::show.run_if(at_title().and_then(Comparison::is_idle)),
            net::show.run_if(networked().and_then(Comparison::is_idle)),
            notices::show,
        )
            .chain(),
    );
}
