//! From an error in a mesh's units to one in pixels, and from that to a level.

use bevy::prelude::*;

/// A coarser level is taken only once its error is this share of the limit, so that an object near the
/// boundary doesn't flicker between two.
const HYSTERESIS: f32 = 0.8;

/// A camera, as far as sizes on screen go.
#[derive(Clone, Copy)]
pub struct Lens {
    eye: Vec3A,
    /// What a unit covers, in pixels: at unit distance, or at any if `!perspective`.
    pub pixels: f32,
    perspective: bool,
}

impl Lens {
    pub fn new(camera: &Camera, transform: &GlobalTransform) -> Option<Self> {
        let clip_from_view = camera.clip_from_view();
        let pixels = camera.physical_viewport_size()?.y as f32 / 2.0 * clip_from_view.y_axis.y;
        Some(Self { eye: transform.translation_vec3a(), pixels, perspective: clip_from_view.w_axis.w == 0.0 })
    }

    /// What a pixel covers at the nearest point of a sphere, in units.
    pub fn pixel_size(&self, centre: Vec3A, radius: f32) -> f32 {
        if self.perspective {
            (centre.distance(self.eye) - radius).max(0.0) / self.pixels
        } else {
            1.0 / self.pixels
        }
    }
}

/// The most that a transform stretches anything, unless it shears.
pub fn stretch(transform: &GlobalTransform) -> f32 {
    let axes = transform.affine().matrix3;
    axes.x_axis.length_squared().max(axes.y_axis.length_squared()).max(axes.z_axis.length_squared()).sqrt()
}

/// The place in `errors`, which rise from zero, to use after `last`. Its error never exceeds `limit`.
pub fn choose(errors: &[f32], limit: f32, last: usize) -> usize {
    let coarsest_within = |limit: f32| errors.iter().rposition(|&error| error <= limit).unwrap_or(0);
    last.clamp(coarsest_within(limit * HYSTERESIS), coarsest_within(limit))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ERRORS: [f32; 4] = [0.0, 1.0, 2.0, 10.0];

    #[test]
    fn the_error_stays_within_the_limit_whatever_came_before() {
        for (limit, last) in (0..150).flat_map(|tenths| (0..4).map(move |last| (tenths as f32 / 10.0, last)))
        {
            assert!(ERRORS[choose(&ERRORS, limit, last)] <= limit);
        }
        assert_eq!(choose(&ERRORS, 13.0, 0), 3);
    }

    #[test]
    fn wobbling_at_a_boundary_changes_the_level_once() {
        let mut level = 2;
        let levels = [2.05, 1.95, 2.05, 1.95, 2.4, 2.6].map(|limit| {
            level = choose(&ERRORS, limit, level);
            level
        });
        assert_eq!(levels, [2, 1, 1, 1, 1, 2]);
    }
}
