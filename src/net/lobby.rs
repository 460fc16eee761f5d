//! The lobby: who is here, the level, and how the last match went.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::egui::{Align2, Color32};
use tiltlab_level::neverball;
use tiltlab_net::{Ending, Lobby, MAX_INPUT_DELAY, Readiness, Record, Role};
use tiltlab_sim::Outcome;

use super::Online;
use super::overlay::{outcome, player_color};
use super::screens::{MENU, explain, sentence};
use crate::input::{Action, Actions};
use crate::loading;
use crate::session::Script;
use crate::ui::list::{List, Row};
use crate::ui::paint::{Brush, GREEN, PANEL, RED, WHITE, YELLOW};

const CARD_WIDTH: f32 = 620.0;
const LINE: f32 = 30.0;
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
        let counted =
            |label, count: usize, choice| Row { value: Some(count.to_string()), ..Row::new(label, choice) };
        let hosts = [
            Row::new("Start", Choice::Start),
            Row::new("Choose a level", Choice::Level),
            counted("Bots", bots.len(), Choice::Bots),
        ];
        let anyones =
            [counted("Input delay", delay as usize, Choice::Delay), Row::new("Leave", Choice::Leave)];
        let rows: Vec<_> = hosts.into_iter().filter(|_| peer.is_host()).chain(anyones).collect();
        let picked = self.list.show(screen, MENU, &rows, actions).map(|(&choice, step)| (choice, step));
        explain(screen, &match (rows[self.list.cursor].choice, lobby.as_ref().map(Lobby::check)) {
            (_, None) => "Calling the host…".into(),
            (_, Some(Err(mismatch))) if mismatch.is_mismatch() => mismatch.to_string(),
            (Choice::Start, Some(Err(reason))) => format!("Not yet: {reason}"),
            (Choice::Delay, _) if peer.is_host() || delay > 0 => "Ticks before your stick counts. With more, your ball is corrected less on others' screens.".into(),
            _ if peer.is_host() => String::new(),
            _ => "The host starts the match.".into(),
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
    let bundled = tiltlab_level::bundled().into_iter().map(|level| Row::new(level.title, level.name.into()));
    let installed = neverball::installed_sets().into_iter().flat_map(|set| {
        (1..).zip(set.levels).map(move |(number, path)| Row::new(format!("{} {number}", set.title), path))
    });
    bundled.chain(installed).collect()
}

/// A colour and a name on the left, and words on the right.
type Line = ((Color32, String), (Color32, String));

fn cards(screen: &Brush, online: &Online, lobby: &Lobby) {
    let plain = |name: &str, value: String| ((WHITE, name.into()), (YELLOW, value));
    let mut facts =
        vec![plain("Level", lobby.level.as_ref().map_or("…".into(), |offer| offer.title.to_string()))];
    if let Some((addresses, code)) = &online.invitation {
        facts.push(plain("Join code", code.to_string()));
        facts.extend(
            addresses.iter().take(ADDRESSES_SHOWN).map(|address| plain("Address", address.to_string())),
        );
    }
    let members = lobby.members.iter().enumerate().map(|(place, member)| {
        let you = if place == usize::from(online.peer.me()) { "  (you)" } else { "" };
        let state = match (member.role, member.readiness) {
            (Role::Host, _) => (WHITE, "host".into()),
            (Role::Bot, _) => (WHITE, "bot".into()),
            (_, Readiness::Ready) => (GREEN, format!("{} ms", member.ping_ms)),
            (_, Readiness::Loading) => (YELLOW, "loading".into()),
            (_, Readiness::Missing) => (RED, "lacks the level".into()),
            (_, Readiness::Differs(_)) => (RED, "level differs".into()),
        };
        ((player_color(place), format!("{}{you}", member.name)), state)
    });

    let mut drop = 14.0;
    for lines in [facts, members.collect(), online.last.as_ref().map(results).unwrap_or_default()] {
        drop += card(screen, drop, &lines);
    }
    if let Some(Record { ending: Ending::Desync(desync), .. }) = &online.last {
        screen.note(Align2::LEFT_BOTTOM, [64.0, -76.0], RED, &sentence(desync));
    }
}

/// Those who reached the goal come first, by time, and then the rest by score.
fn results(record: &Record) -> Vec<Line> {
    let mut players: Vec<_> = record.frame.players.iter().enumerate().collect();
    players.sort_by_key(|(_, player)| match player.outcome {
        Some((Outcome::Goal, clock)) => (clock, u32::MAX - player.score),
        _ => (u32::MAX, u32::MAX - player.score),
    });
    let lines = (1..).zip(players).map(|(rank, (index, player))| {
        let result = format!("{}     {} points", outcome(player, record.left[index]), player.score);
        ((player_color(index), format!("{rank}  {}", record.names[index])), (WHITE, result))
    });
    lines.collect()
}

/// Returns the height that it takes.
fn card(screen: &Brush, drop: f32, lines: &[Line]) -> f32 {
    if lines.is_empty() {
        return 0.0;
    }
    let height = 16.0 + LINE * lines.len() as f32;
    let card = screen.within(screen.rect(Align2::RIGHT_TOP, [-40.0, drop], [CARD_WIDTH, height]));
    card.panel(card.area, PANEL);
    for (row, (left, right)) in (0_u8..).zip(lines) {
        let y = 11.0 + LINE * f32::from(row);
        card.letters(Align2::LEFT_TOP, [20.0, y], 22.0, left.0, &left.1);
        card.letters(Align2::RIGHT_TOP, [-20.0, y], 22.0, right.0, &right.1);
    }
    height + 8.0
}
