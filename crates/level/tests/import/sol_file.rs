//! Writes `.sol` files.

use tiltlab_level::glam::Vec3;

#[derive(Clone, Copy)]
pub enum Table {
    Text,
    Dictionary,
    Material,
    Vertex,
    Side = 5,
    Uv,
    Corner,
    Triangle,
    Lump,
    Path = 11,
    Body,
    Item,
    Goal,
    Teleporter,
    Switch,
    Billboard,
    Ball,
    Index = 20,
}

/// A row of a table, from `i32` and `f32` values.
macro_rules! row {
    ($($word:expr),*) => { &[$($crate::sol_file::Word::bytes($word)),*].concat() };
}
pub(crate) use row;

pub trait Word {
    fn bytes(self) -> [u8; 4];
}

impl Word for i32 {
    fn bytes(self) -> [u8; 4] {
        self.to_le_bytes()
    }
}

impl Word for f32 {
    fn bytes(self) -> [u8; 4] {
        self.to_le_bytes()
    }
}

pub const LIT: i32 = 2048;

#[derive(Clone)]
pub struct SolFile {
    version: i32,
    counts: [i32; 21],
    tables: [Vec<u8>; 21],
}

impl SolFile {
    /// A ball, a plain material, and a still floor of 4 by 1 by 4 whose top is drawn at height zero.
    pub fn floor(version: i32) -> Self {
        let mut file = Self { version, counts: [0; 21], tables: Default::default() };
        file.add(Table::Ball, row![1.0, 0.25, -1.0, 0.25]);
        let material = file.material("default", LIT, 1.0);
        let lump = file.block(Vec3::new(-2.0, -1.0, -2.0), Vec3::new(2.0, 0.0, 2.0), 0, Some(material));
        file.body([-1, -1], lump);
        file
    }

    pub fn add(&mut self, table: Table, row: &[u8]) -> i32 {
        self.tables[table as usize].extend(row);
        self.counts[table as usize] += 1;
        self.counts[table as usize] - 1
    }

    /// Adds a row that in version 9 ends with the path that it rides.
    pub fn rider(&mut self, table: Table, row: &[u8], path: i32) {
        self.add(table, row);
        if self.version >= 9 {
            self.tables[table as usize].extend(row![path, -1]);
        }
    }

    pub fn property(&mut self, key: &str, value: &str) {
        let [key, value] = [key, value].map(|text| {
            let start = self.counts[Table::Text as usize];
            // Padding keeps the later tables on whole words, which is where the fuzzer aims.
            for byte in text.bytes().chain(std::iter::repeat_n(0, 4 - text.len() % 4)) {
                self.add(Table::Text, &[byte]);
            }
            start
        });
        self.add(Table::Dictionary, row![key, value]);
    }

    pub fn material(&mut self, texture: &str, flags: i32, opacity: f32) -> i32 {
        let mut bytes = row![0.8, 0.8, 0.8, opacity, 0.2, 0.2, 0.2, 1.0].clone();
        bytes.resize(68, 0);
        bytes.extend(flags.bytes().into_iter().chain(texture.bytes()));
        bytes.resize(136, 0);
        if flags & 512 != 0 {
            bytes.extend(row![4, 0.25]);
        }
        self.add(Table::Material, &bytes)
    }

    pub fn indices(&mut self, indices: &[i32]) -> [i32; 2] {
        let start = self.counts[Table::Index as usize];
        for &index in indices {
            self.add(Table::Index, row![index]);
        }
        [start, indices.len() as i32]
    }

    pub fn lump(&mut self, flags: i32, vertices: &[Vec3], sides: &[(Vec3, f32)], triangles: &[i32]) -> i32 {
        let vertices: Vec<_> =
            vertices.iter().map(|at| self.add(Table::Vertex, row![at.x, at.y, at.z])).collect();
        let sides: Vec<_> =
            sides.iter().map(|&(n, d)| self.add(Table::Side, row![n.x, n.y, n.z, d])).collect();
        let [v, t, s] = [&vertices, triangles, &sides].map(|indices| self.indices(indices));
        self.add(Table::Lump, row![flags, v[0], v[1], 0, 0, t[0], t[1], s[0], s[1]])
    }

    /// A box. With a material, half of its top is drawn.
    pub fn block(&mut self, min: Vec3, max: Vec3, flags: i32, material: Option<i32>) -> i32 {
        let corner = |bits: u32| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), max, min);
        let sides = Vec3::AXES.map(|axis| [(axis, axis.dot(max)), (-axis, -axis.dot(min))]);
        let top = material.map(|material| self.triangle(material, [2, 6, 7].map(corner)));
        self.lump(flags, &(0..8).map(corner).collect::<Vec<_>>(), sides.as_flattened(), top.as_slice())
    }

    /// Faces up, and all its corners have the UV (0.25, 0.125).
    pub fn triangle(&mut self, material: i32, corners: [Vec3; 3]) -> i32 {
        let side = self.add(Table::Side, row![0.0, 1.0, 0.0, corners[0].y]);
        let uv = self.add(Table::Uv, row![0.25, 0.125]);
        let [a, b, c] = corners.map(|at| {
            let vertex = self.add(Table::Vertex, row![at.x, at.y, at.z]);
            self.add(Table::Corner, row![uv, side, vertex])
        });
        self.add(Table::Triangle, row![material, a, b, c])
    }

    pub fn body(&mut self, paths: [i32; 2], lump: i32) {
        self.add(Table::Body, row![paths[0], paths[1], -1, lump, 1, 0, 0]);
    }

    /// A path node at the origin that stays there, on `parent`.
    pub fn parented_path(&mut self, parent: i32) -> i32 {
        let own = self.counts[Table::Path as usize];
        self.add(Table::Path, row![0.0, 0.0, 0.0, 1.0, own, 1, 0, 2, parent, -1])
    }

    pub fn bytes(&self) -> Vec<u8> {
        let header = [self.version].into_iter().chain(self.counts).flat_map(i32::to_le_bytes);
        b"\xAFSOL".iter().copied().chain(header).chain(self.tables.concat()).collect()
    }
}
