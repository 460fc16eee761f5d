//! The most that one level may hold. Readers ask before they allocate.

use strum::EnumCount;

/// Groups within groups, or nodes within nodes.
pub const MAX_NESTING: usize = 64;
/// In pixels. It is the largest texture that every desktop graphics driver takes.
pub const MAX_IMAGE_SIDE: u32 = 8192;
/// In units from the origin. Out there an `f32` still resolves a sixtieth of the ball's radius.
pub const MAX_COORDINATE: f32 = 100_000.0;

/// Something of which a level has a limited amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount)]
pub enum Limit {
    /// Counting a mesh each time it is placed.
    Triangles,
    /// Counting each mesh once.
    MeshTriangles,
    Vertices,
    Objects,
    Materials,
    Keys,
    Movers,
    /// Starts, goals, pickups, bumpers, switches, teleporters, fall zones, checkpoints, boosts and waypoints.
    Elements,
    Props,
    Scatter,
    /// Of a RON level's elements and track legs, once every repeat is counted out.
    Copies,
    /// Of all images together.
    Pixels,
    Files,
    /// Of all files together.
    Bytes,
}

impl Limit {
    pub const fn most(self) -> usize {
        self.describe().0
    }

    const fn describe(self) -> (usize, &'static str) {
        match self {
            Self::Triangles | Self::MeshTriangles => (10_000_000, "triangles"),
            Self::Vertices => (30_000_000, "vertices"),
            Self::Objects => (500_000, "objects"),
            Self::Materials => (100_000, "materials"),
            Self::Keys => (1_000_000, "keyframes"),
            Self::Movers => (20_000, "moving groups"),
            Self::Elements => (200_000, "bananas, goals and other elements"),
            Self::Props => (20_000, "loose bodies"),
            Self::Scatter => (50_000, "pieces of scenery that scatter"),
            Self::Copies => (3_000_000, "copies of its elements"),
            Self::Pixels => (1 << 30, "pixels in its images"),
            Self::Files => (20_000, "files"),
            Self::Bytes => (1 << 30, "bytes in its files"),
        }
    }

    pub(crate) fn check(self, amount: usize) -> Result<(), OverLimit> {
        if amount > self.most() { Err(OverLimit(self)) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a level may have at most {} {}", .0.describe().0, .0.describe().1)]
pub(crate) struct OverLimit(Limit);

impl From<OverLimit> for String {
    fn from(error: OverLimit) -> Self {
        error.to_string()
    }
}

/// What a level has used so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Budget([usize; Limit::COUNT]);

impl Budget {
    pub fn spend(&mut self, limit: Limit, amount: usize) -> Result<(), OverLimit> {
        let total = self.spent(limit).saturating_add(amount);
        limit.check(total)?;
        self.0[limit as usize] = total;
        Ok(())
    }

    /// Takes back what was spent on `limit` since `earlier`.
    pub fn refund(&mut self, limit: Limit, earlier: &Self) {
        self.0[limit as usize] = earlier.spent(limit);
    }

    pub fn spent(&self, limit: Limit) -> usize {
        self.0[limit as usize]
    }
}
