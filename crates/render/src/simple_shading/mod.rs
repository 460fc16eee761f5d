//! Draws every `StandardMaterial` with one texture and vertex lighting, and gives materials finishes that work
//! with that and without.
//!
//! The app's entities keep their materials. Each material that needs one gets a twin, and the twin takes its
//! place only in the render world.

mod finish;
mod full;
mod material;
mod ripples;

use bevy::asset::{AssetEventSystems, embedded_asset};
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::render_resource::RenderPipelineDescriptor;

use crate::material_swap::Swaps;
pub use finish::{Coat, Finish, Finishes, ShaderClock};
pub(crate) use full::FullMaterial;
use material::Lighting;
pub use material::MirroredSky;
pub(crate) use material::SimpleMaterial;

pub struct SimpleShadingPlugin;

impl Plugin for SimpleShadingPlugin {
    fn build(&self, app: &mut App) {
        crate::schedule::add_shared(app);
        embedded_asset!(app, "simple.wgsl");
        embedded_asset!(app, "full.wgsl");
        app.add_plugins((
            MaterialPlugin::<SimpleMaterial>::default(),
            MaterialPlugin::<FullMaterial>::default(),
        ))
        .add_plugins(finish::plugin)
        .init_resource::<SimpleShading>()
        .init_resource::<MirroredSky>()
        .add_systems(PostUpdate, update_twins.after(TransformSystems::Propagate).before(AssetEventSystems));
    }
}

/// The switch. Simple materials receive no shadows, so turn shadow maps off with it.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SimpleShading(pub bool);

/// Each material's twin of one kind.
#[derive(SystemParam)]
struct Twins<'w, 's, M: Material> {
    assets: ResMut<'w, Assets<M>>,
    handles: Local<'s, HashMap<AssetId<StandardMaterial>, Handle<M>>>,
}

impl<M: Material> Twins<'_, '_, M> {
    fn get(&self, of: AssetId<StandardMaterial>) -> Option<&M> {
        self.assets.get(self.handles.get(&of)?)
    }

    fn set(&mut self, of: AssetId<StandardMaterial>, twin: M) {
        let handle = self.handles.entry(of).or_insert_with(|| self.assets.reserve_handle());
        self.assets.insert(handle.id(), twin).expect("the handle is held");
    }

    fn ids(&self) -> impl Iterator<Item = (AssetId<StandardMaterial>, bevy::asset::UntypedAssetId)> {
        self.handles.iter().map(|(&id, twin)| (id, twin.id().untyped()))
    }
}

fn update_twins(
    switch: Res<SimpleShading>,
    standard: Res<Assets<StandardMaterial>>,
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut finishes: ResMut<Finishes>,
    (mut simple, mut full): (Twins<SimpleMaterial>, Twins<FullMaterial>),
    mut swaps: ResMut<Swaps>,
    suns: Query<(&DirectionalLight, &GlobalTransform)>,
    (ambient, sky): (Res<GlobalAmbientLight>, Res<MirroredSky>),
    mut images: ResMut<Assets<Image>>,
    mut ripples: Local<Option<Handle<Image>>>,
    mut last_lighting: Local<Lighting>,
) {
    // A material that is touched without changing wants its textures bound again.
    let touched: HashSet<_> = events
        .read()
        .filter_map(|event| if let AssetEvent::Modified { id } = event { Some(*id) } else { None })
        .collect();
    let lighting = Lighting::new(suns.iter().next(), &ambient, *sky);
    let relit = std::mem::replace(&mut *last_lighting, lighting) != lighting;
    if !(relit || switch.is_changed() || standard.is_changed() || !touched.is_empty()) {
        return;
    }
    finishes.0.retain(|&id, _| standard.contains(id));
    simple.handles.retain(|&id, _| switch.0 && standard.contains(id));
    full.handles.retain(|&id, _| !switch.0 && standard.contains(id));
    for (id, material) in standard.iter() {
        let finish = finishes.of(id, material);
        let ripples = matches!(finish.coat, Coat::Layered | Coat::Water)
            .then(|| ripples.get_or_insert_with(|| images.add(ripples::image())).clone());
        if switch.0 {
            let twin = SimpleMaterial::new(material, finish, lighting, ripples);
            if touched.contains(&id) || simple.get(id) != Some(&twin) {
                simple.set(id, twin);
            }
        } else if finish == Finish::default() {
            full.handles.remove(&id);
        } else if touched.contains(&id) || full.get(id).is_none() {
            full.set(id, full::twin(material, finish, ripples));
        }
    }
    let ids = simple.ids().chain(full.ids()).collect();
    swaps.reborrow().map_unchanged(|swaps| &mut swaps.twins).set_if_neq(ids);
}

fn finish_defs(coat: Coat, scrolls: bool) -> [(&'static str, bool); 4] {
    [
        ("LAYERED", coat == Coat::Layered),
        ("WATER", coat == Coat::Water),
        ("GLASS", coat == Coat::Glass),
        ("SCROLLS", scrolls),
    ]
}

/// Defines the wanted names in both of a pipeline's shaders.
fn define(descriptor: &mut RenderPipelineDescriptor, defs: &[(&str, bool)]) {
    for &(name, _) in defs.iter().filter(|(_, wanted)| *wanted) {
        descriptor.vertex.shader_defs.push(name.into());
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.push(name.into());
        }
    }
}
