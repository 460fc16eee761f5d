//! What a level's sky shows, as a dome to look at and as colours to mirror.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use tiltlab_level::Sky;

use super::sculpture::{Sculpture, hex};
use crate::math::ToBevy;

const CLOUDS: u32 = 46;
const STARS: u32 = 900;

/// A sky whose zenith has less luminance than this is a night's.
const NIGHT: f32 = 0.035;

/// In radians. The light comes from high up, where the chase camera never looks, so the disc is drawn lower.
const DISC_ELEVATION: f32 = 0.1;
const DISC_RADIUS: f32 = 0.045;

/// Multiples of an irrational number spread evenly with no pattern to see.
fn spread(n: u32, step: f32) -> f32 {
    (n as f32 * step).fract()
}

/// Turns -Z to a place in the sky.
fn toward(azimuth: f32, elevation: f32) -> Quat {
    Quat::from_rotation_y(azimuth) * Quat::from_rotation_x(elevation)
}

/// The gradient, at an elevation in radians.
pub fn color_at(sky: &Sky, elevation: f32) -> LinearRgba {
    let at = (0.5 + elevation / PI).clamp(0.0, 1.0) * (sky.gradient.len() - 1) as f32;
    let stop = |index: f32| LinearRgba::from_f32_array_no_alpha(sky.gradient[index as usize]);
    stop(at.floor()).mix(&stop(at.ceil()), at.fract())
}

fn behind(sky: &Sky, direction: Vec3) -> LinearRgba {
    color_at(sky, direction.normalize().y.asin())
}

struct Cloud {
    toward: Quat,
    /// In radians: about its height, and a quarter of its width.
    size: f32,
    white: LinearRgba,
}

fn clouds(sky: &Sky) -> impl Iterator<Item = Cloud> {
    let cloud = |number, white| {
        let elevation = 0.3 - 0.85 * spread(number, 0.754_877_7);
        Cloud {
            toward: toward(TAU * spread(number, 0.618_034), elevation),
            size: (0.02 + 0.03 * spread(number, 0.414_213_6)) * (1.0 + 1.6 * elevation.abs()),
            white: LinearRgba::from_f32_array_no_alpha(white),
        }
    };
    sky.clouds.into_iter().flat_map(move |white| (0..CLOUDS).map(move |number| cloud(number, white)))
}

/// Gives the colour in each direction, with the clouds as soft patches.
pub fn mirror(sky: &Sky) -> impl Fn(Vec3) -> LinearRgba {
    let patches: Vec<_> = clouds(sky).map(|cloud| (cloud.toward * Vec3::NEG_Z, cloud)).collect();
    move |direction| {
        patches.iter().fold(behind(sky, direction), |color, (centre, cloud)| {
            let away = ((direction - centre) * Vec3::new(0.4, 1.0, 0.4)).length_squared()
                / (cloud.size * cloud.size);
            if away < 1.0 { color.mix(&cloud.white, 0.9 * (1.0 - away)) } else { color }
        })
    }
}

/// Of radius 1. All of it is opaque, and what is in front comes first, so that few pixels are drawn twice.
pub fn dome(sky: &Sky) -> Mesh {
    let mut dome = Sculpture::default();
    (0..).zip(clouds(sky)).for_each(|(number, cloud)| add_cloud(&mut dome, sky, &cloud, number));
    let sun = sky.sun.to_bevy();
    let azimuth = f32::atan2(-sun.x, -sun.z);
    if color_at(sky, PI / 2.0).luminance() < NIGHT {
        // A full moon stands opposite the light.
        add_disc(&mut dome, sky, azimuth + PI, hex(0xf2f0e0) * 1.3, hex(0x8fa8e0));
        (0..STARS).for_each(|star| add_star(&mut dome, sky, star));
    } else {
        add_disc(&mut dome, sky, azimuth, hex(0xfff4c8) * 3.0, hex(0xfff6dc));
    }
    // A row on every stop of the gradient, from the top down, so that it faces inward.
    let spans = sky.gradient.len() as u32 - 1;
    dome.lathe(
        [16, 24_u32.next_multiple_of(spans).min(64)],
        Transform::IDENTITY,
        |v| Vec2::new((PI * v).sin(), (PI * v).cos()),
        |v| color_at(sky, PI * (0.5 - v)),
    );
    dome.into()
}

/// A row of flat puffs that face the centre, bright on top and fading into the sky below.
fn add_cloud(dome: &mut Sculpture, sky: &Sky, &Cloud { toward, size, white }: &Cloud, number: u32) {
    let behind = behind(sky, toward * Vec3::NEG_Z);
    for puff in 0..5_u32 {
        let along = puff as f32 - 2.0;
        let radius =
            size * (1.15 - 0.26 * along.abs()) * (0.75 + 0.4 * spread(5 * number + puff, 0.569_840_3));
        let centre = Vec3::new(0.72 * size * along, 0.0, -0.93 + 0.0002 * number as f32);
        let point = |u: f32, v: f32| {
            let rim = Vec2::from_angle(-TAU * u) * v * radius;
            centre + Vec3::new(rim.x, if rim.y > 0.0 { rim.y } else { 0.2 * rim.y }, 0.0)
        };
        let paint = |u, v| behind.mix(&white, (0.42 + 0.4 * point(u, v).y / size).clamp(0.0, 1.0));
        dome.sheet([14, 1], Transform::from_rotation(toward), point, paint);
    }
}

/// The sun or the moon, in a halo that fades into the gradient.
fn add_disc(dome: &mut Sculpture, sky: &Sky, azimuth: f32, color: LinearRgba, halo: LinearRgba) {
    let toward = toward(azimuth, DISC_ELEVATION);
    let at = |u: f32, radii: f32| (Vec2::from_angle(-TAU * u) * radii * DISC_RADIUS).extend(-0.955);
    let place = Transform::from_rotation(toward);
    dome.sheet([28, 1], place, at, |_, _| color.with_alpha(1.0));
    let ring = |u, v: f32| at(u, 1.0 + 2.5 * v);
    dome.sheet([28, 5], place, ring, |u, v| {
        behind(sky, toward * ring(u, v)).mix(&halo, 0.6 * (1.0 - v).powi(3))
    });
}

fn add_star(dome: &mut Sculpture, sky: &Sky, star: u32) {
    // The square of the number breaks up the rows in which an even spread lines up.
    let jitter = spread(star * star % 997, 0.618_034);
    let elevation = (2.0 * spread(star, 0.754_877_7) - 1.0).asin();
    let (behind, brightness) = (color_at(sky, elevation), spread(star, 0.414_213_6).powi(3));
    let shows = 1.0 - behind.luminance() / 0.3;
    if shows > 0.0 {
        let tint = hex(0xb8d0ff).mix(&hex(0xfff0d0), jitter);
        let color = behind.mix(&tint, shows * (0.45 + 0.55 * brightness));
        let point =
            |u: f32, v: f32| (Vec2::new(u - v, u + v - 1.0) * (0.002 + 0.0026 * brightness)).extend(-0.97);
        dome.sheet([1, 1], Transform::from_rotation(toward(TAU * jitter, elevation)), point, |_, _| color);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dark_sky_has_stars() {
        let vertices = |grey| dome(&Sky { gradient: vec![[grey; 3]; 2], ..default() }).count_vertices();
        assert_eq!(vertices(0.01) - vertices(0.1), 4 * STARS as usize);
    }

    #[test]
    fn the_mirror_shows_the_clouds_where_the_dome_does() {
        let sky = Sky { gradient: vec![[0.0; 3]; 2], ..default() };
        assert!(clouds(&sky).all(|cloud| mirror(&sky)(cloud.toward * Vec3::NEG_Z).red > 0.8));
        assert_eq!(mirror(&sky)(Vec3::Y), LinearRgba::BLACK);
    }
}
