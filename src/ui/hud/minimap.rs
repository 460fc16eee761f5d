//! The circuit from above, with every ball on it.

use std::ops::Range;

use bevy_egui::egui::{Pos2, Rect, Shape, Stroke, Vec2, pos2};
use tiltlab_level::Level;
use tiltlab_level::glam::Vec3;
use tiltlab_sim::Frame;

use crate::ui::paint::{Brush, INK, WHITE, YELLOW};
use crate::ui::words::player_color;

fn from_above(point: Vec3) -> Pos2 {
    pos2(point.x, point.z)
}

/// The balls of the `viewed` players are larger, and on top.
pub fn show(map: &Brush, level: &Level, frame: &Frame, viewed: Range<usize>) {
    let fixed = level.route.iter().filter(|waypoint| waypoint.place.mover.is_none());
    let mut line: Vec<_> = fixed.map(|waypoint| from_above(waypoint.place.at)).collect();
    if line.len() < level.checkpoints.len() {
        line = level.checkpoints.iter().map(|checkpoint| from_above(checkpoint.at)).collect();
    }
    let bounds = Rect::from_points(&line);
    let zoom = 0.9 * map.area.width() / bounds.size().max_elem().max(1.0);
    let place = |point: Pos2| map.area.clamp(map.area.center() + (point - bounds.center()) * zoom);
    let line: Vec<_> = line.into_iter().map(place).collect();
    for (width, color) in [(11.0, INK), (5.0, WHITE)] {
        map.painter.add(Shape::closed_line(line.clone(), Stroke::new(width * map.scale, color)));
    }
    if let Some(finish) = level.checkpoints.first() {
        let (at, across) = (place(from_above(finish.at)), Vec2::angled(-finish.heading) * 10.0 * map.scale);
        map.painter.line_segment([at - across, at + across], Stroke::new(4.0 * map.scale, YELLOW));
    }
    for large in [false, true] {
        for (index, player) in
            frame.players.iter().enumerate().filter(|(index, _)| viewed.contains(index) == large)
        {
            let (radius, rim) = if large { (8.0, WHITE) } else { (5.5, INK) };
            let at = place(from_above(player.ball.pose.translation));
            map.painter.circle(
                at,
                radius * map.scale,
                player_color(index),
                Stroke::new(2.0 * map.scale, rim),
            );
        }
    }
}
