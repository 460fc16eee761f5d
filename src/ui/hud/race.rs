//! A racer's place and lap.

use bevy_egui::egui::{Align2, Color32};
use tiltlab_level::{Level, Mode};
use tiltlab_sim::{Frame, Outcome, Phase, PlayerFrame, TICK_HZ, ready_ticks};

use super::figures::{corner_card, under_card};
use crate::messages::t;
use crate::ui::paint::{Brush, RED, WHITE, YELLOW};
use crate::ui::words;

pub fn figures(cell: &Brush, level: &Level, frame: &Frame, player: &PlayerFrame) {
    let Some(race) = &player.race else { return };
    let laps = level.rules.laps;
    let label = if race.lap >= laps && laps > 1 { t!("race.last_lap") } else { t!("race.lap") };
    let card = corner_card(cell, &label, &format!("{} / {laps}", race.lap.min(laps)));
    let color = if race.place == 1 { YELLOW } else { WHITE };
    card.letters(Align2::LEFT_CENTER, [16.0, 0.0], 42.0, color, &words::place(race.place));
    if let Some(best) = race.best_lap.filter(|_| frame.phase != Phase::Over) {
        under_card(cell, WHITE, &t!("race.best_lap", time = words::time(best)));
    }
}

pub fn banner(level: &Level, frame: &Frame, player: &PlayerFrame) -> Option<(String, Color32)> {
    let race = player.race.as_ref().filter(|_| level.mode == Mode::Race)?;
    match player.outcome {
        Some((Outcome::Goal | Outcome::Timeout, _)) => {
            Some((words::place(race.place), if race.place == 1 { YELLOW } else { WHITE }))
        }
        None if frame.phase == Phase::Ready => {
            Some((ready_ticks(level.mode).saturating_sub(frame.tick).div_ceil(TICK_HZ).to_string(), YELLOW))
        }
        None if race.wrong_way => Some((t!("race.wrong_way"), RED)),
        _ => None,
    }
}
