//! The DebugWindow's Memory tab.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use bevy_egui::{EguiTextureHandle, EguiUserTextures};
use tiltlab_profiler::DebugWindow;
use tiltlab_profiler::widgets::{self, bytes, count};
use tiltlab_render::lod::LodChains;
use tiltlab_render::material_batching::Batch;
use tiltlab_render::mesh_splitting::SplitMeshes;
use tiltlab_render::sphere_tree::SphereIndex;
use tiltlab_render::texture_dedup::SharedTextures;
use tiltlab_render::{Parked, StandIn};

use crate::loading::CurrentLevel;
use crate::scene::StageTextures;

const THUMBNAIL: f32 = 40.0;

/// A longer list of a texture's sources is shown on hovering.
const SOURCES_SHOWN: usize = 3;

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, "Memory", geometry);
    DebugWindow::add_panel(app, "Memory", textures);
}

fn geometry(
    InMut(ui): InMut<Ui>,
    current: Option<Res<CurrentLevel>>,
    meshes: Res<Assets<Mesh>>,
    own: Query<AnyOf<(&Mesh3d, &Parked)>, Without<StandIn>>,
    batches: Query<&Batch>,
    (chains, split, index): (Res<LodChains>, Res<SplitMeshes>, Res<SphereIndex>),
) {
    let ids = own
        .iter()
        .filter_map(|(mesh, parked)| mesh.map(|mesh| mesh.id()).or(parked.map(|parked| parked.0.id())));
    let distinct: bevy::platform::collections::HashSet<_> = ids.collect();
    let own_bytes = distinct.iter().filter_map(|&id| meshes.get(id)).map(tiltlab_render::mesh_bytes).sum();
    let line = |size: usize, number: usize, what: &str| {
        format!("{:>8}  {} {what}", bytes(size as u64), count(number as u64))
    };
    let (octree_bytes, triangles) = current.map_or((0, 0), |current| {
        (current.stage.bytes(tiltlab_sim::IndexKind::Octree), current.stage.triangle_count())
    });
    widgets::heading(ui, "Meshes and trees");
    widgets::facts(
        ui,
        "geometry",
        [
            (
                "meshes",
                line(own_bytes, distinct.len(), &format!("for {} objects", count(own.count() as u64))),
            ),
            ("pieces of huge ones", line(split.bytes(), split.pieces(), "pieces")),
            ("batches", line(batches.iter().map(Batch::bytes).sum(), batches.count(), "batches")),
            ("levels of detail", line(chains.bytes(), chains.meshes(), "meshes")),
            ("sphere tree", line(index.bytes(), index.meshes(), &format!("meshes, {} deep", index.depth()))),
            ("octrees", line(octree_bytes, triangles, "triangles")),
        ],
    );
}

/// One picture on the GPU.
struct Entry<'a> {
    image: AssetId<Image>,
    size: UVec2,
    bytes: u64,
    layer: Option<u32>,
    sources: Vec<&'a str>,
}

fn textures(
    InMut(ui): InMut<Ui>,
    stage: Res<StageTextures>,
    shared: Res<SharedTextures>,
    images: Res<Assets<Image>>,
    mut thumbnails: ResMut<EguiUserTextures>,
    mut registered: Local<Vec<AssetId<Image>>>,
) {
    registered.retain(|&id| stage.0.contains_key(&id) || thumbnails.remove_image(id).is_none());
    let mut entries = BTreeMap::new();
    for (&id, source) in &stage.0 {
        let Some(image) = images.get(id) else { continue };
        let view = shared.views.get(&id);
        let entry =
            entries.entry(view.map_or((id, 0), |view| (view.allocation, view.layer))).or_insert_with(|| {
                Entry {
                    image: id,
                    size: view.map_or(image.size(), |view| view.size),
                    bytes: view
                        .map_or(image.data.as_ref().map_or(0, |data| data.len() as u64), |view| view.bytes),
                    layer: view
                        .filter(|view| {
                            shared
                                .views
                                .values()
                                .any(|other| other.allocation == view.allocation && other.layer > 0)
                        })
                        .map(|view| view.layer),
                    sources: Vec::new(),
                }
            });
        entry.sources.push(source);
    }
    let mut entries: Vec<_> = entries.into_values().collect();
    entries.sort_by_key(|entry| (std::cmp::Reverse((entry.bytes, entry.sources.len())), entry.image));

    widgets::heading(ui, "The level's textures");
    let total = bytes(entries.iter().map(|entry| entry.bytes).sum());
    ui.label(format!(
        "{} images are {} pictures on the GPU, {total} with mipmaps",
        stage.0.len(),
        entries.len()
    ));
    for Entry { image, size, bytes: used, layer, sources } in entries {
        if !registered.contains(&image) {
            registered.push(image);
        }
        ui.horizontal(|ui| {
            ui.image((thumbnails.add_image(EguiTextureHandle::Weak(image)), egui::Vec2::splat(THUMBNAIL)));
            ui.vertical(|ui| {
                let packed = layer.map(|layer| format!(", layer {layer} of an array")).unwrap_or_default();
                let merged = if sources.len() > 1 {
                    format!(", from {} sources", sources.len())
                } else {
                    String::new()
                };
                ui.label(format!("{}×{}, {}{packed}{merged}", size.x, size.y, bytes(used)));
                let short = sources.iter().take(SOURCES_SHOWN).filter_map(|source| source.rsplit('/').next());
                let listed = short
                    .chain((sources.len() > SOURCES_SHOWN).then_some("…"))
                    .collect::<Vec<_>>()
                    .join(", ");
                let label = egui::Label::new(egui::RichText::new(listed).weak())
                    .truncate()
                    .show_tooltip_when_elided(false);
                ui.add(label).on_hover_text(sources.join("\n"));
            });
        });
    }
}
