//! The game with no window, driven a frame at a time.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Context;
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use image::RgbImage;
use tiltlab_profiler::{Comparison, Outcome, Variant};
use tiltlab_render::counters::{FrameCounts, RenderCounters};

use crate::app::{self, Output};
use crate::fixed_logic::TICK;
use crate::loading::Prepared;
use crate::session::Script;
use crate::settings::{self, Settings};
use crate::views::Canvas;

/// Enough frames for cameras, assets, pipelines and the interface's layout to take effect, one after another.
const SETTLING_FRAMES: usize = 4;

/// How long background work may take to bring a setting into force.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Offscreen {
    pub app: App,
    target: Handle<Image>,
}

impl Offscreen {
    /// Time stands still until [`Self::play_frame`].
    pub fn new(level: Prepared, script: Script, size: UVec2, settings: Settings) -> Self {
        let mut app = app::new(Output::Offscreen, settings);
        let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
        let target = app.world_mut().resource_mut::<Assets<Image>>().add(image);
        app.insert_resource(Canvas { target: RenderTarget::from(target.clone()), size });
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        app.finish();
        app.cleanup();
        level.enter(app.world_mut(), script);
        Self { app, target }
    }

    /// Simulates without drawing.
    pub fn skip(&mut self, ticks: u32) {
        crate::effects::skip(self.app.world_mut(), ticks);
    }

    /// Draws until the picture has caught up with every change.
    pub fn settle(&mut self) {
        let (start, mut settled) = (Instant::now(), 0);
        while settled < SETTLING_FRAMES {
            self.still_frame();
            match settings::pending(self.app.world_mut()) {
                None => settled += 1,
                Some(_) if start.elapsed() < PATIENCE => settled = 0,
                Some(pending) => return eprintln!("warning: {pending} did not come into force"),
            }
        }
    }

    /// Compares a baseline with ours, as the DebugWindow does: on the last five seconds of the run, or its first.
    /// `progress` goes from 0 to 1.
    pub fn compare(
        &mut self,
        sides: [Variant; 2],
        budget: Duration,
        mut progress: impl FnMut(f32),
    ) -> anyhow::Result<Outcome> {
        self.settle();
        crate::debug::compare(self.app.world_mut(), vec![sides], budget);
        loop {
            self.still_frame();
            let mut comparison = self.app.world_mut().resource_mut::<Comparison>();
            progress(comparison.progress());
            if !comparison.is_running() {
                return comparison
                    .outcomes
                    .pop()
                    .with_context(|| comparison.error.take().unwrap_or_default());
            }
        }
    }

    /// Plays one tick and draws it. Returns the time until the GPU had finished.
    pub fn play_frame(&mut self) -> Duration {
        self.frame(TICK)
    }

    /// Draws the same moment again. Returns the time until the GPU had finished.
    pub fn still_frame(&mut self) -> Duration {
        self.frame(Duration::ZERO)
    }

    pub fn counts(&mut self) -> FrameCounts {
        let counters = self.app.world().resource::<RenderCounters>().clone();
        counters.request();
        self.still_frame();
        counters.latest().expect("a frame was drawn")
    }

    pub fn picture(&mut self) -> anyhow::Result<RgbImage> {
        let (send, captured) = mpsc::channel();
        let deliver = move |shot: On<ScreenshotCaptured>| _ = send.send(shot.image.clone());
        self.app.world_mut().spawn(Screenshot::image(self.target.clone())).observe(deliver);
        // Another thread copies the picture, so the number of frames that takes is not fixed.
        let image = (0..1000).find_map(|_| {
            self.still_frame();
            captured.try_recv().ok()
        });
        Ok(image.context("the GPU returned no picture")?.try_into_dynamic()?.into_rgb8())
    }

    #[cfg(test)]
    pub fn session(&self) -> &crate::session::Session {
        self.app.world().resource()
    }

    pub fn hardware(&self) -> String {
        format!("{}; {}", processor(), self.app.world().resource::<RenderAdapterInfo>().name)
    }

    fn frame(&mut self, game_time: Duration) -> Duration {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(game_time));
        let start = Instant::now();
        self.app.update();
        if self.app.should_exit().is_some_and(|exit| exit.is_error()) {
            // No picture or figure from here on would be true.
            eprintln!("error: the renderer failed");
            std::process::exit(1);
        }
        let _span = info_span!("waiting for the GPU").entered();
        self.app
            .world()
            .resource::<RenderDevice>()
            .poll(PollType::wait_indefinitely())
            .expect("the GPU was lost");
        start.elapsed()
    }
}

pub fn processor() -> String {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cpu = model.map_or(std::env::consts::ARCH, |(_, model)| model);
    format!("{cpu}, {threads} threads")
}
