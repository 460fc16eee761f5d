//! Neverball's compiled levels, `.sol` versions 7 to 9, in their own units and with their own physics.

mod bodies;
mod install;
mod look;
mod lump;
mod paths;
mod sol;

pub use install::{Set, installed_sets, sets_in};

use self::look::Painter;
use self::paths::Paths;
use self::sol::Sol;
use crate::LoadError;
use crate::files::FileName;
use crate::limits::Limit;
use crate::model::*;
use crate::reading::Reading;

/// In units, as are the heights that follow.
const ITEM_RADIUS: f32 = 0.15;
const GOAL_HEIGHT: f32 = 1.5;
/// Of switches and teleporters.
const PAD_HEIGHT: f32 = 1.0;
/// In units, from Neverball's camera to the point it aims at.
const CAMERA_DISTANCE: f32 = 2.06;

pub(crate) fn read(reading: &mut Reading, file: &FileName) -> Result<Level, LoadError> {
    let bytes = reading.files.read(file)?;
    let sol = Sol::parse(&bytes).map_err(|cause| file.error(cause))?;
    reading.report(0.1, "Building the solids");
    let mut level = stage(&sol, reading, file).map_err(|cause| file.error(cause))?;

    reading.report(0.7, "Finding Neverball's textures");
    let mut painter = Painter::new(reading, file);
    level.sky = painter.sky(sol.property("grad").map_err(|cause| file.error(cause))?.as_deref())?;
    for material in &sol.materials.rows {
        painter.add_material(material, &mut level)?;
    }
    Ok(level)
}

/// Everything but the sky and the materials.
fn stage(sol: &Sol, reading: &mut Reading, file: &FileName) -> Result<Level, String> {
    let ball =
        sol.balls.rows.first().ok_or("it has no ball, so it is a backdrop or a model and not a level")?;
    let mut number = |key: &str| -> Result<u32, String> {
        let Some(text) = sol.property(key)? else { return Ok(0) };
        Ok(text.trim().parse().unwrap_or_else(|_| {
            reading.warn(file, format!("`{key}` is `{text}`, which is not a whole number, so it is ignored"));
            0
        }))
    };
    let (hundredths, bananas_needed) = (number("time")?, number("goal")?);
    let heights = sol.vertices.rows.iter().map(|vertex| vertex.y);
    let mut level = Level {
        title: file.stem().to_owned(),
        hint: prose(&sol.property("message")?.unwrap_or_default()),
        rules: Rules {
            seconds: (hundredths > 0).then(|| paths::duration(hundredths as f32 / 100.0)),
            fall_out: heights.min_by(f32::total_cmp).unwrap_or(ball.centre.y - ball.radius),
            bananas_needed,
            ..Rules::default()
        },
        physics: physics(ball.radius),
        starts: vec![Start { at: ball.centre - glam::Vec3::Y * ball.radius, heading: 0.0 }],
        ..Level::default()
    };
    let mut paths = Paths::new(&sol.paths)?;
    bodies::add(sol, &mut paths, &mut level, &mut reading.budget)?;
    add_elements(sol, &mut paths, &mut level)?;
    if level.pickups.len() < sol.items.rows.len() {
        reading.warn(file, "items of an unknown kind are left out");
    }
    Ok(Level { keys: paths.keys, movers: paths.movers, ..level })
}

fn physics(ball_radius: f32) -> Physics {
    Physics {
        ball_radius,
        gravity: 9.8,
        max_tilt: 20.0,
        drag: 0.0,
        bounce: 0.7,
        // Neverball has none. This is a little over one tick's fall, so that a ball can come to rest.
        bounce_threshold: 0.25,
        camera_distance: (CAMERA_DISTANCE / ball_radius).clamp(4.0, 100.0),
    }
}

fn add_elements(sol: &Sol, paths: &mut Paths, level: &mut Level) -> Result<(), String> {
    let counts =
        [sol.items.rows.len(), sol.goals.rows.len(), sol.teleporters.rows.len(), sol.switches.rows.len()];
    Limit::Elements.check(counts.iter().sum())?;
    let mut place = |at, ride| paths.mover(ride).map(|mover| Place { at, mover });
    for item in &sol.items.rows {
        let value = u32::try_from(item.value).unwrap_or(0);
        let kind = match item.kind {
            1 => PickupKind::Bananas(value),
            2 => PickupKind::Grow,
            3 => PickupKind::Shrink,
            4 => PickupKind::Clock(value),
            _ => continue,
        };
        level.pickups.push(Pickup { place: place(item.position, item.ride)?, radius: ITEM_RADIUS, kind });
    }
    let mut pad = |at, ride, radius, height| place(at, ride).map(|place| Pad { place, radius, height });
    for goal in &sol.goals.rows {
        level.goals.push(Goal { pad: pad(goal.position, goal.ride, goal.radius, GOAL_HEIGHT)?, skip: 0 });
    }
    for teleporter in &sol.teleporters.rows {
        let pad = pad(teleporter.position, teleporter.ride, teleporter.radius, PAD_HEIGHT)?;
        level.teleporters.push(Teleporter { pad, to: teleporter.target });
    }
    for switch in &sol.switches.rows {
        let path = switch.path.map(|path| sol.paths.check(path)).transpose()?;
        level.switches.push(Switch {
            pad: pad(switch.position, switch.ride, switch.radius, PAD_HEIGHT)?,
            keys: path.map(|path| KeyId(path as u32)).into_iter().collect(),
            on: switch.on,
            seconds: Some(paths::duration(switch.seconds)).filter(|&seconds| seconds > 0.0),
            visible: !switch.invisible,
        });
    }
    Ok(())
}

/// Neverball's texts break lines with a backslash, and pad themselves with empty ones.
fn prose(text: &str) -> String {
    let lines: Vec<_> = text.split('\\').map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.join("\n")
}
