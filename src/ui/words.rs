//! Times, places and players, as text.

use bevy_egui::egui::Color32;

use tiltlab_sim::{Frame, Outcome, PlayerFrame, TICK_HZ};

use crate::messages::t;
use crate::scene::PLAYER_COLORS;

/// Whole seconds and hundredths.
pub fn seconds(ticks: u32) -> (u32, u32) {
    (ticks / TICK_HZ, ticks % TICK_HZ * 100 / TICK_HZ)
}

pub fn time(ticks: u32) -> String {
    match seconds(ticks) {
        (whole @ ..60, hundredths) => format!("{whole}.{hundredths:02}"),
        (whole, hundredths) => format!("{}:{:02}.{hundredths:02}", whole / 60, whole % 60),
    }
}

pub fn place(place: u8) -> String {
    match place {
        1 => t!("place.first"),
        2 => t!("place.second"),
        3 => t!("place.third"),
        _ => t!("place.later", place = place),
    }
}

pub fn player_color(player: usize) -> Color32 {
    let [red, green, blue] = PLAYER_COLORS[player];
    Color32::from_rgb(red, green, blue)
}

/// The people come first among the players.
pub fn player_name(player: usize, people: usize) -> String {
    if player < people {
        t!("player.person", number = player + 1)
    } else {
        t!("player.bot", number = player + 1)
    }
}

/// How a player's run ended, or nothing while it goes on.
pub fn result(frame: &Frame, player: &PlayerFrame) -> String {
    match player.outcome {
        _ if frame.golf.is_some() => t!("result.strokes", strokes = player.strokes),
        Some((Outcome::Goal, clock)) => time(clock),
        Some((Outcome::Timeout, _)) if player.race.is_some() => t!("result.unfinished"),
        Some((Outcome::Timeout, _)) => t!("banner.time_up"),
        Some((Outcome::Fall, _)) | None => String::new(),
    }
}

/// What golfers call a hole played in so many strokes.
pub fn golf_score(strokes: u8, par: u8) -> String {
    match i16::from(strokes) - i16::from(par) {
        _ if strokes == 1 => t!("golf.hole_in_one"),
        ..-1 => t!("golf.eagle"),
        -1 => t!("golf.birdie"),
        0 => t!("golf.par"),
        1 => t!("golf.bogey"),
        over => t!("golf.over", strokes = over),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_gain_minutes_and_never_round_up() {
        assert_eq!([0, 59, 3599, 3600, 3930].map(time), ["0.00", "0.98", "59.98", "1:00.00", "1:05.50"]);
    }

    #[test]
    fn holes_have_their_names() {
        let names = [1, 2, 3, 4, 5, 7].map(|strokes| golf_score(strokes, 4));
        assert_eq!(names, ["Hole in one!", "Eagle!", "Birdie!", "Par", "Bogey", "3 over par"]);
    }
}
