//! Which of the network's screens is up, and the first of them.

use std::fmt::Display;

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::Align2;
use tiltlab_net::Options;
use tiltlab_sim::Phase;

use super::forms::Form;
use super::lobby::LobbyScreen;
use super::{Online, default_name, overlay};
use crate::input::{Action, Actions};
use crate::loading::{CurrentLevel, Loading};
use crate::session::{self, Script, Session};
use crate::ui::list::{List, Row};
use crate::ui::paint::{Brush, WHITE, YELLOW};
use crate::ui::{Notices, TitleMenu};

/// Where the rows of a menu start, as on the title screen.
pub const MENU: (Align2, [f32; 2]) = (Align2::LEFT_TOP, [64.0, 176.0]);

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
    pub(super) fn try_again(&mut self, refusal: impl Display) -> bool {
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
    let backdrop = session.filter(|session| matches!(session.script, Script::Demo { .. }));
    if backdrop.is_some_and(|backdrop| backdrop.latest().frame.phase == Phase::Over) {
        commands.queue(session::retry);
    }
    let heading = if online.is_some() { "Lobby" } else { "Online" };
    screen.outlined(Align2::LEFT_TOP, [58.0, 36.0], 104.0, YELLOW, heading);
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
            Row::new(
                "Host a match",
                (Choice::Host, "For two to eight. Your guests must be able to reach one UDP port."),
            ),
            Row::new("Join a match", (Choice::Join, "You need the host's address and join code.")),
            Row::new(
                "Spar with bots",
                (Choice::Spar, "A networked match on this machine. F3 can make the link bad."),
            ),
            Row::new("Back", (Choice::Back, "")),
        ];
        let picked = self.list.show(screen, MENU, &rows, actions).map(|(&(choice, _), _)| choice);
        explain(screen, rows[self.list.cursor].choice.1);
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
        Err(failure) => world.resource_mut::<Notices>().flash(sentence(failure)),
    }
}

/// A line about the chosen row.
pub fn explain(screen: &Brush, text: &str) {
    if !text.is_empty() {
        screen.note(Align2::LEFT_BOTTOM, [64.0, -28.0], WHITE, text);
    }
}

/// An error's message, to stand alone on screen.
pub fn sentence(error: impl Display) -> String {
    let text = error.to_string();
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
