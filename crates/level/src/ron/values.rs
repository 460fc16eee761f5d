//! The values that fields hold. Each checks itself as it is parsed, which is when its place is known.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use glam::{EulerRot, Quat, Vec3};
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::mistake::{Mistake, Spot};
use crate::error::suggest;
use crate::files::FileName;
use crate::limits::MAX_COORDINATE;
use crate::validate::{MAX_SECONDS, MAX_SPEED, SIZES, within};

macro_rules! numbers {
    ($($name:ident, $what:literal, $range:expr;)*) => {$(
        #[derive(Clone, Copy, Debug, Default, Deserialize)]
        #[serde(try_from = "f32")]
        pub(super) struct $name(pub f32);

        impl TryFrom<f32> for $name {
            type Error = String;

            fn try_from(value: f32) -> Result<Self, String> {
                within($what, value, $range).map(|()| Self(value))
            }
        }
    )*};
}

numbers! {
    Number, "a number", -MAX_COORDINATE..=MAX_COORDINATE;
    Size, "a size", SIZES;
    Distance, "a distance", 0.0..=MAX_COORDINATE;
    Seconds, "a time in seconds", 0.0..=MAX_SECONDS;
    Speed, "a speed", 0.0..=MAX_SPEED;
    Share, "a share", 0.0..=1.0;
    Incline, "a bank or slope in degrees", -80.0..=80.0;
    Curl, "a curl in degrees", 0.0..=360.0;
}

/// A whole number in a range. `3.0` will do for `3`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Whole<const LEAST: u32, const MOST: u32>(pub u32);

impl<const LEAST: u32, const MOST: u32> TryFrom<f64> for Whole<LEAST, MOST> {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        if value.fract() != 0.0 || !(f64::from(LEAST)..=f64::from(MOST)).contains(&value) {
            return Err(format!("expected a whole number from {LEAST} to {MOST}, not {value}"));
        }
        Ok(Self(value as u32))
    }
}

impl<const LEAST: u32, const MOST: u32> Whole<LEAST, MOST> {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

pub(super) type Copies = Whole<0, 500_000>;
pub(super) type Seed = Whole<0, { u32::MAX }>;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(from = "[Number; 3]")]
pub(super) struct Point(pub Vec3);

impl From<[Number; 3]> for Point {
    fn from(numbers: [Number; 3]) -> Self {
        Self(numbers.map(|number| number.0).into())
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "[Size; 3]")]
pub(super) struct Extent(pub Vec3);

impl From<[Size; 3]> for Extent {
    fn from(sizes: [Size; 3]) -> Self {
        Self(sizes.map(|size| size.0).into())
    }
}

/// From degrees: a turn to the left, then a pitch of the nose up, then a roll of the right side up.
pub(super) fn rotation(angles: [Number; 3]) -> Quat {
    let [turn, pitch, roll] = angles.map(|angle| angle.0.to_radians());
    Quat::from_euler(EulerRot::YXZ, turn, pitch, roll)
}

/// One factor, or one for each axis. A negative one mirrors.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale(pub Vec3);

impl<'de> Deserialize<'de> for Scale {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Factors;

        impl<'de> Visitor<'de> for Factors {
            type Value = Vec3;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number, or three")
            }

            fn visit_f64<E>(self, factor: f64) -> Result<Vec3, E> {
                Ok(Vec3::splat(factor as f32))
            }

            fn visit_i64<E>(self, factor: i64) -> Result<Vec3, E> {
                Ok(Vec3::splat(factor as f32))
            }

            fn visit_u64<E>(self, factor: u64) -> Result<Vec3, E> {
                Ok(Vec3::splat(factor as f32))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, factors: A) -> Result<Vec3, A::Error> {
                Point::deserialize(de::value::SeqAccessDeserializer::new(factors)).map(|point| point.0)
            }
        }

        let factors = deserializer.deserialize_any(Factors)?;
        let sound =
            factors.abs().to_array().into_iter().try_for_each(|factor| within("a scale", factor, SIZES));
        sound.map(|()| Self(factors)).map_err(de::Error::custom)
    }
}

/// sRGB and alpha, written `"#rgb"`, `"#rrggbb"` or `"#rrggbbaa"`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Color(pub [u8; 4]);

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let hex = text.trim().trim_start_matches('#');
        let digits: Option<Vec<u8>> = hex.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
        match digits.as_deref() {
            Some(&[r, g, b]) => Ok(Self([r, g, b, 15].map(|digit| digit * 17))),
            Some(digits) if matches!(digits.len(), 6 | 8) => Ok(Self(std::array::from_fn(|channel| {
                digits.chunks(2).nth(channel).map_or(255, |pair| pair[0] * 16 + pair[1])
            }))),
            _ => Err(format!("`{text}` is not a colour; write one like \"#ff8800\"")),
        }
    }
}

impl Color {
    pub const fn rgb(hex: u32) -> Self {
        Self((hex << 8 | 0xff).to_be_bytes())
    }

    pub fn linear(self) -> [f32; 3] {
        std::array::from_fn(|channel| crate::linear(f32::from(self.0[channel]) / 255.0))
    }
}

/// A name or a path, which is looked up after parsing and so remembers where it stood.
#[derive(Clone, Debug)]
pub(super) struct Name {
    pub text: String,
    /// `None` if the string has escapes.
    spot: Option<Spot>,
}

impl Name {
    /// In bytes: more than any path needs, and little enough to compare for each of a million copies.
    const LONGEST: usize = 1024;

    pub fn mistake(&self, cause: impl fmt::Display) -> Mistake {
        Mistake::from(cause.to_string()).near(self.spot)
    }

    pub fn look_up<'a, T>(&self, what: &str, table: &'a BTreeMap<String, T>) -> Result<&'a T, Mistake> {
        let Self { text, .. } = self;
        table.get(text).ok_or_else(|| {
            self.mistake(format!(
                "unknown {what} `{text}`; {}",
                suggest(text, table.keys().map(String::as_str))
            ))
        })
    }

    pub fn file(&self, level: &FileName) -> Result<FileName, Mistake> {
        if self.text.contains(char::is_control) {
            return Err(self.mistake("a backslash in this path was read as an escape; write `/` or `\\\\`"));
        }
        level.resolve(&self.text).map_err(|cause| self.mistake(cause))
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;

        impl<'de> Visitor<'de> for Text {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a name in quotes")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Name, E> {
                within("a name's length in bytes", text.len(), 1..=Name::LONGEST).map_err(E::custom)?;
                Ok(Name { text: text.to_owned(), spot: None })
            }

            fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Name, E> {
                Ok(Name { spot: Some(Spot::of(text)), ..self.visit_str(text)? })
            }
        }

        deserializer.deserialize_str(Text)
    }
}

/// Named things. A name given twice is a mistake, where a plain map would keep the last.
pub(super) struct Table<T>(pub BTreeMap<String, T>);

impl<T> Table<T> {
    /// It bounds the images that patterns make, and is beyond what anyone names by hand.
    const MOST_ENTRIES: usize = 4096;
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Table<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("names and their definitions in braces")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Table<T>, A::Error> {
                let mut table = BTreeMap::new();
                while let Some(Name { text, .. }) = map.next_key()? {
                    if table.contains_key(&text) {
                        return Err(de::Error::custom(format!("`{text}` is defined twice")));
                    }
                    within("the number of names", table.len() + 1, 0..=Table::<T>::MOST_ENTRIES)
                        .map_err(de::Error::custom)?;
                    table.insert(text, map.next_value()?);
                }
                Ok(Table(table))
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}
