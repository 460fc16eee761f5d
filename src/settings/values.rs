//! The types that settings have.

use std::fmt;

use strum::{Display, VariantArray};
use tiltlab_sim::{IndexKind, Kernel};

pub trait Value: Sized + fmt::Display {
    /// The values to offer, the default first.
    fn choices() -> Vec<Self>;

    /// The error says what was expected.
    fn parse(text: &str) -> Result<Self, String> {
        let names = || Self::choices().iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        Self::choices()
            .into_iter()
            .find(|choice| choice.to_string() == text)
            .ok_or_else(|| format!("one of {}", names()))
    }
}

macro_rules! list_variants {
    ($($type:ty),*) => {$(
        impl Value for $type {
            fn choices() -> Vec<Self> {
                Self::VARIANTS.to_vec()
            }
        }
    )*};
}

list_variants!(IndexKind, Kernel);

macro_rules! enums {
    ($($name:ident { $default:ident, $($other:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
        #[strum(serialize_all = "snake_case")]
        pub enum $name {
            #[default]
            $default,
            $($other),*
        }

        list_variants!($name);
    )*};
}

enums! {
    Toggle { On, Off }
    Timestep { Fixed, Coupled }
    Shading { Auto, Full, Simple }
    Detail { On, Off, Ranges }
    Culling { SphereTree, Stock, Gpu, Off }
    Preset { Optimised, Stock }
    OffOn { Off, On }
    AutoToggle { Auto, On, Off }
    QualityMode { Auto, Fixed }
    Backdrop { Auto, Live, Baked }
    Language { Auto, En, ZhCn }
}

macro_rules! limits {
    ($($name:ident: $none:literal or $unit:literal, $least:literal..=$most:literal, $offered:expr;)*) => {$(
        #[doc = concat!("In ", $unit, ", or `None` for `", $none, "`.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(pub Option<u16>);

        impl Value for $name {
            fn choices() -> Vec<Self> {
                std::iter::once(None).chain($offered.map(Some)).map(Self).collect()
            }

            fn parse(text: &str) -> Result<Self, String> {
                match text.parse() {
                    Ok(limit @ $least..=$most) => Ok(Self(Some(limit))),
                    _ if text == $none => Ok(Self(None)),
                    _ => Err(concat!($none, ", or a whole number of ", $unit, " from ", $least, " to ", $most).into()),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                match self.0 {
                    Some(limit) => limit.fmt(f),
                    None => f.write_str($none),
                }
            }
        }
    )*};
}

limits! {
    // Below five, catching up would no longer keep logic at 60 Hz.
    FrameCap: "off" or "frames a second", 5..=1000, [30, 60, 144];
    FarPlane: "off" or "units", 5..=20000, [600, 200, 60];
    TextureBudget: "off" or "MiB", 1..=65535, [64, 8, 1];
    EffectsBudget: "auto" or "bodies", 0..=20000, [0, 150, 1000, 4000];
    RenderScale: "auto" or "percent", 25..=100, [100, 75, 50];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelError(pub f32);

impl Value for PixelError {
    fn choices() -> Vec<Self> {
        [1.0, 2.0, 4.0, 16.0, 0.5].map(Self).into()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let pixels = text.parse().ok().filter(|pixels| (0.1..=100.0).contains(pixels));
        pixels.map(Self).ok_or_else(|| "a number of pixels from 0.1 to 100".into())
    }
}

impl fmt::Display for PixelError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `None` leaves the value to `quality`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Auto<T>(pub Option<T>);

impl<T> Default for Auto<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Value> Value for Auto<T> {
    fn choices() -> Vec<Self> {
        std::iter::once(None).chain(T::choices().into_iter().map(Some)).map(Self).collect()
    }

    fn parse(text: &str) -> Result<Self, String> {
        (text != "auto")
            .then(|| T::parse(text))
            .transpose()
            .map(Self)
            .map_err(|others| format!("auto, or {others}"))
    }
}

impl<T: Value> fmt::Display for Auto<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Some(value) => value.fmt(f),
            None => f.write_str("auto"),
        }
    }
}

/// In percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Volume(pub u8);

impl Default for Volume {
    fn default() -> Self {
        Self(70)
    }
}

impl Value for Volume {
    fn choices() -> Vec<Self> {
        [70, 80, 90, 100, 0, 10, 20, 30, 40, 50, 60].map(Self).into()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let percent = text.parse().ok().filter(|&percent| percent <= 100);
        percent.map(Self).ok_or_else(|| "a whole number from 0 to 100".into())
    }
}

impl fmt::Display for Volume {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
