//! What is written over the game while it is played.

mod figures;
mod golf;
mod minimap;
mod race;

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align2, Color32, Stroke};
use tiltlab_level::{Level, Mode};
use tiltlab_sim::{Frame, Outcome, Phase, PlayerFrame, TICK_HZ};

use super::paint::{Brush, GREEN, INK, RED, WHITE, YELLOW};
use super::words::player_color;
use crate::course::{Course, Round};
use crate::fixed_logic::Shown;
use crate::input::{Action, Device, Prompts};
use crate::loading::CurrentLevel;
use crate::messages::{level_hint, level_title, t};
use crate::session::{Script, Session};
use crate::views::{Director, View, share};

/// How long these stay up after the start, in ticks.
const GO_TICKS: u32 = 40;
const HINT_TICKS: u32 = 3 * TICK_HZ;

pub fn show(
    mut contexts: EguiContexts,
    (session, shown, current): (Res<Session>, Res<Shown>, Res<CurrentLevel>),
    (course, round): (Option<Res<Course>>, Option<Res<Round>>),
    (prompts, director): (Res<Prompts>, Res<Director>),
    cameras: Query<(&Camera, &Transform), With<View>>,
    mut golf: golf::Calls,
) -> Result {
    let screen = Brush::new(contexts.ctx_mut()?);
    let (frame, level, people) = (&shown.frame, current.level(), session.script.people());
    let views = cameras.count();
    let title = level_title(&current.path, &level.title);
    let course = course.as_ref().filter(|_| people > 0).map(|course| course.shown(&session));
    let title =
        match (course, round.and_then(|round| round.holes.iter().position(|hole| *hole == current.path))) {
            (Some(course), _) => {
                t!("hud.floor", floor = course.floor + 1, floors = course.floors, title = title)
            }
            (_, Some(hole)) => t!("hud.hole", hole = hole + 1, title = title),
            _ => title,
        };
    let hint = level_hint(&current.path, &level.hint);
    if director.flyover.is_some() {
        if !session.paused {
            screen.outlined(
                Align2::CENTER_TOP,
                [0.0, 70.0],
                screen.fitting(&title, 64.0, 1100.0),
                YELLOW,
                &title,
            );
            notes(&screen, [t!("hud.skip", confirm = prompts.of(Action::Confirm)), hint]);
        }
        return Ok(());
    }

    let cell = |view| {
        let Rect { min, max } = share(view, views);
        let [min, max] = [min, max].map(|corner| screen.area.lerp_inside(corner.to_array()));
        let scale = screen.scale * if views > 1 { 0.75 } else { 1.0 };
        Brush { scale, ..screen.within(egui::Rect::from_min_max(min, max)) }
    };
    for (view, player) in frame.players.iter().skip(shown.first_viewed).enumerate().take(views) {
        let cell = cell(view);
        let banner = match level.mode {
            Mode::Main | Mode::Lab => {
                figures::bananas_and_score(&cell, frame, player, course);
                banner(level, frame, player)
            }
            Mode::Race => {
                race::figures(&cell, level, frame, player);
                if view < people && player.race.as_ref().is_some_and(|race| race.wrong_way) {
                    let own_keys = view > 0 && prompts.device == Device::Keyboard;
                    let button =
                        if own_keys { t!("button.left_and_right") } else { prompts.of(Action::Swing) };
                    notes(&cell, [t!("race.reset", swing = button), String::new()]);
                }
                race::banner(level, frame, player).or_else(|| banner(level, frame, player))
            }
            Mode::Golf => {
                golf::figures(&cell, level, frame, shown.first_viewed);
                cameras.iter().for_each(|camera| golf::guide(&cell, &current, &shown, camera));
                golf.banner(level, &session)
            }
        };
        if level.mode != Mode::Golf {
            figures::speed(&cell, player);
        }
        if let Some((text, color)) = banner.filter(|_| !session.paused) {
            let drop = 0.17 * cell.area.height() / cell.scale;
            let size = cell.fitting(&text, 92.0, 0.9 * cell.area.width() / cell.scale);
            cell.outlined(Align2::CENTER_TOP, [0.0, drop], size, color, &text);
        }
        if views > 1 {
            let is_early = view < people && frame.clock < HINT_TICKS;
            let keys = if is_early { prompts.seat(view) } else { String::new() };
            let name = format!("{keys}   {}", t!("player.person", number = view + 1));
            cell.outlined(Align2::RIGHT_BOTTOM, [-20.0, -14.0], 34.0, player_color(view), &name);
            cell.painter.rect_stroke(cell.area, 0.0, Stroke::new(2.0, INK), egui::StrokeKind::Inside);
        }
    }
    let spare = cell(3);
    match views {
        1 => screen.outlined(Align2::RIGHT_BOTTOM, [-20.0, -14.0], 24.0, WHITE, &title),
        3 => {
            spare.painter.rect_filled(spare.area, 0.0, INK);
            spare.letters(Align2::CENTER_BOTTOM, [0.0, -16.0], 40.0, YELLOW, &title);
        }
        _ => {}
    }
    if level.mode == Mode::Race && frame.phase != Phase::Over {
        let area = match views {
            1 => screen.rect(Align2::RIGHT_BOTTOM, [-20.0, -56.0], [190.0; 2]),
            2 => screen.rect(Align2::CENTER_BOTTOM, [0.0, -60.0], [170.0; 2]),
            3 => spare.rect(Align2::CENTER_CENTER, [0.0, -30.0], [340.0; 2]),
            _ => screen.rect(Align2::CENTER_CENTER, [0.0; 2], [150.0; 2]),
        };
        minimap::show(&screen.within(area), level, frame, shown.first_viewed..shown.first_viewed + views);
    }
    if level.mode != Mode::Golf {
        figures::clock(&screen, frame);
    }

    let is_new = match frame.golf {
        Some(_) => frame.players.iter().all(|player| player.strokes == 0),
        None => frame.clock < HINT_TICKS,
    };
    if people > 0 && is_new && !session.paused && frame.phase != Phase::Over {
        let keys = (views == 1).then(|| controls(&prompts, level.mode, &session.script, course.is_some()));
        let has_shot_clock = frame.golf.is_some() && session.script.is_networked();
        notes(
            &screen,
            [
                keys.unwrap_or_default(),
                if has_shot_clock { t!("golf.shot_clock", hint = hint) } else { hint },
            ],
        );
    }
    Ok(())
}

/// From the bottom up.
fn notes(screen: &Brush, notes: [String; 2]) {
    let mut lift = 60.0;
    for text in notes.iter().filter(|text| !text.is_empty()) {
        lift += 6.0 + screen.note(Align2::CENTER_BOTTOM, [0.0, -lift], WHITE, text);
    }
}

fn controls(prompts: &Prompts, mode: Mode, script: &Script, in_course: bool) -> String {
    if mode == Mode::Golf {
        return t!("keys.golf", swing = prompts.of(Action::Swing));
    }
    let steer = t!("keys.tilt", tilt = prompts.tilt());
    let can_retry = !in_course && !script.is_networked();
    let retry = can_retry.then(|| t!("keys.retry", retry = prompts.of(Action::Retry)));
    let lab = (prompts.device == Device::Keyboard).then(|| t!("keys.lab"));
    let parts = [Some(steer), retry, Some(t!("keys.menu", pause = prompts.of(Action::Pause))), lab];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ·  ")
}

fn banner(level: &Level, frame: &Frame, player: &PlayerFrame) -> Option<(String, Color32)> {
    Some(match player.outcome {
        Some((Outcome::Goal, _)) if level.rules.bonus => (t!("banner.perfect"), YELLOW),
        Some((Outcome::Goal, _)) if player.skip > 0 => (t!("banner.warp"), GREEN),
        Some((Outcome::Goal, _)) => (t!("banner.goal"), YELLOW),
        Some(_) if level.rules.bonus => (t!("banner.bonus_over"), WHITE),
        Some((Outcome::Fall, _)) => (t!("banner.fall_out"), RED),
        Some((Outcome::Timeout, _)) => (t!("banner.time_up"), RED),
        None if frame.phase == Phase::Ready && level.rules.bonus => (t!("banner.bonus"), YELLOW),
        None if frame.phase == Phase::Ready => (t!("banner.ready"), WHITE),
        None if frame.clock < GO_TICKS => (t!("banner.go"), GREEN),
        None => return None,
    })
}
