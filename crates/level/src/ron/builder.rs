//! Walks the tree of elements, and holds the level that they add themselves to.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3};

use super::elements::{Template, Wiring};
use super::materials::{Coat, Definition, Paint};
use super::mistake::{Mistake, Spot};
use super::node::Node;
use super::values::rotation;
use crate::extent::Bounds;
use crate::files::FileName;
use crate::limits::{Limit, MAX_NESTING};
use crate::reading::Reading;
use crate::shapes::{Built, Shape, share};
use crate::{ImageId, Level, MaterialId, Mesh, MeshId, MoverId, Object, Place, validate};

pub(super) type Done = Result<(), Mistake>;

/// A transform, with the rotation in it kept apart from any scaling for the things that can only be rigid.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub transform: Affine3A,
    pub rotation: Quat,
}

impl Frame {
    pub fn new(at: Vec3, rotation: Quat, scale: Vec3) -> Self {
        Self { transform: Affine3A::from_scale_rotation_translation(scale, rotation, at), rotation }
    }

    pub fn rigid(at: Vec3, rotation: Quat) -> Self {
        Self::new(at, rotation, Vec3::ONE)
    }

    pub fn then(self, inner: Self) -> Self {
        Self {
            transform: self.transform * inner.transform,
            rotation: (self.rotation * inner.rotation).normalize(),
        }
    }

    pub fn point(&self, at: Vec3) -> Result<Vec3, String> {
        let point = self.transform.transform_point3(at);
        validate::point(point).map(|()| point)
    }

    /// The factor by which each of its own axes is stretched.
    pub fn scale(&self) -> Vec3 {
        Vec3::AXES.map(|axis| self.transform.transform_vector3(axis).length()).into()
    }
}

/// What an element inherits from those around it.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// From the element to its mover, or to the level.
    pub frame: Frame,
    /// The same for the frame in which the element's `at` is given.
    pub outer: Frame,
    pub mover: Option<MoverId>,
    /// From the mover to the level, when play begins.
    pub rest: Frame,
    pub paint: Option<Paint>,
    pub solid: bool,
    pub visible: bool,
    /// In seconds, before movers set off.
    pub delay: f32,
    depth: usize,
    /// The element, and where it stands along its own axes.
    site: Option<(Spot, Vec3)>,
}

impl Context {
    pub fn moved(&self, by: Frame) -> Self {
        Self { frame: self.frame.then(by), ..*self }
    }

    /// For a shape in a paint of its own, whose pattern begins `origin` before it.
    pub fn painted(&self, paint: Paint, origin: Vec3) -> Self {
        Self { paint: Some(paint), site: self.site.map(|(spot, _)| (spot, origin)), ..*self }
    }

    /// From the element to the level, when play begins.
    pub fn world(&self) -> Frame {
        self.rest.then(self.frame)
    }
}

pub(super) struct Builder<'a, 'r, 'f> {
    pub reading: &'a mut Reading<'r, 'f>,
    pub file: &'a FileName,
    pub parts: &'a BTreeMap<String, Vec<Node>>,
    pub level: Level,
    pub paints: BTreeMap<String, Paint>,
    /// The materials that the level didn't define.
    pub stock: BTreeMap<String, Coat>,
    /// By the material that each is a running copy of, and the bits of its speed.
    pub belts: BTreeMap<(MaterialId, u32), MaterialId>,
    /// By the address of their bytes, which are read once for each file.
    pub image_files: BTreeMap<usize, ImageId>,
    pub models: BTreeMap<FileName, std::rc::Rc<Template>>,
    pub wiring: Wiring,
    /// Each shape is made once for each material, however often it is placed.
    shapes: BTreeMap<(Option<Spot>, MaterialId), Vec<(MeshId, MaterialId)>>,
    /// Of each mesh.
    bounds: Vec<Bounds>,
}

impl<'a, 'r, 'f> Builder<'a, 'r, 'f> {
    pub fn new(
        reading: &'a mut Reading<'r, 'f>,
        file: &'a FileName,
        parts: &'a BTreeMap<String, Vec<Node>>,
    ) -> Self {
        Self {
            reading,
            file,
            parts,
            level: Level::default(),
            paints: BTreeMap::new(),
            stock: BTreeMap::new(),
            belts: BTreeMap::new(),
            image_files: BTreeMap::new(),
            models: BTreeMap::new(),
            wiring: Wiring::default(),
            shapes: BTreeMap::new(),
            bounds: Vec::new(),
        }
    }

    pub fn level(
        mut self,
        materials: &BTreeMap<String, Definition>,
        elements: &[Node],
    ) -> Result<Level, Mistake> {
        self.define_materials(materials)?;
        let top = Context {
            frame: Frame::default(),
            outer: Frame::default(),
            mover: None,
            rest: Frame::default(),
            paint: None,
            solid: true,
            visible: true,
            delay: 0.0,
            depth: 0,
            site: None,
        };
        for (index, node) in elements.iter().enumerate() {
            self.reading.report(share(index, elements.len()), "Building the stage");
            self.nodes(std::slice::from_ref(node), &top)?;
        }
        self.wiring.connect(&mut self.level, &mut self.reading.budget)?;
        Ok(self.level)
    }

    /// Builds one copy of these elements. Even an empty copy costs, so that nested repeats of nothing end.
    pub fn nodes(&mut self, nodes: &[Node], around: &Context) -> Done {
        self.spend(Limit::Copies, nodes.len().max(1))?;
        nodes.iter().try_for_each(|node| self.node(node, around).map_err(|mistake| mistake.near(node.spot)))
    }

    fn node(&mut self, Node { spot, common, element }: &Node, around: &Context) -> Done {
        if around.depth > MAX_NESTING {
            return Err(Mistake::too_deep());
        }
        let at = common.at.unwrap_or_default().0;
        let rotation = rotation([common.turn, common.pitch, common.roll].map(Option::unwrap_or_default));
        let context = Context {
            outer: around.frame,
            paint: common.material.as_ref().map(|name| self.paint(name)).transpose()?.or(around.paint),
            solid: common.solid.unwrap_or(around.solid),
            visible: common.visible.unwrap_or(around.visible),
            depth: around.depth + 1,
            site: Some((*spot, rotation.inverse() * at)),
            ..around.moved(Frame::new(at, rotation, common.scale.map_or(Vec3::ONE, |scale| scale.0)))
        };
        element.build(self, &context)
    }

    pub fn spend(&mut self, limit: Limit, amount: usize) -> Done {
        Ok(self.reading.budget.spend(limit, amount)?)
    }

    pub fn paint_of(&mut self, context: &Context) -> Result<Paint, Mistake> {
        context.paint.map_or_else(|| self.default_paint(), Ok)
    }

    /// Places the current element's shape. `make` is called only if this is its first copy.
    pub fn shape(&mut self, context: &Context, make: impl FnOnce(&mut Shape) -> Built) -> Done {
        let paint = self.paint_of(context)?;
        let (spot, origin) = context.site.unzip();
        let key = (spot, paint.face.material);
        if !self.shapes.contains_key(&key) {
            let (trim_coat, border) = paint.trim.unzip();
            let mut shape = Shape::new(&mut self.reading.budget, border, origin.unwrap_or_default());
            make(&mut shape)?;
            let parts = [(shape.face, paint.face)].into_iter().chain(shape.trim.zip(trim_coat));
            let add = |(mut mesh, Coat { material, span }): (Mesh, Coat)| {
                mesh.uvs.iter_mut().for_each(|uv| *uv /= span);
                (self.add_mesh(mesh), material)
            };
            let meshes = parts.filter(|(mesh, _)| !mesh.triangles.is_empty()).map(add).collect();
            self.shapes.insert(key, meshes);
        }
        self.shapes[&key].clone().into_iter().try_for_each(|(mesh, material)| {
            let Context { solid, mover, frame: Frame { transform, .. }, .. } = *context;
            self.add_object(Object { mesh, material: Some(material), solid, transform, mover }, context)
        })
    }

    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        self.bounds.push(Bounds::around(&mesh.positions));
        MeshId::push(&mut self.level.meshes, mesh)
    }

    pub fn add_object(&mut self, object: Object, context: &Context) -> Done {
        self.spend(Limit::Objects, 1)?;
        self.spend(Limit::Triangles, self.level.meshes[object.mesh].triangles.len())?;
        self.bounds[object.mesh.index()].corners(&object.transform).try_for_each(validate::point)?;
        let (material, solid) = (object.material.filter(|_| context.visible), object.solid && context.solid);
        if solid || material.is_some() {
            self.level.objects.push(Object { material, solid, ..object });
        }
        Ok(())
    }

    /// The place for one more goal, banana or the like.
    pub fn place(&mut self, context: &Context, at: Vec3) -> Result<Place, Mistake> {
        self.spend(Limit::Elements, 1)?;
        Ok(Place { at: context.frame.point(at)?, mover: context.mover })
    }
}
