//! A golfer's strokes, power meter and aiming guide, and the calls of the game.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Stroke};
use tiltlab_level::{Level, glam};
use tiltlab_sim::{Event, Frame, GolfFrame, Outcome, Phase, Swing, TICK_HZ, golf};

use super::figures::{corner_card, under_card};
use crate::fixed_logic::Shown;
use crate::loading::CurrentLevel;
use crate::math::ToBevy;
use crate::messages::t;
use crate::session::{Happened, Session};
use crate::ui::paint::{Brush, GREEN, INK, PANEL, RED, WHITE, YELLOW};
use crate::ui::words::{golf_score, player_color};

/// How long a call stays up, in ticks.
const CALL_TICKS: u32 = 80;

/// The guide has a dot for each of these steps of the flight, in seconds, and at most so many.
const GUIDE: (f32, usize) = (3.0 / TICK_HZ as f32, 70);

/// The power that the guide shows until the meter runs.
const GUIDE_POWER: f32 = 0.5;

pub fn figures(cell: &Brush, level: &Level, frame: &Frame, viewed: usize) {
    let (Some(golf), Some(player)) = (&frame.golf, frame.players.get(viewed)) else { return };
    let in_hand = golf.swing != Swing::Rolling && player.outcome.is_none();
    let card = corner_card(cell, &t!("golf.stroke"), &(player.strokes + u8::from(in_hand)).to_string());
    let par = t!("golf.par_of", par = level.rules.par);
    card.letters(Align2::LEFT_CENTER, [16.0, 0.0], card.fitting(&par, 34.0, 140.0), YELLOW, &par);
    if frame.phase == Phase::Over {
        return;
    }
    let to_cup =
        level.goals.first().map_or(0.0, |cup| cup.pad.place.at.distance(player.ball.pose.translation));
    under_card(cell, WHITE, &t!("golf.to_cup", metres = format!("{to_cup:.1}")));
    if frame.players.len() > 1 {
        let name = t!("player.person", number = viewed + 1);
        cell.outlined(Align2::CENTER_TOP, [0.0, 16.0], 44.0, player_color(viewed), &name);
    }
    if !in_hand {
        return;
    }
    let meter = cell.within(cell.rect(Align2::RIGHT_CENTER, [-40.0, 0.0], [48.0, 340.0]));
    meter.panel(meter.area, PANEL);
    let power = if golf.swing == Swing::Charging { golf.power } else { 0.0 };
    let color =
        GREEN.lerp_to_gamma(YELLOW, (2.0 * power).min(1.0)).lerp_to_gamma(RED, (2.0 * power - 1.0).max(0.0));
    meter.painter.rect_filled(
        meter.rect(Align2::CENTER_BOTTOM, [0.0, -10.0], [28.0, 320.0 * power]),
        4.0,
        color,
    );
    for quarter in [1.0, 2.0, 3.0] {
        meter.painter.rect_filled(
            meter.rect(Align2::CENTER_BOTTOM, [0.0, -9.0 - 80.0 * quarter], [36.0, 2.0]),
            0.0,
            WHITE,
        );
    }
    meter.outlined(Align2::CENTER_TOP, [0.0, -28.0], 20.0, WHITE, &t!("golf.power"));
    let loft = t!("golf.loft", degrees = golf.loft.to_degrees().round());
    let range = golf::range(&level.physics, golf.loft, shown_power(golf), 0.0);
    for (drop, text) in [(32.0, loft), (58.0, t!("golf.range", metres = range.round()))] {
        meter.outlined(Align2::RIGHT_BOTTOM, [16.0, drop], 20.0, WHITE, &text);
    }
}

fn shown_power(golf: &GolfFrame) -> f32 {
    if golf.swing == Swing::Charging { golf.power } else { GUIDE_POWER }
}

/// Dots along the flight to where the ball first lands, or along the ground for a putt; and a mark over the cup.
pub fn guide(cell: &Brush, current: &CurrentLevel, shown: &Shown, (camera, eye): (&Camera, &Transform)) {
    let Some(golf) = shown.frame.golf.as_ref().filter(|golf| golf.swing != Swing::Rolling) else { return };
    let (level, player) = (current.level(), &shown.frame.players[usize::from(golf.turn)]);
    if player.outcome.is_some() || shown.first_viewed != usize::from(golf.turn) {
        return;
    }
    let on_screen = |point: glam::Vec3| {
        let seen = camera.world_to_ndc(&(*eye).into(), point.to_bevy()).filter(|seen| seen.z > 0.0)?;
        Some(cell.area.lerp_inside([0.5 + seen.x / 2.0, 0.5 - seen.y / 2.0]))
    };
    let charging = golf.swing == Swing::Charging;

    let launch = golf::launch_velocity(&level.physics, player.heading, golf.loft, shown_power(golf));
    let flight = 2.0 * launch.y / level.physics.gravity;
    let (start, (step, most)) = (player.ball.pose.translation, GUIDE);
    let putt = flight < 4.0 * step;
    let dots = (0..=if putt { 10 } else { most }).map(|dot| {
        let seconds = step * dot as f32;
        let fallen = if putt { launch.y * seconds } else { 0.5 * level.physics.gravity * seconds * seconds };
        start + launch * seconds - glam::Vec3::Y * fallen
    });
    let (dots, rim) = (dots.collect::<Vec<_>>(), Stroke::new(1.5 * cell.scale, INK));
    for pair in dots.windows(2) {
        let hit = current.stage.cast_ray(&shown.movers, pair[0], pair[1]);
        let point = hit.as_ref().map_or(pair[1], |hit| pair[0].lerp(pair[1], hit.fraction));
        let (radius, color) =
            if hit.is_some() { (8.0, RED) } else { (4.5, if charging { YELLOW } else { WHITE }) };
        if let Some(at) = on_screen(point).filter(|_| point.distance(start) > 1.5 * player.radius) {
            cell.painter.circle(at, radius * cell.scale, color, rim);
        }
        if hit.is_some() {
            break;
        }
    }
    let over_cup = level.goals.first().and_then(|cup| on_screen(cup.pad.place.at + glam::Vec3::Y * 5.0));
    if let Some(tip) = over_cup.map(|at| cell.area.shrink(30.0 * cell.scale).clamp(at)) {
        let corners =
            [[0.0, 0.0], [-11.0, -18.0], [11.0, -18.0]].map(|at| tip + egui::Vec2::from(at) * cell.scale);
        cell.painter.add(egui::Shape::convex_polygon(corners.into(), YELLOW, rim));
    }
}

/// The last thing worth calling out, with the run and the tick that it came in.
#[derive(SystemParam)]
pub struct Calls<'w, 's> {
    happened: MessageReader<'w, 's, Happened>,
    last: Local<'s, Option<(Event, u64, u32)>>,
}

impl Calls<'_, '_> {
    pub fn banner(&mut self, level: &Level, session: &Session) -> Option<(String, Color32)> {
        let frame = &session.latest().frame;
        for &Happened(event) in self.happened.read() {
            let is_call = matches!(event, Event::Penalty { .. } | Event::Finished { .. });
            let is_quiet = self.last.is_none_or(|(.., tick)| frame.tick.abs_diff(tick) > CALL_TICKS);
            if is_call || is_quiet && matches!(event, Event::Turn { .. }) && frame.players.len() > 1 {
                *self.last = Some((event, session.number(), frame.tick));
            }
        }
        let is_fresh = |tick| frame.phase == Phase::Over || (tick..tick + CALL_TICKS).contains(&frame.tick);
        match self.last.filter(|&(_, run, tick)| run == session.number() && is_fresh(tick))?.0 {
            Event::Finished { player, outcome: Outcome::Goal } => {
                Some((golf_score(frame.players[usize::from(player)].strokes, level.rules.par), YELLOW))
            }
            Event::Finished { .. } => Some((t!("golf.picked_up"), RED)),
            Event::Turn { player } => {
                let player = usize::from(player);
                Some((t!("golf.turn", name = t!("player.person", number = player + 1)), player_color(player)))
            }
            _ => Some((t!("golf.penalty"), RED)),
        }
    }
}
