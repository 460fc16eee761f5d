//! The clock, and a player's bananas, score, lives and speed.

use bevy_egui::egui::{self, Align2, Color32, Stroke};

use tiltlab_sim::{Frame, PlayerFrame, TICK_HZ};

use crate::course::Progress;
use crate::messages::t;
use crate::ui::paint::{Brush, INK, PANEL, RED, WHITE, YELLOW};
use crate::ui::words::{player_color, seconds, time};

/// The clock turns red with this many ticks left.
const HURRY: u32 = 10 * TICK_HZ;

pub fn clock(screen: &Brush, frame: &Frame) {
    let left = frame.ticks_left;
    let text = left
        .map_or_else(|| time(frame.clock), |left| format!("{:02}.{:02}", seconds(left).0, seconds(left).1));
    let (whole, hundredths) = text.split_at(text.len() - 3);
    let color = if left.is_some_and(|left| left < HURRY) { RED } else { WHITE };
    let width = 84.0 + 32.0 * whole.len().max(2) as f32;
    let face = screen.within(screen.rect(Align2::CENTER_TOP, [0.0, 10.0], [width, 66.0]));
    face.panel(face.area, PANEL);
    face.letters(Align2::RIGHT_CENTER, [-66.0, 0.0], 54.0, color, whole);
    face.letters(Align2::RIGHT_CENTER, [-16.0, 9.0], 30.0, color, hundredths);
}

/// The panel in a view's outer corner: the first view of two has the clock at its right, and the second at its left.
pub fn corner_card(cell: &Brush, label: &str, value: &str) -> Brush {
    let (corner, inward) = corner(cell);
    let card = cell.within(cell.rect(corner, [14.0 * inward, 10.0], [246.0, 66.0]));
    card.panel(card.area, PANEL);
    card.letters(Align2::RIGHT_TOP, [-16.0, 8.0], 15.0, Color32::LIGHT_BLUE, label);
    card.letters(Align2::RIGHT_BOTTOM, [-16.0, -8.0], 28.0, WHITE, value);
    card
}

pub fn under_card(cell: &Brush, color: Color32, text: &str) {
    let (corner, inward) = corner(cell);
    cell.outlined(corner, [22.0 * inward, 84.0], 20.0, color, text);
}

fn corner(cell: &Brush) -> (Align2, f32) {
    if cell.area.left() > 0.0 { (Align2::RIGHT_TOP, -1.0) } else { (Align2::LEFT_TOP, 1.0) }
}

pub fn bananas_and_score(cell: &Brush, frame: &Frame, player: &PlayerFrame, course: Option<&Progress>) {
    let (bananas, score) = course.map_or((0, 0), |course| (course.bananas, course.score));
    let card = corner_card(cell, &t!("hud.score"), &(score + player.score).to_string());
    banana_icon(&card);
    card.letters(Align2::LEFT_CENTER, [54.0, 0.0], 38.0, YELLOW, &(bananas + player.bananas).to_string());
    if frame.bananas_needed > 0 {
        under_card(cell, YELLOW, &t!("hud.bananas_needed", bananas = frame.bananas_needed));
    }
    if let Some(course) = course {
        let card = cell.within(cell.rect(Align2::RIGHT_TOP, [-14.0, 10.0], [128.0, 66.0]));
        card.panel(card.area, PANEL);
        monkey_icon(&card);
        card.letters(Align2::RIGHT_CENTER, [-18.0, 0.0], 38.0, WHITE, &course.lives.to_string());
    }
}

pub fn speed(cell: &Brush, player: &PlayerFrame) {
    // A unit is taken as a metre.
    let speed = t!("hud.speed", speed = (player.velocity.length() * 3.6).round());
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

fn monkey_icon(card: &Brush) {
    let (fur, skin) = (Color32::from_rgb(150, 92, 48), Color32::from_rgb(255, 216, 170));
    let at = |x: f32, y| card.at(Align2::LEFT_CENTER, [38.0 + x, y]);
    card.painter.circle_stroke(
        at(0.0, 0.0),
        24.0 * card.scale,
        Stroke::new(3.0 * card.scale, player_color(0)),
    );
    let spots =
        [(14.0, 0.0, 5.5, skin), (0.0, 0.0, 14.0, fur), (4.5, -2.0, 6.0, skin), (0.0, 5.0, 7.5, skin)];
    for (x, y, radius, color) in spots.into_iter().chain([(4.5, -2.0, 2.0, INK)]) {
        for side in [-x, x] {
            card.painter.circle_filled(at(side, y), radius * card.scale, color);
        }
    }
}
