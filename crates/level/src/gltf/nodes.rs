//! The walk through a scene, which turns nodes into objects and markers.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index, Node};
use serde::Deserialize;

use super::document::{get, label};
use super::names::{self, Marker, Presence};
use super::{Import, primitive};
use crate::limits::Limit;
use crate::model::*;
use crate::shapes::seen_rotation;

/// The scale that stands in for zero on one axis, so that a flattened object still has normals.
const FLATTENED: f32 = 1e-4;

/// Where a node is.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub mover: Option<MoverId>,
    /// Where the mover is when the level begins. It is not turned then.
    pub mover_origin: Vec3,
    /// From the node's frame to the mover's.
    pub transform: Affine3A,
}

#[derive(Clone, Copy)]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

/// One glTF mesh, which every node that shows it shares.
pub struct Parts {
    primitives: Vec<(MeshId, MaterialId)>,
    /// What the mesh's own name asks for.
    presence: Option<Presence>,
}

#[derive(Deserialize)]
struct Instancing {
    attributes: BTreeMap<String, Index<json::Accessor>>,
}

impl Frame {
    pub fn child(self, transform: Affine3A) -> Self {
        Self { transform: self.transform * transform, ..self }
    }
}

impl Transform {
    fn new(translation: Vec3, rotation: Vec4, scale: Vec3) -> Result<Self, &'static str> {
        if !(translation.is_finite() && rotation.is_finite() && scale.is_finite()) {
            return Err("its transform is NaN or infinite");
        }
        let rotation = Quat::from_vec4(rotation.try_normalize().ok_or("its rotation has length zero")?);
        let zero = scale.cmpeq(Vec3::ZERO);
        let scale = if zero.bitmask().count_ones() == 1 {
            Vec3::select(zero, Vec3::splat(FLATTENED), scale)
        } else {
            scale
        };
        Ok(Self { translation, rotation, scale })
    }

    fn of(node: &Node) -> Result<Self, &'static str> {
        let (translation, scale) = (node.translation.unwrap_or_default(), node.scale.unwrap_or([1.0; 3]));
        Self::new(translation.into(), node.rotation.unwrap_or_default().0.into(), scale.into())
    }

    pub fn affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl Import<'_, '_, '_> {
    pub(super) fn walk(
        &mut self,
        index: Index<Node>,
        parent: Frame,
        inherited: Presence,
    ) -> Result<(), String> {
        self.visited += 1;
        if !self.tree.wanted[index.value()] {
            return Ok(());
        }
        let node = &self.document.root.nodes[index.value()];
        let name = label("node", &node.name, index);
        let at_node = |cause: String| format!("{name}: {cause}");
        let frame = self.frame(index, &name, parent).map_err(at_node)?;
        if let Some(marker) = names::marker(node) {
            return self.mark(marker, frame).map_err(at_node);
        }
        let asked = names::presence(&node.name);
        if let Some(mesh) = node.mesh {
            if node.skin.is_some() {
                self.warn(format!("{name} is bent by an armature, and stays in its rest pose"));
            }
            let parts = self.parts(mesh).map_err(at_node)?;
            let presence = asked.or(parts.presence).unwrap_or(inherited);
            self.place_instances(node, &parts, frame, presence).map_err(at_node)?;
        }
        node.children
            .iter()
            .flatten()
            .try_for_each(|&child| self.walk(child, frame, asked.unwrap_or(inherited)))
    }

    fn frame(&mut self, index: Index<Node>, name: &str, parent: Frame) -> Result<Frame, String> {
        let node = &self.document.root.nodes[index.value()];
        let mut tracks = self
            .channels
            .tracks(index.value(), &self.accessors)
            .map_err(|cause| format!("its animation: {cause}"))?;
        for omission in tracks.omissions.drain(..) {
            self.warn(format!("{name}: {omission}"));
        }
        let Some(matrix) = node.matrix else {
            return self.animate(name, parent, Transform::of(node)?, tracks);
        };
        let matrix = Affine3A::from_mat4(Mat4::from_cols_array(&matrix));
        if tracks.translation.is_none() && tracks.rotation.is_none() && matrix.is_finite() {
            return Ok(parent.child(matrix));
        }
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        self.animate(name, parent, Transform::new(translation, rotation.into(), scale)?, tracks)
    }

    /// A marker's scale is only there to make it easy to see.
    fn mark(&mut self, marker: Marker, frame: Frame) -> Result<(), String> {
        self.reading.budget.spend(Limit::Elements, 1)?;
        let place = Place { at: frame.transform.translation.into(), mover: frame.mover };
        let level = &mut self.level;
        match marker {
            Marker::Start => {
                // Blender's +Y is exported as -Z.
                let heading = Start::heading_toward(frame.transform.transform_vector3(Vec3::NEG_Z));
                level.starts.push(Start { at: frame.mover_origin + place.at, heading });
            }
            Marker::Goal => level
                .goals
                .push(Goal { pad: Pad { place, radius: Goal::SIZE[0], height: Goal::SIZE[1] }, skip: 0 }),
            Marker::Banana => {
                level.pickups.push(Pickup { place, radius: Pickup::RADIUS, kind: PickupKind::Bananas(1) })
            }
            Marker::Bumper => {
                level.bumpers.push(Bumper { place, radius: Bumper::SIZE[0], height: Bumper::SIZE[1] })
            }
            Marker::Boost => {
                level.boosts.push(Boost::turned(
                    place,
                    seen_rotation(&frame.transform),
                    Boost::SIZE,
                    Boost::SPEED,
                ));
            }
        }
        Ok(())
    }

    fn parts(&mut self, index: Index<json::Mesh>) -> Result<Rc<Parts>, String> {
        if let Some(parts) = self.meshes.get(&index.value()) {
            return Ok(parts.clone());
        }
        self.reading.report(self.visited as f32 / (self.tree.wanted.len() + 1) as f32, "Reading the meshes");
        let stored = get("mesh", &self.document.root.meshes, index)?;
        let name = label("mesh", &stored.name, index);
        let mut primitives = Vec::new();
        for primitive in &stored.primitives {
            let (material, mapping) = self.material(primitive.material)?;
            let mesh = primitive::read(primitive, mapping, &self.accessors, &mut self.reading.budget);
            match mesh.map_err(|cause| format!("{name}: {cause}"))? {
                Some(mesh) => primitives.push((MeshId::push(&mut self.level.meshes, mesh), material)),
                None => self.warn(format!("{name} has points or lines, which are left out")),
            }
        }
        if stored.weights.iter().flatten().any(|&weight| weight != 0.0) {
            self.warn(format!("{name} has shape keys, which are left out"));
        }
        let parts = Rc::new(Parts { primitives, presence: names::presence(&stored.name) });
        self.meshes.insert(index.value(), parts.clone());
        Ok(parts)
    }

    /// Places the mesh once, or wherever `EXT_mesh_gpu_instancing` says.
    fn place_instances(
        &mut self,
        node: &Node,
        parts: &Parts,
        frame: Frame,
        presence: Presence,
    ) -> Result<(), String> {
        let Some(instancing) =
            node.extensions.as_ref().and_then(|all| all.others.get("EXT_mesh_gpu_instancing"))
        else {
            return self.place(parts, frame, presence);
        };
        let Instancing { attributes } =
            Instancing::deserialize(instancing).map_err(|error| format!("its instances: {error}"))?;
        let open = |name: &str, width| {
            attributes.get(name).map(|&index| self.accessors.scan(index, &[width])).transpose()
        };
        let columns = [open("TRANSLATION", 3)?, open("ROTATION", 4)?, open("SCALE", 3)?];
        let count = columns.iter().flatten().map(|column| column.count).min().unwrap_or(0);
        Limit::Objects.check(count.saturating_mul(parts.primitives.len().max(1)))?;
        for instance in 0..count {
            let value =
                |column: usize, absent| columns[column].as_ref().map_or(Ok(absent), |it| it.vector(instance));
            let own = Transform::new(
                value(0, Vec4::ZERO)?.truncate(),
                value(1, Vec4::W)?,
                value(2, Vec4::ONE)?.truncate(),
            )?;
            self.place(parts, frame.child(own.affine()), presence)?;
        }
        Ok(())
    }

    fn place(
        &mut self,
        parts: &Parts,
        Frame { transform, mover, .. }: Frame,
        presence: Presence,
    ) -> Result<(), String> {
        self.reading.budget.spend(Limit::Objects, parts.primitives.len())?;
        // A scale of zero is how exporters hide things.
        if transform.matrix3.determinant() == 0.0 {
            return Ok(());
        }
        for &(mesh, material) in &parts.primitives {
            self.reading.budget.spend(Limit::Triangles, self.level.meshes[mesh].triangles.len())?;
            let material = Some(material).filter(|_| presence != Presence::SolidOnly);
            self.level.objects.push(Object {
                mesh,
                material,
                solid: presence != Presence::SeenOnly,
                transform,
                mover,
            });
        }
        Ok(())
    }
}
