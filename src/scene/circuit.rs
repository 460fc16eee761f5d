//! What lines a race track: the gantry at the start, a gate at each checkpoint, and boost pads.

use std::f32::consts::PI;

use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use image::{Rgba, RgbaImage};
use tiltlab_level::{Level, Place};
use tiltlab_render::mipmaps::{ColorSpace, mipmapped};
use tiltlab_render::simple_shading::{Finish, Finishes};

use super::Frames;
use super::figures::{CHECKS, Figures, GLOW};
use super::sculpture::{Sculpture, hex};

/// These three are in ball radii. The chase camera passes under the headroom.
const HEADROOM: f32 = 10.0;
const VERGE: f32 = 1.2;
const PAD_LIFT: f32 = 0.06;

/// How many chevrons a pad shows, and how many pass in a second.
const CHEVRONS: f32 = 2.5;
const CHEVRON_RATE: f32 = 2.5;

pub(super) fn spawn(level: &Level, figures: &Figures, frames: &mut Frames) {
    let ball = level.physics.ball_radius;
    for (index, checkpoint) in level.checkpoints.iter().enumerate() {
        let half = checkpoint.width / ball / 2.0;
        let mesh = frames.sculpt(|s| if index == 0 { gantry(s, half) } else { gate(s, half) });
        let place = Place { at: checkpoint.at, mover: None };
        let scale = Transform::from_scale(Vec3::splat(ball));
        frames.place_turned(
            place,
            scale.with_rotation(Quat::from_rotation_y(checkpoint.heading)),
            figures.painted(&mesh),
        );
    }
    if level.boosts.is_empty() {
        return;
    }
    let chevrons = MeshMaterial3d(chevrons(frames.world));
    let plate = Mesh::from(Plane3d::new(Vec3::Y, Vec2::splat(0.5))).translated_by(Vec3::Y * PAD_LIFT);
    let (plate, rim) = (Mesh3d(frames.world.add_asset(plate)), frames.sculpt(pad_rim));
    for boost in &level.boosts {
        let pose = Transform::from_rotation(Quat::from_array(boost.rotation().to_array()))
            .with_scale(Vec3::new(boost.size.x, ball, boost.size.y));
        frames.place_turned(boost.place, pose, (plate.clone(), chevrons.clone(), NotShadowCaster));
        frames.place_turned(boost.place, pose, (figures.painted(&rim), NotShadowCaster));
    }
}

/// Squares of black and white, `rows` of them up the Y of `place`, and as many along its X as fit.
fn chequers(s: &mut Sculpture, place: Transform, half: f32, height: f32, rows: u32) {
    let columns = (2.0 * half * rows as f32 / height).round().clamp(2.0, 64.0) as u32;
    let size = Vec2::new(2.0 * half / columns as f32, height / rows as f32);
    for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
        let corner = UVec2::new(column, row).as_vec2();
        let point = |u, v| ((corner + Vec2::new(u, v)) * size - Vec2::new(half, height / 2.0)).extend(0.0);
        s.sheet([1, 1], place, point, |_, _| CHECKS[(column + row) as usize % 2]);
    }
}

/// In ball radii, over a track that reaches `half` to each side.
fn gantry(s: &mut Sculpture, half: f32) {
    const BANNER: f32 = 3.0;
    let (reach, red, gold) = (half + VERGE, hex(0xf0384c), hex(0xffc928));
    let line = Transform::from_xyz(0.0, PAD_LIFT, 0.0).with_rotation(Quat::from_rotation_x(-PI / 2.0));
    chequers(s, line, half, 3.0, 3);
    for turn in [0.0, PI] {
        let face = Transform::from_xyz(0.0, HEADROOM + BANNER / 2.0, 0.0);
        chequers(s, face.with_rotation(Quat::from_rotation_y(turn)), reach, BANNER, 3);
    }
    // The lowest beam joins the posts under a track that hangs in the air.
    for height in [-3.0, HEADROOM, HEADROOM + BANNER] {
        s.rod(Vec3::new(-reach, height, 0.0), Vec3::new(reach, height, 0.0), 0.3, red);
    }
    for x in [-reach, reach] {
        for band in 0..7 {
            let [from, to] =
                [band, band + 1].map(|end| (-3.0).lerp(HEADROOM + BANNER + 0.6, end as f32 / 7.0));
            s.rod(Vec3::new(x, from, 0.0), Vec3::new(x, to, 0.0), 0.65, [red, LinearRgba::WHITE][band % 2]);
        }
        s.blob([x, HEADROOM + BANNER + 1.7, 0.0], [1.0; 3], gold);
    }
}

/// A slim hoop that passes under the track too, so that it stands right however that is banked.
fn gate(s: &mut Sculpture, half: f32) {
    const BANDS: u32 = 14;
    let radii = Vec2::new(1.1 * half + VERGE, (0.7 * half).max(0.75 * HEADROOM));
    for band in 0..BANDS {
        let around = |v: f32| Vec2::from_angle(2.0 * PI * (band as f32 + v) / BANDS as f32);
        let color = [hex(0x35c8ff), LinearRgba::WHITE][band as usize % 2];
        let path = |v| (around(v) + Vec2::Y * 0.35) * radii;
        s.tube([5, 3], Transform::IDENTITY, path, |_| 0.26, |_| color);
    }
}

/// A kerb round a pad of unit size, which also hides the gap under it.
fn pad_rim(s: &mut Sculpture) {
    let corners = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]].map(Vec2::from);
    for side in corners.windows(2) {
        let point = |u: f32, v: f32| {
            let at = side[0].lerp(side[1], u) * 0.55.lerp(0.49, v);
            Vec3::new(at.x, (-PAD_LIFT).lerp(1.5 * PAD_LIFT, v.sqrt()), at.y)
        };
        s.sheet([1, 2], Transform::IDENTITY, point, |_, _| hex(0xfff3d6));
    }
}

/// Each is bright at its point, toward -V, and trails off into the dark.
fn chevrons(world: &mut World) -> Handle<StandardMaterial> {
    const SIDE: u32 = 64;
    let [hot, warm, dark] = [0xfff060, 0xff6a10, 0x481070].map(hex);
    let pixels = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let at = (UVec2::new(x, y).as_vec2() + 0.5) / SIDE as f32;
        let behind = (at.y - 1.3 * (at.x - 0.5).abs()).rem_euclid(1.0);
        let color =
            hot.mix(&warm, (2.5 * behind).min(1.0)).mix(&dark, (8.0 * (behind - 0.45)).clamp(0.0, 1.0));
        Rgba(Srgba::from(color).to_u8_array())
    });
    let sampler = ImageSamplerDescriptor {
        address_mode_v: ImageAddressMode::Repeat,
        ..ImageSamplerDescriptor::linear()
    };
    let image = Image { sampler: ImageSampler::Descriptor(sampler), ..mipmapped(pixels, ColorSpace::Srgb) };
    let material = StandardMaterial {
        base_color: GLOW,
        base_color_texture: Some(world.add_asset(image)),
        uv_transform: bevy::math::Affine2::from_scale(Vec2::new(1.0, CHEVRONS)),
        unlit: true,
        ..default()
    };
    let material = world.add_asset(material);
    let finish = Finish { scroll: Vec2::Y * CHEVRON_RATE / CHEVRONS, ..default() };
    world.resource_mut::<Finishes>().0.insert(material.id(), finish);
    material
}
