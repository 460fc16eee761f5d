//! The clock, and each view's bananas, score, speed and banner.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align2, Color32, Stroke};
use tiltlab_sim::{Frame, Outcome, Phase, PlayerFrame, TICK_HZ};

use super::paint::{Brush, GREEN, INK, PANEL, RED, WHITE, YELLOW};
use crate::fixed_logic::Shown;
use crate::input::Prompts;
use crate::loading::CurrentLevel;
use crate::scene::PLAYER_COLORS;
use crate::session::{Script, Session};
use crate::views::share;

/// How long these stay up after the start, in ticks.
const GO_TICKS: u32 = 40;
const HINT_TICKS: u32 = 3 * TICK_HZ;

/// The clock turns red with this many ticks left.
const HURRY: u32 = 10 * TICK_HZ;

pub fn show(
    mut contexts: EguiContexts,
    session: Res<Session>,
    shown: Res<Shown>,
    current: Res<CurrentLevel>,
    prompts: Res<Prompts>,
) -> Result {
    let screen = Brush::new(contexts.ctx_mut()?);
    let (frame, views, level) = (&shown.frame, session.script.views(), current.level());
    let cell = |view| {
        let Rect { min, max } = share(view, views);
        let area = egui::Rect::from_min_max(
            screen.area.lerp_inside(min.to_array()),
            screen.area.lerp_inside(max.to_array()),
        );
        Brush { scale: screen.scale * if views > 1 { 0.75 } else { 1.0 }, ..screen.within(area) }
    };
    for (view, player) in frame.players.iter().skip(shown.first_viewed).enumerate().take(views) {
        let cell = cell(view);
        player_figures(&cell, frame, player);
        if !session.paused {
            banner(&cell, frame, player);
        }
        if views > 1 {
            let [red, green, blue] = PLAYER_COLORS[view];
            let keys = if view < session.script.people() && frame.clock < HINT_TICKS {
                prompts.seat(view)
            } else {
                String::new()
            };
            let name = format!("{keys}   P{}", view + 1);
            cell.outlined(
                Align2::RIGHT_BOTTOM,
                [-20.0, -14.0],
                34.0,
                Color32::from_rgb(red, green, blue),
                &name,
            );
            cell.painter.rect_stroke(cell.area, 0.0, Stroke::new(2.0, INK), egui::StrokeKind::Inside);
        }
    }
    match views {
        1 => screen.outlined(Align2::RIGHT_BOTTOM, [-20.0, -14.0], 24.0, WHITE, &level.title),
        3 => {
            let spare = cell(3);
            spare.painter.rect_filled(spare.area, 0.0, INK);
            spare.letters(Align2::CENTER_CENTER, [0.0; 2], 48.0, YELLOW, &level.title);
        }
        _ => {}
    }
    clock(&screen, frame);
    if let Script::Replay(_) = session.script {
        screen.outlined(Align2::CENTER_TOP, [0.0, 84.0], 22.0, RED, "Replay");
    }
    if session.script.people() > 0
        && frame.clock < HINT_TICKS
        && !session.paused
        && frame.phase != Phase::Over
    {
        let keys = match session.script {
            Script::Match { .. } => {
                "Arrows or WASD tilt (gently with Shift)  ·  Esc for the menu  ·  F3 opens the lab"
            }
            _ => "Arrows or WASD tilt (gently with Shift)  ·  R retries  ·  Esc pauses  ·  F3 opens the lab",
        };
        let mut lift = 60.0;
        for text in
            [if views == 1 { keys } else { "" }, &level.hint].into_iter().filter(|text| !text.is_empty())
        {
            lift += 6.0 + screen.note(Align2::CENTER_BOTTOM, [0.0, -lift], WHITE, text);
        }
    }
    Ok(())
}

/// Whole seconds and hundredths.
pub fn seconds(ticks: u32) -> (u32, u32) {
    (ticks / TICK_HZ, ticks % TICK_HZ * 100 / TICK_HZ)
}

fn clock(screen: &Brush, frame: &Frame) {
    let (whole, hundredths) = seconds(frame.ticks_left.unwrap_or(frame.clock));
    let color = if frame.ticks_left.is_some_and(|left| left < HURRY) { RED } else { WHITE };
    let digits = format!("{whole:02}");
    let face = screen.within(screen.rect(
        Align2::CENTER_TOP,
        [0.0, 10.0],
        [84.0 + 32.0 * digits.len() as f32, 66.0],
    ));
    face.panel(face.area, PANEL);
    face.letters(Align2::RIGHT_CENTER, [-66.0, 0.0], 54.0, color, &digits);
    face.letters(Align2::RIGHT_CENTER, [-16.0, 9.0], 30.0, color, &format!(".{hundredths:02}"));
}

fn player_figures(cell: &Brush, frame: &Frame, player: &PlayerFrame) {
    // The first view of two has the clock at its right, and the second at its left.
    let (corner, inward) =
        if cell.area.left() > 0.0 { (Align2::RIGHT_TOP, -1.0) } else { (Align2::LEFT_TOP, 1.0) };
    let card = cell.within(cell.rect(corner, [14.0 * inward, 10.0], [236.0, 66.0]));
    card.panel(card.area, PANEL);
    banana_icon(&card);
    card.letters(Align2::LEFT_CENTER, [54.0, 0.0], 38.0, YELLOW, &player.bananas.to_string());
    card.letters(Align2::RIGHT_TOP, [-16.0, 9.0], 15.0, Color32::LIGHT_BLUE, "Score");
    card.letters(Align2::RIGHT_BOTTOM, [-16.0, -8.0], 28.0, WHITE, &player.score.to_string());
    if frame.bananas_needed > 0 {
        cell.outlined(
            corner,
            [22.0 * inward, 84.0],
            20.0,
            YELLOW,
            &format!("{} more to open the goal", frame.bananas_needed),
        );
    }
    // A unit is taken as a metre.
    let speed = format!("{:.0} km/h", player.velocity.length() * 3.6);
    if player.outcome.is_none() {
        cell.outlined(Align2::LEFT_BOTTOM, [20.0, -14.0], 28.0, WHITE, &speed);
    }
}

fn banana_icon(card: &Brush) {
    let centre = card.at(Align2::LEFT_CENTER, [22.0, -8.0]);
    for step in 0..=16 {
        let along = step as f32 / 16.0;
        let spot = centre + egui::Vec2::angled(2.3 * along - 0.45) * 19.0 * card.scale;
        let radius = 2.0 + 4.5 * (std::f32::consts::PI * along).sin();
        card.painter.circle_filled(spot, radius * card.scale, YELLOW);
    }
}

fn banner(cell: &Brush, frame: &Frame, player: &PlayerFrame) {
    let (text, color) = match player.outcome {
        Some((Outcome::Goal, _)) => ("Goal!", YELLOW),
        Some((Outcome::Fall, _)) => ("Fall out", RED),
        Some((Outcome::Timeout, _)) => ("Time up", RED),
        None if frame.phase == Phase::Ready => ("Ready?", WHITE),
        None if frame.clock < GO_TICKS => ("Go!", GREEN),
        None => return,
    };
    let drop = 0.17 * cell.area.height() / cell.scale;
    cell.outlined(Align2::CENTER_TOP, [0.0, drop], 92.0, color, text);
}
