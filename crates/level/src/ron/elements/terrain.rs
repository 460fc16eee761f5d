//! Heightfields.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3Swizzles};
use serde::Deserialize;

use super::Element;
use super::solids::thickness;
use crate::ron::builder::{Builder, Context, Done};
use crate::ron::values::{Distance, Number, Seed, Size, Whole};
use crate::shapes::{forward, heightfield, steps};
use crate::validate::require;

/// Each is evaluated at every vertex.
const MOST_WAVES: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Heightfield {
    size: [Size; 2],
    heights: Option<Heights>,
    cells: Option<[Whole<1, 100_000>; 2]>,
    #[serde(default)]
    waves: Vec<Wave>,
    noise: Option<Noise>,
    #[serde(default)]
    fade: Distance,
    thickness: Option<Size>,
}

/// Equally long rows, from the far edge to the near one.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Vec<Number>>")]
struct Heights(Vec<Vec<Number>>);

impl TryFrom<Vec<Vec<Number>>> for Heights {
    type Error = String;

    fn try_from(rows: Vec<Vec<Number>>) -> Result<Self, String> {
        require(rows.len() >= 2 && rows[0].len() >= 2, "`heights` needs at least two rows of two")?;
        match rows.iter().position(|row| row.len() != rows[0].len()) {
            Some(odd) => Err(format!(
                "row {} has {} heights, and the first has {}",
                odd + 1,
                rows[odd].len(),
                rows[0].len()
            )),
            None => Ok(Self(rows)),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wave {
    height: Number,
    length: Size,
    #[serde(default)]
    turn: Number,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Noise {
    height: Number,
    length: Size,
    #[serde(default)]
    seed: Seed,
}

impl Element for Heightfield {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        if self.waves.len() > MOST_WAVES {
            return Err(format!("a heightfield may have at most {MOST_WAVES} waves").into());
        }
        let cells = match (&self.heights, self.cells) {
            (Some(_), Some(_)) => {
                return Err("a heightfield has `heights` or `cells`, not both".to_owned().into());
            }
            (Some(Heights(rows)), None) => [rows[0].len() - 1, rows.len() - 1],
            (None, Some(cells)) => cells.map(Whole::get),
            (None, None) => self.size.map(|side| steps(side.0, 1.0)),
        };
        let size = Vec2::from(self.size.map(|side| side.0));
        let field =
            heightfield::Heightfield { size, cells, fade: self.fade.0, thickness: thickness(self.thickness) };
        builder.shape(context, |shape| {
            let wave =
                |wave: &Wave| (wave.height.0, forward(wave.turn.0.to_radians()).xz() * TAU / wave.length.0);
            let waves: Vec<_> = self.waves.iter().map(wave).collect();
            field.build(shape, |[column, row], at| {
                let listed = self.heights.as_ref().map_or(0.0, |rows| rows.0[row][column].0);
                let waves: f32 =
                    waves.iter().map(|(height, number)| height * libm::sinf(number.dot(at))).sum();
                let noise =
                    |noise: &Noise| noise.height.0 * heightfield::noise(noise.seed.0, at / noise.length.0);
                listed + waves + self.noise.as_ref().map_or(0.0, noise)
            })
        })
    }
}
