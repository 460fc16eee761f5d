//! Pausing, retrying, and the way on when a run is over.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::Align2;
use tiltlab_level::{Mode, neverball};
use tiltlab_sim::Outcome;

use super::list::{List, Row};
use super::paint::{Brush, RED, WHITE, YELLOW};
use super::results::Results;
use super::{SettingsMenu, TitleMenu};
use crate::course::{Course, Step};
use crate::input::{Action, Actions};
use crate::loading::{self, Loading};
use crate::messages::t;
use crate::session::{self, Session};

/// The results wait this many seconds, so that keys still held for tilting don't choose anything.
const RESULTS_DELAY: f32 = 1.0;

/// In a course, the next life begins by itself this many seconds after a fall.
const NEXT_LIFE_DELAY: f32 = 2.2;

#[derive(Clone)]
enum Choice {
    Resume,
    Next(PathBuf),
    GoOn,
    Retry,
    Watch,
    Keep,
    Settings,
    Menu,
    Quit,
}

/// The menu that is up.
#[derive(Default)]
pub struct Open {
    list: List,
    seconds: f32,
    /// The level that follows this one.
    next: Option<PathBuf>,
}

pub fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    mut session: ResMut<Session>,
    results: Results,
    mut actions: ResMut<Actions>,

    (time, loading): (Res<Time<Real>>, Option<Res<Loading>>),
    mut open: Local<Option<Open>>,
) -> Result {
    // In a course or a round, every try counts.
    let free = results.course.is_none() && results.round.is_none();
    if actions.take(Action::Retry) && free {
        commands.queue(session::retry);
    }
    let over = session.is_decided();
    if !over && (actions.take(Action::Pause) || session.paused && actions.take(Action::Back)) {
        session.paused = !session.paused;
        actions.clear();
    }
    if session.is_added() || !(over || session.paused) || session.is_rewinding() || loading.is_some() {
        *open = None;
        return Ok(());
    }

    let mode = results.current.level().mode;
    let open = open.get_or_insert_with(|| Open {
        next: over.then(|| next_level(&results.current.path, mode)).flatten(),
        ..default()
    });
    open.seconds += time.delta_secs();
    let step = results.course.as_ref().and_then(|course| course.step_after(&session));
    let screen = Brush::new(contexts.ctx_mut()?);
    let (rows, place) = if !over {
        screen.outlined(Align2::CENTER_TOP, [0.0, 122.0], 92.0, WHITE, &t!("run.paused"));
        let rows = [
            Some(Row::new(t!("run.resume"), Choice::Resume)),
            free.then(|| Row::new(t!("run.retry"), Choice::Retry)),
            Some(Row::new(t!("menu.settings"), Choice::Settings)),
        ];
        (rows.to_vec(), (Align2::CENTER_TOP, [0.0, 300.0]))
    } else if open.seconds < RESULTS_DELAY {
        actions.clear();
        return Ok(());
    } else if step == Some(Step::Again) {
        if open.seconds > NEXT_LIFE_DELAY || actions.take(Action::Confirm) {
            commands.queue(Course::go_on);
        }
        return Ok(());
    } else {
        results.show(&screen, &session);
        let ending = match (step, &results.round) {
            (Some(Step::Complete), _) => Some((YELLOW, t!("run.course_complete"))),
            (Some(Step::GameOver), _) => Some((RED, t!("run.game_over"))),
            (_, Some(round)) if round.next_hole().is_none() => Some((YELLOW, t!("run.round_complete"))),
            _ => None,
        };
        if let Some((color, text)) = ending {
            screen.outlined(Align2::CENTER_BOTTOM, [0.0, -56.0], 64.0, color, &text);
        }
        let rows = [
            way_on(&results, &session, step, open.next.as_ref()),
            free.then(|| Row::new(t!("run.retry"), Choice::Retry)),
            Some(Row::new(t!("run.watch"), Choice::Watch)),
            Some(Row::new(if session.is_kept() { t!("run.kept") } else { t!("run.keep") }, Choice::Keep)),
        ];
        (rows.to_vec(), (Align2::RIGHT_TOP, [-40.0, 270.0]))
    };
    let leave = [Row::new(t!("run.menu"), Choice::Menu), Row::new(t!("menu.quit"), Choice::Quit)];
    let rows: Vec<_> = rows.into_iter().flatten().chain(leave).collect();
    let picked = open.list.show(&screen, place, &rows, &mut actions).map(|(choice, _)| choice.clone());
    // Escape must not throw a course away.
    match picked.or((free && actions.take(Action::Back)).then_some(Choice::Menu)) {
        Some(Choice::Resume) => session.paused = false,
        Some(Choice::Next(path)) => {
            let script = session.script.clone();
            commands.queue(|world: &mut World| loading::start(world, path, script));
        }
        Some(Choice::GoOn) => commands.queue(Course::go_on),
        Some(Choice::Retry) => commands.queue(session::retry),
        Some(Choice::Watch) => commands.queue(session::watch_replay),
        Some(Choice::Keep) => commands.queue(session::keep_replay),
        Some(Choice::Settings) => commands.init_resource::<SettingsMenu>(),
        Some(Choice::Menu) => commands.queue(TitleMenu::open),
        Some(Choice::Quit) => _ = commands.write_message(AppExit::Success),
        None => {}
    }
    Ok(())
}

fn way_on(
    results: &Results,
    session: &Session,
    step: Option<Step>,
    next: Option<&PathBuf>,
) -> Option<Row<Choice>> {
    let mode = results.current.level().mode;
    let label = match mode {
        Mode::Main | Mode::Lab => t!("run.next_floor"),
        Mode::Race => t!("run.next_circuit"),
        Mode::Golf => t!("run.next_hole"),
    };
    let cleared = session
        .latest()
        .frame
        .players
        .iter()
        .any(|player| matches!(player.outcome, Some((Outcome::Goal, _))));
    match (&results.course, &results.round) {
        (Some(_), _) if step == Some(Step::Onward) => Some(Row::new(label, Choice::GoOn)),
        (Some(course), _) => (step == Some(Step::Continue))
            .then(|| Row::new(t!("run.continue", left = course.progress.continues), Choice::GoOn)),
        (_, Some(round)) => round.next_hole().map(|hole| Row::new(label, Choice::Next(hole.clone()))),
        _ => next
            .filter(|_| cleared || mode != Mode::Main || results.current.level().rules.bonus)
            .map(|next| Row::new(label, Choice::Next(next.clone()))),
    }
}

/// The one after it among the bundled levels of its mode, or in its Neverball set.
fn next_level(level: &Path, mode: Mode) -> Option<PathBuf> {
    let after = |series: Vec<PathBuf>| series.into_iter().skip_while(|path| path != level).nth(1);
    let bundled =
        tiltlab_level::bundled().into_iter().filter(|other| other.mode == mode && mode != Mode::Lab);
    after(bundled.map(|other| other.name.into()).collect())
        .or_else(|| neverball::installed_sets().into_iter().find_map(|set| after(set.levels)))
}
