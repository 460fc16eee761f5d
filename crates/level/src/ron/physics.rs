//! The physics numbers, each checked where it stands.

use std::fmt;
use std::ops::RangeInclusive;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, Visitor};

use super::node::Borrowed::Identifier;
use crate::Physics;
use crate::error::suggest;
use crate::validate::{physics_numbers, within};

pub(super) fn parse<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Physics, D::Error> {
    deserializer.deserialize_struct("Physics", &[], Numbers)
}

struct Numbers;

impl<'de> Visitor<'de> for Numbers {
    type Value = Physics;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("physics numbers")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Physics, A::Error> {
        let mut physics = Physics::default();
        let mut numbers = physics_numbers(&mut physics);
        let names = numbers.each_ref().map(|(name, ..)| *name);
        let mut given = names.map(|_| false);
        while let Some(Identifier(key)) = map.next_key()? {
            let unknown = || Error::custom(format!("unknown field `{key}`; {}", suggest(key, names)));
            let index = names.iter().position(|name| *name == key).ok_or_else(unknown)?;
            let (name, value, range) = &mut numbers[index];
            if std::mem::replace(&mut given[index], true) {
                return Err(Error::duplicate_field(name));
            }
            **value = map.next_value_seed(Ranged(name, range.clone()))?;
        }
        Ok(physics)
    }
}

struct Ranged(&'static str, RangeInclusive<f32>);

impl<'de> DeserializeSeed<'de> for Ranged {
    type Value = f32;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<f32, D::Error> {
        let value = f32::deserialize(deserializer)?;
        within(&format!("`{}`", self.0), value, self.1).map(|()| value).map_err(Error::custom)
    }
}
