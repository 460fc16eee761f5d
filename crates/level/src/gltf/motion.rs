//! An animated node becomes a mover.
//!
//! A mover is rigid, and a node's parents may scale and mirror it. With A the linear part of the parents'
//! transform P, a node that has translation t, rotation R and scale S is at
//!
//! ```text
//! P · T(t) · R · S  =  T(P t) · (A D A⁻¹) · (A R₀ S),    where D = R R₀⁻¹ and R₀ is the first rotation.
//! ```
//!
//! The first two factors are the mover, and the last never changes. A D A⁻¹ is D about the axis that A maps
//! D's axis to, unless A stretches unevenly across that axis; then the node would change shape as it turns.
//! Every mover starts unturned, which keeps the goals and bumpers on it upright.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec4};

use super::Import;
use super::nodes::{Frame, Transform};
use super::tracks::{Track, Tracks, same};
use crate::limits::Limit;
use crate::{Ease, Key, KeyId, Mover, MoverId};

/// The change of shape, as a share of the size, below which nobody would miss it.
const UNNOTICED_STRETCH: f32 = 0.01;

impl Import<'_, '_, '_> {
    /// The frame of a node that rests at `rest` within `parent`.
    pub(super) fn animate(
        &mut self,
        name: &str,
        parent: Frame,
        rest: Transform,
        Tracks { translation, rotation, .. }: Tracks,
    ) -> Result<Frame, String> {
        let stretch = parent.transform.matrix3;
        let first_rotation = rotation.as_ref().map_or(rest.rotation, |track| Quat::from_vec4(track[0].1));
        let first_position = translation.as_ref().map_or(rest.translation, |track| track[0].1.truncate());
        let origin = parent.transform.transform_point3(first_position);

        let path = translation.map(|track| {
            self.keys(&track, false, parent.mover, |at| {
                (parent.transform.transform_point3(at.truncate()), Quat::IDENTITY)
            })
        });
        let mut rigid = true;
        let spin = rotation.map(|track| {
            self.keys(&track, true, parent.mover, |rotation| {
                let turn = Quat::from_vec4(rotation) * first_rotation.conjugate();
                let carried = carry(turn, stretch);
                let (wanted, made) = (stretch * Mat3A::from_quat(turn), Mat3A::from_quat(carried) * stretch);
                rigid &= (0..3).all(|axis| {
                    wanted.col(axis).distance(made.col(axis)) <= UNNOTICED_STRETCH * wanted.col(axis).length()
                });
                (origin, carried)
            })
        });
        if !rigid {
            self.warn(format!(
                "{name} turns inside a parent that is scaled unevenly, and keeps its first shape; \
                 apply the parent's scale"
            ));
        }
        let (path, spin) = (path.transpose()?, spin.transpose()?);
        let Some((position, rotation)) = path.or(spin).zip(spin.or(path)) else {
            return Ok(parent.child(rest.affine()));
        };
        self.reading.budget.spend(Limit::Movers, 1)?;
        let own = Transform { translation: Vec3::ZERO, rotation: first_rotation, ..rest }.affine();
        Ok(Frame {
            mover: Some(MoverId::push(&mut self.level.movers, Mover::keyed(position, rotation))),
            mover_origin: parent.mover_origin + origin,
            transform: Affine3A { translation: Default::default(), ..parent.transform } * own,
        })
    }

    /// Adds a loop of keys, and returns the first.
    fn keys(
        &mut self,
        track: &Track,
        turns: bool,
        carrier: Option<MoverId>,
        mut pose: impl FnMut(Vec4) -> (Vec3, Quat),
    ) -> Result<KeyId, String> {
        // A track that does not end where it began jumps back.
        let count = track.len() - usize::from(same(track[0].1, track[track.len() - 1].1, turns));
        self.reading.budget.spend(Limit::Keys, count)?;
        let first = self.level.keys.len();
        for (index, &(time, value)) in track[..count].iter().enumerate() {
            let (position, rotation) = pose(value);
            let next = KeyId((first + (index + 1) % count) as u32);
            let seconds = track.get(index + 1).map_or(0.0, |&(later, _)| (later - time).max(0.0));
            self.level.keys.push(Key {
                position,
                rotation,
                carrier,
                next,
                seconds,
                ease: Ease::Linear,
                running: true,
            });
        }
        Ok(KeyId(first as u32))
    }
}

/// The same angle about the axis that `stretch` maps the turn's axis to. A mirror reverses its sense.
fn carry(turn: Quat, stretch: Mat3A) -> Quat {
    let axis = (stretch * turn.xyz()).normalize_or_zero() * stretch.determinant().signum();
    Quat::from_vec4((axis * turn.xyz().length()).extend(turn.w).normalize_or(Vec4::W))
}
