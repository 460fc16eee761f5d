//! Simple shapes. Floors hang below their `at`, and other things stand on it.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use serde::Deserialize;

use super::Element;
use crate::ron::builder::{Builder, Context, Done};
use crate::ron::materials::Paint;
use crate::ron::values::{Color, Distance, Extent, Point, Size, Whole};
use crate::shapes::cuboid::{cuboid, sheet};
use crate::shapes::lathe::{self, Dish};
use crate::shapes::tube::tube;
use crate::shapes::{Part, share};
use crate::validate::require;

type Sides = Option<Whole<3, 1024>>;

/// In units.
const THICKNESS: f32 = 0.5;
const BAR_RADIUS: f32 = 0.15;
const BAR_SIDES: usize = 8;
const WATER: Color = Color::rgb(0x2ea8d6);

pub(super) fn thickness(given: Option<Size>) -> f32 {
    given.map_or(THICKNESS, |size| size.0)
}

fn sides(given: Sides, radius: Size) -> usize {
    given.map_or_else(|| lathe::round(radius.0), Whole::get)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Floor {
    pub size: [Size; 2],
    pub thickness: Option<Size>,
}

impl Element for Floor {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let half = Vec3::new(self.size[0].0, 0.0, self.size[1].0) / 2.0;
        builder.shape(context, |shape| cuboid(shape, (-half).with_y(-thickness(self.thickness)), half))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Box {
    pub size: Extent,
}

impl Element for Box {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let half = self.size.0 / 2.0;
        builder.shape(context, |shape| cuboid(shape, (-half).with_y(0.0), half.with_y(self.size.0.y)))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Disc {
    radius: Size,
    #[serde(default)]
    hole: Distance,
    thickness: Option<Size>,
    sides: Sides,
}

impl Element for Disc {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let Self { radius, hole, thickness, sides } = *self;
        Bowl { radius, depth: Size(0.0), flat: Distance(0.0), hole, thickness, sides }.build(builder, context)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bowl {
    radius: Size,
    depth: Size,
    #[serde(default)]
    flat: Distance,
    #[serde(default)]
    hole: Distance,
    thickness: Option<Size>,
    sides: Sides,
}

impl Element for Bowl {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        require(self.hole.0 < self.radius.0, "`hole` must be less than `radius`")?;
        require(self.flat.0 < self.radius.0, "`flat` must be less than `radius`")?;
        let dish = Dish {
            radius: self.radius.0,
            depth: self.depth.0,
            flat: self.flat.0,
            hole: self.hole.0,
            thickness: thickness(self.thickness),
            sides: sides(self.sides, self.radius),
        };
        builder.shape(context, |shape| dish.build(shape))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cylinder {
    radius: Size,
    height: Size,
    sides: Sides,
}

impl Element for Cylinder {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let Self { radius, height, sides } = *self;
        Cone { radius, height, top: Distance(radius.0), sides }.build(builder, context)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cone {
    radius: Size,
    height: Size,
    #[serde(default)]
    top: Distance,
    sides: Sides,
}

impl Element for Cone {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let sides = sides(self.sides, self.radius);
        builder.shape(context, |shape| lathe::frustum(shape, self.radius.0, self.top.0, self.height.0, sides))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sphere {
    radius: Size,
    sides: Sides,
}

impl Element for Sphere {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        builder.shape(context, |shape| lathe::sphere(shape, self.radius.0, sides(self.sides, self.radius)))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rail {
    points: Vec<Point>,
    radius: Option<Size>,
    sides: Sides,
}

impl Element for Rail {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        require(self.points.len() >= 2, "a rail needs at least two `points`")?;
        builder.shape(context, |shape| {
            let points: Vec<_> = self.points.iter().map(|point| point.0).collect();
            let radius = self.radius.map_or(BAR_RADIUS, |size| size.0);
            tube(shape, Part::Face, &points, radius, self.sides.map_or(BAR_SIDES, Whole::get))
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Arch {
    radius: Size,
    thickness: Option<Size>,
}

impl Element for Arch {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        builder.shape(context, |shape| {
            let spans = lathe::round(self.radius.0) / 2;
            let point = |span| (Vec2::from_angle(PI * share(span, spans)) * self.radius.0).extend(0.0);
            let points: Vec<_> = (0..=spans).map(point).collect();
            tube(shape, Part::Face, &points, thickness(self.thickness) / 2.0, BAR_SIDES)
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Water {
    size: [Size; 2],
    color: Option<Color>,
}

impl Element for Water {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let face = builder.water(self.color.unwrap_or(WATER))?;
        let mut context = *context;
        (context.paint, context.solid) = (Some(Paint { face, trim: None }), false);
        builder.shape(&context, |shape| sheet(shape, self.size.map(|side| side.0).into()))
    }
}
