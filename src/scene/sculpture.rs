//! Builds the game's own models out of curved sheets, with their colours in the vertices.

use std::f32::consts::{PI, TAU};

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

#[derive(Default)]
pub struct Sculpture {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
    indices: Vec<u32>,
}

impl Sculpture {
    /// A grid over `u` and `v` from 0 to 1. Its front is the side on which `u` turns anticlockwise into `v`.
    pub fn sheet(
        &mut self,
        [columns, rows]: [u32; 2],
        place: Transform,
        point: impl Fn(f32, f32) -> Vec3,
        paint: impl Fn(f32, f32) -> LinearRgba,
    ) {
        const STEP: f32 = 0.004;
        let point = |u, v| place.transform_point(point(u, v));
        let first = self.positions.len() as u32;
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let (u, v) = (column as f32 / columns as f32, row as f32 / rows as f32);
            // At a pole a whole row is one point, so the slope is taken just beside it.
            let near = v.clamp(STEP, 1.0 - STEP);
            let along_u = point(u + STEP, near) - point(u - STEP, near);
            let along_v = point(u, near + STEP) - point(u, near - STEP);
            self.positions.push(point(u, v));
            self.normals.push(along_u.normalize_or_zero().cross(along_v).normalize_or(Vec3::Y));
            self.colors.push(paint(u, v).to_f32_array());
            if row < rows && column < columns {
                let corner = first + row * (columns + 1) + column;
                self.indices
                    .extend([0, 1, columns + 2, 0, columns + 2, columns + 1].map(|step| corner + step));
            }
        }
    }

    /// Turns a profile of radius and height about Y. It faces outward where the profile rises.
    pub fn lathe(
        &mut self,
        steps: [u32; 2],
        place: Transform,
        profile: impl Fn(f32) -> Vec2,
        paint: impl Fn(f32) -> LinearRgba,
    ) {
        self.sheet(steps, place, |u, v| turn(profile(v), u), |_, v| paint(v));
    }

    /// A straight piece of profile, in `count` tiles that take the two colours in turn.
    pub fn tiled_band(&mut self, count: u32, from: Vec2, to: Vec2, colors: [LinearRgba; 2]) {
        for tile in 0..count {
            let point = |u: f32, v| turn(from.lerp(to, v), (tile as f32 + u) / count as f32);
            self.sheet([1, 1], Transform::IDENTITY, point, |_, _| colors[tile as usize % 2]);
        }
    }

    /// Joins points of radius and height with sharp edges. Each piece has the colour of its first point.
    pub fn turned(&mut self, place: Transform, profile: &[(f32, f32, LinearRgba)]) {
        for pair in profile.windows(2) {
            let [from, to] = [pair[0], pair[1]].map(|(radius, height, _)| Vec2::new(radius, height));
            self.lathe([28, 1], place, |v| from.lerp(to, v), |_| pair[0].2);
        }
    }

    /// A cylinder with pointed ends, so that rods join at any angle.
    pub fn rod(&mut self, from: Vec3, to: Vec3, radius: f32, color: LinearRgba) {
        let (along, length) = (to - from).normalize_and_length();
        let place = Transform::from_translation(from).with_rotation(Quat::from_rotation_arc(Vec3::Y, along));
        let profile =
            [[0.0, -radius], [radius, 0.0], [radius, length], [0.0, length + radius]].map(Vec2::from);
        for pair in profile.windows(2) {
            self.lathe([8, 1], place, |v| pair[0].lerp(pair[1], v), |_| color);
        }
    }

    /// Washes out everything so far into a tint of its own brightness.
    pub fn fade(&mut self, tint: LinearRgba) {
        for color in &mut self.colors {
            let brightness = 0.5 + 0.5 * LinearRgba::from_f32_array(*color).luminance();
            *color = (tint * brightness).with_alpha(tint.alpha).to_f32_array();
        }
    }

    /// An ellipsoid.
    pub fn blob(&mut self, centre: [f32; 3], radii: [f32; 3], color: LinearRgba) {
        let place = Transform::from_translation(centre.into()).with_scale(radii.into());
        self.lathe([12, 8], place, meridian, |_| color);
    }

    /// A ring about Y.
    pub fn torus(&mut self, place: Transform, radius: f32, thickness: f32, color: LinearRgba) {
        self.lathe([24, 6], place, |v| Vec2::X * radius + Vec2::from_angle(TAU * v) * thickness, |_| color);
    }

    /// A tube along a path in the XY plane.
    pub fn tube(
        &mut self,
        steps: [u32; 2],
        place: Transform,
        path: impl Fn(f32) -> Vec2,
        radius: impl Fn(f32) -> f32,
        paint: impl Fn(f32) -> LinearRgba,
    ) {
        let point = |u: f32, v: f32| {
            let side = (path(v + 0.01) - path(v - 0.01)).normalize().perp();
            let round = Vec2::from_angle(TAU * u) * radius(v);
            (path(v) + side * round.x).extend(round.y)
        };
        self.sheet(steps, place, point, |_, v| paint(v));
    }
}

/// The profile of a unit sphere, from the bottom up.
pub fn meridian(v: f32) -> Vec2 {
    Vec2::from_angle(PI * (v - 0.5))
}

/// A point of a profile, turned about Y.
pub fn turn(profile: Vec2, turns: f32) -> Vec3 {
    let around = Vec2::from_angle(TAU * turns) * profile.x;
    Vec3::new(around.x, profile.y, -around.y)
}

/// A colour written as `0xRRGGBB`.
pub fn hex(rgb: u32) -> LinearRgba {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Srgba::rgb_u8(red, green, blue).into()
}

impl From<Sculpture> for Mesh {
    fn from(sculpture: Sculpture) -> Self {
        // Half the triangles that touch a pole have no area.
        let has_area = |triangle: &&[u32]| {
            let [a, b, c] = [0, 1, 2].map(|corner| sculpture.positions[triangle[corner] as usize]);
            a.distance(b).min(b.distance(c)).min(c.distance(a)) > 1e-6
        };
        let indices = sculpture.indices.chunks(3).filter(has_area).flatten().copied().collect();
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, sculpture.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, sculpture.normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, sculpture.colors)
            .with_inserted_indices(Indices::U32(indices))
    }
}

/// Makes a mesh asset of what `sculpt` adds.
pub fn sculpted(meshes: &mut Assets<Mesh>, sculpt: impl FnOnce(&mut Sculpture)) -> Handle<Mesh> {
    let mut sculpture = Sculpture::default();
    sculpt(&mut sculpture);
    meshes.add(sculpture)
}
