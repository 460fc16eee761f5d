//! Cuts huge meshes into pieces by space, so that culling has something to reject and each piece can have its
//! own level of detail. It is on while either of those is.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::background::Background;
use crate::geometry::{Geometry, part_in_space};
use crate::lod::{Lod, LodMode};
use crate::sphere_tree::SphereTreeCulling;
use crate::stand_in::{LookOf, Plain, Rewritten, is_solid, park, unpark};
use crate::{LeftAlone, OptimiseSystems, Parked, StandIn};

/// A mesh of more triangles is cut until no piece has more. Smaller pieces cull better, but their locked
/// borders limit how far they simplify.
pub(crate) const MOST_TRIANGLES: usize = 8192;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<SplitMeshes>().add_systems(
        PostUpdate,
        (split.in_set(OptimiseSystems::Build), follow_wholes.in_set(OptimiseSystems::Repair)),
    );
}

/// A child that draws part of its parent's mesh.
#[derive(Component)]
#[require(StandIn)]
pub struct Piece;

#[derive(Component)]
struct Whole {
    pieces: Vec<Entity>,
}

#[derive(Resource, Default)]
pub struct SplitMeshes {
    on: bool,
    cutting: HashMap<AssetId<Mesh>, Background<Vec<Mesh>>>,
    /// With their bytes.
    cut: HashMap<AssetId<Mesh>, (Vec<Handle<Mesh>>, usize)>,
}

impl SplitMeshes {
    pub fn is_busy(&self) -> bool {
        !self.cutting.is_empty()
    }

    pub fn pieces(&self) -> usize {
        self.cut.values().map(|(pieces, _)| pieces.len()).sum()
    }

    pub fn bytes(&self) -> usize {
        self.cut.values().map(|(_, bytes)| bytes).sum()
    }
}

fn split(
    mut commands: Commands,
    switches: (Option<Res<Lod>>, Option<Res<SphereTreeCulling>>),
    mut state: ResMut<SplitMeshes>,
    mut meshes: ResMut<Assets<Mesh>>,
    materials: Res<Assets<StandardMaterial>>,
    rewritten: Res<Rewritten>,
    mut mesh_events: MessageReader<AssetEvent<Mesh>>,
    mut material_events: MessageReader<AssetEvent<StandardMaterial>>,
    entities: Query<(Entity, Ref<Mesh3d>, LookOf), (Plain, Without<StandIn>, Without<Whole>)>,
) {
    let on =
        switches.0.is_some_and(|lod| lod.mode != LodMode::Off) || switches.1.is_some_and(|culling| culling.0);
    let mut look_at_all = std::mem::replace(&mut state.on, on) != on;
    // A mesh or a material may arrive after its entities.
    let huge = |id, meshes: &Assets<Mesh>| {
        rewritten.outline(id, meshes).is_some_and(|outline| outline.triangles > MOST_TRIANGLES)
    };
    look_at_all |= mesh_events
        .read()
        .filter(|event| matches!(event, AssetEvent::Added { id } if huge(*id, &meshes)))
        .count()
        > 0;
    look_at_all |=
        material_events.read().filter(|event| matches!(event, AssetEvent::Added { .. })).count() > 0;
    let SplitMeshes { cutting, cut, .. } = &mut *state;
    cut.retain(|id, _| on && meshes.contains(*id) && !rewritten.0.contains(id));
    cutting.retain(|&id, job| {
        let Some(pieces) = job.take().filter(|_| on) else { return on };
        let bytes = pieces.iter().map(crate::geometry::bytes).sum();
        cut.insert(id, (pieces.into_iter().map(|piece| meshes.add(piece)).collect(), bytes));
        look_at_all = true;
        false
    });
    if !on {
        return;
    }
    let mut is_huge = HashMap::new();
    for (entity, mesh, look) in entities.iter().filter(|(_, mesh, _)| look_at_all || mesh.is_changed()) {
        if !*is_huge.entry(mesh.id()).or_insert_with(|| huge(mesh.id(), &meshes))
            || !materials.get(look.material).is_some_and(is_solid)
        {
            continue;
        }
        if let Some((pieces, _)) = cut.get(&mesh.id()) {
            let spawn = |piece: &Handle<Mesh>| {
                commands.spawn((Piece, Mesh3d(piece.clone()), ChildOf(entity))).queue(look.get()).id()
            };
            let pieces = pieces.iter().map(spawn).collect();
            commands.entity(entity).insert(Whole { pieces }).queue(park);
        } else {
            cutting.entry(mesh.id()).or_insert_with(|| {
                let geometry = Geometry::of(meshes.get(mesh.id()).expect("it has an outline"));
                Background::start(move || cut_up(&geometry).into_iter().map(Geometry::into_mesh).collect())
            });
        }
    }
}

fn follow_wholes(
    mut commands: Commands,
    state: Res<SplitMeshes>,
    rewritten: Res<Rewritten>,
    materials: Res<Assets<StandardMaterial>>,
    wholes: Query<(Entity, &Whole, &Parked, (Has<Mesh3d>, Has<LeftAlone>), Option<LookOf>)>,
    pieces: Query<LookOf, With<Piece>>,
) {
    for (entity, whole, Parked(mesh), taken_back, look) in &wholes {
        let valid = taken_back == (false, false)
            && state.cut.contains_key(&mesh.id())
            && !rewritten.0.contains(&mesh.id());
        let Some(look) = look.filter(|look| valid && materials.get(look.material).is_some_and(is_solid))
        else {
            whole.pieces.iter().for_each(|&piece| commands.entity(piece).try_despawn());
            commands.entity(entity).remove::<Whole>().queue(unpark);
            continue;
        };
        if pieces.get(whole.pieces[0]).is_ok_and(|piece| piece.get() != look.get()) {
            whole.pieces.iter().for_each(|&piece| _ = commands.entity(piece).queue_silenced(look.get()));
        }
    }
}

/// Every triangle goes whole into one piece, so the pieces meet exactly.
fn cut_up(geometry: &Geometry) -> Vec<Geometry> {
    fn halve(geometry: &Geometry, triangles: &mut [(Vec3, [u32; 3])]) -> Vec<Geometry> {
        if triangles.len() <= MOST_TRIANGLES {
            // The mesh's own order is the one that suits the vertex cache.
            triangles.sort_unstable_by_key(|&(_, corners)| corners);
            return vec![
                geometry.part(&triangles.iter().flat_map(|&(_, corners)| corners).collect::<Vec<_>>()),
            ];
        }
        let (low, high) = part_in_space(triangles, triangles.len() / 2, |&(centre, _)| centre);
        let (mut pieces, more) = rayon::join(|| halve(geometry, low), || halve(geometry, high));
        pieces.extend(more);
        pieces
    }
    let centre = |corners: [u32; 3]| corners.iter().map(|&corner| geometry.positions[corner as usize]).sum();
    let mut triangles: Vec<_> =
        geometry.indices.as_chunks().0.iter().map(|&corners| (centre(corners), corners)).collect();
    halve(geometry, &mut triangles)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::bounds;

    #[test]
    fn pieces_hold_every_triangle_once_and_are_compact() {
        let whole = Geometry::of(&Plane3d::default().mesh().size(100.0, 100.0).subdivisions(199).build());
        let pieces = cut_up(&whole);
        let sorted = |parts: &[Geometry]| {
            let corners = |part: &Geometry| -> Vec<_> {
                part.indices
                    .iter()
                    .map(|&index| part.positions[index as usize].to_array().map(f32::to_bits))
                    .collect()
            };
            let mut triangles =
                parts.iter().flat_map(corners).collect::<Vec<_>>().as_chunks::<3>().0.to_vec();
            triangles.sort_unstable();
            triangles
        };
        assert!(sorted(&pieces) == sorted(&[whole]));
        for piece in &pieces {
            let (min, max) = bounds(piece.positions.iter().copied());
            assert!(piece.triangles() <= MOST_TRIANGLES && (max - min).max_element() < 27.0);
        }
    }
}
