//! Animation channels, as loops of values joined by straight lines.

use std::collections::BTreeMap;

use glam::Vec4;
use gltf::json::animation::{Interpolation, Property, Sampler};
use gltf::json::validation::Checked;

use super::accessor::{Accessor, Accessors};
use super::document::{Animation, Root, get, valid};
use crate::limits::Limit;
use crate::validate::MAX_SECONDS;

/// In seconds. Blender's timeline begins at frame 1, and a loop that waited for it each time would stutter.
const MAX_LEAD_IN: f32 = 0.11;
/// Samples a second of a cubic curve: one for each tick.
const CUBIC_RATE: f32 = 60.0;
/// Straight pieces for one cubic piece, however slow it is.
const MAX_CUBIC_STEPS: f32 = 256.0;
/// In units, or in a quaternion's components. Baked channels that never move still wobble by rounding.
const STILL: f32 = 1e-5;

/// Samples whose times never go back, from zero to the length of the loop. Two at one time make a jump.
pub type Track = Vec<(f32, Vec4)>;

/// The channels of all of a file's animations, by the node that they move.
pub struct Channels<'a> {
    by_node: BTreeMap<usize, Vec<Channel<'a>>>,
    /// The time in the file at which every loop begins.
    start: f32,
    pub has_unknown_targets: bool,
}

struct Channel<'a> {
    property: Property,
    sampler: &'a Sampler,
    /// The time in the file at which its animation ends.
    end: f32,
}

/// What moves one node. Channels that hold one value are left out.
#[derive(Default)]
pub struct Tracks {
    pub translation: Option<Track>,
    pub rotation: Option<Track>,
    /// Why something is left out.
    pub omissions: Vec<&'static str>,
}

impl<'a> Channels<'a> {
    pub fn new(root: &'a Root, accessors: &Accessors) -> Result<Self, String> {
        let mut channels = Self { by_node: BTreeMap::new(), start: MAX_SECONDS, has_unknown_targets: false };
        for (index, animation) in root.animations.iter().enumerate() {
            channels
                .add(animation, root, accessors)
                .map_err(|cause| format!("animation {index}: {cause}"))?;
        }
        if channels.start > MAX_LEAD_IN {
            channels.start = 0.0;
        }
        Ok(channels)
    }

    fn add(&mut self, animation: &'a Animation, root: &Root, accessors: &Accessors) -> Result<(), String> {
        let mut end = 0f32;
        for sampler in &animation.samplers {
            let times = accessors.open(sampler.input, &[1])?;
            let last = times.count.checked_sub(1).ok_or("a sampler has no keyframes")?;
            self.start = self.start.min(times.vector(0)?.x);
            end = end.max(times.vector(last)?.x);
        }
        for channel in &animation.channels {
            let sampler = get("sampler", &animation.samplers, channel.sampler)?;
            let (Some(node), Checked::Valid(property)) = (channel.target.node, channel.target.path) else {
                self.has_unknown_targets = true;
                continue;
            };
            get("node", &root.nodes, node)?;
            self.by_node.entry(node.value()).or_default().push(Channel { property, sampler, end });
        }
        Ok(())
    }

    pub fn tracks(&self, node: usize, accessors: &Accessors) -> Result<Tracks, String> {
        let mut tracks = Tracks::default();
        for channel in self.by_node.get(&node).into_iter().flatten() {
            if channel.property == Property::MorphTargetWeights {
                tracks.omissions.push("its shape keys are animated, which is left out");
                continue;
            }
            let Some(track) = self.track(channel, accessors)? else { continue };
            match channel.property {
                Property::Translation if tracks.translation.is_none() => tracks.translation = Some(track),
                Property::Rotation if tracks.rotation.is_none() => tracks.rotation = Some(track),
                Property::Scale => {
                    tracks.omissions.push("its scale is animated, and platforms can't change size")
                }
                _ => tracks.omissions.push("several animations move it, and only the first is played"),
            }
        }
        Ok(tracks)
    }

    fn track(&self, channel: &Channel, accessors: &Accessors) -> Result<Option<Track>, String> {
        let turns = channel.property == Property::Rotation;
        let times = accessors.scan(channel.sampler.input, &[1])?;
        let values = accessors.scan(channel.sampler.output, if turns { &[4] } else { &[3] })?;
        let mut track = samples(valid("interpolation", channel.sampler.interpolation)?, &times, &values)?;
        // A cubic curve has many more samples than keyframes.
        accessors.spend(track.len())?;
        for (time, value) in &mut track {
            *time -= self.start;
            if turns {
                *value = value.try_normalize().ok_or("a rotation has length zero")?;
            }
        }
        let (first, last, length) = (track[0], track[track.len() - 1], channel.end - self.start);
        if length <= 0.0 || track.iter().all(|&(_, value)| same(value, first.1, turns)) {
            return Ok(None);
        }
        if length > MAX_SECONDS {
            return Err(format!("it lasts {length} seconds, and the limit is {MAX_SECONDS}"));
        }
        if first.0 > 0.0 {
            track.insert(0, (0.0, first.1));
        }
        if last.0 < length {
            track.push((length, last.1));
        }
        Ok(Some(track))
    }
}

/// A quaternion and its negative are the same rotation.
pub fn same(a: Vec4, b: Vec4, turns: bool) -> bool {
    a.abs_diff_eq(b, STILL) || (turns && a.abs_diff_eq(-b, STILL))
}

fn samples(interpolation: Interpolation, times: &Accessor, values: &Accessor) -> Result<Track, String> {
    // A cubic keyframe is the slope coming in, the value, and the slope going out.
    let (stride, middle) = if interpolation == Interpolation::CubicSpline { (3, 1) } else { (1, 0) };
    if values.count != times.count * stride {
        return Err(format!("it has {} values for {} keyframes", values.count, times.count));
    }
    let mut track = Track::new();
    for key in 0..times.count {
        let (time, value) = (times.vector(key)?.x, values.vector(key * stride + middle)?);
        if let Some(&(earlier, from)) = track.last() {
            let seconds = time - earlier;
            if seconds < 0.0 {
                return Err("its keyframes' times go backward".to_owned());
            }
            match interpolation {
                Interpolation::Linear => {}
                Interpolation::Step => track.push((time, from)),
                Interpolation::CubicSpline => {
                    let (leaving, arriving) = (values.vector(key * 3 - 1)?, values.vector(key * 3)?);
                    let curve = [from, leaving * seconds, value, arriving * seconds];
                    let steps = libm::ceilf(seconds * CUBIC_RATE).min(MAX_CUBIC_STEPS);
                    let shares = (1..steps as u32).map(|step| step as f32 / steps);
                    track.extend(shares.map(|share| (earlier + share * seconds, hermite(curve, share))));
                }
            }
        }
        track.push((time, value));
        Limit::Keys.check(track.len())?;
    }
    Ok(track)
}

fn hermite([from, leaving, to, arriving]: [Vec4; 4], t: f32) -> Vec4 {
    let rest = 1.0 - t;
    from + (to - from) * (t * t * (3.0 - 2.0 * t)) + leaving * (t * rest * rest) - arriving * (t * t * rest)
}
