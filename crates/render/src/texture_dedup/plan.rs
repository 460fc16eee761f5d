//! Decides what goes on the GPU for a set of distinct pictures: how large each is, and which share an array.

use std::collections::BTreeMap;

use bevy::platform::collections::HashMap;
use bevy::render::render_resource::{Extent3d, TextureFormat};

/// Textures up to this wide and high are packed. An allocation of their own would be largely padding.
const SMALL: u32 = 256;

/// The layers that every device allows an array.
const MOST_LAYERS: usize = 256;

/// The budget shrinks nothing below this width or height.
const SMALLEST: u32 = 16;

/// A hash of a picture's shape and pixels. The format holds the colour space.
pub type Content = u128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub size: Extent3d,
    pub format: TextureFormat,
    pub mips: u32,
}

impl Shape {
    /// Without its largest mipmap.
    fn halved(self) -> Option<Self> {
        let size = Extent3d { width: self.size.width / 2, height: self.size.height / 2, ..self.size };
        let (block_width, block_height) = self.format.block_dimensions();
        let whole = size.width.is_multiple_of(block_width) && size.height.is_multiple_of(block_height);
        (self.mips > 1 && whole && size.width.min(size.height) >= SMALLEST).then(|| Self {
            size,
            mips: self.mips - 1,
            ..self
        })
    }

    pub fn bytes(self) -> u64 {
        let size = |mip| self.size.mip_level_size(mip, bevy::render::render_resource::TextureDimension::D2);
        (0..self.mips).map(|mip| self.format.theoretical_memory_footprint(size(mip))).sum()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Picture {
    pub shape: Shape,
    /// Texels to a unit, on the surface that has the fewest.
    pub density: f32,
}

/// One texture on the GPU. Each layer holds as many of its picture's smallest mipmaps as `shape` has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Allocation {
    pub shape: Shape,
    pub layers: Vec<Content>,
}

pub fn allocations(
    mut pictures: BTreeMap<Content, Picture>,
    packing: bool,
    budget: Option<u64>,
) -> Vec<Allocation> {
    let mut bytes: u64 = pictures.values().map(|picture| picture.shape.bytes()).sum();
    while budget.is_some_and(|budget| bytes > budget) {
        let shrinkable = pictures.values_mut().filter_map(|picture| Some((picture.shape.halved()?, picture)));
        let Some((shape, picture)) = shrinkable.max_by(|(_, a), (_, b)| a.density.total_cmp(&b.density))
        else {
            break;
        };
        bytes -= picture.shape.bytes() - shape.bytes();
        *picture = Picture { shape, density: picture.density / 2.0 };
    }

    let mut allocations: Vec<Allocation> = Vec::new();
    let mut open = HashMap::new();
    for (content, Picture { shape, .. }) in pictures {
        let packed = packing && shape.size.width.max(shape.size.height) <= SMALL;
        match open
            .get(&shape)
            .map(|&at| &mut allocations[at])
            .filter(|array: &&mut Allocation| array.layers.len() < MOST_LAYERS)
        {
            Some(array) if packed => array.layers.push(content),
            _ => {
                open.insert(shape, allocations.len());
                allocations.push(Allocation { shape, layers: vec![content] });
            }
        }
    }
    allocations
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pictures(sides_and_densities: &[(u32, f32)]) -> BTreeMap<Content, Picture> {
        let picture = |&(side, density): &(u32, f32)| {
            let size = Extent3d { width: side, height: side, depth_or_array_layers: 1 };
            Picture {
                shape: Shape { size, format: TextureFormat::Rgba8UnormSrgb, mips: side.ilog2() + 1 },
                density,
            }
        };
        (0..).zip(sides_and_densities.iter().map(picture)).collect()
    }

    fn summary(allocations: Vec<Allocation>) -> Vec<(u32, usize)> {
        allocations.iter().map(|allocation| (allocation.shape.size.width, allocation.layers.len())).collect()
    }

    #[test]
    fn only_small_textures_of_one_shape_share_an_array() {
        let set = pictures(&[(64, 1.0), (512, 1.0), (64, 1.0), (512, 1.0), (32, 1.0)]);
        assert_eq!(summary(allocations(set.clone(), true, None)), [(64, 2), (512, 1), (512, 1), (32, 1)]);
        assert_eq!(allocations(set, false, None).len(), 5);
        assert_eq!(summary(allocations(pictures(&[(8, 1.0); 300]), true, None)), [(8, 256), (8, 44)]);
    }

    #[test]
    fn the_budget_shrinks_the_densest_texture_and_not_the_largest() {
        let set = pictures(&[(1024, 50.0), (512, 900.0), (512, 60.0)]);
        assert_eq!(
            summary(allocations(set.clone(), false, Some(7_100_000))),
            [(1024, 1), (128, 1), (512, 1)]
        );
        assert_eq!(summary(allocations(set, false, Some(0))), [(16, 1); 3]);
    }
}
