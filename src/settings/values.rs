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
    Preset { Optimised, Stock }
}

/// Frames a second, if there is a cap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameCap(pub Option<u16>);

impl Value for FrameCap {
    fn choices() -> Vec<Self> {
        [None, Some(30), Some(60), Some(144)].map(Self).into()
    }

    fn parse(text: &str) -> Result<Self, String> {
        // Below five, catching up would no longer keep logic at 60 Hz.
        match text.parse() {
            Ok(rate @ 5..=1000) => Ok(Self(Some(rate))),
            _ if text == "off" => Ok(Self(None)),
            _ => Err("off, or a whole number of frames a second from 5 to 1000".into()),
        }
    }
}

impl fmt::Display for FrameCap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Some(rate) => rate.fmt(f),
            None => f.write_str("off"),
        }
    }
}
