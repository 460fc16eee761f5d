//! Pausing, retrying, and the results when a run is over.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::Align2;
use tiltlab_level::{Mode, neverball};
use tiltlab_sim::{Frame, Outcome, Phase};

use super::TitleMenu;
use super::hud::seconds;
use super::list::{List, Row};
use super::paint::{Brush, WHITE};
use crate::input::{Action, Actions};
use crate::loading::{self, CurrentLevel};
use crate::session::{self, Script, Session};

/// The results wait this many seconds, so that keys still held for tilting don't choose anything.
const RESULTS_DELAY: f32 = 0.8;

enum Choice {
    Resume,
    Next(PathBuf),
    Retry,
    Menu,
    Quit,
}

/// The menu that is up.
pub struct Open {
    rows: Vec<Row<Choice>>,
    list: List,
    since: f32,
}

pub fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    mut session: ResMut<Session>,
    current: Res<CurrentLevel>,
    mut actions: ResMut<Actions>,
    time: Res<Time<Real>>,
    mut open: Local<Option<Open>>,
) -> Result {
    if actions.take(Action::Retry) {
        commands.queue(session::retry);
    }
    let over = session.latest().frame.phase == Phase::Over || session.is_out_of_ticks();
    if !over && (actions.take(Action::Pause) || session.paused && actions.take(Action::Back)) {
        session.paused = !session.paused;
        actions.clear();
    }
    if session.is_added() || !(over || session.paused) {
        *open = None;
        return Ok(());
    }

    let now = time.elapsed_secs();
    let open =
        open.get_or_insert_with(|| Open { rows: rows(&session, &current.path), list: default(), since: now });
    let screen = Brush::new(contexts.ctx_mut()?);
    if session.paused {
        screen.outlined(Align2::CENTER_TOP, [0.0, 122.0], 92.0, WHITE, "Paused");
    } else if now - open.since < RESULTS_DELAY {
        return Ok(());
    } else if let Some(summary) = summary(&session.latest().frame) {
        screen.outlined(Align2::CENTER_TOP, [0.0, 226.0], 28.0, WHITE, &summary);
    }
    let picked = open.list.show(&screen, (Align2::CENTER_BOTTOM, [0.0, -190.0]), &open.rows, &mut actions);
    match picked.map(|(choice, _)| choice).or(actions.take(Action::Back).then_some(&Choice::Menu)) {
        Some(Choice::Resume) => session.paused = false,
        Some(Choice::Next(path)) => {
            let (path, script) = (path.clone(), session.script.clone());
            commands.queue(|world: &mut World| loading::start(world, path, script));
        }
        Some(Choice::Retry) => commands.queue(session::retry),
        Some(Choice::Menu) => commands.queue(TitleMenu::open),
        Some(Choice::Quit) => _ = commands.write_message(AppExit::Success),
        None => {}
    }
    Ok(())
}

fn rows(session: &Session, level: &Path) -> Vec<Row<Choice>> {
    let played = matches!(session.script, Script::Play { .. });
    let first = if session.paused {
        Some(Row::new("Resume", Choice::Resume))
    } else if played && winner(&session.latest().frame).is_some() {
        next_level(level).map(|next| Row::new("Next floor", Choice::Next(next)))
    } else {
        None
    };
    let again = Row::new(if played { "Retry" } else { "Watch again" }, Choice::Retry);
    first
        .into_iter()
        .chain([again, Row::new("Level menu", Choice::Menu), Row::new("Quit", Choice::Quit)])
        .collect()
}

/// The first player to reach the goal, and the clock when they did.
fn winner(frame: &Frame) -> Option<(usize, u32)> {
    let finishes = frame.players.iter().enumerate().filter_map(|(index, player)| match player.outcome? {
        (Outcome::Goal, clock) => Some((index, clock)),
        _ => None,
    });
    finishes.min_by_key(|&(_, clock)| clock)
}

fn summary(frame: &Frame) -> Option<String> {
    let (player, clock) = winner(frame)?;
    let (whole, hundredths) = seconds(clock);
    let who = if frame.players.len() > 1 { format!("P{} first", player + 1) } else { "Cleared".into() };
    Some(format!("{who} in {whole}.{hundredths:02} s   Score {}", frame.players[player].score))
}

/// The one after it among the bundled floors, or in its Neverball set.
fn next_level(level: &Path) -> Option<PathBuf> {
    let floors = tiltlab_level::bundled().into_iter().filter(|floor| floor.mode == Mode::Main);
    let floors: Vec<_> = floors.map(|floor| PathBuf::from(floor.name)).collect();
    let mut courses =
        std::iter::once(floors).chain(neverball::installed_sets().into_iter().map(|set| set.levels));
    courses.find_map(|course| course.into_iter().skip_while(|path| path != level).nth(1))
}
