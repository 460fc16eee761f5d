//! The last step of every reader: what [`Level`] promises is made true here, or the level is refused.

use std::ops::RangeInclusive;

use glam::{Quat, Vec3};
use rayon::prelude::*;

use crate::extent::Bounds;
use crate::files::FileName;
use crate::limits::{Limit, MAX_COORDINATE};
use crate::reading::Reading;
use crate::*;

/// In seconds: a day, far beyond play and far within what a tick counter holds.
pub(crate) const MAX_SECONDS: f32 = 86_400.0;
/// Of one pickup, in bananas or seconds. The sum over every pickup still fits a `u32`.
pub(crate) const MAX_PICKUP_VALUE: u32 = 10_000;
/// In units/s: the simulation's speed cap.
pub(crate) const MAX_SPEED: f32 = 100.0;
/// For radii, heights and sizes, in units.
pub(crate) const SIZES: RangeInclusive<f32> = 0.001..=MAX_COORDINATE;
/// In degrees. Any steeper and a seesaw is a wall.
pub(crate) const SEESAW_LIMITS: RangeInclusive<f32> = 0.1..=80.0;
/// In seconds. The quickest swing still takes enough ticks to be integrated smoothly.
pub(crate) const SEESAW_SWINGS: RangeInclusive<f32> = 0.5..=60.0;

type Checked = Result<(), String>;

/// Drops degenerate triangles and the objects left with none, and checks everything else.
pub(crate) fn level(level: &mut Level, reading: &mut Reading, file: &FileName) -> Result<(), LoadError> {
    structure(level)
        .and(require(!level.starts.is_empty(), "the level has no start"))
        .map_err(|cause| file.error(cause))?;
    // Exports often hold many copies of one image.
    let mut seen = std::collections::HashSet::new();
    let is_new =
        |(_, image): &(_, &Image)| matches!(image, Image::Encoded(bytes) if seen.insert(bytes.clone()));
    let distinct: Vec<_> = level.images.iter().enumerate().filter(is_new).collect();
    let broken = distinct.into_par_iter().find_map_first(|(index, image)| match image {
        Image::Encoded(bytes) => image.decode().err().map(|error| (index, bytes, error)),
        Image::Pixels(_) => None,
    });
    if let Some((index, bytes, error)) = broken {
        return Err(match reading.files.name_of(bytes) {
            Some(name) => name.error(format!("the image can't be decoded: {error}")),
            None => file.error(format!("image {index} can't be decoded: {error}")),
        });
    }
    if level.rules.bonus && level.banana_count() == 0 {
        reading.warn(file, "the bonus floor has no bananas");
    } else if level.goals.is_empty() && level.mode == Mode::Main && !level.rules.bonus {
        reading.warn(file, "the level has no goal");
    }
    let bananas = level.pickups.iter().map(|pickup| match pickup.kind {
        PickupKind::Bananas(count) => count,
        _ => 0,
    });
    let (have, need) = (bananas.sum::<u32>(), level.rules.bananas_needed);
    if have < need {
        reading.warn(file, format!("the goal needs {need} bananas, and the level has {have}"));
    }
    if level.starts.iter().any(|start| start.at.y + level.physics.ball_radius < level.rules.fall_out) {
        reading.warn(file, "a start is below the fall-out height");
    }
    Ok(())
}

/// Everything that holds for a placed model too.
pub(crate) fn structure(level: &mut Level) -> Checked {
    let meshes = level.meshes.par_iter_mut().enumerate();
    let cleaned = meshes.map(|(index, each)| mesh(each).map_err(|cause| format!("mesh {index}: {cause}")));
    let bounds: Vec<_> = cleaned.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
    each("object", &level.objects, |object| self::object(level, object, &bounds))?;
    let meshes = &level.meshes;
    level.objects.retain(|object| !meshes[object.mesh].triangles.is_empty());

    amounts(level)?;
    rules(level)?;
    each("material", &level.materials, |material| self::material(level, material))?;
    motion(level)?;
    elements(level)?;
    // The simulation multiplies these for as long as it runs, so they start exact.
    let keys = level.keys.iter_mut().map(|key| &mut key.rotation);
    let props = level.props.iter_mut().chain(&mut level.scatter);
    for rotation in keys.chain(props.map(|prop| &mut prop.rotation)) {
        *rotation = rotation.normalize();
    }
    Ok(())
}

fn amounts(level: &Level) -> Checked {
    let elements = level.starts.len()
        + level.goals.len()
        + level.pickups.len()
        + level.bumpers.len()
        + level.switches.len()
        + level.teleporters.len()
        + level.fall_zones.len()
        + level.checkpoints.len()
        + level.boosts.len()
        + level.route.len();
    Limit::Elements.check(elements)?;
    Limit::Triangles.check(level.triangle_count())?;
    Limit::Objects.check(level.objects.len())?;
    Limit::Materials.check(level.materials.len())?;
    Limit::Keys.check(level.keys.len())?;
    Limit::Movers.check(level.movers.len())?;
    Limit::Scatter.check(level.scatter.len())?;
    Ok(Limit::Props.check(level.props.len())?)
}

fn mesh(mesh: &mut Mesh) -> Result<Bounds, String> {
    let Mesh { positions, normals, uvs, colors, triangles } = mesh;
    for (what, count) in [("normals", normals.len()), ("UVs", uvs.len()), ("colours", colors.len())] {
        if count != 0 && count != positions.len() {
            return Err(format!("it has {count} {what} for {} positions", positions.len()));
        }
    }
    require(positions.iter().all(|position| position.is_finite()), "a position is NaN or infinite")?;
    require(normals.iter().all(|normal| normal.is_finite()), "a normal is NaN or infinite")?;
    require(uvs.iter().all(|uv| uv.is_finite()), "a UV is NaN or infinite")?;
    finite("a colour", colors.as_flattened())?;
    triangles.as_flattened().iter().try_for_each(|&vertex| id("vertex", vertex, positions.len()))?;
    triangles.retain(|corners| {
        let [a, b, c] = corners.map(|vertex| positions[vertex as usize]);
        (b - a).cross(c - a).length_squared() >= f32::MIN_POSITIVE
    });
    Ok(Bounds::around(positions))
}

fn object(level: &Level, object: &Object, bounds: &[Bounds]) -> Checked {
    id("mesh", object.mesh.0, level.meshes.len())?;
    if let Some(material) = object.material {
        id("material", material.0, level.materials.len())?;
        let mesh = &level.meshes[object.mesh];
        require(mesh.normals.len() == mesh.positions.len(), "it is drawn, and its mesh has no normals")?;
    }
    mover(level, object.mover)?;
    bounds[object.mesh.index()].corners(&object.transform).try_for_each(point)
}

fn material(level: &Level, material: &Material) -> Checked {
    let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
    finite("its colour", &material.color)?;
    finite("its scroll", &material.scroll)?;
    finite("its glow", &material.emissive)?;
    finite("its roughness, metalness or alpha cutoff", &[material.roughness, material.metallic, cutoff])?;
    material.texture.map_or(Ok(()), |texture| id("image", texture.image.0, level.images.len()))
}

fn rules(level: &Level) -> Checked {
    let Level { rules, physics, sky, .. } = level;
    rules.seconds.map_or(Ok(()), |seconds| within("the time limit", seconds, 0.0..=MAX_SECONDS))?;
    finite("the fall-out height", &[rules.fall_out])?;
    for (name, value, range) in physics_numbers(&mut physics.clone()) {
        within(&format!("`{name}`"), *value, range)?;
    }
    require(sky.gradient.len() >= 2, "the sky's gradient needs at least two colours")?;
    finite("a colour of the sky", sky.gradient.as_flattened())?;
    finite("the colour of the clouds", &sky.clouds.unwrap_or_default())?;
    require(sky.sun.is_finite(), "the sun's direction is NaN or infinite")
}

/// Each number with its name, and the range in which the simulation is sound.
pub(crate) fn physics_numbers(physics: &mut Physics) -> [(&'static str, &mut f32, RangeInclusive<f32>); 7] {
    let Physics { ball_radius, gravity, max_tilt, drag, bounce, bounce_threshold, camera_distance } = physics;
    [
        ("ball_radius", ball_radius, 0.01..=10.0),
        ("gravity", gravity, 0.1..=200.0),
        ("max_tilt", max_tilt, 1.0..=60.0),
        ("drag", drag, 0.0..=0.5),
        ("bounce", bounce, 0.0..=1.0),
        ("bounce_threshold", bounce_threshold, 0.0..=MAX_SPEED),
        ("camera_distance", camera_distance, 2.0..=100.0),
    ]
}

fn motion(level: &Level) -> Checked {
    let keys = &level.keys;
    each("keyframe", keys, |key| {
        id("keyframe", key.next.0, keys.len())?;
        mover(level, key.carrier)?;
        point(key.position)?;
        rotation(key.rotation)?;
        within("its time", key.seconds, 0.0..=MAX_SECONDS)
    })?;
    // Movers come in order, so a key that an earlier mover has passed is fine for a later one.
    let mut passed = vec![false; keys.len()];
    for (index, mover) in level.movers.iter().enumerate() {
        for mut key in [mover.position, mover.rotation] {
            id("keyframe", key.0, keys.len())?;
            while !std::mem::replace(&mut passed[key.index()], true) {
                if keys[key].carrier.is_some_and(|carrier| carrier.index() >= index) {
                    return Err(format!("moving group {index} rides itself, or one that comes after it"));
                }
                key = keys[key].next;
            }
        }
    }
    Ok(())
}

fn elements(level: &Level) -> Checked {
    let place = |place: Place| mover(level, place.mover).and(point(place.at));
    let post = |at, radius, height| {
        place(at).and(within("its radius", radius, SIZES)).and(within("its height", height, SIZES))
    };
    let pad = |pad: Pad| post(pad.place, pad.radius, pad.height);

    each("start", &level.starts, |start| point(start.at).and(finite("its heading", &[start.heading])))?;
    each("goal", &level.goals, |goal| pad(goal.pad))?;
    each("bumper", &level.bumpers, |bumper| post(bumper.place, bumper.radius, bumper.height))?;
    each("teleporter", &level.teleporters, |teleporter| pad(teleporter.pad).and(point(teleporter.to)))?;
    each("pickup", &level.pickups, |pickup| {
        if let PickupKind::Bananas(value) | PickupKind::Clock(value) = pickup.kind {
            within("its value", value, 0..=MAX_PICKUP_VALUE)?;
        }
        place(pickup.place).and(within("its radius", pickup.radius, SIZES))
    })?;
    each("switch", &level.switches, |switch| {
        switch.keys.iter().try_for_each(|key| id("keyframe", key.0, level.keys.len()))?;
        switch.seconds.map_or(Ok(()), |seconds| within("its time", seconds, 0.0..=MAX_SECONDS))?;
        pad(switch.pad)
    })?;
    each("fall zone", &level.fall_zones, |zone| {
        point(zone.min).and(point(zone.max)).and(require(zone.min.cmple(zone.max).all(), "it is inside out"))
    })?;
    each("checkpoint", &level.checkpoints, |line| {
        point(line.at).and(finite("its heading", &[line.heading])).and(within("its width", line.width, SIZES))
    })?;
    each("boost", &level.boosts, |boost| {
        boost.size.to_array().into_iter().try_for_each(|side| within("its size", side, SIZES))?;
        place(boost.place).and(rotation(boost.rotation())).and(within(
            "its speed",
            boost.speed,
            0.0..=MAX_SPEED,
        ))
    })?;
    let prop = |prop: &Prop| {
        for half in prop.shape.half_extents().to_array() {
            within("half its size", half, SIZES.start() / 2.0..=*SIZES.end())?;
        }
        id("material", prop.material.0, level.materials.len())?;
        within("its speed", prop.velocity.length(), 0.0..=MAX_SPEED)?;
        point(prop.at).and(rotation(prop.rotation))
    };
    each("loose body", &level.props, prop)?;
    each("piece of scenery", &level.scatter, prop)?;
    each("waypoint", &level.route, |waypoint| {
        waypoint.wait_within.map_or(Ok(()), |distance| within("its waiting distance", distance, SIZES))?;
        place(waypoint.place).and(within("its speed", waypoint.speed, 0.0..=MAX_SPEED))
    })
}

fn each<T>(what: &str, items: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    let mut items = items.iter().enumerate();
    items.try_for_each(|(index, item)| check(item).map_err(|cause| format!("{what} {index}: {cause}")))
}

pub(crate) fn require(holds: bool, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

pub(crate) fn within<T: PartialOrd + std::fmt::Display>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Checked {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{what} must be from {} to {}, not {value}", range.start(), range.end()))
}

fn finite(what: &str, numbers: &[f32]) -> Checked {
    if numbers.iter().all(|number| number.is_finite()) {
        Ok(())
    } else {
        Err(format!("{what} is NaN or infinite"))
    }
}

pub(crate) fn point(point: Vec3) -> Checked {
    finite("a position", &point.to_array())?;
    if point.abs().max_element() > MAX_COORDINATE {
        return Err(format!("it reaches {point}, and the limit is {MAX_COORDINATE} units from the origin"));
    }
    Ok(())
}

fn rotation(rotation: Quat) -> Checked {
    require(rotation.length_squared().is_normal(), "its rotation is zero, NaN or infinite")
}

fn mover(level: &Level, mover: Option<MoverId>) -> Checked {
    mover.map_or(Ok(()), |mover| id("moving group", mover.0, level.movers.len()))
}

fn id(what: &str, id: u32, count: usize) -> Checked {
    if (id as usize) < count {
        Ok(())
    } else {
        Err(format!("it names {what} {id}, and there are only {count}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampler() -> Level {
        (*Source::from_ron(include_str!("../tests/ron/sampler.ron")).read().unwrap()).clone()
    }

    #[test]
    fn whatever_a_reader_lets_through_is_caught() {
        let faults: [(fn(&mut Level), &str); 9] = [
            (|level| level.meshes[0].triangles[0][0] = 99, "mesh 0: it names vertex 99"),
            (|level| level.meshes[0].positions[0].x = f32::NAN, "mesh 0: a position is NaN"),
            (|level| level.meshes[0].normals.clear(), "has no normals"),
            (|level| level.objects[1].mover = Some(MoverId(9)), "object 1: it names moving group 9"),
            (|level| level.keys[1].carrier = Some(MoverId(0)), "moving group 0 rides itself"),
            (|level| level.keys[0].rotation = Quat::from_array([0.0; 4]), "rotation is zero"),
            (|level| level.switches[0].keys.push(KeyId(99)), "switch 0: it names keyframe 99"),
            (|level| level.goals[0].pad.radius = -1.0, "goal 0: its radius"),
            (|level| level.physics.gravity = f32::INFINITY, "`gravity`"),
        ];
        for (spoil, cause) in faults {
            let mut level = sampler();
            spoil(&mut level);
            let error = structure(&mut level).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn an_object_of_degenerate_triangles_is_dropped() {
        let mut level = sampler();
        let objects = level.objects.len();
        level.meshes[0].positions.iter_mut().for_each(|position| position.z = 0.0);
        structure(&mut level).unwrap();
        assert_eq!(level.objects.len(), objects - 1);
    }
}
