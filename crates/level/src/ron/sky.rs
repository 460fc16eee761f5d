//! The named skies, and a level's own.

use serde::Deserialize;

use super::values::{Color, Point};

#[derive(Deserialize)]
pub(super) enum Sky {
    Day,
    Dawn,
    Sunset,
    Dusk,
    Night,
    Mint,
    #[serde(rename = "Gradient")]
    Own(Gradient),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gradient {
    colors: Colors,
    clouds: Option<Color>,
    sun: Option<Point>,
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<Color>")]
struct Colors(Vec<Color>);

impl TryFrom<Vec<Color>> for Colors {
    type Error = String;

    fn try_from(colors: Vec<Color>) -> Result<Self, String> {
        crate::validate::within("the number of colours", colors.len(), 2..=256).map(|()| Self(colors))
    }
}

impl Sky {
    pub fn build(&self) -> crate::Sky {
        let day = crate::Sky::default();
        let sky = |colors: &[Color], clouds: Option<Color>, sun: glam::Vec3| crate::Sky {
            gradient: colors.iter().map(|color| color.linear()).collect(),
            clouds: clouds.map(Color::linear),
            sun: sun.normalize_or(day.sun),
        };
        let preset = |colors: [u32; 7], clouds: u32, sun: [f32; 3]| {
            sky(&colors.map(Color::rgb), Some(Color::rgb(clouds)), sun.into())
        };
        match self {
            Self::Day => day.clone(),
            Self::Dawn => preset(
                [0x5a6fc0, 0x8490dc, 0xd9aee0, 0xffe6c4, 0x9cc4f5, 0x5f97e8, 0x3f6fd0],
                0xfff0f0,
                [-0.5, 0.7, 0.5],
            ),
            Self::Sunset => preset(
                [0x35205e, 0x6b2f7d, 0xd95c78, 0xffc56b, 0xe8707f, 0x6d4aa5, 0x2c2a72],
                0xffc9a8,
                [0.6, 0.65, 0.45],
            ),
            Self::Dusk => preset(
                [0x120d38, 0x251760, 0x5a2f96, 0xe07ab8, 0x5b3fa8, 0x272570, 0x11143f],
                0xb58ad8,
                [-0.4, 0.8, 0.45],
            ),
            Self::Night => preset(
                [0x03061a, 0x071238, 0x0f2c66, 0x2a74a8, 0x112c66, 0x08143c, 0x03061a],
                0x4a6aa8,
                [0.3, 0.85, 0.4],
            ),
            Self::Mint => preset(
                [0x0b5a78, 0x14859a, 0x4cc4bc, 0xe6fbdc, 0x7cd8d8, 0x3aa6d0, 0x2274b8],
                0xf4fff6,
                [-0.35, 0.8, 0.5],
            ),
            Self::Own(own) => sky(&own.colors.0, own.clouds, own.sun.unwrap_or_default().0),
        }
    }
}
