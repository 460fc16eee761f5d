//! The HUD and the menus, painted with egui.

pub mod card;
mod hud;
pub mod list;
mod notices;
pub mod paint;
pub mod results;
mod run_menu;
mod scorecard;
mod settings_menu;
#[cfg(test)]
mod tests;
mod title;
mod window;
pub mod words;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
use tiltlab_profiler::Comparison;
use tiltlab_sim::Phase;

use crate::input::Actions;
use crate::net::{self, NetScreen};
use crate::replays::ReplayBrowser;
use crate::schedule::FrameSystems;
use crate::session::{self, Script, Session};
use crate::views::Director;
pub use notices::Notices;
pub use settings_menu::SettingsMenu;
pub use title::TitleMenu;
pub use window::Away;

pub fn plugin(app: &mut App) {
    let at_title = || resource_exists::<TitleMenu>;
    let networked = || resource_exists::<NetScreen>;
    let in_settings = || resource_exists::<SettingsMenu>;
    let covered = at_title()
        .or_else(in_settings())
        .or_else(resource_exists::<ReplayBrowser>)
        .or_else(net::covers_the_game);
    let in_menus = at_title()
        .or_else(networked())
        .or_else(resource_exists::<ReplayBrowser>)
        .and_then(Comparison::is_idle);
    let played = |session: Option<Res<Session>>| {
        session.is_some_and(|run| !run.is_replay() && !run.script.is_networked())
    };
    app.init_resource::<Notices>()
        .init_resource::<title::Choices>()
        .add_message::<Cue>()
        .add_plugins(window::plugin)
        .add_observer(paint::install_theme)
        .add_observer(|_: On<Remove, TitleMenu>, mut director: ResMut<Director>| director.previewing = false)
        .add_systems(
            EguiPrimaryContextPass,
            (
                (hud::show, run_menu::show.run_if(Comparison::is_idle.and_then(played)))
                    .chain()
                    .run_if(resource_exists::<Session>.and_then(not(covered))),
                (
                    title::show.run_if(at_title().and_then(not(in_settings()))),
                    settings_menu::show.run_if(in_settings()),
                    net::show.run_if(networked()),
                )
                    .chain_ignore_deferred()
                    .run_if(Comparison::is_idle),
                notices::show,
            )
                .chain_ignore_deferred(),
        )
        .configure_sets(EguiPrimaryContextPass, Overlays.after(net::show).before(notices::show))
        .add_systems(
            Update,
            session::retry.run_if(backdrop_is_over.and_then(in_menus)).in_set(FrameSystems::Load),
        )
        .add_systems(Last, send_cues);
}

/// What other features paint: over the HUD and the menus, and under the notices.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Overlays;

/// Something that the interface wants to be heard.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Move,
    Confirm,
    Back,
    ExtraLife,
    Record,
}

fn backdrop_is_over(session: Option<Res<Session>>) -> bool {
    session.is_some_and(|run| {
        matches!(run.script, Script::Demo { .. }) && run.latest().frame.phase == Phase::Over
    })
}

fn send_cues(
    mut actions: ResMut<Actions>,
    mut cues: MessageWriter<Cue>,
    verdict: Option<Res<crate::records::Verdict>>,
) {
    cues.write_batch(actions.cues.drain(..));
    if verdict.is_some_and(|verdict| verdict.is_added() && verdict.is_record()) {
        cues.write(Cue::Record);
    }
}
