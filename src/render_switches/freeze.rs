//! Freezes the first view's culling where it is, and flies its camera about to see what was left out.

use bevy::camera::primitives::Frustum;
use bevy::prelude::*;
use tiltlab_profiler::DebugWindow;
use tiltlab_render::viewpoint::FrozenView;

use crate::schedule::FrameSystems;
use crate::session::Session;
use crate::views::{View, flight};

/// In units a second, and with Shift.
const SPEEDS: [f32; 2] = [15.0, 150.0];

/// In radians a second.
const TURN_RATE: f32 = 1.6;

/// How far the frozen view's edges are drawn, in units.
const EDGE_LENGTH: f32 = 2000.0;

pub const KEYS: &str = "W A S D fly, Q and E sink and rise, the arrows turn, Shift is fast";

pub fn plugin(app: &mut App) {
    app.init_resource::<Freeze>().add_systems(
        Update,
        (follow_switch.run_if(resource_exists::<Session>), fly).chain().in_set(FrameSystems::Input),
    );
}

#[derive(Resource, Default, PartialEq)]
pub struct Freeze(pub bool);

fn follow_switch(
    mut commands: Commands,
    mut freeze: ResMut<Freeze>,
    window: Res<DebugWindow>,
    mut session: ResMut<Session>,
    mut views: Query<(Entity, &View, &mut Transform, Has<FrozenView>)>,
) {
    if !window.open || session.is_added() {
        freeze.set_if_neq(Freeze(false));
    }
    let Some((entity, _, mut transform, frozen)) = views.iter_mut().find(|(_, view, ..)| view.player == 0)
    else {
        return;
    };
    if frozen == freeze.0 {
        return;
    }
    // The keys that fly would also tilt.
    session.held = freeze.0;
    if freeze.0 {
        commands.entity(entity).insert(FrozenView((*transform).into()));
        // Begin where the cut shows.
        let ahead = transform.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
        let from = transform.translation;
        *transform = Transform::from_translation(from - 45.0 * ahead + 60.0 * Vec3::Y)
            .looking_at(from + 50.0 * ahead, Vec3::Y);
    } else {
        commands.entity(entity).remove::<FrozenView>();
    }
}

fn fly(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time<Real>>,
    mut gizmos: Gizmos,
    camera: Single<(&mut Transform, &FrozenView, &Frustum)>,
) {
    use KeyCode::*;
    let (mut transform, FrozenView(frozen), frustum) = camera.into_inner();
    let axis =
        |less, more| (f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))) * time.delta_secs();
    let turn = TURN_RATE * Vec2::new(axis(ArrowRight, ArrowLeft), axis(ArrowDown, ArrowUp));
    let step = Vec3::new(axis(KeyA, KeyD), axis(KeyQ, KeyE), axis(KeyW, KeyS));
    flight::fly(&mut transform, turn, step * SPEEDS[usize::from(keys.any_pressed([ShiftLeft, ShiftRight]))]);

    // Each edge is where a side plane meets the top or the bottom one.
    for (side, lid) in [(0, 2), (0, 3), (1, 2), (1, 3)] {
        let edge = Vec3::from(frustum.half_spaces[side].normal().cross(frustum.half_spaces[lid].normal()))
            .normalize_or_zero();
        gizmos.ray(
            frozen.translation(),
            edge * edge.dot(*frozen.forward()).signum() * EDGE_LENGTH,
            Color::srgb(1.0, 0.1, 0.1),
        );
    }
}
