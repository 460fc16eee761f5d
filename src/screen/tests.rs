//! The ways to the screen, drawn off screen.

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_resource::PipelineCache;
use image::RgbImage;
use tiltlab_sim::Phase;

use crate::offscreen::Offscreen;
use crate::render_switches::tests::{difference, game_of, picture};
use crate::views::{View, share};

/// The sky is pure white, and the sun is behind the cameras.
const BARE: &str = r##"Level(
    sky: Gradient(colors: ["#fff", "#fff"], sun: (0, 0.2, 1)),
    elements: [Start(), Floor(size: (8, 8), material: "#37c")],
)"##;

/// A see-through box behind the start comes into no view at first.
const LEVEL: &str = r##"Level(
    elements: [
        Start(), Floor(size: (8, 30), material: "#37c"), Banana(at: (0, 0, -4)), Goal(at: (0, 0, -9)),
        Waypoint(at: (0, 0, -9)), Box(at: (0, 0, 12), size: (1, 1, 1), material: "#44aaff88"),
    ],
)"##;

/// A point of each view that the HUD leaves free.
fn skies(picture: &RgbImage) -> [[u8; 3]; 4] {
    let size = UVec2::from(picture.dimensions()).as_vec2();
    std::array::from_fn(|view| {
        let share = share(view, 4);
        let at = ((share.min + share.size() * Vec2::new(0.5, 0.08)) * size).as_uvec2();
        picture.get_pixel(at.x, at.y).0
    })
}

#[test]
fn every_view_is_tone_mapped_once_and_the_interface_never() {
    let mut game = game_of(BARE, 4, "");
    assert_eq!(skies(&picture(&mut game, "shading=simple")), [[255; 3]; 4]);
    for scale in [100, 50] {
        let full = picture(&mut game, &format!("shading=full render_scale={scale}"));
        // The curve takes 1 to 0.9, and twice over to 0.87, which is 239.
        assert!(
            skies(&full).as_flattened().iter().all(|channel| channel.abs_diff(243) <= 1),
            "{:?}",
            skies(&full)
        );
        assert!(
            full.pixels().filter(|pixel| pixel.0 == [255; 3]).count() > 20,
            "white lettering stays white"
        );
    }
}

#[test]
fn a_stretched_or_multisampled_picture_is_the_direct_one_but_for_its_edges() {
    let mut game = game_of(LEVEL, 3, "");
    let direct = picture(&mut game, "shading=simple");
    let stretched = picture(&mut game, "shading=simple render_scale=67");
    assert!(picture(&mut game, "shading=simple") == direct);
    let world = game.app.world_mut();
    world
        .query_filtered::<&mut Msaa, With<View>>()
        .iter_mut(world)
        .for_each(|mut msaa| *msaa = Msaa::Sample4);
    for other in [stretched, picture(&mut game, "shading=simple")] {
        let (_, mean) = difference(&direct, &other);
        assert!(other != direct && mean < 3.0, "a channel differs by {mean} on average");
    }
}

#[test]
fn no_pipeline_is_made_between_the_start_and_the_results() {
    let pipelines = |game: &mut Offscreen| {
        game.settle();
        game.app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines().count()
    };
    for shading in ["shading=simple", "shading=full"] {
        let mut game = game_of(LEVEL, 1, shading);
        let at_start = pipelines(&mut game);
        for _ in 0..12 {
            game.skip(30);
            game.play_frame();
        }
        assert_eq!(game.session().latest().frame.phase, Phase::Over);
        assert_eq!(pipelines(&mut game), at_start, "{shading}");
    }
}
