//! Each golfer's strokes on each hole, against par.

use bevy_egui::egui::{Align2, Color32};

use super::paint::{Brush, GREEN, PANEL, RED, WHITE, YELLOW};
use super::words::{player_color, player_name};
use crate::course::Hole;
use crate::messages::t;

const CELL: [f32; 2] = [46.0, 34.0];
const NAMES: f32 = 110.0;

/// Returns the height that it takes.
pub fn scorecard(
    screen: &Brush,
    (anchor, offset): (Align2, [f32; 2]),
    played: &[Hole],
    holes: usize,
    people: usize,
) -> f32 {
    let players = played.first().map_or(0, |hole| hole.strokes.len());
    let size = [NAMES + CELL[0] * (holes as f32 + 3.0), 16.0 + CELL[1] * (players + 2) as f32];
    let sheet = screen.within(screen.rect(anchor, offset, size));
    sheet.panel(sheet.area, PANEL);
    let y = |row: usize| 8.0 + CELL[1] * (row as f32 + 0.5) - size[1] / 2.0;
    let write = |row, column: f32, color, text: String| {
        let at = [NAMES + CELL[0] * (column + 0.5) - size[0] / 2.0, y(row)];
        sheet.letters(Align2::CENTER_CENTER, at, 22.0, color, &text);
    };
    let name = |row, color, text: String| {
        sheet.letters(
            Align2::LEFT_CENTER,
            [20.0, y(row)],
            sheet.fitting(&text, 22.0, NAMES - 24.0),
            color,
            &text,
        )
    };
    let against_par = |over: i32| [GREEN, WHITE, RED][(over.signum() + 1) as usize];
    let total = holes as f32 + 0.5;
    name(0, Color32::LIGHT_BLUE, t!("golf.hole"));
    name(1, YELLOW, t!("golf.par"));
    write(0, total, Color32::LIGHT_BLUE, t!("golf.total"));
    write(1, total, YELLOW, played.iter().map(|hole| u32::from(hole.par)).sum::<u32>().to_string());
    (0..holes).for_each(|hole| write(0, hole as f32, Color32::LIGHT_BLUE, (hole + 1).to_string()));
    for (column, hole) in played.iter().enumerate() {
        write(1, column as f32, YELLOW, hole.par.to_string());
        for (player, &strokes) in hole.strokes.iter().enumerate() {
            let color = against_par(i32::from(strokes) - i32::from(hole.par));
            write(2 + player, column as f32, color, strokes.to_string());
        }
    }
    for player in 0..players {
        let (strokes, over) = Hole::total(played, player);
        name(2 + player, player_color(player), player_name(player, people));
        write(2 + player, total, WHITE, strokes.to_string());
        write(
            2 + player,
            total + 1.3,
            against_par(over),
            if over == 0 { "=".into() } else { format!("{over:+}") },
        );
    }
    size[1] + 8.0
}
