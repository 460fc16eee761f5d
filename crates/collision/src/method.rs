//! The switches. They change the cost of a query and never its result.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// What finds the triangles near a body.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum IndexKind {
    #[default]
    Octree,
    /// Up to 256 by 256 columns over X and Z.
    Grid,
    /// Parry's bounding volume hierarchy.
    Bvh,
    /// Every triangle, every time.
    Brute,
}

/// What tests the triangles that the index finds.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Kernel {
    /// Four triangles at a time.
    #[default]
    Vector,
    /// One triangle at a time.
    Scalar,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Method {
    pub index: IndexKind,
    pub kernel: Kernel,
}

impl Method {
    /// Each index with each kernel.
    pub fn all() -> impl Iterator<Item = Self> {
        IndexKind::VARIANTS
            .iter()
            .flat_map(|&index| Kernel::VARIANTS.iter().map(move |&kernel| Self { index, kernel }))
    }
}
