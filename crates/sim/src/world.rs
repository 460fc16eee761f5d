//! The Rapier world: its bodies, and how they get through a tick.
//!
//! Rapier's own continuous collision holds targets still at their end pose, so a fast platform can skip a slow
//! ball. Instead a tick is cut into substeps so short that no player's centre can reach a triangle in one.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::prelude::*;
use tiltlab_collision::Surface;
use tiltlab_level::{Level, MoverId};

use crate::contacts::{self, Face, Part, PlayerContacts, Touch};
use crate::movers::{Motion, Movers};
use crate::player::Player;
use crate::{BodyFrame, Event, SPEED_CAP, Stage, TICK, bodies, sweep};

/// In radii: the most that a player and the stage close on each other in a substep.
const STRIDE: f32 = 0.5;
/// Enough for a shrunken ball of radius 0.25 and a mover that meet head on, both at the speed cap. Past it the
/// contacts still reach as far as a substep goes.
const MAX_SUBSTEPS: u32 = 64;
/// The most that props alone can ask for, since there may be thousands of them.
const MAX_PROP_SUBSTEPS: f32 = 8.0;
/// In radii. A ball driven this far into the stage is crushed. With a stride more it is still short of its centre.
const CRUSH_DEPTH: f32 = 0.35;
/// A bumper throws from its side: a ball can rest where the normal is nearer to its axis than this cosine.
const BUMPER_TOP: f32 = 0.9;
/// In units/s: the gentlest knock that can be heard.
const IMPACT: f32 = 2.0;
/// The cosine above which two touches are with the same side of something.
const SAME_SIDE: f32 = 0.9;
/// With more props than this the solver makes fewer passes: a crowd hides the difference, and pays for each.
const CROWD: usize = 256;
/// The share of a ball's own speed that asks for substeps in a crowd, where each one moves every prop. Its contacts
/// still reach as far as it goes, so the price is a ball that grazes corners it would just have missed.
const CROWD_HASTE: f32 = 0.25;

/// Gives Rapier a shape for a surface. The game uses the surface itself, and the benchmark a stock mesh.
pub(crate) type ShapeOf = dyn Fn(&Surface) -> SharedShape + Send + Sync;

/// All of Rapier's state. A clone is a snapshot, and shares the shapes.
#[derive(Clone)]
pub(crate) struct World {
    pub parameters: IntegrationParameters,
    pub bodies: RigidBodySet,
    pub colliders: ColliderSet,
    pub narrow_phase: NarrowPhase,
    broad_phase: BroadPhaseBvh,
    islands: IslandManager,
    fixed: RigidBodyHandle,
    balls: Vec<(RigidBodyHandle, ColliderHandle)>,
    /// Each with whether it was put back at its start in this tick.
    props: Vec<(RigidBodyHandle, bool)>,
    /// A mover has a body only while something loose is near it, so the rest cost Rapier nothing.
    movers: Vec<Option<RigidBodyHandle>>,
}

/// What Rapier works in or demands, none of which is state.
#[derive(Default)]
pub(crate) struct Solver {
    pipeline: PhysicsPipeline,
    impulse_joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    soft_bodies: SoftBodySet,
    ccd: CCDSolver,
    /// For each mover, its box when it last stood still, and the pose that it had.
    standing: Vec<Option<(Pose, Aabb)>>,
}

/// The shape of each piece of a stage, made once.
pub(crate) struct Shapes {
    fixed: Option<SharedShape>,
    movers: Vec<Option<SharedShape>>,
}

impl Shapes {
    pub fn new(stage: &Stage, shape_of: &ShapeOf) -> Self {
        let shape = |mover| stage.piece(mover).surface.as_ref().map(shape_of);
        let movers = (0..stage.level().movers.len() as u32).map(|index| shape(Some(MoverId(index))));
        Self { fixed: shape(None), movers: movers.collect() }
    }
}

/// How fast the movers go where it matters, in this tick.
#[derive(Default)]
struct Traffic {
    /// For each player, in units/s.
    near_players: Vec<f32>,
    /// Each player and mover that could meet.
    meetings: Vec<(u8, MoverId)>,
    /// The substeps that keep movers from passing through props.
    prop_substeps: f32,
}

pub(crate) fn parameters(level: &Level) -> IntegrationParameters {
    let crowded = is_crowded(level);
    IntegrationParameters {
        max_ccd_substeps: 0,
        contact_recycling: false,

        normalized_max_corrective_velocity: 10.0,
        num_solver_iterations: if crowded { 2 } else { 4 },
        num_internal_pgs_iterations: if crowded { 1 } else { 4 },
        ..IntegrationParameters::default()
    }
}

impl World {
    pub fn new(
        stage: &Stage,
        shapes: &Shapes,
        players: &[Player],
        parameters: IntegrationParameters,
        narrow_phase: NarrowPhase,
    ) -> Self {
        let level = stage.level();
        let mut world = Self {
            parameters,
            bodies: RigidBodySet::new(),
            colliders: ColliderSet::new(),
            narrow_phase,
            broad_phase: BroadPhaseBvh::new(),
            islands: IslandManager::new(),
            fixed: RigidBodyHandle::invalid(),
            balls: Vec::new(),
            props: Vec::new(),
            movers: vec![None; level.movers.len()],
        };
        world.fixed = world.insert(RigidBodyBuilder::fixed(), bodies::piece(stage, None, &shapes.fixed));
        for (index, player) in (0..).zip(players) {
            let (body, collider) = bodies::ball(index, player);
            let body = world.insert(body, [collider]);
            world.balls.push((body, world.bodies[body].colliders()[0]));
        }
        for prop in &level.props {
            let (body, collider) = bodies::prop(prop, level);
            let body = world.insert(body, [collider]);
            world.props.push((body, false));
        }
        world
    }

    fn insert(
        &mut self,
        body: RigidBodyBuilder,
        colliders: impl IntoIterator<Item = ColliderBuilder>,
    ) -> RigidBodyHandle {
        let body = self.bodies.insert(body);
        for collider in colliders {
            self.colliders.insert_with_parent(collider, body, &mut self.bodies);
        }
        body
    }

    /// Moves the playing balls and the props through a tick, in which the movers make their `motions`.
    pub fn advance(
        &mut self,
        solver: &mut Solver,
        (stage, shapes): (&Stage, &Shapes),
        movers: &Movers,
        players: &mut [Player],
        events: &mut Vec<Event>,
    ) {
        let level = stage.level();
        let traffic = self.place_movers(solver, stage, shapes, movers, players);

        let own_share = if is_crowded(level) { CROWD_HASTE } else { 1.0 };
        let mut left = TICK;
        for budget in (1..=MAX_SUBSTEPS).rev() {
            // Planned afresh each time, as a collision may have changed the speeds.
            let (mut speed, mut urgency, mut radius) = (0.0_f32, 0.0_f32, f32::MAX);
            for (player, movers) in players.iter().zip(&traffic.near_players).filter(|(p, _)| in_world(p)) {
                let own = player.velocity.length() + level.physics.gravity * TICK;
                speed = speed.max(own + movers);
                urgency = urgency.max(own * own_share + movers);
                radius = radius.min(player.radius);
            }
            let wanted =
                (urgency * left / (STRIDE * radius)).max(traffic.prop_substeps * (left / TICK) - 0.01);
            let count = (wanted.ceil() as u32).clamp(1, budget);
            self.set_substep(left / count as f32);
            left -= self.parameters.dt;

            let stride = speed * self.parameters.dt;
            self.place_balls(level, players, stride);
            let faces = self.faces_at_seams(stage, players, &traffic.meetings, stride);
            self.solve(
                solver,
                &PlayerContacts { players, faces: &faces, physics: &level.physics, dt: self.parameters.dt },
            );
            for (index, player) in (0..).zip(players.iter_mut()).filter(|(_, player)| in_world(player)) {
                let before = (player.velocity, std::mem::take(&mut player.touches));
                self.read_ball(index, player, 1.0 - left / TICK);
                report_impact(index, before, &player.touches, events);
                react(index, player, level, movers, traffic.near_players[usize::from(index)] > 0.0, events);
            }
            if count == 1 {
                break;
            }
        }
        self.tend_props(level);
    }

    /// Contacts are springs, as stiff as the substep allows: the fastest impacts get the hardest. A mover's are
    /// the same as the floor's, so that a ball sinks equally far into both.
    fn set_substep(&mut self, dt: f32) {
        self.parameters.dt = dt;
        self.parameters.static_contact_softness.natural_frequency = 1.0 / dt;
        self.parameters.contact_softness = self.parameters.static_contact_softness;
    }

    /// Gives a body to each mover that something loose could meet, and sets it going.
    fn place_movers(
        &mut self,
        solver: &mut Solver,
        stage: &Stage,
        shapes: &Shapes,
        movers: &Movers,
        players: &mut [Player],
    ) -> Traffic {
        let mut traffic = Traffic { near_players: vec![0.0; players.len()], ..Traffic::default() };
        if self.movers.is_empty() {
            return traffic;
        }
        let props = self.prop_reach(stage.level());
        solver.standing.resize(self.movers.len(), None);
        let balls = players
            .iter()
            .filter(|player| in_world(player))
            .map(|player| reach(player.position, player.radius));
        let loose =
            balls.chain(props.map(|(reach, _)| reach)).fold(Aabb::new_invalid(), |all, one| all.merged(&one));
        for (index, motion) in movers.motions.iter().enumerate() {
            let mover = Some(MoverId(index as u32));
            let piece = stage.piece(mover);
            let Some(bounds) = &piece.bounds else { continue };
            let swept = match &mut solver.standing[index] {
                _ if !motion.is_still() => motion.sweep(bounds),
                Some((pose, swept)) if *pose == motion.to => *swept,
                stale => stale.insert((motion.to, motion.sweep(bounds))).1,
            };
            if self.movers[index].is_none() && !swept.intersects(&loose) {
                continue;
            }
            let top_speed = |reach: &Aabb| swept.intersection(reach).map(|both| motion.top_speed_in(&both));

            let mut wanted = false;
            for (number, player) in (0..).zip(players.iter_mut()).filter(|(_, player)| in_world(player)) {
                let Some(top_speed) = top_speed(&reach(player.position, player.radius)) else { continue };
                wanted = true;
                let speed = &mut traffic.near_players[usize::from(number)];
                *speed = speed.max(top_speed);
                traffic.meetings.extend(mover.map(|mover| (number, mover)));
                // Triangles have two sides, so nothing else would notice a ball that a solid has landed on.
                if (motion.jumped || player.jumped || top_speed > 2.0 * SPEED_CAP)
                    && let Some(surface) = &piece.surface
                {
                    player.crushed |=
                        sweep::encloses(surface, motion.from.inverse_transform_point(player.position));
                }
            }
            if let Some((reach, thinnest)) = &props
                && let Some(top_speed) = top_speed(reach)
            {
                wanted = true;
                traffic.prop_substeps = traffic.prop_substeps.max(top_speed * TICK / thinnest);
            }

            if wanted {
                let body = self.movers[index].unwrap_or_else(|| {
                    let body = RigidBodyBuilder::kinematic_velocity_based().allow_fast_rotation(true);
                    self.insert(body.pose(motion.from), bodies::piece(stage, mover, &shapes.movers[index]))
                });
                self.movers[index] = Some(body);
                self.drive(body, motion);
            } else if let Some(body) = self.movers[index].take() {
                let Solver { impulse_joints, multibody_joints, soft_bodies, .. } = solver;
                let (islands, colliders) = (&mut self.islands, &mut self.colliders);
                self.bodies.remove(
                    body,
                    islands,
                    colliders,
                    impulse_joints,
                    multibody_joints,
                    soft_bodies,
                    true,
                );
            }
        }
        traffic.prop_substeps = traffic.prop_substeps.ceil().min(MAX_PROP_SUBSTEPS);
        traffic
    }

    fn drive(&mut self, body: RigidBodyHandle, motion: &Motion) {
        // Touching a body wakes all that lies on it.
        if motion.is_still() && !motion.jumped && !self.bodies[body].is_moving() {
            return;
        }
        let body = &mut self.bodies[body];
        body.set_position(motion.from, true);
        body.set_linvel(motion.velocity.linear, true);
        body.set_angvel(motion.velocity.angular, true);
    }

    /// A box round all that the props could touch in a tick, and the least half-thickness among them.
    fn prop_reach(&self, level: &Level) -> Option<(Aabb, f32)> {
        let each = self.props.iter().zip(&level.props).map(|(&(body, _), prop)| {
            let half = prop.shape.half_extents();
            (reach(self.bodies[body].translation(), half.max_element()), half.min_element())
        });
        each.reduce(|all, one| (all.0.merged(&one.0), all.1.min(one.1)))
    }

    /// Hands the balls to Rapier, to look `stride` ahead.
    fn place_balls(&mut self, level: &Level, players: &[Player], stride: f32) {
        for (player, &(body, collider)) in players.iter().zip(&self.balls) {
            if self.bodies[body].is_enabled() != in_world(player) {
                self.bodies[body].set_enabled(in_world(player));
            }
            if !in_world(player) {
                continue;
            }
            let body = &mut self.bodies[body];
            body.set_translation(player.position, true);
            body.set_linvel(player.velocity, true);
            body.reset_forces(true);
            body.add_force(player.gravity(&level.physics), true);

            let collider = &mut self.colliders[collider];
            if collider.shape().as_ball().is_some_and(|ball| ball.radius != player.radius) {
                collider.set_shape(SharedShape::ball(player.radius));
            }
            collider.set_contact_skin(stride);
            // A new skin alone doesn't make the broad phase look again.
            collider.set_translation(player.position);
        }
    }

    fn faces_at_seams(
        &self,
        stage: &Stage,
        players: &[Player],
        meetings: &[(u8, MoverId)],
        stride: f32,
    ) -> Vec<Face> {
        let mut faces = Vec::new();
        for (index, player) in
            (0..).zip(players).filter(|(index, _)| meetings.iter().any(|(who, _)| who == index))
        {
            let movers = meetings.iter().filter(|&&(who, _)| who == index).map(|&(_, mover)| Some(mover));
            let surfaces = movers.chain([None]).filter_map(|mover| {
                let body = mover.map_or(Some(self.fixed), |mover| self.movers[mover.index()])?;
                Some((mover, stage.piece(mover).surface.as_ref()?, &self.bodies[body]))
            });
            let reach = stride + self.parameters.prediction_distance();
            faces.extend(contacts::faces_at_seams((index, player), surfaces, reach));
        }
        faces
    }

    fn solve(&mut self, solver: &mut Solver, hook: &PlayerContacts) {
        solver.pipeline.step(
            Vec3::NEG_Y * hook.physics.gravity,
            &self.parameters,
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut solver.impulse_joints,
            &mut solver.multibody_joints,
            &mut solver.soft_bodies,
            &mut solver.ccd,
            hook,
            &(),
        );
    }

    fn read_ball(&self, index: u8, player: &mut Player, share: f32) {
        let (body, collider) = self.balls[usize::from(index)];
        let from = std::mem::replace(&mut player.position, self.bodies[body].translation());
        player.velocity = self.bodies[body].linvel().clamp_length_max(SPEED_CAP);
        player.path.push((share, player.position));
        let sets = (&self.narrow_phase, &self.bodies, &self.colliders);
        player.touches = contacts::touches(sets, collider, player, from, self.parameters.dt);
    }

    /// Returns fallen props to their starts, and holds the rest to the speed cap.
    fn tend_props(&mut self, level: &Level) {
        for ((handle, jumped), prop) in self.props.iter_mut().zip(&level.props) {
            let (at, velocity) = (self.bodies[*handle].translation(), self.bodies[*handle].linvel());
            *jumped = sweep::falls_out(level, at - velocity * TICK, at);
            if *jumped {
                let body = &mut self.bodies[*handle];
                body.set_position(Pose::from_parts(prop.at, prop.rotation), true);
                body.set_linvel(prop.velocity, true);
                body.set_angvel(Vec3::ZERO, true);
            } else if velocity.length_squared() > SPEED_CAP * SPEED_CAP {
                self.bodies[*handle].set_linvel(velocity.clamp_length_max(SPEED_CAP), true);
            }
        }
    }

    /// The centre and the mass of each prop that touches a mover.
    pub fn props_on(&self, mover: MoverId) -> impl Iterator<Item = (Vec3, f32)> {
        let own = self.movers[mover.index()].into_iter().flat_map(|body| self.bodies[body].colliders());
        let pairs = own.flat_map(|&collider| self.narrow_phase.contact_pairs_with(collider));
        let touching = pairs.filter(|pair| pair.has_any_active_contact());
        let colliders =
            touching.flat_map(|pair| [pair.collider1, pair.collider2]).map(|handle| &self.colliders[handle]);
        colliders
            .filter(|collider| Part::of(collider) == Part::Prop)
            .map(|prop| (prop.translation(), prop.mass()))
    }

    pub fn props(&self) -> impl Iterator<Item = &RigidBody> {
        self.props.iter().map(|&(body, _)| &self.bodies[body])
    }

    pub fn prop_frames(&self) -> impl Iterator<Item = BodyFrame> {
        self.props.iter().map(|&(body, jumped)| BodyFrame { pose: *self.bodies[body].position(), jumped })
    }
}

/// Tells of the hardest new thing that a ball hit in a substep, from its velocity and touches before it. A tick has
/// one impact for each player at most.
fn report_impact(
    player: u8,
    (velocity, earlier): (Vec3, Vec<Touch>),
    touches: &[Touch],
    events: &mut Vec<Event>,
) {
    // A ball that is rolling round a bend, or is still being stopped, has not hit anything anew.
    let is_new = |touch: &&Touch| {
        !earlier.iter().any(|old| {
            old.impulse > 0.0 && old.part == touch.part && old.normal.dot(touch.normal) > SAME_SIDE
        })
    };
    let hits = touches.iter().filter(|touch| touch.impulse > 0.0).filter(is_new);
    let speed = hits.map(|touch| (touch.velocity - velocity).dot(touch.normal)).fold(0.0, f32::max);
    let told = |event: &Event| matches!(*event, Event::Impact { player: who, .. } if who == player);
    if speed > IMPACT && !events.iter().any(told) {
        events.push(Event::Impact { player, speed });
    }
}

/// What a ball's touches in the last substep do to it.
fn react(
    index: u8,
    player: &mut Player,
    level: &Level,
    movers: &Movers,
    in_traffic: bool,
    events: &mut Vec<Event>,
) {
    for at in 0..player.touches.len() {
        let touch = player.touches[at];
        let driven_in =
            touch.part.is_stage() && touch.gap < -CRUSH_DEPTH * player.radius && touch.closed > 0.0;
        player.crushed |= in_traffic && driven_in;
        if touch.impulse <= 0.0 {
            continue;
        }
        if let Part::Bumper(bumper) = touch.part {
            let motion = movers.motion(level.bumpers[bumper as usize].place.mover);
            let axis = motion.map_or(Vec3::Y, |motion| motion.to.rotation * Vec3::Y);
            if touch.normal.dot(axis).abs() < BUMPER_TOP {
                player.kick(&touch, &level.physics);
                let event = Event::Bumper { player: index, bumper };
                events.extend(Some(event).filter(|event| !events.contains(event)));
                continue;
            }
        }
        // The stage outranks anything loose, however hard that hits.
        let rank = |touch: &Touch| (touch.part.is_stage(), touch.impulse);
        if player.ground.is_none_or(|ground| rank(&ground) <= rank(&touch)) {
            player.ground = Some(touch);
        }
    }
}

fn is_crowded(level: &Level) -> bool {
    level.props.len() > CROWD
}

fn in_world(player: &Player) -> bool {
    player.is_loose() && !player.crushed
}

/// A box round all that a loose body could touch in a tick.
fn reach(centre: Vec3, radius: f32) -> Aabb {
    Aabb::from_half_extents(centre, Vec3::splat(2.0 * radius + SPEED_CAP * TICK))
}
