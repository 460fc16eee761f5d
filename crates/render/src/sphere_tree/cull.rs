//! Adds the tree's meshes to the list of every camera, cascade, point light and spot light.

use std::any::TypeId;

use bevy::camera::primitives::{Aabb, CascadesFrusta, CubemapFrusta, Frustum};
use bevy::camera::visibility::{
    CascadesVisibleEntities, CubemapVisibleEntities, NoCpuCulling, RenderLayers, SetViewVisibility,
    VisibleEntities, VisibleMeshEntities,
};
use bevy::ecs::system::SystemParam;
use bevy::light::NotShadowCaster;
use bevy::math::primitives::ViewFrustum;
use bevy::prelude::*;

use super::members::{InTree, SphereIndex};
use super::tree::Found;
use super::{CullingCheck, CullingDiagnostics};
use crate::stand_in::Shown;

type Layers = Option<&'static RenderLayers>;

#[derive(SystemParam)]
pub struct Views<'w, 's> {
    cameras: Query<
        'w,
        's,
        (&'static Camera, &'static Frustum, Layers, Has<NoCpuCulling>, &'static mut VisibleEntities),
    >,
    suns: Query<'w, 's, (&'static CascadesFrusta, Layers, &'static mut CascadesVisibleEntities)>,
    lamps: Query<
        'w,
        's,
        (&'static PointLight, &'static CubemapFrusta, Layers, &'static mut CubemapVisibleEntities),
    >,
    spots: Query<'w, 's, (&'static SpotLight, &'static Frustum, Layers, &'static mut VisibleMeshEntities)>,
}

struct View<'a> {
    /// `None` sees everything.
    frustum: Option<&'a Frustum>,
    /// Whether the near and the far plane count. Bevy's choices are kept, so that the lists are the same.
    ends: [bool; 2],
    layers: &'a RenderLayers,
    shadow: bool,
    list: &'a mut Vec<Entity>,
}

impl View<'_> {
    fn sees(&self, aabb: &Aabb, place: &bevy::math::Affine3A) -> bool {
        self.frustum.is_none_or(|frustum| frustum.intersects_obb(aabb, place, self.ends[0], self.ends[1]))
    }

    fn admits(&self, layers: &RenderLayers, casts_shadows: bool) -> bool {
        self.layers.intersects(layers) && (casts_shadows || !self.shadow)
    }

    fn planes(&self) -> Vec<Vec4> {
        let counts = |&(plane, _): &(usize, _)| {
            plane < ViewFrustum::NEAR_PLANE_IDX || self.ends[plane - ViewFrustum::NEAR_PLANE_IDX]
        };
        let half_spaces = self.frustum.into_iter().flat_map(|frustum| frustum.half_spaces);
        half_spaces.enumerate().filter(counts).map(|(_, half_space)| half_space.normal_d()).collect()
    }
}

impl Views<'_, '_> {
    fn for_each(&mut self, mut visit: impl FnMut(View)) {
        for (_, frustum, layers, unculled, mut visible) in
            self.cameras.iter_mut().filter(|(camera, ..)| camera.is_active)
        {
            let (frustum, list) = ((!unculled).then_some(frustum), visible.get_mut(TypeId::of::<Mesh3d>()));
            visit(View {
                frustum,
                ends: [true, false],
                layers: layers.unwrap_or_default(),
                shadow: false,
                list,
            });
        }
        let mut shadow =
            |frustum: &Frustum, near, layers: Option<&RenderLayers>, visible: &mut VisibleMeshEntities| {
                let (layers, list) = (layers.unwrap_or_default(), &mut visible.entities);
                visit(View { frustum: Some(frustum), ends: [near, true], layers, shadow: true, list });
            };
        for (frusta, layers, mut visible) in &mut self.suns {
            for (camera, cascades) in &mut visible.entities {
                // A caster between the sun and a cascade still shades it.
                let cascades = frusta.frusta.get(camera).into_iter().flatten().zip(cascades);
                cascades.for_each(|(frustum, visible)| shadow(frustum, false, layers, visible));
            }
        }
        for (_, frusta, layers, mut faces) in
            self.lamps.iter_mut().filter(|(lamp, ..)| lamp.shadow_maps_enabled)
        {
            frusta
                .iter()
                .zip(faces.iter_mut())
                .for_each(|(frustum, visible)| shadow(frustum, true, layers, visible));
        }
        for (_, frustum, layers, mut visible) in
            self.spots.iter_mut().filter(|(spot, ..)| spot.shadow_maps_enabled)
        {
            shadow(frustum, true, layers, &mut visible);
        }
    }
}

/// A set of keys that gives them back in order, which spares the lists a real sort.
#[derive(Default)]
pub struct Keys(Vec<u64>);

impl Keys {
    fn insert(&mut self, key: usize) {
        self.0[key / 64] |= 1 << (key % 64);
    }

    fn drain(&mut self, mut each: impl FnMut(usize)) {
        for (first, word) in (0..).step_by(64).zip(&mut self.0) {
            while *word != 0 {
                each(first + word.trailing_zeros() as usize);
                *word &= *word - 1;
            }
        }
    }
}

pub fn cull(
    index: Res<SphereIndex>,
    mut views: Views,
    mut visibilities: Query<&mut ViewVisibility>,
    mut diagnostics: ResMut<CullingDiagnostics>,
    mut sets: Local<[Keys; 2]>,
) {
    *diagnostics = default();
    if index.meshes() == 0 {
        return;
    }
    sets.iter_mut().for_each(|keys| keys.0.resize(index.entities.len().div_ceil(64), 0));
    let [in_this_view, in_any_view] = &mut *sets;
    views.for_each(|view| {
        let admitted: Vec<_> = index
            .audiences
            .iter()
            .map(|audience| view.admits(&audience.layers, audience.casts_shadows))
            .collect();
        if !admitted.contains(&true) {
            return;
        }
        diagnostics.views += 1;
        diagnostics.spheres_tested += index.tree.cull(&view.planes(), |key, found| {
            let (aabb, place) = &index.boxes[key as usize];
            if found == Found::Inside || view.sees(aabb, place) {
                in_this_view.insert(key as usize);
            }
        });
        in_this_view.drain(|key| {
            let (entity, audience) = index.entities[key];
            if admitted[audience as usize] {
                view.list.push(entity);
                in_any_view.insert(key);
                diagnostics.found += 1;
            }
        });
        // The stable sort merges runs. Bevy leaves the lists of unseen lights as they were.
        view.list.sort();
        view.list.dedup();
    });
    in_any_view.drain(|key| {
        if let Ok(mut visibility) = visibilities.get_mut(index.entities[key].0) {
            visibility.set_visible();
        }
    });
}

pub fn check(
    mut views: Views,
    members: Query<
        (Entity, &Aabb, &GlobalTransform, Option<&RenderLayers>, Has<NotShadowCaster>),
        With<InTree>,
    >,
    shown: Shown,
    mut check: ResMut<CullingCheck>,
) {
    check.frames += 1;
    views.for_each(|view| {
        for (entity, aabb, transform, layers, no_shadow) in &members {
            if view.admits(layers.unwrap_or_default(), !no_shadow)
                && view.sees(aabb, &transform.affine())
                && shown.get(entity)
            {
                check.seen += 1;
                check.missed += u64::from(view.list.binary_search(&entity).is_err());
            }
        }
    });
}
