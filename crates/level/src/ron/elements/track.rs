//! Tracks, which begin at their `at` and run toward -Z, and the single pieces that are short tracks.

use std::f32::consts::{PI, TAU};

use glam::Quat;
use serde::Deserialize;

use super::Element;
use super::racing::{Checkpoint, Order};
use super::solids::thickness;
use crate::limits::Limit;
use crate::ron::builder::{Builder, Context, Done, Frame};
use crate::ron::node::Node;
use crate::ron::values::{Copies, Curl, Incline, Number, Size, Speed};
use crate::shapes::path::{self, Leg, Plan, Station};
use crate::shapes::{Built, Shape, share, steps, sweep};
use crate::validate::require;

/// In units.
const WIDTH: f32 = 4.0;
const WALL_HEIGHT: f32 = 0.6;
/// In radians, between the bot's waypoints in a turn: about fifteen degrees.
const WAYPOINT_TURN: f32 = 0.27;
/// In units: the widest crack at which a circuit counts as closed. A ball rolls over it unmoved.
const CLOSING_SLACK: f32 = 0.02;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
enum Side {
    #[default]
    Neither,
    Left,
    Right,
    Both,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Track {
    path: Vec<Step>,
    width: Option<Size>,
    #[serde(default)]
    curl: Curl,
    #[serde(default)]
    slope: Incline,
    thickness: Option<Size>,
    #[serde(default)]
    walls: Side,
    wall_height: Option<Size>,
    #[serde(default)]
    rails: Side,
    speed: Option<Speed>,
    checkpoints: Option<Size>,
    #[serde(default)]
    closed: bool,
}

#[derive(Deserialize)]
#[serde(rename = "Step")]
enum Written {
    Straight(Fields),
    Left(Fields),
    Right(Fields),
    Gap(Fields),
    Here(Vec<Node>),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Fields {
    length: Option<Size>,
    radius: Option<Size>,
    angle: Option<Size>,
    bank: Option<Incline>,
    rise: Number,
    slope: Option<Incline>,
    width: Option<Size>,
    curl: Option<Curl>,
    walls: Option<Side>,
    rails: Option<Side>,
    speed: Option<Speed>,
    with: Vec<Node>,
    count: Option<Copies>,
}

#[derive(Deserialize)]
#[serde(try_from = "Written")]
enum Step {
    Leg(Plan, Box<Fields>),
    Here(Vec<Node>),
}

impl TryFrom<Written> for Step {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let (fields, way, gap) = match written {
            Written::Here(nodes) => return Ok(Self::Here(nodes)),
            Written::Straight(fields) => (fields, None, false),
            Written::Gap(fields) => (fields, None, true),
            Written::Left(fields) => (fields, Some(1.0), false),
            Written::Right(fields) => (fields, Some(-1.0), false),
        };
        let plan = match (way, &fields) {
            (None, Fields { length: Some(length), radius: None, angle: None, bank: None, .. }) => {
                Plan { length: length.0, gap, ..Plan::default() }
            }
            (Some(way), Fields { length: None, radius: Some(radius), angle, bank, .. }) => {
                turn(*radius, way * angle.map_or(90.0, |angle| angle.0), bank.unwrap_or_default())
            }
            (None, _) => {
                return Err("a straight or a gap takes a `length`, and no `radius`, `angle` or `bank`".into());
            }
            (Some(_), _) => return Err("a turn takes a `radius`, and no `length`".into()),
        };
        let plan = Plan {
            rise: fields.rise.0,
            width: fields.width.map(|width| width.0),
            curl: fields.curl.map(|curl| curl.0.to_radians()),
            slope: fields.slope.map(gradient),
            ..plan
        };
        Ok(Self::Leg(plan, Box::new(fields)))
    }
}

/// A positive bank leans into the turn.
fn turn(radius: Size, degrees: f32, bank: Incline) -> Plan {
    let turn = degrees.to_radians();
    Plan { length: radius.0 * turn.abs(), turn, bank: bank.0.to_radians() * turn.signum(), ..Plan::default() }
}

fn gradient(slope: Incline) -> f32 {
    libm::tanf(slope.0.to_radians())
}

impl Track {
    fn of(plan: Plan, width: Option<Size>, thickness: Option<Size>) -> Self {
        Self { path: vec![Step::Leg(plan, Box::default())], width, thickness, ..Self::default() }
    }

    fn steps(&self) -> impl Iterator<Item = (Plan, &Fields)> {
        self.path.iter().filter_map(|step| match step {
            Step::Leg(plan, fields) => Some((*plan, &**fields)),
            Step::Here(_) => None,
        })
    }

    fn shape(&self, shape: &mut Shape, legs: &[Leg]) -> Built {
        // Each unbroken run of legs that `has` something gets it in one piece.
        let runs = |has: &dyn Fn(&Fields) -> bool| {
            let marks: Vec<bool> = self.steps().map(|(plan, fields)| !plan.gap && has(fields)).collect();
            let mut rest = legs;
            let run = |same: &[bool]| rest.split_off(..same.len()).filter(|_| same[0]);
            marks.chunk_by(PartialEq::eq).filter_map(run).collect::<Vec<_>>()
        };
        let (thickness, height) =
            (thickness(self.thickness), self.wall_height.map_or(WALL_HEIGHT, |size| size.0));
        runs(&|_| true).into_iter().try_for_each(|run| sweep::floor(shape, run, thickness))?;
        for (side, sign) in [(Side::Left, -1.0), (Side::Right, 1.0)] {
            let on = |sides: Side| sides == side || sides == Side::Both;
            for run in runs(&|fields| on(fields.walls.unwrap_or(self.walls))) {
                sweep::wall(shape, run, sign, height, thickness)?;
            }
            for run in runs(&|fields| on(fields.rails.unwrap_or(self.rails))) {
                sweep::rail(shape, run, sign)?;
            }
        }
        Ok(())
    }

    fn lay(&self, builder: &mut Builder, context: &Context, slope: f32) -> Done {
        builder.spend(Limit::Copies, self.path.len())?;
        let width = self.width.map_or(WIDTH, |width| width.0);
        let mut here = Station { width, curl: self.curl.0.to_radians(), slope, ..Station::default() };
        let legs = path::lay(here, &self.steps().map(|(plan, _)| plan).collect::<Vec<_>>());
        require(!legs.is_empty(), "a track's `path` needs at least one straight or turn")?;
        if let Some(tight) = legs.iter().position(Leg::folds) {
            return Err(
                format!("leg {} turns on a radius of less than half the track's width", tight + 1).into()
            );
        }
        if self.closed {
            closes(&legs)?;
        }
        builder.shape(context, |shape| self.shape(shape, &legs))?;
        let mut order = Order::new(builder, legs.iter().map(|leg| leg.plan.length).sum());
        if let Some(Size(spacing)) = self.checkpoints {
            checkpoints(builder, context, &legs, spacing, &mut order)?;
        }

        let (mut legs, mut speed, mut along) = (legs.iter(), self.speed, 0.0);
        for step in &self.path {
            match step {
                Step::Here(nodes) => {
                    let level = Frame::rigid(here.position, Quat::from_rotation_y(here.heading));
                    let context = context.moved(level);
                    builder.nodes(nodes, &context)?;
                    order.note(builder, &context, along);
                }
                Step::Leg(_, fields) => {
                    let leg = legs.next().expect("each plan was laid");
                    (here, speed) = (leg.to, fields.speed.or(speed));
                    furnish(builder, context, (leg, along), fields, speed, &mut order)?;
                    along += leg.plan.length;
                }
            }
        }
        if self.checkpoints.is_some() {
            order.sort(builder);
        }
        Ok(())
    }
}

/// Refuses a circuit whose end misses its beginning, and says how to mend it.
fn closes(legs: &[Leg]) -> Result<(), String> {
    let end = legs[legs.len() - 1].to;
    let turn = (end.heading + PI).rem_euclid(TAU) - PI;
    if end.position.length() < CLOSING_SLACK && turn.abs() * end.width < CLOSING_SLACK {
        return Ok(());
    }
    let ([x, y, z], degrees) = (end.position.to_array(), turn.to_degrees());
    Err(format!(
        "the track is `closed`, but ends ({x:.3}, {y:.3}, {z:.3}) from its beginning, turned by {degrees:.2} degrees"
    ))
}

/// One at the beginning, and the rest evenly along the floor, about `spacing` apart.
fn checkpoints(
    builder: &mut Builder,
    context: &Context,
    legs: &[Leg],
    spacing: f32,
    order: &mut Order,
) -> Done {
    let length: f32 = legs.iter().filter(|leg| !leg.plan.gap).map(|leg| leg.plan.length).sum();
    let count = ((length / spacing).round() as usize).max(1);
    let mut marks = (0..count).map(|mark| length * share(mark, count)).peekable();
    let (mut passed, mut gaps) = (0.0, 0.0);
    for leg in legs {
        if leg.plan.gap {
            gaps += leg.plan.length;
            continue;
        }
        while let Some(mark) = marks.next_if(|&mark| mark < passed + leg.plan.length) {
            let station = leg.at((mark - passed) / leg.plan.length);
            let line = context.moved(Frame::rigid(station.position, Quat::from_rotation_y(station.heading)));
            Checkpoint { width: Some(Size(station.width)) }.build(builder, &line)?;
            order.note(builder, &line, mark + gaps);
        }
        passed += leg.plan.length;
    }
    Ok(())
}

/// Adds what stands along a leg, and the bot's way down it.
fn furnish(
    builder: &mut Builder,
    context: &Context,
    (leg, along): (&Leg, f32),
    fields: &Fields,
    speed: Option<Speed>,
    order: &mut Order,
) -> Done {
    let count = fields.count.map_or(1, Copies::get);
    for copy in 0..count {
        let share = share(2 * copy + 1, 2 * count);
        let station = leg.at(share);
        let context = context.moved(Frame::rigid(station.position, station.rotation()));
        builder.nodes(&fields.with, &context)?;
        order.note(builder, &context, along + share * leg.plan.length);
    }
    let Some(Speed(speed)) = speed else { return Ok(()) };
    let count = steps(leg.plan.turn, WAYPOINT_TURN);
    for point in 1..=count {
        let place = builder.place(context, leg.at(share(point, count)).position)?;
        builder.level.route.push(crate::Waypoint { place, speed, wait_within: None });
    }
    Ok(())
}

impl Element for Track {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        self.lay(builder, context, gradient(self.slope))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ramp {
    length: Size,
    rise: Number,
    width: Option<Size>,
    thickness: Option<Size>,
    #[serde(default)]
    walls: Side,
    #[serde(default)]
    rails: Side,
}

impl Element for Ramp {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let Self { length: Size(length), rise: Number(rise), width, thickness, walls, rails } = *self;
        let plan = Plan { length, rise, slope: Some(rise / length), ..Plan::default() };
        Track { walls, rails, ..Track::of(plan, width, thickness) }.lay(builder, context, rise / length)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Curve {
    radius: Size,
    angle: Number,
    #[serde(default)]
    rise: Number,
    #[serde(default)]
    bank: Incline,
    width: Option<Size>,
    thickness: Option<Size>,
    #[serde(default)]
    walls: Side,
    #[serde(default)]
    rails: Side,
}

impl Element for Curve {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        let Self { radius, angle, rise, bank, width, thickness, walls, rails } = *self;
        require(angle.0 != 0.0, "a curve's `angle` can't be zero")?;
        let plan = Plan { rise: rise.0, ..turn(radius, angle.0, bank) };
        Track { walls, rails, ..Track::of(plan, width, thickness) }.build(builder, context)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pipe {
    radius: Size,
    length: Size,
    #[serde(default)]
    rise: Number,
    thickness: Option<Size>,
}

impl Pipe {
    fn track(&self, curl: f32) -> Track {
        let plan = Plan { length: self.length.0, rise: self.rise.0, ..Plan::default() };
        Track {
            curl: Curl(curl.to_degrees()),
            ..Track::of(plan, Some(Size(self.radius.0 * curl)), self.thickness)
        }
    }
}

impl Element for Pipe {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        self.track(TAU).build(builder, context)
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct HalfPipe(Pipe);

impl Element for HalfPipe {
    fn build(&self, builder: &mut Builder, context: &Context) -> Done {
        self.0.track(PI).build(builder, context)
    }
}
