//! Typed indices into a [`Level`](super::Level)'s tables.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($id:ident => $item:ident),*) => {$(
        #[doc = concat!("Names one [`", stringify!($item), "`](super::", stringify!($item), ") of a level.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// Appends `item` to its table and names it.
            pub fn push(table: &mut Vec<super::$item>, item: super::$item) -> Self {
                table.push(item);
                Self(table.len() as u32 - 1)
            }
        }

        impl Index<$id> for Vec<super::$item> {
            type Output = super::$item;

            fn index(&self, id: $id) -> &Self::Output {
                &self[id.index()]
            }
        }

        impl IndexMut<$id> for Vec<super::$item> {
            fn index_mut(&mut self, id: $id) -> &mut Self::Output {
                &mut self[id.index()]
            }
        }
    )*};
}

ids!(ImageId => Image, MaterialId => Material, MeshId => Mesh, KeyId => Key, MoverId => Mover);
