//! An element as written: its kind, the fields that every element takes, and its own.
//!
//! `#[serde(flatten)]` would do the splitting, but it needs map syntax in RON and loses unknown fields.

use std::fmt;

use serde::Deserialize;
use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, VariantAccess, Visitor};

use self::Borrowed::Identifier;
use super::elements::{self, Element};
use super::mistake::Spot;
use super::values::{Name, Number, Point, Scale};

pub(super) struct Node {
    pub spot: Spot,
    pub common: Common,
    pub element: Box<dyn Element>,
}

macro_rules! common {
    ($($field:ident: $type:ty),*) => {
        /// Where an element stands and what it is made of. What is left out comes from the group around it.
        #[derive(Default)]
        pub(super) struct Common {
            $(pub $field: Option<$type>),*
        }

        pub(super) const COMMON_FIELDS: &[&str] = &[$(stringify!($field)),*];

        impl Common {
            /// Reads the value of `key`, if it is one of these fields.
            fn take<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<bool, A::Error> {
                match key {
                    $(stringify!($field) if self.$field.is_some() => {
                        return Err(de::Error::duplicate_field(stringify!($field)));
                    }
                    stringify!($field) => self.$field = Some(map.next_value()?),)*
                    _ => return Ok(false),
                }
                Ok(true)
            }
        }
    };
}

common!(at: Point, turn: Number, pitch: Number, roll: Number, scale: Scale, material: Name, solid: bool, visible: bool);

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_enum("Element", elements::NAMES, Kind)
    }
}

struct Kind;

impl<'de> Visitor<'de> for Kind {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an element")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Node, A::Error> {
        let (Identifier(kind), fields) = access.variant()?;
        if !elements::NAMES.contains(&kind) {
            return Err(de::Error::unknown_variant(kind, elements::NAMES));
        }
        fields.struct_variant(&[], Fields { kind })
    }
}

struct Fields<'de> {
    kind: &'de str,
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the fields of `{}`", self.kind)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Node, A::Error> {
        let mut common = Common::default();
        let element =
            elements::parse(self.kind, MapAccessDeserializer::new(Own { map, common: &mut common }))?;
        Ok(Node { spot: Spot::of(self.kind), common, element })
    }
}

/// An element's fields, less the common ones.
struct Own<'a, A> {
    map: A,
    common: &'a mut Common,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Own<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        while let Some(Identifier(key)) = self.map.next_key()? {
            if !self.common.take(key, &mut self.map)? {
                return seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some);
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

/// The name of a field or an element, as it stands in the text.
#[derive(Deserialize)]
#[serde(field_identifier)]
pub(super) enum Borrowed<'a> {
    Identifier(&'a str),
}
