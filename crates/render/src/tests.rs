//! The plugins in an app with no renderer: what ends up in the views' lists, as the app changes its scene.

use std::any::TypeId;

use bevy::camera::visibility::{
    CascadesVisibleEntities, CubemapVisibleEntities, RenderLayers, VisibleEntities,
};
use bevy::camera::{CameraPlugin, ComputedCameraValues, RenderTargetInfo};
use bevy::image::ImageSampler;
use bevy::light::{LightPlugin, NotShadowCaster};
use bevy::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::lod::{LodChains, LodLevel};
use crate::material_batching::{Batch, Batches, MaterialBatching};
use crate::mesh_splitting::{Piece, SplitMeshes};
use crate::mipmaps::{ColorSpace, mipmapped};
use crate::sphere_tree::{CullingCheck, SphereIndex, SphereTreeCulling};
use crate::texture_dedup::SharedTextures;
use crate::*;

struct Scene {
    app: App,
    material: Handle<StandardMaterial>,
}

impl Scene {
    fn new<M>(plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, AssetPlugin::default(), TransformPlugin, bevy::mesh::MeshPlugin));
        app.add_plugins((ImagePlugin::default(), bevy::gizmos::GizmoPlugin, CameraPlugin, LightPlugin));
        app.init_asset::<StandardMaterial>().add_plugins(plugins);
        let material = app.world_mut().add_asset(StandardMaterial::default());
        Self { app, material }
    }

    fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// It looks along -Z.
    fn camera(&mut self, at: Vec3) -> Entity {
        let target_info = Some(RenderTargetInfo { physical_size: UVec2::splat(720), scale_factor: 1.0 });
        let computed = ComputedCameraValues {
            clip_from_view: Projection::default().get_clip_from_view(),
            target_info,
            ..default()
        };
        self.world()
            .spawn((Camera3d::default(), Camera { computed, ..default() }, Transform::from_translation(at)))
            .id()
    }

    fn place(&mut self, mesh: &Handle<Mesh>, at: Vec3) -> Entity {
        let parts =
            (Mesh3d(mesh.clone()), MeshMaterial3d(self.material.clone()), Transform::from_translation(at));
        self.world().spawn(parts).id()
    }

    /// Cubes in front of the origin, near enough to each other to merge.
    fn cubes(&mut self, count: u8) -> Vec<Entity> {
        let cube = self.world().add_asset(Cuboid::default());
        (0..count)
            .map(|n| self.place(&cube, Vec3::new(f32::from(n % 8) - 4.0, f32::from(n / 8) - 4.0, -40.0)))
            .collect()
    }

    fn settle(&mut self) {
        let mut quiet = 0;
        while quiet < 3 {
            self.app.update();
            let world = self.app.world();
            let busy = world.get_resource().is_some_and(Batches::is_busy)
                || world.get_resource().is_some_and(LodChains::is_busy)
                || world.get_resource().is_some_and(SplitMeshes::is_busy);
            quiet = if busy { 0 } else { quiet + 1 };
        }
    }

    fn listed(&self, camera: Entity) -> Vec<Entity> {
        self.app.world().get::<VisibleEntities>(camera).unwrap().get(TypeId::of::<Mesh3d>()).to_vec()
    }

    /// The app's entities that a camera draws, as themselves or in a batch.
    fn drawn(&self, camera: Entity) -> usize {
        self.listed(camera)
            .into_iter()
            .map(|entity| self.app.world().get::<Batch>(entity).map_or(1, Batch::members))
            .sum()
    }

    fn count<C: Component>(&mut self) -> usize {
        self.world().query::<&C>().iter(self.app.world()).count()
    }

    /// Every list of every camera and light.
    fn lists(&mut self) -> Vec<Vec<Entity>> {
        let world = self.world();
        let mut lists: Vec<_> = world
            .query::<&VisibleEntities>()
            .iter(world)
            .map(|view| view.get(TypeId::of::<Mesh3d>()).to_vec())
            .collect();
        for sun in world.query::<&CascadesVisibleEntities>().iter(world) {
            lists.extend(sun.entities.values().flatten().map(|cascade| cascade.entities.clone()));
        }
        for lamp in world.query::<&CubemapVisibleEntities>().iter(world) {
            lists.extend(lamp.iter().map(|face| face.entities.clone()));
        }
        lists
    }
}

#[test]
fn the_sphere_tree_gives_bevys_own_lists_while_the_scene_churns() {
    let mut scenes = [false, true].map(|on| {
        let mut scene = Scene::new(SphereTreePlugin);
        scene.app.insert_resource(SphereTreeCulling(on)).init_resource::<CullingCheck>();
        scene.camera(Vec3::ZERO);
        let second = scene.camera(Vec3::new(20.0, 5.0, 30.0));
        scene.world().entity_mut(second).insert(RenderLayers::from_layers(&[0, 1]));
        let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
        scene.world().spawn((sun, Transform::default().looking_to(-Vec3::ONE, Vec3::Y)));
        let parent = scene.world().spawn((Transform::default(), Visibility::default())).id();
        let cube: Handle<Mesh> = scene.world().add_asset(Cuboid::new(1.0, 6.0, 2.0));
        (scene, parent, cube, Vec::new(), Pcg32::seed_from_u64(7))
    });
    for frame in 0..60 {
        for (scene, parent, cube, alive, dice) in &mut scenes {
            let mut random = |count: usize| dice.random_range(0..count);
            for _ in 0..40 {
                let at = Vec3::from_array([(); 3].map(|()| random(200) as f32 - 100.0));
                alive.push(scene.place(cube, at * Vec3::new(1.0, 0.2, 1.0)));
                let chosen = random(alive.len());
                let mut entity = scene.world().entity_mut(alive[chosen]);
                match random(9) {
                    0 => {
                        _ = entity
                            .insert(Transform::from_translation(at).with_rotation(Quat::from_scaled_axis(at)))
                    }
                    1 => _ = entity.insert(Visibility::Hidden),
                    2 => _ = entity.insert(Visibility::Inherited),
                    3 => _ = entity.insert(RenderLayers::layer(1)),
                    4 => _ = entity.insert(NotShadowCaster),
                    5 => _ = entity.insert(ChildOf(*parent)),
                    6 => _ = entity.remove::<(RenderLayers, NotShadowCaster)>(),
                    7 => _ = entity.with_child((Transform::default(), Visibility::default())),
                    _ => (entity.despawn(), alive.swap_remove(chosen)).0,
                }
            }
            scene.world().get_mut::<Visibility>(*parent).unwrap().toggle_inherited_hidden();
            scene.app.update();
        }
        // The two worlds number their entities differently, so each is named by its place among the living.
        let [stock, ours] = scenes.each_mut().map(|(scene, _, _, alive, _)| {
            let named = |list: Vec<Entity>| -> std::collections::BTreeSet<_> {
                list.iter().map(|listed| alive.iter().position(|entity| entity == listed)).collect()
            };
            scene.lists().into_iter().map(named).collect::<std::collections::BTreeSet<_>>()
        });
        assert!(stock == ours, "the lists differ in frame {frame}");
    }
    let world = scenes[1].0.world();
    let check = *world.resource::<CullingCheck>();
    assert!(
        world.resource::<SphereIndex>().meshes() > 1000 && check.seen > 10_000 && check.missed == 0,
        "{check:?}"
    );
}

#[test]
fn a_caster_outside_the_view_still_reaches_the_shadow_maps() {
    let mut scene = Scene::new(SphereTreePlugin);
    let camera = scene.camera(Vec3::ZERO);
    let sun = (
        DirectionalLight { shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(Vec3::NEG_Y, Vec3::X),
    );
    let sun = scene.world().spawn(sun).id();
    let lamp = scene
        .world()
        .spawn((PointLight { shadow_maps_enabled: true, ..default() }, Transform::from_xyz(0.0, 0.0, -2.0)))
        .id();
    let cube = scene.world().add_asset(Cuboid::default());
    let [overhead, behind] = [Vec3::new(0.0, 400.0, -5.0), Vec3::Z * 4.0].map(|at| scene.place(&cube, at));
    scene.settle();
    assert_eq!((scene.listed(camera), scene.world().resource::<SphereIndex>().meshes()), (vec![], 2));
    let world = scene.app.world();
    assert!(
        world.get::<CascadesVisibleEntities>(sun).unwrap().entities[&camera][0].entities.contains(&overhead)
    );
    assert!(
        world.get::<CubemapVisibleEntities>(lamp).unwrap().iter().any(|face| face.entities.contains(&behind))
    );
    assert!(world.get::<ViewVisibility>(overhead).unwrap().get());
}

#[test]
fn a_batch_falls_apart_in_the_frame_that_a_member_changes_and_the_rest_merge_again() {
    let changes: [(fn(EntityWorldMut), usize); 5] = [
        (|mut cube| cube.get_mut::<Transform>().unwrap().translation.z = 40.0, 63),
        (|mut cube| *cube.get_mut::<Visibility>().unwrap() = Visibility::Hidden, 63),
        (|mut cube| _ = cube.insert(RenderLayers::layer(3)), 63),
        (|cube| cube.despawn(), 63),
        (|mut cube| _ = cube.insert(MeshMaterial3d::<StandardMaterial>::default()), 64),
    ];
    for (change, left) in changes {
        let mut scene = Scene::new((MaterialBatchingPlugin, SphereTreePlugin));
        let (camera, cubes) = (scene.camera(Vec3::ZERO), scene.cubes(64));
        scene.settle();
        assert_eq!((scene.drawn(camera), scene.count::<Parked>()), (64, 64));
        change(scene.world().entity_mut(cubes[9]));
        scene.app.update();
        assert_eq!(scene.drawn(camera), left);
        assert!(scene.app.world().get::<Parked>(cubes[9]).is_none());
        scene.settle();
        assert_eq!(scene.drawn(camera), left);
        assert!(scene.count::<Parked>() > 60, "{} are merged", scene.count::<Parked>());

        scene.app.insert_resource(MaterialBatching(false)).update();
        assert_eq!((scene.listed(camera).len(), scene.count::<Batch>()), (left, 0));
    }
}

#[test]
fn an_entity_that_the_app_takes_back_gets_its_mesh_and_its_visibility() {
    let take_backs: [fn(EntityWorldMut); 2] = [
        |mut entity| _ = entity.insert(LeftAlone),
        |mut entity| _ = entity.remove::<MeshMaterial3d<StandardMaterial>>().insert(LeftAlone),
    ];
    for take_back in take_backs {
        let mut scene = Scene::new((MaterialBatchingPlugin, LodPlugin, SphereTreePlugin));
        let (camera, cubes) = (scene.camera(Vec3::ZERO), scene.cubes(64));
        let ball = scene.world().add_asset(Sphere::new(0.5).mesh().uv(48, 24));
        let taken = [cubes[9], scene.place(&ball, Vec3::NEG_Z * 60.0)];
        scene.settle();
        assert!(taken.iter().all(|entity| !scene.listed(camera).contains(entity)));
        taken.into_iter().for_each(|entity| take_back(scene.world().entity_mut(entity)));
        scene.settle();
        for entity in taken {
            assert!(
                scene.listed(camera).contains(&entity)
                    && scene.app.world().get::<InheritedVisibility>(entity).is_some()
            );
        }
    }
}

#[test]
fn mirrored_and_see_through_meshes_are_not_merged() {
    let mut scene = Scene::new(MaterialBatchingPlugin);
    for cube in scene.cubes(64) {
        scene.world().get_mut::<Transform>(cube).unwrap().scale.x = -1.0;
    }
    scene.material = scene.world().add_asset(Color::srgba(1.0, 1.0, 1.0, 0.5));
    scene.cubes(64);
    scene.settle();
    assert_eq!(scene.count::<Batch>(), 0);
}

#[test]
fn a_batch_goes_once_its_largest_part_is_within_the_error_but_a_floor_of_joined_tiles_stays() {
    // For the far camera a pixel covers 2.9 units. The radius of a cube is 0.9, and of sixteen joined ones 8.
    for (side, is_drawn) in [(0.99, false), (1.0, true)] {
        let mut scene = Scene::new((MaterialBatchingPlugin, LodPlugin));
        let [near, far] = [0.0, 2500.0].map(|z| scene.camera(Vec3::Z * z));
        let cube = scene.world().add_asset(Cuboid::from_length(side));
        // The last is far behind the cameras, and makes the scene so large that sixteen fit one batch.
        let row = (0..32_u8).map(|n| Vec3::new(n.into(), 0.0, -40.0));
        row.chain([Vec3::Z * 5000.0]).for_each(|at| _ = scene.place(&cube, at));
        scene.settle();
        assert!(!scene.listed(near).is_empty() && scene.count::<Batch>() > 0);
        assert_eq!(!scene.listed(far).is_empty(), is_drawn, "cubes of side {side}");
    }
}

#[test]
fn each_view_gets_its_own_level_which_follows_the_original_and_goes_with_it() {
    let mut scene = Scene::new((LodPlugin, SphereTreePlugin));
    let [near, far, furthest] = [1.0, 60.0, 5000.0].map(|z| scene.camera(Vec3::Z * z));
    let ball = scene.world().add_asset(Sphere::new(0.5).mesh().uv(48, 24));
    let original = scene.place(&ball, Vec3::ZERO);
    scene.settle();
    assert_eq!((scene.listed(near), scene.listed(furthest)), (vec![original], vec![]));
    let [level] = scene.listed(far)[..] else { panic!("one level is drawn") };
    assert!(
        scene
            .app
            .world()
            .get::<LodLevel>(level)
            .is_some_and(|level| level.of == original && level.number >= 2)
    );

    scene.world().get_mut::<Transform>(original).unwrap().translation.x = 0.25;
    scene.app.update();
    assert_eq!(scene.app.world().get::<GlobalTransform>(level).unwrap().translation().x, 0.25);
    scene.world().despawn(original);
    scene.app.update();
    assert_eq!(scene.count::<LodLevel>(), 0);
}

#[test]
fn a_huge_mesh_is_culled_piece_by_piece_until_the_app_rewrites_it() {
    let mut scene = Scene::new(SphereTreePlugin);
    let camera = scene.camera(Vec3::Y);
    // It arrives after its entity, as a mesh from a file does.
    let ground = scene.world().resource::<Assets<Mesh>>().reserve_handle();
    let whole = scene.place(&ground, Vec3::ZERO);
    scene.settle();
    let mesh = Plane3d::default().mesh().size(400.0, 400.0).subdivisions(300).build();
    scene.world().resource_mut::<Assets<Mesh>>().insert(&ground, mesh).unwrap();
    scene.settle();
    assert!((1..scene.count::<Piece>() / 2).contains(&scene.listed(camera).len()));
    scene.world().resource_mut::<Assets<Mesh>>().get_mut(&ground).unwrap().translate_by(Vec3::X);
    scene.app.update();
    assert_eq!((scene.listed(camera), scene.count::<Piece>()), (vec![whole], 0));
}

#[test]
fn equal_pixels_share_a_texture_but_colour_spaces_and_samplers_stay_apart() {
    let mut scene = Scene::new(TextureDedupPlugin);
    let kinds = [
        (ColorSpace::Srgb, false),
        (ColorSpace::Srgb, false),
        (ColorSpace::Srgb, true),
        (ColorSpace::Linear, false),
    ];
    let held = kinds.map(|(space, nearest)| {
        let sampler = if nearest { ImageSampler::nearest() } else { ImageSampler::linear() };
        let pixels = image::RgbaImage::from_pixel(512, 512, image::Rgba([9; 4]));
        let image: Handle<Image> = scene.world().add_asset(Image { sampler, ..mipmapped(pixels, space) });
        (image.id(), scene.world().add_asset::<StandardMaterial>(image))
    });
    let [first, copy, nearest, linear] = held.each_ref().map(|(image, _)| *image);
    scene.settle();
    let shared = scene.app.world().resource::<SharedTextures>();
    let shares = |image| shared.views[&image].allocation == shared.views[&first].allocation;
    assert_eq!([copy, nearest, linear].map(shares), [true, true, false]);
    assert_eq!([copy, nearest, linear].map(|image| shared.first_like(image)), [first, nearest, linear]);

    scene.world().resource_mut::<Assets<Image>>().get_mut(copy).unwrap().data.as_mut().unwrap()[0] = 0;
    scene.settle();
    assert!(!scene.app.world().resource::<SharedTextures>().views.contains_key(&copy));
    assert_eq!(scene.world().resource::<Assets<Image>>().get(copy).unwrap().asset_usage, default());
}
