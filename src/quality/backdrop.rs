//! `backdrop=baked`: what lies beyond the far plane is drawn once, onto [`Walls`].
//!
//! One backdrop round the course serves all views. A view that leaves it, or a course too big for one, gets
//! another about the eye.

use bevy::camera::RenderTarget;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::NotShadowCaster;
use bevy::light::cluster::ClusterConfig;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use tiltlab_profiler::widgets;
use tiltlab_render::LeftAlone;

use super::course::{Course, ROAMING};
use super::{Quality, Walls};
use crate::schedule::FrameSystems;
use crate::settings::{self, Settings, SwitchStatus};
use crate::views::{self, Canvas, MAX_VIEWS, SkyLook, View};

/// These are shares of the distance: how far an eye moves from a backdrop of its own before it wants the next,
/// and before it can't use it meanwhile.
const STRAYED: f32 = 0.35;
const OUTSIDE: f32 = 0.75;

/// In pixels to the radian. The most is what a view 1,150 pixels high shows, and takes 47 MB.
const SHARPNESS: [f32; 2] = [200.0, 1000.0];

/// The frames that a new level takes to reach the GPU and to start its background work.
const LEAD_IN: u32 = 3;

pub fn plugin(app: &mut App) {
    settings::add_probe(app, "backdrop", module_path!(), status);
    app.init_resource::<Backdrops>().add_systems(
        Update,
        (assign, bake.run_if(|backdrops: Res<Backdrops>| backdrops.baking.is_some()))
            .chain()
            .run_if(resource_exists::<SkyLook>)
            .after(FrameSystems::Interpolate)
            .before(FrameSystems::Present),
    );
}

#[derive(Resource, Default)]
struct Backdrops {
    /// What they were made for: the distance and the sharpness.
    kind: Option<(f32, f32)>,
    done: Vec<Backdrop>,
    baking: Option<Backdrop>,
    /// The camera and the sky of the face that is being drawn.
    easel: Vec<Entity>,
    /// Frames in a row with nothing else under way.
    calm: u32,
}

struct Backdrop {
    walls: Walls,
    faces: Vec<Entity>,
}

impl Backdrop {
    fn despawn(self, commands: &mut Commands) {
        self.faces.into_iter().for_each(|face| commands.entity(face).despawn());
    }
}

#[derive(Component)]
struct Painted {
    bytes: u64,
}

fn assign(
    mut commands: Commands,
    (quality, course, canvas): (Res<Quality>, Res<Course>, Res<Canvas>),
    views: Query<(Entity, &View, &Transform, Option<&Walls>)>,
    layers: Query<&RenderLayers, With<Painted>>,
    backdrops: ResMut<Backdrops>,
) {
    let Backdrops { kind, done, baking, easel, calm } = backdrops.into_inner();
    // In steps, so that dragging the window's edge doesn't bake at every pixel.
    let rows = (canvas.size.y as f32 * views::share(0, views.count()).height() / 120.0).ceil() * 120.0;
    let sharpness = (rows / 2.0 / (views::FIELD_OF_VIEW / 2.0).tan()).clamp(SHARPNESS[0], SHARPNESS[1]);
    let wanted = quality.far_plane.filter(|_| quality.baked_backdrop).map(|distance| (distance, sharpness));
    if std::mem::replace(kind, wanted) != wanted || course.is_changed() {
        done.drain(..).chain(baking.take()).for_each(|backdrop| backdrop.despawn(&mut commands));
        easel.drain(..).for_each(|entity| commands.entity(entity).despawn());
        *calm = 0;
    }
    let distance = wanted.map_or(0.0, |(distance, _)| distance);
    let home = (course.radius <= ROAMING * distance).then_some(Walls { centre: course.centre, distance });

    let mut seen_in = vec![RenderLayers::none(); done.len()];
    for (entity, view, eye, was_in) in &views {
        let within = |share: f32, walls: &Walls| walls.centre.distance(eye.translation) <= share * distance;
        let ideal = home
            .filter(|home| within(OUTSIDE, home))
            .or_else(|| done.iter().map(|backdrop| backdrop.walls).find(|walls| within(STRAYED, walls)))
            .unwrap_or(Walls { centre: eye.translation, distance });
        let find = |walls: &Walls| done.iter().position(|backdrop| backdrop.walls == *walls);
        // In a new level the eyes have yet to be placed.
        if wanted.is_some() && !course.is_changed() && find(&ideal).is_none() {
            baking.get_or_insert(Backdrop { walls: ideal, faces: Vec::new() });
        }
        match find(&ideal).or_else(|| was_in.filter(|walls| within(OUTSIDE, walls)).and_then(find)) {
            Some(at) => {
                seen_in[at] = seen_in[at].clone().with(views::layer(view.player));
                if was_in != Some(&done[at].walls) {
                    commands.entity(entity).insert(done[at].walls);
                }
            }
            None if was_in.is_some() => _ = commands.entity(entity).remove::<Walls>(),
            None => {}
        }
    }
    for (backdrop, seen_in) in std::mem::take(done).into_iter().zip(seen_in) {
        if seen_in == RenderLayers::none() && home != Some(backdrop.walls) {
            backdrop.despawn(&mut commands);
            continue;
        }
        for &face in backdrop.faces.iter().filter(|&&face| layers.get(face) != Ok(&seen_in)) {
            commands.entity(face).insert(seen_in.clone());
        }
        done.push(backdrop);
    }
}

/// One face a frame, to spread the cost. The first also compiles the shaders for its format.
fn bake(world: &mut World) {
    // Scenery that is still being merged and simplified would be slow to draw, and never the same twice.
    let is_ready = settings::busy(world).iter().all(|&key| key == "backdrop");
    world.resource_scope(|world, mut backdrops: Mut<Backdrops>| {
        let Backdrops { kind: Some((_, sharpness)), done, baking, easel, calm } = &mut *backdrops else {
            return;
        };
        easel.drain(..).for_each(|entity| _ = world.despawn(entity));
        done.extend(baking.take_if(|backdrop| backdrop.faces.len() == Walls::FACES));
        *calm = if is_ready { calm.saturating_add(1) } else { 0 };
        let Some(Backdrop { walls, faces }) = baking.as_mut().filter(|_| *calm > LEAD_IN) else { return };

        let face = walls.face(faces.len(), *sharpness);
        let blank =
            Image::new_target_texture(face.pixels.x, face.pixels.y, TextureFormat::Rgba8UnormSrgb, None);
        let picture = world.add_asset::<Image>(Image { data: None, copy_on_resize: false, ..blank });
        let fov = 2.0 * (face.size.y / 2.0 / face.distance).atan();
        let lens = PerspectiveProjection { fov, near: face.distance, far: 2.0 * face.distance, ..default() };
        let camera =
            (Camera3d::default(), Camera { order: -1, ..default() }, Projection::from(lens), face.eye);
        let plain = (Msaa::Off, Tonemapping::None, DebandDither::Disabled, ClusterConfig::Single);
        let layer = views::layer(MAX_VIEWS);
        let sky = world.resource::<SkyLook>().around(walls.centre, layer);
        let target = (RenderTarget::from(picture.clone()), RenderLayers::default().with(layer));
        let painter = world.spawn((camera, plain, target)).id();
        let mut lights = world.query::<(&EnvironmentMapLight, &AmbientLight)>();
        if let Some((mirrored, ambient)) = lights.iter(world).next() {
            let lights =
                (EnvironmentMapLight { rotation: Quat::IDENTITY, ..mirrored.clone() }, ambient.clone());
            world.entity_mut(painter).insert(lights);
        }
        easel.extend([painter, world.spawn(sky).id()]);

        let material = StandardMaterial { unlit: true, fog_enabled: false, ..picture.into() };
        let look = (
            Mesh3d(world.add_asset(Rectangle::from_size(face.size))),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(material)),
        );
        let place = face.eye * Transform::from_xyz(0.0, 0.0, -face.distance);
        let painted = Painted { bytes: 4 * u64::from(face.pixels.element_product()) };
        faces
            .push(world.spawn((painted, look, place, RenderLayers::none(), NotShadowCaster, LeftAlone)).id());
    });
}

fn status(
    (settings, quality): (Res<Settings>, Res<Quality>),
    backdrops: Res<Backdrops>,
    views: Query<Has<Walls>, With<View>>,
    faces: Query<&Painted>,
) -> SwitchStatus {
    let settled = backdrops.baking.is_none() && views.iter().all(|walled| walled == quality.baked_backdrop);
    SwitchStatus {
        in_force: settled.then(|| settings.backdrop.to_string()),
        counters: vec![("backdrops", backdrops.done.len().to_string())],
        cost: Some(widgets::bytes(faces.iter().map(|face| face.bytes).sum())),
    }
}
