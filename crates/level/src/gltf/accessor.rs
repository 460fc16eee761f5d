//! Typed arrays in a glTF file's buffers. All bounds are checked on opening, and nothing is copied.

use std::cell::Cell;

use glam::Vec4;
use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::{self, Index};

use super::document::{Document, get, size, valid};

/// Keyframes and sparse indices that one file may have scanned. An accessor can be shared any number of
/// times, so the size of the file does not bound this.
const MAX_SCANNED: usize = 100_000_000;

pub struct Accessors<'a> {
    document: &'a Document,
    scanned: Cell<usize>,
}

pub struct Accessor<'a> {
    pub count: usize,
    width: usize,
    component: ComponentType,
    normalized: bool,
    /// Without it, elements are zero.
    dense: Option<Elements<'a>>,
    /// Increasing indices, and the elements that replace those.
    sparse: Option<(Vec<u32>, Elements<'a>)>,
}

#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, scanned: Cell::new(0) }
    }

    /// An accessor whose elements have one of these numbers of components.
    pub fn open(&self, index: Index<json::Accessor>, widths: &[usize]) -> Result<Accessor<'a>, String> {
        let accessor = get("accessor", &self.document.root.accessors, index)?;
        self.accessor(accessor, widths).map_err(|cause| format!("accessor {index}: {cause}"))
    }

    /// An accessor that the caller is going to read in full.
    pub fn scan(&self, index: Index<json::Accessor>, widths: &[usize]) -> Result<Accessor<'a>, String> {
        let accessor = self.open(index, widths)?;
        self.spend(accessor.count)?;
        Ok(accessor)
    }

    pub fn spend(&self, elements: usize) -> Result<(), String> {
        self.scanned.set(self.scanned.get().saturating_add(elements));
        if self.scanned.get() > MAX_SCANNED {
            return Err(format!("a glTF file may use at most {MAX_SCANNED} animated or sparse values"));
        }
        Ok(())
    }

    fn accessor(&self, accessor: &json::Accessor, widths: &[usize]) -> Result<Accessor<'a>, String> {
        let component = valid("component type", accessor.component_type)?.0;
        let width = valid("type", accessor.type_)?.multiplicity();
        if !widths.contains(&width) {
            return Err(format!("its elements have {width} components, and should have {}", widths[0]));
        }
        let (count, bytes) = (size(accessor.count), width * component.size());
        let offset = size(accessor.byte_offset.unwrap_or_default());
        let dense = accessor.buffer_view.map(|view| self.elements(view, offset, count, bytes)).transpose()?;
        let sparse = accessor.sparse.as_ref().map(|sparse| self.sparse(sparse, count, bytes)).transpose()?;
        Ok(Accessor { count, width, component, normalized: accessor.normalized, dense, sparse })
    }

    fn sparse(&self, sparse: &Sparse, end: usize, bytes: usize) -> Result<(Vec<u32>, Elements<'a>), String> {
        let Sparse { indices, values, .. } = sparse;
        let count = size(sparse.count);
        self.spend(count)?;
        let kind = valid("sparse index type", indices.component_type)?.0;
        let indices = self.elements(indices.buffer_view, size(indices.byte_offset), count, kind.size())?;
        let indices: Vec<_> = (0..count).map(|index| unsigned(indices.get(index), kind)).collect();
        if !indices.is_sorted_by(|a, b| a < b) || indices.last().is_some_and(|&last| last as usize >= end) {
            return Err("its sparse indices are out of order or out of range".to_owned());
        }
        Ok((indices, self.elements(values.buffer_view, size(values.byte_offset), count, bytes)?))
    }

    fn elements(
        &self,
        view: Index<json::buffer::View>,
        offset: usize,
        count: usize,
        element_bytes: usize,
    ) -> Result<Elements<'a>, String> {
        let (bytes, stride) = self.document.view(view)?;
        let stride = stride.unwrap_or(element_bytes);
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(element_bytes));
        let bytes = bytes.get(offset..).and_then(|bytes| bytes.get(..length));
        let bytes =
            bytes.ok_or_else(|| format!("its {count} elements run past the end of buffer view {view}"))?;
        Ok(Elements { bytes, stride })
    }
}

impl<'a> Elements<'a> {
    fn get(self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..]
    }
}

impl Accessor<'_> {
    fn element(&self, index: usize) -> &[u8] {
        let replaced = self.sparse.as_ref().and_then(|(indices, values)| {
            indices.binary_search(&(index as u32)).ok().map(|at| values.get(at))
        });
        replaced.or_else(|| Some(self.dense?.get(index))).unwrap_or(&[0; 16])
    }

    pub fn holds_indices(&self) -> bool {
        matches!(self.component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32)
    }

    /// `index` must be under `count`, here and in [`Self::vector`].
    pub fn integer(&self, index: usize) -> u32 {
        unsigned(self.element(index), self.component)
    }

    /// Components that the elements lack are one, which is the alpha of a colour that has none.
    pub fn vector(&self, index: usize) -> Result<Vec4, &'static str> {
        let mut vector = Vec4::ONE;
        for (axis, bytes) in self.element(index).chunks(self.component.size()).take(self.width).enumerate() {
            let bits = unsigned(bytes, self.component);
            let (value, full) = match self.component {
                ComponentType::F32 => (f32::from_bits(bits), None),
                ComponentType::I8 => (f32::from(bits as i8), Some(127.0)),
                ComponentType::I16 => (f32::from(bits as i16), Some(32_767.0)),
                ComponentType::U8 => (bits as f32, Some(255.0)),
                ComponentType::U16 => (bits as f32, Some(65_535.0)),
                ComponentType::U32 => (bits as f32, None),
            };
            vector[axis] = full.filter(|_| self.normalized).map_or(value, |full| (value / full).max(-1.0));
        }
        if vector.is_finite() { Ok(vector) } else { Err("a number is NaN or infinite") }
    }
}

fn unsigned(bytes: &[u8], component: ComponentType) -> u32 {
    match component.size() {
        1 => bytes[0].into(),
        2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
    }
}
