//! The switches in the running game, drawn off screen.

use std::path::Path;

use bevy::prelude::*;
use image::RgbImage;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use tiltlab_level::Source;
use tiltlab_render::lod::LodLevel;
use tiltlab_render::material_batching::Batch;
use tiltlab_render::mesh_splitting::Piece;
use tiltlab_render::sphere_tree::CullingCheck;

use crate::loading::Prepared;
use crate::offscreen::Offscreen;
use crate::quality::Walls;
use crate::session::{self, Script};
use crate::settings::{Assignment, SETTINGS, Settings};

/// A huge mesh, things to merge, equal materials and textures under other names, a mirrored and a see-through
/// shape, a mover, pickups, and a tower behind the cameras whose shadow falls in front of them.
const LEVEL: &str = r##"Level(
    time: None,
    sky: Gradient(colors: ["#246", "#cde", "#48f"], sun: (0.2, 0.6, 1)),
    materials: {
        "a": (color: "#fc4", accent: "#24c", pattern: Checker, size: 0.5),
        "b": (color: "#fc4", accent: "#24c", pattern: Checker, size: 0.5),
        "belt": (color: "#fc4", accent: "#24c", pattern: Checker, size: 0.5, scroll: (0, 0.3)),
        "coat": (color: "#fc4", accent: "#24c", pattern: Checker, size: 0.5, finish: Layered),
        "c": (color: "#fff", accent: "#c22", pattern: Dots, size: 0.5),
    },
    elements: [
        Start(), Floor(size: (12, 12)), Waypoint(at: (0, 0, -40), speed: 4),
        Heightfield(at: (0, 0, -46), size: (80, 80), cells: (90, 90), fade: 8, material: "c", noise: (height: 0.6, length: 14, seed: 1)),
        Scatter(at: (0, 0, -30), count: 200, seed: 1, ring: (8, 60), solid: false, with: [
            Box(size: (1, 2, 1), material: "a"), Cone(at: (2, 0, 0), radius: 0.6, height: 3, sides: 6, material: "b"),
        ]),
        Scatter(at: (0, 5, -90), count: 30, seed: 2, ring: (0, 70), solid: false, with: [Sphere(radius: 2, sides: 28, material: "#e84")]),
        Ramp(at: (4, 0, -4), length: 3, rise: 2, width: 1, scale: (-1, 1, 1), material: "a"),
        Repeat(at: (-3, 0, -4), count: 3, step: (0, 0, -1.5), with: [Box(size: (1, 2, 0.2), material: "#44aaff88")]),
        Moving(at: (3, 3, -9), spin: 60, with: [Box(size: (3, 0.5, 0.5), material: "a"), Box(size: (0.5, 2, 0.5), material: "b")]),
        Repeat(at: (0, 0, -3), count: 6, step: (0, 0, -2), with: [Banana()]),
        Box(at: (-2, 0, -8), size: (1, 2, 1), material: "belt"), Box(at: (-4, 0, -9), size: (1, 3, 1), material: "coat"),
        Water(at: (0, -2, 0), size: (60, 60)),
        Box(at: (3, 0, 14), size: (3, 14, 3), solid: false, material: "a"),
    ],
)"##;

const TICK: u32 = 150;

fn game(views: u8, assignments: &str) -> Offscreen {
    game_of(LEVEL, views, assignments)
}

pub fn game_of(level: &str, views: u8, assignments: &str) -> Offscreen {
    let (source, settings) = (Source::from_ron(level), settings(assignments));
    let level = Prepared::new(Path::new("test"), source.read().unwrap(), source, &settings);
    Offscreen::new(level, Script::Demo { views, balls: views }, UVec2::new(480, 270), settings)
}

fn settings(assignments: &str) -> Settings {
    let mut settings = Settings::default();
    assignments.split_whitespace().for_each(|text| text.parse::<Assignment>().unwrap().apply(&mut settings));
    settings
}

pub fn picture(game: &mut Offscreen, assignments: &str) -> RgbImage {
    game.app.insert_resource(settings(assignments));
    game.settle();
    game.picture().unwrap()
}

/// The share of pixels that plainly differ, and the mean difference of a channel, from 0 to 255.
pub fn difference(a: &RgbImage, b: &RgbImage) -> (f64, f64) {
    let pairs =
        || a.pixels().zip(b.pixels()).map(|(a, b)| [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel])));
    let pixels = f64::from(a.width() * a.height());
    let plain = pairs().filter(|channels| channels.iter().any(|&difference| difference > 8)).count();
    (plain as f64 / pixels, pairs().flatten().map(f64::from).sum::<f64>() / 3.0 / pixels)
}

fn count<C: Component>(game: &mut Offscreen) -> usize {
    let world = game.app.world_mut();
    world.query::<&C>().iter(world).count()
}

#[test]
fn dedup_batching_and_culling_keep_the_picture_with_one_view_and_then_four() {
    for shading in ["simple", "full"] {
        let stock = format!("preset=stock shading={shading}");
        let mut game = game(1, &stock);
        for views in [1, 4] {
            session::start(game.app.world_mut(), Script::Demo { views, balls: views });
            game.skip(TICK);
            // The first picture is taken under the settings that the player count changed under.
            game.settle();
            let carried_over = game.picture().unwrap();
            let reference = picture(&mut game, &stock);
            assert!(
                difference(&reference, &carried_over).0 < 0.001,
                "{shading}: after the change to {views} views"
            );
            for change in [
                "texture_dedup=on",
                "texture_packing=on",
                "batching=on",
                "culling=sphere_tree",
                "culling=off",
                "preset=optimised lod=off",
                if shading == "full" {
                    "preset=optimised lod=off culling=gpu"
                } else {
                    "preset=optimised lod=off"
                },
            ] {
                let (share, _) = difference(&reference, &picture(&mut game, &format!("{stock} {change}")));
                assert!(share < 0.001, "{shading}, {views} views, {change}: {share} of the pixels differ");
            }
            assert!(count::<Batch>(&mut game) > 0);
        }
    }
}

#[test]
fn lod_saves_triangles_within_its_image_error() {
    for (views, shading) in [(1, "simple"), (4, "full")] {
        let mut game = game(views, "");
        game.skip(TICK);
        let reference = picture(&mut game, &format!("preset=stock shading={shading}"));
        let full = game.counts().drawn().unwrap().triangles;
        for change in ["lod=on", "lod=ranges", "culling=gpu", "culling=stock batching=off"] {
            let (_, mean) =
                difference(&reference, &picture(&mut game, &format!("shading={shading} {change}")));
            let triangles = game.counts().drawn().unwrap().triangles;
            assert!(mean < 2.0, "{shading}, {change}: a channel differs by {mean} on average");
            assert!(triangles < full * 3 / 4, "{shading}, {change}: {triangles} of {full} triangles");
        }
    }
}

#[test]
fn the_far_plane_cuts_triangles_and_gives_one_picture_under_every_culler() {
    let mut game = game(1, "");
    let mut draw = |more: &str| {
        (picture(&mut game, &format!("lod=off {more}")), game.counts().drawn().unwrap().triangles)
    };
    let (whole, all) = draw("");
    let (reference, _) = draw("far_plane=25 culling=off");
    assert!(difference(&whole, &reference).0 > 0.02);
    for culling in ["sphere_tree", "stock", "gpu"] {
        let (picture, triangles) = draw(&format!("far_plane=25 culling={culling}"));
        assert!(
            difference(&reference, &picture).0 < 0.001 && triangles < all * 3 / 4,
            "{culling}: {triangles} of {all}"
        );
    }
}

#[test]
fn a_baked_backdrop_saves_triangles_looks_like_the_live_one_and_follows_the_views() {
    for (views, shading) in [(1, "full"), (4, "simple")] {
        let mut game = game(views, "");
        let mut draw = |more: &str| {
            let picture = picture(&mut game, &format!("lod=off shadows=off shading={shading} {more}"));
            (picture, game.counts().drawn().unwrap().triangles)
        };
        let ((live, all), (fogged, _)) = (draw(""), draw("far_plane=20"));
        let (baked, triangles) = draw("far_plane=20 backdrop=baked");
        let [baked, fogged] = [baked, fogged].map(|picture| difference(&live, &picture).1);
        assert!(baked < fogged && triangles < all * 3 / 4, "{baked} against {fogged}; {triangles} of {all}");

        game.skip(4 * TICK);
        game.settle();
        let world = game.app.world_mut();
        let mut walled = world.query::<(&Transform, &Walls)>();
        let moved = |(eye, walls): &(&Transform, &Walls)| {
            walls.centre.z < -15.0 && eye.translation.distance(walls.centre) < 10.0
        };
        assert_eq!(walled.iter(world).filter(moved).count(), usize::from(views));
    }
}

#[test]
fn a_belt_runs_with_the_game_in_both_shadings() {
    let level = r##"Level(time: None, materials: { "belt": (pattern: Stripes, accent: "#000", scroll: (0, 1)) },
        elements: [Start(), Floor(size: (40, 40), material: "belt")])"##;
    for shading in ["shading=simple", "shading=full"] {
        let (source, settings) = (Source::from_ron(level), settings(shading));
        let level = Prepared::new(Path::new("test"), source.read().unwrap(), source, &settings);
        let mut game =
            Offscreen::new(level, Script::Play { people: 1, bots: 0 }, UVec2::new(160, 90), settings);
        // The stripes repeat every four units.
        let [first, half, whole] = [300, 120, 120].map(|ticks| {
            game.skip(ticks);
            picture(&mut game, shading)
        });
        assert!(difference(&first, &half).0 > 0.4 && difference(&first, &whole).0 < 0.05, "{shading}");
    }
}

#[test]
fn the_counters_count_every_view() {
    // Unculled, every view draws the whole stage, its own sky and the same balls.
    let counts = [1, 3].map(|views| {
        let mut game = game(1, "preset=stock culling=off shading=full");
        session::start(game.app.world_mut(), Script::Demo { views, balls: 3 });
        game.settle();
        let counts = game.counts();
        [counts.main, counts.shadow].map(|pass| pass.drawn.unwrap().triangles)
    });
    let stage = Source::from_ron(LEVEL).read().unwrap().triangle_count() as u64;
    assert!(
        (stage..stage + 30_000).contains(&counts[0][0]) && counts[0][1] > stage,
        "{counts:?} for {stage}"
    );
    assert_eq!(counts[1], counts[0].map(|triangles| 3 * triangles));
}

#[test]
fn dedup_gives_back_memory_and_takes_it_up_again() {
    let mut game = game(1, "");
    let mut textures = |assignments| {
        game.app.insert_resource(settings(assignments));
        game.settle();
        let counts = game.counts();
        (counts.texture_bytes, counts.textures)
    };
    let (shared, packed) = textures("");
    let (stock, unpacked) = textures("preset=stock");
    assert!(
        shared < stock && packed + 2 <= unpacked,
        "{shared} bytes in {packed}, against {stock} in {unpacked}"
    );
    assert_eq!(textures(""), (shared, packed));
}

#[test]
fn two_hundred_random_switches_keep_the_hash_and_leak_nothing() {
    let census = |game: &mut Offscreen| {
        // Everything has been on, so what is made on first use exists.
        ["", "preset=stock"].into_iter().for_each(|assignments| _ = picture(game, assignments));
        let (textures, stand_ins) =
            (game.counts().textures, [count::<Batch>(game), count::<LodLevel>(game), count::<Piece>(game)]);
        let world = game.app.world();
        let assets = (world.resource::<Assets<Mesh>>().len(), world.resource::<Assets<Image>>().len());
        (count::<GlobalTransform>(game), stand_ins, assets, textures)
    };
    let (mut plain, mut game) = (game(2, ""), game(2, ""));
    game.app.init_resource::<CullingCheck>();
    game.skip(TICK);
    let before = census(&mut game);

    let switches: Vec<_> = SETTINGS
        .iter()
        .filter(|setting| setting.engine && !["frame_cap", "timestep"].contains(&setting.key))
        .collect();
    let (mut dice, mut settings) = (Pcg32::seed_from_u64(1), Settings::default());
    let mut pick = |count: usize| dice.random_range(0..count);
    for _ in 0..200 {
        let setting = switches[pick(switches.len())];
        let choices = (setting.choices)();
        Assignment::new(setting.key, &choices[pick(choices.len())]).unwrap().apply(&mut settings);
        game.app.insert_resource(settings.clone());
        (0..=pick(3)).for_each(|_| _ = game.play_frame());
    }
    assert_eq!(census(&mut game), before);
    assert_eq!(before.1, [0; 3]);
    let check = *game.app.world().resource::<CullingCheck>();
    assert!(check.seen > 0 && check.missed == 0, "{check:?}");

    plain.skip(game.session().latest().frame.tick);
    assert!(plain.session().hash().is_some() && plain.session().hash() == game.session().hash());
}
