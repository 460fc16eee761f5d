//! Placed glTF models.

use std::rc::Rc;

use glam::{Affine3A, Quat, Vec3};
use serde::Deserialize;

use super::Element;
use crate::limits::Limit;
use crate::ron::builder::{Builder, Context, Done, Frame};
use crate::ron::mistake::Mistake;
use crate::ron::values::Name;
use crate::validate::{self, require};
use crate::*;

/// The relative error up to which a scale counts as even.
const EVEN: f32 = 1e-4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    file: Name,
}

/// A model whose images, materials and meshes have moved into the level. The rest is copied to each place.
pub(in crate::ron) struct Template(Level);

impl Model {
    fn template(&self, builder: &mut Builder) -> Result<Rc<Template>, Mistake> {
        let file = self.file.file(builder.file)?;
        if let Some(template) = builder.models.get(&file) {
            return Ok(template.clone());
        }
        if !["glb", "gltf"].contains(&file.extension().as_str()) {
            return Err(self.file.mistake(file.error("a model is a .glb or .gltf file")));
        }
        let before = builder.reading.budget.clone();
        let mut model =
            crate::gltf::read_model(builder.reading, &file).map_err(|error| self.file.mistake(error))?;
        validate::structure(&mut model).map_err(|cause| self.file.mistake(file.error(cause)))?;
        // These are paid for each time the model is placed.
        for limit in [Limit::Triangles, Limit::Objects, Limit::Keys, Limit::Movers, Limit::Elements] {
            builder.reading.budget.refund(limit, &before);
        }

        let images: Vec<_> = model.images.drain(..).map(|image| builder.add_image(image)).collect();
        let meshes: Vec<_> = model.meshes.drain(..).map(|mesh| builder.add_mesh(mesh)).collect();
        let first_material = builder.level.materials.len() as u32;
        builder.level.materials.extend(model.materials.drain(..).map(|material| {
            let texture =
                material.texture.map(|texture| Texture { image: images[texture.image.index()], ..texture });
            Material { texture, ..material }
        }));
        for object in &mut model.objects {
            object.mesh = meshes[object.mesh.index()];
            object.material = object.material.map(|material| MaterialId(first_material + material.0));
        }
        Ok(builder.models.entry(file).or_insert(Rc::new(Template(model))).clone())
    }
}

impl Element for Model {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let model = &self.template(builder)?.0;
        let scale = context.frame.scale();
        let scaling = Frame::new(Vec3::ZERO, Quat::IDENTITY, Vec3::splat(scale.x));
        let even = Affine3A::from_quat(context.frame.rotation) * scaling.transform;
        let is_even = even.matrix3.abs_diff_eq(context.frame.transform.matrix3, EVEN * scale.x);
        require(
            is_even || model.movers.is_empty(),
            "an animated model can't be mirrored or scaled unevenly",
        )?;

        // What the model holds still takes the element's frame. What rides its movers is only scaled.
        let (first_key, first_mover) = (builder.level.keys.len() as u32, builder.level.movers.len() as u32);
        let key = |key: KeyId| KeyId(first_key + key.0);
        let within = |mover: Option<MoverId>| {
            let mut inside = *context;
            if let Some(mover) = mover {
                (inside.frame, inside.mover) = (scaling, Some(MoverId(first_mover + mover.0)));
            }
            inside
        };

        builder.spend(Limit::Keys, model.keys.len())?;
        for own in &model.keys {
            let Context { frame, mover: carrier, .. } = within(own.carrier);
            let (position, rotation) = (frame.point(own.position)?, frame.rotation * own.rotation);
            builder.level.keys.push(Key { position, rotation, carrier, next: key(own.next), ..*own });
        }
        builder.spend(Limit::Movers, model.movers.len())?;
        let mover = |own: &Mover| Mover { position: key(own.position), rotation: key(own.rotation), ..*own };
        builder.level.movers.extend(model.movers.iter().map(mover));
        for own in &model.objects {
            let Context { frame, mover, .. } = within(own.mover);
            builder
                .add_object(Object { transform: frame.transform * own.transform, mover, ..*own }, context)?;
        }

        let mut pad = |own: Place, radius: f32, height: f32| -> Result<Pad, Mistake> {
            let place = builder.place(&within(own.mover), own.at)?;
            validate::within("a scaled size", radius * scale.x, validate::SIZES)?;
            Ok(Pad { place, radius: radius * scale.x, height: height * scale.y })
        };
        let goals = model
            .goals
            .iter()
            .map(|own| Ok(Goal { pad: pad(own.pad.place, own.pad.radius, own.pad.height)?, ..*own }));
        let goals = goals.collect::<Result<Vec<_>, Mistake>>()?;
        let bumpers = model.bumpers.iter().map(|own| {
            pad(own.place, own.radius, own.height).map(|Pad { place, radius, height }| Bumper {
                place,
                radius,
                height,
            })
        });
        let bumpers = bumpers.collect::<Result<Vec<_>, _>>()?;
        let pickups = model.pickups.iter().map(|own| {
            pad(own.place, own.radius, 0.0).map(|Pad { place, radius, .. }| Pickup { place, radius, ..*own })
        });
        let pickups = pickups.collect::<Result<Vec<_>, _>>()?;
        builder.level.goals.extend(goals);
        builder.level.bumpers.extend(bumpers);
        builder.level.pickups.extend(pickups);
        for own in &model.boosts {
            let context = within(own.place.mover);
            let place = builder.place(&context, own.place.at)?;
            let rotation = context.frame.rotation * own.rotation();
            builder.level.boosts.push(Boost::turned(place, rotation, own.size * scale.x, own.speed));
        }
        model.starts.iter().try_for_each(|start| super::items::start(builder, context, *start))
    }
}
