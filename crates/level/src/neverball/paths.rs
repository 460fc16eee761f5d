//! Path nodes become keys, one for one, and each pair of paths that something rides becomes a mover.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use super::sol::{Path, Ride, Table};
use crate::limits::{Limit, MAX_NESTING};
use crate::validate::MAX_SECONDS;
use crate::{Ease, Key, KeyId, Mover, MoverId};

pub struct Paths<'a> {
    paths: &'a Table<Path>,
    pub keys: Vec<Key>,
    pub movers: Vec<Mover>,
    ridden: BTreeMap<Ride, MoverId>,
    visits: Vec<Visit>,
}

/// How far a node is in getting its carrier.
#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Pending,
    /// On the chain that is being followed at this depth of parents.
    Open(usize),
    Done,
}

impl<'a> Paths<'a> {
    pub fn new(paths: &'a Table<Path>) -> Result<Self, String> {
        Limit::Keys.check(paths.rows.len())?;
        let key = |(index, path): (usize, &Path)| {
            Ok(Key {
                position: path.position,
                rotation: path.rotation,
                carrier: None,
                next: KeyId(path.next.map_or(Ok(index), |next| paths.check(next))? as u32),
                seconds: duration(path.seconds),
                ease: if path.smooth { Ease::Smooth } else { Ease::Linear },
                running: path.enabled,
            })
        };
        let keys = paths.rows.iter().enumerate().map(key).collect::<Result<_, String>>()?;
        let visits = vec![Visit::Pending; paths.rows.len()];
        Ok(Self { paths, keys, movers: Vec::new(), ridden: BTreeMap::new(), visits })
    }

    /// Everything on the same paths shares a mover, since their clocks can never differ.
    pub fn mover(&mut self, ride: Ride) -> Result<Option<MoverId>, String> {
        self.nested_mover(ride, 0)
    }

    fn nested_mover(&mut self, ride: Ride, depth: usize) -> Result<Option<MoverId>, String> {
        if ride == Ride::default() {
            return Ok(None);
        }
        if let Some(&mover) = self.ridden.get(&ride) {
            return Ok(Some(mover));
        }
        if depth > MAX_NESTING {
            return Err(format!("paths ride other paths more than {MAX_NESTING} deep"));
        }
        let mover = Mover {
            kind: crate::MoverKind::Keyed,
            position: self.chain(ride.position, depth)?,
            rotation: self.chain(ride.rotation, depth)?,
        };
        Limit::Movers.check(self.movers.len() + 1)?;
        let mover = MoverId::push(&mut self.movers, mover);
        self.ridden.insert(ride, mover);
        Ok(Some(mover))
    }

    /// Gives their carriers to all the nodes that follow from `first`, so those movers come first.
    fn chain(&mut self, first: Option<i32>, depth: usize) -> Result<KeyId, String> {
        let Some(first) = first else { return Ok(self.origin()) };
        let first = self.paths.check(first)?;
        let mut node = first;
        while self.visits[node] == Visit::Pending {
            self.visits[node] = Visit::Open(depth);
            self.keys[node].carrier = self.nested_mover(self.paths.rows[node].parent, depth + 1)?;
            node = self.keys[node].next.index();
        }
        if matches!(self.visits[node], Visit::Open(other) if other != depth) {
            return Err(format!("path {node} rides itself through a cycle of parents"));
        }
        node = first;
        while std::mem::replace(&mut self.visits[node], Visit::Done) != Visit::Done {
            node = self.keys[node].next.index();
        }
        Ok(KeyId(first as u32))
    }

    /// A key that stays at the origin, for something that turns and does not travel.
    fn origin(&mut self) -> KeyId {
        let key = Key {
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            carrier: None,
            next: KeyId(self.keys.len() as u32),
            seconds: 1.0,
            ease: Ease::Linear,
            running: false,
        };
        KeyId::push(&mut self.keys, key)
    }
}

/// Neverball counts whole milliseconds, and levels keep their platforms in step by that. Maps also use huge
/// times to mean "for ever".
pub fn duration(seconds: f32) -> f32 {
    libm::roundf(seconds.clamp(0.0, MAX_SECONDS) * 1000.0) / 1000.0
}
