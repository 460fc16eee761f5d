//! The profiler in a small app with no renderer.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;

use crate::*;

const MS: Duration = Duration::from_millis(1);

/// The scopes are the process's, so two apps at once would take each other's.
fn app() -> (MutexGuard<'static, ()>, App) {
    static ALONE: Mutex<()> = Mutex::new(());
    let alone = ALONE.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    install_subscriber("off");
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), RecordingPlugin));
    (alone, app)
}

fn run(app: &mut App, frames: usize) -> &FrameLog {
    (0..frames).for_each(|_| app.update());
    app.world().resource()
}

/// What the delay really took, by the system's own clock, since a busy machine oversleeps.
#[derive(Resource, Default)]
struct Planted(Duration);

fn planted_delay(log: Res<FrameLog>, mut planted: ResMut<Planted>) {
    if log.number() == 40 {
        let start = Instant::now();
        std::thread::sleep(300 * MS);
        planted.0 = start.elapsed();
    }
}

fn steady_work() {
    let _span = info_span!("a scope of our own").entered();
    std::thread::sleep(MS);
}

#[test]
fn the_timeline_and_the_spike_list_name_a_planted_delay() {
    let (_alone, mut app) = app();
    app.init_resource::<Planted>().add_systems(Update, (steady_work, planted_delay).chain());
    run(&mut app, 50);
    let (log, planted) = (app.world().resource::<FrameLog>(), app.world().resource::<Planted>().0);
    let frame = log.frame(40).unwrap();
    let (name, usage) = frame
        .usage()
        .into_iter()
        .filter(|(name, _)| name.kind() != Kind::Schedule)
        .max_by_key(|(_, usage)| usage.own)
        .unwrap();
    assert_eq!((name.to_string().as_str(), usage.calls), ("planted_delay", 1));
    assert!(planted <= usage.own && usage.own <= frame.total - MS);

    let spikes = app.world().resource::<Spikes>().all();
    let cause = &spikes.iter().find(|spike| spike.frame.number == 40).unwrap().causes[0];
    assert_eq!((cause.name, cause.took), (name, usage.own));
}

#[test]
fn a_set_counts_towards_its_part_and_a_span_comes_off_its_systems_self_time() {
    let (_alone, mut app) = app();
    app.add_systems(PostUpdate, steady_work.in_set(VisibilitySystems::CheckVisibility));
    let log = run(&mut app, 4);
    let frame = log.frames().back().unwrap();
    let usage = |kind, text| frame.usage()[&ScopeName::new(kind, text)];
    let system = usage(Kind::System, "tiltlab_profiler::tests::steady_work");
    assert_eq!(system.own + usage(Kind::Span, "a scope of our own").total, system.total);
    assert_eq!(frame.part(Part::Culling), Some(system.total));
    assert_eq!(frame.part(Part::Other), Some(usage(Kind::Schedule, "Main").total - system.total));
    assert_eq!(frame.part(Part::Gpu), None);
    assert!(log.time_under("tiltlab_profiler::tests") >= MS && log.time_under("nowhere").is_zero());

    app.world_mut().resource_mut::<FrameLog>().recording = false;
    assert!(run(&mut app, 3).frames().back().unwrap().scopes.is_empty());
}

#[test]
fn the_layer_records_as_the_subscriber_does() {
    use bevy::log::tracing_subscriber::{Registry, layer::SubscriberExt};

    let (_alone, mut app) = app();
    app.update();
    bevy::log::tracing::subscriber::with_default(Registry::default().with(layer(&mut app)), steady_work);
    let usage = run(&mut app, 1).frames()[0].usage()[&ScopeName::new(Kind::Span, "a scope of our own")];
    assert!(usage.calls == 1 && usage.total >= MS);
}

#[test]
fn exports_hold_every_frame_and_scope() {
    let (_alone, mut app) = app();
    app.add_systems(Update, steady_work);
    let frames = Vec::from(run(&mut app, 6).frames().clone());

    let mut text = Vec::new();
    write_trace(&mut text, &frames).unwrap();
    let trace: serde_json::Value = serde_json::from_slice(&text).unwrap();
    let named = |name: &'static str| {
        trace["traceEvents"].as_array().unwrap().iter().filter(move |event| event["name"] == name)
    };
    assert_eq!(named("steady_work").count(), 5);
    for (system, span) in named("steady_work").zip(named("a scope of our own")) {
        let number = |event: &serde_json::Value, key: &str| event[key].as_f64().unwrap();
        assert!(number(span, "dur") >= 1000.0 && number(system, "ts") <= number(span, "ts"));
        assert!(named("thread_name").any(|thread| thread["tid"] == span["tid"]));
    }

    let mut text = Vec::new();
    write_csv(&mut text, &frames, &[(Part::RenderCpu, "render CPU"), (Part::Gpu, "GPU")]).unwrap();
    let lines: Vec<_> = str::from_utf8(&text).unwrap().lines().collect();
    assert_eq!((lines.len(), lines[0]), (6, "frame,tick,start_ms,total_ms,idle_ms,render_cpu_ms,gpu_ms"));
    assert!(lines[1].starts_with("1,,0.0000,") && lines[1].ends_with(",0.0000,0.0000,"));
}

/// A switch that takes some frames to come into force, and a tick that each frame is marked with.
#[derive(Resource, Default)]
struct Toy {
    wanted: u64,
    in_force: u64,
    delay: u32,
    tick: u32,
    switch_changes_hash: bool,
    finished: bool,
}

fn toy_frame(mut toy: ResMut<Toy>, mut log: ResMut<FrameLog>) {
    toy.delay = toy.delay.saturating_sub(1);
    if toy.delay == 0 {
        toy.in_force = toy.wanted;
    }
    // Charged and not slept, so that the figures are exact.
    log.charge_background(Part::App(0), Duration::from_millis(toy.in_force + u64::from(toy.tick)));
}

struct ToyWorkload;

impl Workload for ToyWorkload {
    fn rewind(&mut self, world: &mut World, place: f64, _: u32) {
        world.resource_mut::<Toy>().tick = (100.0 * place) as u32;
    }

    fn advance(&mut self, world: &mut World) {
        world.resource_mut::<Toy>().tick += 1;
    }

    fn pending(&mut self, world: &mut World) -> Option<String> {
        let toy = world.resource::<Toy>();
        (toy.in_force != toy.wanted).then(|| "the switch".into())
    }

    fn count(&mut self, _: &mut World) {}

    fn counters(&mut self, world: &mut World) -> Vec<Counter> {
        vec![("in force".into(), world.resource::<Toy>().in_force.to_string())]
    }

    fn hash(&mut self, world: &mut World) -> Option<String> {
        let toy = world.resource::<Toy>();
        Some(format!("{} {}", toy.tick, toy.in_force * u64::from(toy.switch_changes_hash)))
    }

    fn is_intact(&self, _: &World) -> bool {
        true
    }

    fn finish(self: Box<Self>, world: &mut World) {
        world.resource_mut::<Toy>().finished = true;
    }
}

#[test]
fn a_comparison_times_the_same_ticks_and_only_once_the_switch_is_in_force() {
    for switch_changes_hash in [false, true] {
        let (_alone, mut app) = app();
        app.insert_resource(Toy { switch_changes_hash, ..default() }).add_systems(Update, toy_frame);
        let side = |wanted: u64| {
            Variant::new(wanted.to_string(), move |world| {
                let toy = world.resource_mut::<Toy>().into_inner();
                (toy.wanted, toy.delay) = (wanted, 9);
            })
        };
        Comparison::start(
            app.world_mut(),
            ToyWorkload,
            vec![[side(30), side(10)], [side(5), side(5)]],
            20 * MS,
        );
        while !app.world().resource::<Toy>().finished {
            app.update();
        }
        let [planted, same] = &app.world().resource::<Comparison>().outcomes[..] else {
            panic!("two were asked for")
        };
        let found = planted.part(Part::App(0)).unwrap();
        assert!((found.difference() + 20.0).abs() < 1e-6 && found.margin < 1e-6 && planted.pairs() >= 3);
        assert_eq!(planted.counters.each_ref().map(|side| side[0].1.as_str()), ["30", "10"]);
        assert_eq!(planted.hashes_matched, Some(!switch_changes_hash));
        assert!(!same.part(Part::App(0)).unwrap().is_measurable());
    }
}

thread_local! {
    /// The bytes that this thread has allocated, less those it has freed.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[expect(unsafe_code, reason = "an allocator can't be written without it")]
// SAFETY: every call is passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn memory_stays_flat_over_100_000_frames() {
    let (_alone, mut app) = app();
    app.add_systems(Update, |log: Res<FrameLog>| drop(info_span!("work", frame = log.number()).entered()));
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    assert!(run(&mut app, 1000).frames().iter().all(|frame| frame.scopes.len() > 3));
    let before = HELD.get();
    run(&mut app, 100_000);
    // The spike list may have filled since. One byte a frame would be more than this.
    assert!(HELD.get() - before < 50_000, "grew by {} bytes", HELD.get() - before);
}
