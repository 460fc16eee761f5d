//! Where a run ends: the goal's gate, a warp goal's, and golf's cup.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::prelude::*;
use tiltlab_level::{Goal, Level, Mode, Pad};

use super::Frames;
use super::elements::Role;
use super::figures::{Figures, beam, checkered};
use super::sculpture::{Sculpture, hex};

const GOLD: u32 = 0xffc928;
const RED: u32 = 0xf0384c;

/// In ball radii: the flag's pole, and the column of light above it, which shows over trees and hills.
const POLE: f32 = 10.0;
const BEACON: f32 = 90.0;

pub(super) fn spawn(level: &Level, figures: &Figures, frames: &mut Frames) {
    for goal in &level.goals {
        match level.mode {
            Mode::Golf => spawn_cup(goal.pad, level.physics.ball_radius, figures, frames),
            _ => spawn_gate(goal, figures, frames),
        }
    }
}

fn spawn_gate(goal: &Goal, figures: &Figures, frames: &mut Frames) {
    let Pad { place, radius, height } = goal.pad;
    // A warp goal's colour says from afar how bold it is.
    let [floor, rim, light] = match goal.skip {
        0 => [GOLD, RED, 0xffe36a],
        1 => [0x2fd66a, 0x0f9a48, 0x5aff96],
        _ => [0xd04cff, 0x8a24d8, 0xe27aff],
    }
    .map(hex);
    let (mut top, height) = (place, height.max(1.5 * radius));
    top.at.y += height;

    let pad = frames.sculpt(|s| {
        checkered(s, Vec2::new(1.0, 0.012), Vec2::new(0.66, 0.012));
        s.turned(Transform::IDENTITY, &[(0.66, 0.012, floor), (0.0, 0.012, floor)]);
        s.torus(Transform::IDENTITY, 1.0, 0.035, rim);
    });
    let crown = frames.sculpt(|s| {
        ring(s, rim);
        if goal.skip == 0 { star(s) } else { signs(s, goal.skip, rim) }
    });
    let column = frames.sculpt(|s| beam(s, light));
    frames.place(place, Vec3::splat(radius), figures.painted(&pad));
    Role::Spinning(0.8).give(frames.place(top, Vec3::splat(radius), figures.painted(&crown)));
    Role::GoalBeam.give(frames.place(place, Vec3::new(radius, height, radius), figures.glowing(&column)));
}

fn ring(s: &mut Sculpture, rim: LinearRgba) {
    let (low, high) = (Vec2::new(1.0, 0.0), Vec2::new(1.0, 0.36));
    checkered(s, low, high);
    checkered(s, high, low);
    for height in [low.y, high.y] {
        s.torus(Transform::from_xyz(0.0, height, 0.0), 1.0, 0.045, rim);
    }
}

fn star(s: &mut Sculpture) {
    let corner = |n: u32| Vec2::from_angle(FRAC_PI_2 + TAU * n as f32 / 10.0) * [0.55, 0.25][n as usize % 2];
    for (facet, side) in (0..10).flat_map(|facet| [(facet, 0.0), (facet, PI)]) {
        let place = Transform::from_xyz(0.0, 0.95, 0.0).with_rotation(Quat::from_rotation_y(side));
        let point = |u, v| corner(facet).lerp(corner(facet + 1), u).extend(0.0).lerp(Vec3::Z * 0.16, v);
        s.sheet([1, 1], place, point, |_, _| hex(0xffd91e));
    }
}

/// Three boards in a triangle that say "+2", so that one can be read from any side.
fn signs(s: &mut Sculpture, skip: u8, color: LinearRgba) {
    const SIZE: Vec2 = Vec2::new(1.6, 1.0);
    let text = format!("+{skip}");
    let unit = (SIZE.x / (1.7 * text.len() as f32 + 0.6)).min(0.32);
    for side in 0..3 {
        let board = Transform::from_rotation(Quat::from_rotation_y(TAU * side as f32 / 3.0))
            * Transform::from_xyz(0.0, 0.95, SIZE.x / (2.0 * 3_f32.sqrt()));
        s.sheet([1, 1], board, |u, v| ((Vec2::new(u, v) - 0.5) * SIZE).extend(0.0), |_, _| color);
        for (column, glyph) in text.chars().enumerate() {
            let left = 1.7 * (column as f32 - (text.len() - 1) as f32 / 2.0) - 0.5;
            let point = |[x, y]: [f32; 2]| board * (Vec3::new(left + x, y - 1.0, 0.0) * unit);
            for pair in strokes(glyph).windows(2) {
                s.rod(point(pair[0]), point(pair[1]), 0.2 * unit, LinearRgba::WHITE);
            }
        }
    }
}

/// A digit or a plus as one line, in a box 1 wide and 2 high.
#[rustfmt::skip]
fn strokes(glyph: char) -> &'static [[f32; 2]] {
    match glyph {
        '0' => &[[0., 0.], [1., 0.], [1., 2.], [0., 2.], [0., 0.]],
        '1' => &[[0.1, 1.6], [0.6, 2.], [0.6, 0.]],
        '2' => &[[0., 1.7], [0.3, 2.], [0.75, 2.], [1., 1.7], [1., 1.25], [0., 0.], [1., 0.]],
        '3' => &[[0., 2.], [1., 2.], [0.4, 1.2], [1., 0.9], [1., 0.3], [0.6, 0.], [0., 0.1]],
        '4' => &[[1.1, 0.6], [0., 0.6], [0.8, 2.], [0.8, 0.]],
        '5' => &[[1., 2.], [0., 2.], [0., 1.2], [0.7, 1.2], [1., 0.9], [1., 0.3], [0.7, 0.], [0., 0.]],
        '6' => &[[0.8, 2.], [0., 1.2], [0., 0.], [1., 0.], [1., 1.1], [0., 1.1]],
        '7' => &[[0., 2.], [1., 2.], [0.3, 0.]],
        '8' => &[[0., 1.1], [0., 2.], [1., 2.], [1., 0.], [0., 0.], [0., 1.1], [1., 1.1]],
        '9' => &[[0.2, 0.], [1., 0.8], [1., 2.], [0., 2.], [0., 0.9], [1., 0.9]],
        _ => &[[0., 1.], [1., 1.], [0.5, 1.], [0.5, 1.5], [0.5, 0.5]],
    }
}

fn spawn_cup(Pad { place, radius, .. }: Pad, ball: f32, figures: &Figures, frames: &mut Frames) {
    let cup = frames.sculpt(|s| {
        // Darker toward the middle, so that it reads as a hole in a floor that has none.
        let paint = |v: f32| hex(0x3a2c1c).mix(&LinearRgba::BLACK, (3.0 * v).min(1.0));
        s.lathe([28, 3], Transform::IDENTITY, |v| Vec2::new(1.0 - v, 0.02), paint);
        s.torus(Transform::from_scale(Vec3::new(1.0, 0.5, 1.0)), 1.0, 0.07, LinearRgba::WHITE);
    });
    let flag = frames.sculpt(flag);
    let beacon = frames.sculpt(|s| {
        let paint = |v: f32| hex(0xffe36a).with_alpha(0.45 * (8.0 * v).min(1.0) * (1.0 - v));
        s.lathe([8, 8], Transform::IDENTITY, |v| Vec2::new(0.3 + 1.6 * v, POLE.lerp(BEACON, v)), paint);
    });
    frames.place(place, Vec3::splat(radius), figures.painted(&cup));
    Role::Swaying.give(frames.place(place, Vec3::splat(ball), figures.painted(&flag)));
    frames.place(place, Vec3::splat(ball), figures.glowing(&beacon));
}

fn flag(s: &mut Sculpture) {
    for band in 0..5 {
        let [from, to] = [band, band + 1].map(|end| Vec3::Y * POLE * end as f32 / 5.0);
        s.rod(from, to, 0.14, [LinearRgba::WHITE, hex(GOLD)][band % 2]);
    }
    s.blob([0.0, POLE + 0.2, 0.0], [0.3; 3], hex(GOLD));
    let cloth = |u: f32, v: f32| {
        Vec3::new(4.4 * u, POLE - 1.6 + 3.0 * (v - 0.5) * (1.0 - u), 0.5 * u * (8.0 * u).sin())
    };
    s.sheet([10, 1], Transform::IDENTITY, cloth, |_, _| hex(RED));
    s.sheet([10, 1], Transform::IDENTITY, |u, v| cloth(u, 1.0 - v), |_, _| hex(RED));
}
