//! The tables of a `.sol` file, as they are stored. Numbers are finite, but indices are not yet checked.

use std::ops::RangeInclusive;

use glam::{Quat, Vec2, Vec3};

use crate::limits::Limit;

const MAGIC: &[u8] = b"\xAFSOL";
const VERSIONS: RangeInclusive<i32> = 7..=9;
/// From this version a material says whether it is lit. Before it, all are.
const LIT_FLAG_VERSION: i32 = 8;
/// From this version items, goals, teleporters, switches and billboards may ride paths.
const RIDERS_VERSION: i32 = 9;
/// In bytes. Real names and messages are a few hundred at most.
const MAX_STRING: usize = 4096;

pub struct Sol<'a> {
    text: &'a [u8],
    dictionary: Vec<[i32; 2]>,
    pub materials: Table<Material>,
    pub vertices: Table<Vec3>,
    pub sides: Table<Side>,
    pub uvs: Table<Vec2>,
    pub corners: Table<Corner>,
    pub triangles: Table<Triangle>,
    pub lumps: Table<Lump>,
    pub paths: Table<Path>,
    pub bodies: Table<Body>,
    pub items: Table<Item>,
    pub goals: Table<Goal>,
    pub teleporters: Table<Teleporter>,
    pub switches: Table<Switch>,
    pub balls: Table<Ball>,
    pub indices: Table<i32>,
}

pub struct Table<T> {
    name: &'static str,
    pub rows: Vec<T>,
}

/// Consecutive rows of a table.
#[derive(Clone, Copy)]
pub struct Span {
    start: i32,
    count: i32,
}

/// The first path nodes that give something its position and its rotation.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ride {
    pub position: Option<i32>,
    pub rotation: Option<i32>,
}

pub struct Material {
    /// Like the other colours, in sRGB.
    pub diffuse: Vec3,
    pub opacity: f32,
    pub ambient: Vec3,
    pub specular: Vec3,
    pub emissive: Vec3,
    pub shininess: f32,
    flags: i32,
    pub texture: String,
    pub alpha_threshold: Option<f32>,
}

#[derive(Clone, Copy)]
pub enum Flag {
    ClampT = 1,
    ClampS = 2,
    Additive = 4,
    TwoSided = 8,
    Environment = 16,
    Decal = 32,
    Transparent = 128,
    Reflective = 256,
    AlphaTested = 512,
    Lit = 2048,
}

/// The plane of the points whose dot product with `normal` is `distance`. The solid is behind it.
#[derive(Clone, Copy, PartialEq)]
pub struct Side {
    pub normal: Vec3,
    pub distance: f32,
}

pub struct Corner {
    pub uv: i32,
    pub side: i32,
    pub vertex: i32,
}

pub struct Triangle {
    pub material: i32,
    pub corners: [i32; 3],
}

/// A convex piece of a body. Its spans are of the index table.
pub struct Lump {
    pub solid: bool,
    pub vertices: Span,
    pub triangles: Span,
    pub sides: Span,
}

pub struct Path {
    pub position: Vec3,
    pub seconds: f32,
    pub next: Option<i32>,
    pub enabled: bool,
    pub smooth: bool,
    pub rotation: Quat,
    pub parent: Ride,
}

pub struct Body {
    pub ride: Ride,
    pub lumps: Span,
    /// Of the index table: the triangles that belong to no lump.
    pub triangles: Span,
}

pub struct Item {
    pub position: Vec3,
    pub kind: i32,
    pub value: i32,
    pub ride: Ride,
}

pub struct Goal {
    pub position: Vec3,
    pub radius: f32,
    pub ride: Ride,
}

pub struct Teleporter {
    pub position: Vec3,
    pub target: Vec3,
    pub radius: f32,
    pub ride: Ride,
}

pub struct Switch {
    pub position: Vec3,
    pub radius: f32,
    pub path: Option<i32>,
    pub seconds: f32,
    pub on: bool,
    pub invisible: bool,
    pub ride: Ride,
}

pub struct Ball {
    pub centre: Vec3,
    pub radius: f32,
}

impl<'a> Sol<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let rest =
            bytes.strip_prefix(MAGIC).ok_or("not a Neverball level: it does not begin as a .sol does")?;
        let mut file = Cursor { rest, version: 0, counts: [0; 21].into_iter() };
        file.header().map_err(|cause| format!("the header: {cause}"))?;
        if !VERSIONS.contains(&file.version) {
            return Err(format!(
                "it is .sol version {}, and only {} to {} can be read; compile the map again with `mapc` \
                 from Neverball 1.6",
                file.version,
                VERSIONS.start(),
                VERSIONS.end()
            ));
        }

        let length = file.count("text")?;
        let text = file.bytes(length).map_err(|cause| format!("the text: {cause}"))?;
        let dictionary = file.table("dictionary entry", |row| Ok([row.int()?, row.int()?]))?.rows;
        let materials = file.table("material", Cursor::material)?;
        Limit::Materials.check(materials.rows.len())?;
        let vertices = file.table("vertex", Cursor::vector)?;
        file.table("edge", |row| row.skip(2))?;
        let sides = file.table("side", |row| Ok(Side { normal: row.vector()?, distance: row.float()? }))?;
        let uvs = file.table("UV", |row| Ok(Vec2::new(row.float()?, row.float()?)))?;
        let corners =
            file.table("corner", |row| Ok(Corner { uv: row.int()?, side: row.int()?, vertex: row.int()? }))?;
        let triangles = file.table("triangle", |row| {
            Ok(Triangle { material: row.int()?, corners: [row.int()?, row.int()?, row.int()?] })
        })?;
        let lumps = file.table("lump", Cursor::lump)?;
        file.table("BSP node", |row| row.skip(5))?;
        let paths = file.table("path", Cursor::path)?;
        let bodies = file.table("body", Cursor::body)?;
        let items = file.table("item", |row| {
            Ok(Item { position: row.vector()?, kind: row.int()?, value: row.int()?, ride: row.rider()? })
        })?;
        let goals = file.table("goal", |row| {
            Ok(Goal { position: row.vector()?, radius: row.float()?, ride: row.rider()? })
        })?;
        let teleporters = file.table("teleporter", Cursor::teleporter)?;
        let switches = file.table("switch", Cursor::switch)?;
        file.table("billboard", |row| row.skip(22).and_then(|()| row.rider().map(drop)))?;
        let balls = file.table("ball", |row| Ok(Ball { centre: row.vector()?, radius: row.float()? }))?;
        file.table("view", |row| row.skip(6))?;
        let indices = file.table("index", Cursor::int)?;
        Ok(Self {
            text,
            dictionary,
            materials,
            vertices,
            sides,
            uvs,
            corners,
            triangles,
            lumps,
            paths,
            bodies,
            items,
            goals,
            teleporters,
            switches,
            balls,
            indices,
        })
    }

    /// The dictionary's last value for `key`.
    pub fn property(&self, key: &str) -> Result<Option<String>, String> {
        let text_at = |offset: i32| {
            let text = usize::try_from(offset).ok().and_then(|offset| self.text.get(offset..));
            text.ok_or_else(|| format!("the dictionary names text at {offset}, which is out of range"))
        };
        for &[name, value] in self.dictionary.iter().rev() {
            if text_at(name)?.strip_prefix(key.as_bytes()).is_some_and(|rest| rest.first() == Some(&0)) {
                return Ok(Some(string(text_at(value)?)));
            }
        }
        Ok(None)
    }

    /// The rows of `table` that a span of the index table names.
    pub fn gather<T: Copy>(&self, table: &Table<T>, span: Span) -> Result<Vec<T>, String> {
        self.indices.span(span)?.iter().map(|&index| table.get(index).copied()).collect()
    }
}

impl<T> Table<T> {
    pub fn check(&self, index: i32) -> Result<usize, String> {
        let count = self.rows.len();
        let row = usize::try_from(index).ok().filter(|&row| row < count);
        row.ok_or_else(|| format!("{} {index} is out of range: there are {count}", self.name))
    }

    pub fn get(&self, index: i32) -> Result<&T, String> {
        Ok(&self.rows[self.check(index)?])
    }

    pub fn span(&self, Span { start, count }: Span) -> Result<&[T], String> {
        if count == 0 {
            return Ok(&[]);
        }
        let rows = usize::try_from(count).ok().zip(self.check(start).ok());
        rows.and_then(|(count, start)| self.rows[start..].get(..count)).ok_or_else(|| {
            format!("{count} rows from {} {start} are out of range: there are {}", self.name, self.rows.len())
        })
    }
}

impl Material {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags & flag as i32 != 0
    }
}

/// Up to the first NUL.
fn string(bytes: &[u8]) -> String {
    let length = bytes.iter().take(MAX_STRING).take_while(|&&byte| byte != 0).count();
    String::from_utf8_lossy(&bytes[..length]).into_owned()
}

type Read<T> = Result<T, &'static str>;

struct Cursor<'a> {
    rest: &'a [u8],
    version: i32,
    /// Of the tables still to come.
    counts: std::array::IntoIter<i32, 21>,
}

impl<'a> Cursor<'a> {
    fn header(&mut self) -> Read<()> {
        self.version = self.int()?;
        for table in 0..self.counts.len() {
            self.counts.as_mut_slice()[table] = self.int()?;
        }
        Ok(())
    }

    fn count(&mut self, name: &str) -> Result<usize, String> {
        let count = self.counts.next().expect("the header has a count for every table");
        // Every row takes at least a byte, so this refuses a false count before anything is allocated.
        usize::try_from(count).ok().filter(|&count| count <= self.rest.len()).ok_or_else(|| {
            format!("the file is cut short or damaged: its {name} table can't have {count} rows")
        })
    }

    fn table<T>(&mut self, name: &'static str, row: fn(&mut Self) -> Read<T>) -> Result<Table<T>, String> {
        let indices = 0..self.count(name)?;
        let rows = indices.map(|index| row(self).map_err(|cause| format!("{name} {index}: {cause}")));
        Ok(Table { name, rows: rows.collect::<Result<_, _>>()? })
    }

    fn bytes(&mut self, count: usize) -> Read<&'a [u8]> {
        self.rest.split_off(..count).ok_or("the file is cut short")
    }

    fn skip(&mut self, words: usize) -> Read<()> {
        self.bytes(4 * words).map(drop)
    }

    fn int(&mut self) -> Read<i32> {
        Ok(i32::from_le(bytemuck::pod_read_unaligned(self.bytes(4)?)))
    }

    fn flag(&mut self) -> Read<bool> {
        Ok(self.int()? != 0)
    }

    /// An index that is negative for none.
    fn link(&mut self) -> Read<Option<i32>> {
        Ok(Some(self.int()?).filter(|&index| index >= 0))
    }

    fn float(&mut self) -> Read<f32> {
        let number = f32::from_bits(self.int()?.cast_unsigned());
        if number.is_finite() { Ok(number) } else { Err("a number is NaN or infinite") }
    }

    fn vector(&mut self) -> Read<Vec3> {
        Ok(Vec3::new(self.float()?, self.float()?, self.float()?))
    }

    fn span(&mut self) -> Read<Span> {
        Ok(Span { start: self.int()?, count: self.int()? })
    }

    fn ride(&mut self) -> Read<Ride> {
        let position = self.link()?;
        Ok(Ride { position, rotation: self.link()?.or(position) })
    }

    fn rider(&mut self) -> Read<Ride> {
        if self.version >= RIDERS_VERSION { self.ride() } else { Ok(Ride::default()) }
    }

    fn material(&mut self) -> Read<Material> {
        let mut color = || Read::Ok((self.vector()?, self.float()?));
        let ((diffuse, opacity), ambient, specular, emissive) =
            (color()?, color()?.0, color()?.0, color()?.0);
        let shininess = self.float()?;
        let flags = self.int()? | if self.version < LIT_FLAG_VERSION { Flag::Lit as i32 } else { 0 };
        let texture = string(self.bytes(64)?);
        let mut alpha_threshold = None;
        if flags & Flag::AlphaTested as i32 != 0 {
            self.skip(1)?;
            alpha_threshold = Some(self.float()?);
        }
        Ok(Material {
            diffuse,
            opacity,
            ambient,
            specular,
            emissive,
            shininess,
            flags,
            texture,
            alpha_threshold,
        })
    }

    fn lump(&mut self) -> Read<Lump> {
        const DETAIL: i32 = 1;
        let (solid, vertices, _edges) = (self.int()? & DETAIL == 0, self.span()?, self.span()?);
        Ok(Lump { solid, vertices, triangles: self.span()?, sides: self.span()? })
    }

    fn path(&mut self) -> Read<Path> {
        const ORIENTED: i32 = 1;
        const PARENTED: i32 = 2;
        let (position, seconds, next) = (self.vector()?, self.float()?, self.link()?);
        let (enabled, smooth, flags) = (self.flag()?, self.flag()?, self.int()?);
        let mut rotation = Quat::IDENTITY;
        if flags & ORIENTED != 0 {
            let w = self.float()?;
            rotation = Quat::from_vec4(self.vector()?.extend(w));
        }
        let parent = if flags & PARENTED != 0 { self.ride()? } else { Ride::default() };
        Ok(Path { position, seconds, next, enabled, smooth, rotation, parent })
    }

    fn body(&mut self) -> Read<Body> {
        let (ride, _bsp_node) = (self.ride()?, self.int()?);
        Ok(Body { ride, lumps: self.span()?, triangles: self.span()? })
    }

    fn teleporter(&mut self) -> Read<Teleporter> {
        let (position, target) = (self.vector()?, self.vector()?);
        Ok(Teleporter { position, target, radius: self.float()?, ride: self.rider()? })
    }

    fn switch(&mut self) -> Read<Switch> {
        let (position, radius, path, seconds) = (self.vector()?, self.float()?, self.link()?, self.float()?);
        self.skip(1)?;
        let on = self.flag()?;
        self.skip(1)?;
        Ok(Switch { position, radius, path, seconds, on, invisible: self.flag()?, ride: self.rider()? })
    }
}
