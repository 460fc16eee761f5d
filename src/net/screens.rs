//! Which of the network's screens is up, and the first of them.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use tiltlab_net::Options;

use super::forms::Form;
use super::lobby::LobbyScreen;
use super::{Online, default_name, overlay, words};
use crate::input::{Action, Actions};
use crate::loading::{CurrentLevel, Loading};
use crate::messages::t;
use crate::session::{self, Script, Session};
use crate::ui::list::{List, MENU, Row};
use crate::ui::paint::Brush;
use crate::ui::{Notices, TitleMenu};

const SPARRING_BOTS: u8 = 3;

/// Exists from the title screen's "Online" until the return there.
#[derive(Resource, Default)]
pub struct NetScreen {
    list: List,
    form: Option<Form>,
    lobby: LobbyScreen,
}

impl NetScreen {
    pub fn open(world: &mut World) {
        world.remove_resource::<TitleMenu>();
        world.init_resource::<Self>();
    }

    /// Goes back to the form that led to a refusal, if there was one.
    pub(super) fn try_again(&mut self, refusal: String) -> bool {
        self.form.as_mut().map(|form| form.fail(refusal)).is_some()
    }
}

pub fn close(world: &mut World) {
    world.remove_resource::<NetScreen>();
    TitleMenu::open(world);
}

/// A run condition.
pub fn covers_the_game(screen: Option<Res<NetScreen>>, online: Option<Res<Online>>) -> bool {
    screen.is_some() && online.is_none_or(|online| online.peer.playing().is_none())
}

pub fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    mut state: ResMut<NetScreen>,
    mut actions: ResMut<Actions>,
    mut online: Option<ResMut<Online>>,
    mut session: Option<ResMut<Session>>,
    loading: Option<Res<Loading>>,
) -> Result {
    let screen = Brush::new(contexts.ctx_mut()?);
    if let (Some(online), Some(session)) = (&mut online, &mut session)
        && online.peer.playing().is_some()
    {
        overlay::show(&mut commands, &screen, &mut state.list, &mut actions, &mut online.peer, session);
        return Ok(());
    }

    screen.heading(&if online.is_some() { t!("lobby.heading") } else { t!("menu.online") });
    match (online, &mut state.form) {
        (Some(mut online), _) => {
            state.lobby.show(&mut commands, &screen, &mut actions, &mut online, loading.is_some())
        }
        (None, Some(form)) => {
            if !form.show(&mut commands, &screen, &mut actions) {
                state.form = None;
            }
        }
        (None, None) => state.choose(&mut commands, &screen, &mut actions),
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Choice {
    Host,
    Join,
    Spar,
    Back,
}

impl NetScreen {
    fn choose(&mut self, commands: &mut Commands, screen: &Brush, actions: &mut Actions) {
        let rows = [
            Row::new(t!("net.host"), Choice::Host).about(t!("net.host_about")),
            Row::new(t!("net.join"), Choice::Join).about(t!("net.join_about")),
            Row::new(t!("net.spar"), Choice::Spar).about(t!("net.spar_about")),
            Row::new(t!("menu.back"), Choice::Back),
        ];
        let picked = self.list.show(screen, MENU, &rows, actions).map(|(&choice, _)| choice);
        match picked.or(actions.take(Action::Back).then_some(Choice::Back)) {
            Some(Choice::Host) => self.form = Some(Form::hosting()),
            Some(Choice::Join) => self.form = Some(Form::joining()),
            Some(Choice::Spar) => commands.queue(spar),
            Some(Choice::Back) => commands.queue(close),
            None => {}
        }
    }
}

/// Starts a match against bots on the current level.
pub fn spar(world: &mut World) {
    if !world.contains_resource::<CurrentLevel>() {
        return;
    }
    match Online::spar(SPARRING_BOTS, Options { name: default_name(), ..default() }) {
        Ok(online) => {
            session::start(world, Script::BACKDROP);
            super::enter(world, online);
        }
        Err(failure) => world.resource_mut::<Notices>().flash(words::failure(&failure)),
    }
}
