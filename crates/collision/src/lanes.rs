//! Arithmetic over one number or four, so that the maths is written once for both kernels.
//!
//! Only operations that IEEE 754 rounds exactly are offered, which is why the kernels agree bit for bit on
//! every CPU. `lesser` and `greater` may differ in the sign of a zero, so vector results are only compared
//! or squared; whatever leaves the crate is computed again with one lane.

use std::ops::{Add, BitAnd, Mul, Sub};

use rapier3d::math::Vector;
use wide::f32x4;

/// Triangles in a block, and boxes in a quad: the width of SSE2 and of NEON.
pub const WIDTH: usize = 4;

/// A set of lanes, one bit each.
pub type LaneSet = u32;

pub trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    type Mask: Copy + BitAnd<Output = Self::Mask>;
    const COUNT: usize;

    fn splat(value: f32) -> Self;
    fn load(from: &f32x4, first: usize) -> Self;
    fn store(self, to: &mut [f32; WIDTH], first: usize);
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
    fn magnitude(self) -> Self;
    fn root(self) -> Self;
    fn below(self, other: Self) -> Self::Mask;
    fn at_most(self, other: Self) -> Self::Mask;
    fn choose(mask: Self::Mask, yes: Self, no: Self) -> Self;
    fn set(mask: Self::Mask) -> LaneSet;

    /// Runs `test` from each first lane that this type needs to cover a block.
    #[inline(always)]
    fn across(mut test: impl FnMut(usize) -> LaneSet) -> LaneSet {
        let mut set = 0;
        for step in 0..WIDTH / Self::COUNT {
            let first = step * Self::COUNT;
            set |= test(first) << first;
        }
        set
    }
}

/// The members of a set, lowest first.
#[inline(always)]
pub fn members(mut set: LaneSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (set != 0).then(|| {
            let lane = set.trailing_zeros() as usize % WIDTH;
            set &= set - 1;
            lane
        })
    })
}

impl Lanes for f32 {
    type Mask = bool;
    const COUNT: usize = 1;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn load(from: &f32x4, first: usize) -> Self {
        from.as_array()[first]
    }

    #[inline(always)]
    fn store(self, to: &mut [f32; WIDTH], first: usize) {
        to[first] = self;
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn choose(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn set(mask: bool) -> LaneSet {
        mask.into()
    }
}

impl Lanes for f32x4 {
    type Mask = Self;
    const COUNT: usize = WIDTH;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self::from(value)
    }

    #[inline(always)]
    fn load(from: &f32x4, _: usize) -> Self {
        *from
    }

    #[inline(always)]
    fn store(self, to: &mut [f32; WIDTH], _: usize) {
        *to = self.to_array();
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.fast_min(other)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.fast_max(other)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        self.simd_le(other)
    }

    #[inline(always)]
    fn choose(mask: Self, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }

    #[inline(always)]
    fn set(mask: Self) -> LaneSet {
        mask.to_bitmask()
    }
}

/// One vector in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Vectors<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

impl<L: Lanes> Vectors<L> {
    #[inline(always)]
    pub fn splat(vector: Vector) -> Self {
        Self { x: L::splat(vector.x), y: L::splat(vector.y), z: L::splat(vector.z) }
    }

    #[inline(always)]
    pub fn load(from: &Vectors<f32x4>, first: usize) -> Self {
        Self { x: L::load(&from.x, first), y: L::load(&from.y, first), z: L::load(&from.z, first) }
    }

    #[inline(always)]
    pub fn zip(self, other: Self, join: impl Fn(L, L) -> L) -> Self {
        Self { x: join(self.x, other.x), y: join(self.y, other.y), z: join(self.z, other.z) }
    }

    #[inline(always)]
    pub fn scaled(self, factor: L) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn at_most(self, other: Self) -> L::Mask {
        self.x.at_most(other.x) & self.y.at_most(other.y) & self.z.at_most(other.z)
    }
}

impl<L: Lanes> Sub for Vectors<L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, L::sub)
    }
}

impl Vectors<f32x4> {
    pub fn pack(vectors: [Vector; WIDTH]) -> Self {
        let axis = |axis: usize| f32x4::from(vectors.map(|vector| vector[axis]));
        Self { x: axis(0), y: axis(1), z: axis(2) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vector {
        Vectors::<f32>::load(self, lane).into()
    }
}

impl From<Vectors<f32>> for Vector {
    #[inline(always)]
    fn from(Vectors { x, y, z }: Vectors<f32>) -> Self {
        Self::new(x, y, z)
    }
}
