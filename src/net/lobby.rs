//! The lobby: who is here, the level, and how the last match went.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::egui::Align2;
use tiltlab_level::neverball;
use tiltlab_net::{Ending, Lobby, MAX_INPUT_DELAY, Readiness, Record, Role};

use super::{Online, words};
use crate::input::{Action, Actions};
use crate::loading;
use crate::messages::{level_title, t};
use crate::session::Script;
use crate::ui::card::{Line, card};
use crate::ui::list::{List, MENU, Row};
use crate::ui::paint::{Brush, GREEN, RED, WHITE, YELLOW};
use crate::ui::results::{line, standings};
use crate::ui::words::player_color;

const CARD_WIDTH: f32 = 620.0;

/// A machine may have many. The rest are seldom the ones to give out.
const ADDRESSES_SHOWN: usize = 2;

#[derive(Default)]
pub struct LobbyScreen {
    list: List,
    /// While the host is choosing among them.
    levels: Option<(Vec<Row<PathBuf>>, List)>,
}

#[derive(Clone, Copy)]
enum Choice {
    Start,
    Level,
    Bots,
    Delay,
    Leave,
}

impl LobbyScreen {
    pub fn show(
        &mut self,
        commands: &mut Commands,
        screen: &Brush,
        actions: &mut Actions,
        online: &mut Online,
        loading: bool,
    ) {
        let lobby = online.peer.lobby().cloned();
        if let Some(lobby) = &lobby {
            cards(screen, online, lobby);
        }
        if let Some((levels, list)) = &mut self.levels {
            let picked = list.show(screen, MENU, levels, actions).map(|(path, _)| path.clone());
            if picked.is_some() || actions.take(Action::Back) {
                self.levels = None;
            }
            if let Some(path) = picked {
                commands.queue(|world: &mut World| loading::start(world, path, Script::BACKDROP));
            }
            return;
        }

        let peer = &mut online.peer;
        let members = lobby.iter().flat_map(|lobby| &lobby.members).enumerate();
        let bots: Vec<_> =
            members.filter(|(_, member)| member.role == Role::Bot).map(|(place, _)| place).collect();
        let delay = peer.options().input_delay;
        let counted = |label, count: usize, choice| Row::new(label, choice).stepped(count.to_string());
        let hosts = [
            Row::new(t!("lobby.start"), Choice::Start),
            Row::new(t!("lobby.choose"), Choice::Level),
            counted(t!("menu.bots"), bots.len(), Choice::Bots),
        ];
        let anyones = [
            counted(t!("lobby.delay"), delay as usize, Choice::Delay),
            Row::new(t!("lobby.leave"), Choice::Leave),
        ];
        let rows: Vec<_> = hosts.into_iter().filter(|_| peer.is_host()).chain(anyones).collect();
        let picked = self.list.show(screen, MENU, &rows, actions).map(|(&choice, step)| (choice, step));
        screen.explain(&match (rows[self.list.cursor].choice, lobby.as_ref().map(Lobby::check)) {
            (_, None) => t!("lobby.calling"),
            (choice, Some(Err(reason))) if reason.is_mismatch() || matches!(choice, Choice::Start) => {
                words::not_ready(&reason)
            }
            (Choice::Delay, _) if peer.is_host() || delay > 0 => t!("lobby.delay_about"),
            _ if peer.is_host() => String::new(),
            _ => t!("lobby.host_starts"),
        });

        // Escape doesn't leave: it may have been meant for a match that has just ended.
        match picked {
            Some((Choice::Start, _)) if !loading => _ = peer.start(),
            Some((Choice::Level, _)) => self.levels = Some((levels(), default())),
            Some((Choice::Bots, 1)) => peer.add_bot(),
            Some((Choice::Bots, _)) => bots.last().into_iter().for_each(|&bot| peer.remove(bot)),
            Some((Choice::Delay, step)) => {
                peer.options().input_delay = delay.saturating_add_signed(step.into()).min(MAX_INPUT_DELAY)
            }
            Some((Choice::Leave, _)) => commands.queue(super::leave),
            Some((Choice::Start, _)) | None => {}
        }
    }
}

fn levels() -> Vec<Row<PathBuf>> {
    let bundled = tiltlab_level::bundled()
        .into_iter()
        .map(|level| Row::new(level_title(level.name.as_ref(), &level.title), level.name.into()));
    let installed = neverball::installed_sets().into_iter().flat_map(|set| {
        (1..).zip(set.levels).map(move |(number, path)| Row::new(format!("{} {number}", set.title), path))
    });
    bundled.chain(installed).collect()
}

fn cards(screen: &Brush, online: &Online, lobby: &Lobby) {
    let mut facts = vec![line(
        t!("lobby.level"),
        lobby
            .level
            .as_ref()
            .map_or("…".into(), |offer| level_title(offer.name.as_ref(), &offer.title.to_string())),
    )];
    if let Some((addresses, code)) = &online.invitation {
        facts.push(line(t!("lobby.code"), code));
        facts
            .extend(addresses.iter().take(ADDRESSES_SHOWN).map(|address| line(t!("lobby.address"), address)));
    }
    let members = lobby.members.iter().enumerate().map(|(place, member)| {
        let is_me = place == usize::from(online.peer.me());
        let name = if is_me { t!("lobby.you", name = member.name) } else { member.name.to_string() };
        let state = match (member.role, member.readiness) {
            (Role::Host, _) => (WHITE, t!("lobby.host")),
            (Role::Bot, _) => (WHITE, t!("lobby.bot")),
            (_, Readiness::Ready) => (GREEN, t!("lobby.ping", milliseconds = member.ping_ms)),
            (_, Readiness::Loading) => (YELLOW, t!("notice.loading")),
            (_, Readiness::Missing) => (RED, t!("lobby.lacks")),
            (_, Readiness::Differs(_)) => (RED, t!("lobby.other_version")),
        };
        [(player_color(place), name), state]
    });

    let mut drop = 14.0;
    for lines in [facts, members.collect(), online.last.as_ref().map(results).unwrap_or_default()] {
        drop += card(screen, (Align2::RIGHT_TOP, [-40.0, drop]), CARD_WIDTH, &lines);
    }
    if let Some(Record { ending: Ending::Desync(desync), .. }) = &online.last {
        screen.note(
            Align2::LEFT_BOTTOM,
            [64.0, -76.0],
            RED,
            &t!("net.desync", name = desync.guest, tick = desync.tick),
        );
    }
}

fn results(record: &Record) -> Vec<Line> {
    let left = |player: usize| record.left.get(player).is_some_and(Option::is_some);
    standings(&record.frame, |player| words::player(&record.names, player), left)
}
