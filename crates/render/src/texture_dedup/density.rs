//! How thickly each texture's texels lie on the surfaces that use it.

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::textures_of;
use crate::geometry::{Geometry, Outline, UVS};
use crate::{Parked, StandIn};

#[derive(SystemParam)]
pub struct Surfaces<'w, 's> {
    meshes: Res<'w, Assets<Mesh>>,
    entities: Query<
        'w,
        's,
        (
            AnyOf<(&'static Mesh3d, &'static Parked)>,
            &'static MeshMaterial3d<StandardMaterial>,
            &'static GlobalTransform,
        ),
        Without<StandIn>,
    >,
}

impl Surfaces<'_, '_> {
    /// For each image in use, the widths of it that fit in a unit, on the surface where it is most stretched.
    pub fn repeats(&self, materials: &Assets<StandardMaterial>) -> HashMap<AssetId<Image>, f32> {
        let (mut of_mesh, mut of_material) = (HashMap::new(), HashMap::new());
        for ((own, parked), material, transform) in &self.entities {
            let Some(id) = own.map(|mesh| mesh.id()).or(parked.map(|parked| parked.0.id())) else { continue };
            let repeats = *of_mesh.entry(id).or_insert_with(|| self.meshes.get(id).map_or(0.0, mesh_repeats));
            let least = of_material.entry(material.id()).or_insert(f32::INFINITY);
            *least = least.min(repeats / transform.scale().abs().max_element());
        }
        let mut of_image = HashMap::new();
        for (material, repeats) in
            of_material.into_iter().filter_map(|(id, repeats)| Some((materials.get(id)?, repeats)))
        {
            for image in textures_of(material) {
                let least = of_image.entry(image).or_insert(f32::INFINITY);
                *least = least.min(repeats * material.uv_transform.matrix2.determinant().abs().sqrt());
            }
        }
        of_image
    }
}

/// The root of its area in the texture over its area in space. Zero if that can't be known.
fn mesh_repeats(mesh: &Mesh) -> f32 {
    let Some(geometry) = Outline::of(mesh).filter(|outline| outline.layout[UVS]).map(|_| Geometry::of(mesh))
    else {
        return 0.0;
    };
    let (mut in_texture, mut in_space) = (0.0, 0.0);
    for corners in geometry.indices.as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|corner| geometry.positions[corner as usize]);
        in_space += f64::from((b - a).cross(c - a).length());
        let [a, b, c] =
            corners.map(|corner| Vec2::from_slice(&geometry.attributes[UVS][2 * corner as usize..]));
        in_texture += f64::from((b - a).perp_dot(c - a).abs());
    }
    (in_texture / in_space.max(f64::MIN_POSITIVE)).sqrt() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_texture_spread_over_four_units_repeats_a_quarter_of_a_time_in_one() {
        assert_eq!(mesh_repeats(&Plane3d::default().mesh().size(4.0, 4.0).build()), 0.25);
    }
}
