//! Changes what a camera culls, under any culler.

use bevy::camera::primitives::Frustum;
use bevy::camera::visibility::VisibilitySystems;
use bevy::math::primitives::{HalfSpace, ViewFrustum};
use bevy::prelude::*;

pub struct ViewpointPlugin;

impl Plugin for ViewpointPlugin {
    fn build(&self, app: &mut App) {
        let reshape =
            reshape.after(VisibilitySystems::UpdateFrusta).before(VisibilitySystems::CheckVisibility);
        app.add_observer(restore).add_systems(PostUpdate, reshape);
    }
}

/// Culls whatever is wholly further ahead of the camera than this.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct FarPlane(pub f32);

/// The camera culls and chooses levels of detail as if it were here, so that one can fly around and look.
#[derive(Component, Clone, Copy, Debug)]
pub struct FrozenView(pub GlobalTransform);

fn reshape(
    mut cameras: Query<
        (&mut Frustum, &Projection, &GlobalTransform, Option<&FarPlane>, Option<&FrozenView>),
        Or<(With<FarPlane>, With<FrozenView>)>,
    >,
) {
    for (mut frustum, projection, transform, far, frozen) in &mut cameras {
        let eye = frozen.map_or(transform, |frozen| &frozen.0);
        *frustum = projection.compute_frustum(eye);
        if let Some(FarPlane(distance)) = far {
            // Bevy's cullers ignore the far plane, but all test the near one, which culls next to nothing.
            let back = eye.back();
            let plane = HalfSpace::new(back.extend(distance - back.dot(eye.translation())));
            frustum.half_spaces[ViewFrustum::NEAR_PLANE_IDX] = plane;
        }
    }
}

fn restore(removed: On<Remove, (FarPlane, FrozenView)>, mut projections: Query<&mut Projection>) {
    if let Ok(mut projection) = projections.get_mut(removed.entity) {
        projection.set_changed();
    }
}
