//! Flying about in a replay.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{Event, Order};
use tiltlab_render::viewpoint::FrozenView;

use crate::loading::CurrentLevel;
use crate::views::{Director, View, flight};

/// In ball radii a second, and with Shift or a stick pressed in.
const SPEEDS: [f32; 2] = [20.0, 100.0];

/// In radians a second.
const TURN_RATE: f32 = 1.8;

/// A drag down the window's height turns the camera by this many radians: about its field of view.
const DRAG_TURN: f32 = 1.6;

/// A notch of the wheel goes as far as this many seconds of flight.
const WHEEL_STEP: f32 = 0.15;

/// A worn stick rests up to about this far from its centre.
const DEAD_ZONE: f32 = 0.15;

pub fn fly(
    director: Res<Director>,
    current: Res<CurrentLevel>,
    keys: Res<ButtonInput<KeyCode>>,
    gamepads: Query<&Gamepad>,
    time: Res<Time<Real>>,
    mut contexts: EguiContexts,
    mut camera: Single<&mut Transform, (With<View>, Without<FrozenView>)>,
) -> Result {
    use {GamepadButton as Pad, KeyCode::*};
    if !director.free {
        return Ok(());
    }
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let mut turn = Vec2::new(axis(KeyL, KeyJ), axis(KeyK, KeyI));
    let mut step = Vec3::new(axis(KeyA, KeyD), axis(KeyQ, KeyE), axis(KeyW, KeyS));
    let mut fast = keys.any_pressed([ShiftLeft, ShiftRight]);
    for pad in gamepads {
        let [left, right] =
            [pad.left_stick(), pad.right_stick()].map(|stick| stick * f32::from(stick.length() > DEAD_ZONE));
        let rise = f32::from(pad.pressed(Pad::RightTrigger2)) - f32::from(pad.pressed(Pad::LeftTrigger2));
        turn += Vec2::new(-right.x, right.y);
        step += Vec3::new(left.x, rise, -left.y);
        fast |= pad.pressed(Pad::LeftThumb);
    }
    (turn, step) = (turn * TURN_RATE * time.delta_secs(), step * time.delta_secs());

    let context = contexts.ctx_mut()?;
    let under = context.pointer_hover_pos().and_then(|at| context.layer_id_at(at));
    if context.dragged_id().is_none() && under.is_none_or(|layer| layer.order == Order::Background) {
        let height = context.content_rect().height();
        context.input(|input| {
            let drag = input.pointer.delta() * f32::from(input.pointer.primary_down()) / height;
            turn -= Vec2::new(drag.x, drag.y) * DRAG_TURN;
            for event in &input.events {
                if let Event::MouseWheel { delta, .. } = event {
                    step.z -= delta.y.clamp(-1.0, 1.0) * WHEEL_STEP;
                }
            }
        });
    }
    let speed = SPEEDS[usize::from(fast)] * current.level().physics.ball_radius;
    flight::fly(&mut camera, turn, step * speed);
    Ok(())
}
