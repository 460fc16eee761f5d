//! The one list of settings. It feeds the DebugWindow, the saved settings, `--set` and the benchmarks.

mod assignment;
mod bindings;
mod panel;
mod probes;
mod store;
mod values;

use bevy::prelude::*;
use tiltlab_sim::{IndexKind, Kernel, Method};

pub use assignment::{Assignment, help};
pub use bindings::*;
pub use panel::{OPTIMISATIONS, choices};
pub use probes::{SwitchStatus, add_probe, busy, pending, statuses};
pub use store::Store;
pub use values::*;

pub fn plugin(app: &mut App) {
    app.add_plugins((panel::plugin, store::plugin));
}

/// A setting as text, for code that treats all of them alike.
pub struct Setting {
    pub key: &'static str,
    pub help: &'static str,
    /// It changes what a frame costs, so the DebugWindow has it.
    pub engine: bool,
    /// The values to offer, the default first. A number may be any other too.
    pub choices: fn() -> Vec<String>,
    pub get: fn(&Settings) -> String,
    set: fn(&mut Settings, &str) -> Result<(), String>,
}

impl Setting {
    /// For a key that the code names.
    pub fn named(key: &str) -> &'static Self {
        SETTINGS.iter().find(|setting| setting.key == key).expect("there is such a setting")
    }

    /// Goes round its choices. From a value that is not among them, it goes to the default.
    pub fn step(&self, settings: &mut Settings, step: i8) {
        let (choices, now) = ((self.choices)(), (self.get)(settings));
        let at = choices.iter().position(|choice| *choice == now);
        let next = at.map_or(0, |at| (at as isize + isize::from(step)).rem_euclid(choices.len() as isize));
        self.choose(settings, &choices[next as usize]);
    }

    fn choose(&self, settings: &mut Settings, choice: &str) {
        (self.set)(settings, choice).expect("a setting takes its own choices");
    }
}

macro_rules! settings {
    ($(engine: $engine:literal { $($key:ident: $type:ty = $help:literal,)* })*) => {
        /// No setting changes the simulation's results.
        #[derive(Resource, Clone, Debug, Default, PartialEq)]
        pub struct Settings {
            $($(#[doc = $help] pub $key: $type,)*)*
        }

        pub const SETTINGS: &[Setting] = &[$($(Setting {
            key: stringify!($key),
            help: $help,
            engine: $engine,
            choices: || <$type>::choices().iter().map(ToString::to_string).collect(),
            get: |settings| settings.$key.to_string(),
            set: |settings, text| <$type as Value>::parse(text).map(|value| settings.$key = value),
        },)*)*];
    };
}

settings! {
    engine: true {
        collision: IndexKind = "The index that finds the triangles near a ball",
        kernel: Kernel = "Tests several triangles at once, or one; both give the same bits",
        texture_dedup: Toggle = "Keeps one copy of each distinct picture on the GPU",
        texture_packing: Toggle = "Packs small textures of one size into an array",
        batching: Toggle = "Merges equal materials, and small meshes that stand still",
        lod: Detail = "Draws simpler meshes far away; ranges lets Bevy choose among them",
        culling: Culling = "Finds what each view sees: our tree, Bevy's scan, Bevy on the GPU, or nothing",
        timestep: Timestep = "Ticks at 60 Hz, or once a frame, so that speed follows the frame rate",
        interpolation: Toggle = "Draws between the last two ticks, or the last one as it is",
        frame_cap: FrameCap = "The most frames a second",
        shading: Shading = "Physically based with shadow maps, or vertex lighting with disc shadows",
        far_plane: Auto<FarPlane> = "Draws nothing beyond this distance, and hides the cut in fog",
        lod_error: Auto<PixelError> = "How far a simpler mesh may stray on screen, in pixels",
        texture_budget: TextureBudget = "In MiB; shrinks first the textures with the most texels to spare",
        quality: QualityMode = "Steps the settings that are left on auto to hold 60 frames a second, or leaves them at their best",
        shadows: AutoToggle = "Shadow maps under full shading",
        effects_budget: EffectsBudget = "The most confetti, debris and loose scenery, in bodies",
        render_scale: RenderScale = "The 3D picture's resolution, in percent; the interface stays sharp",
        backdrop: Backdrop = "Draws distant scenery each frame, or once into the sky",
    }
    engine: false {
        sound_volume: Volume = "In percent",
        music_volume: Volume = "In percent",
        language: Language = "The system's, English or Simplified Chinese",
        fullscreen: OffOn = "Fills the screen",
        ghost: Toggle = "Shows your best run in practice",
        mouse_tilt: OffOn = "Moving the mouse tilts the floor for the first player",
        keys_1: FirstSeat = "The first player's keys: forward, left, back, right and gently",
        keys_2: SecondSeat = "The second player's",
        keys_3: ThirdSeat = "The third player's",
        keys_4: FourthSeat = "The fourth player's",
        command_keys: CommandKeys = "Pause, retry, rewind and swing",
        command_buttons: CommandButtons = "The same on a gamepad",
    }
}

impl Settings {
    pub fn method(&self) -> Method {
        Method { index: self.collision, kernel: self.kernel }
    }

    /// Sets every optimisation, and leaves the rest.
    pub fn apply_preset(&mut self, preset: Preset) {
        (self.collision, self.kernel, self.lod, self.culling) = match preset {
            Preset::Optimised => default(),
            Preset::Stock => (IndexKind::Bvh, Kernel::Scalar, Detail::Off, Culling::Stock),
        };
        let toggle = if preset == Preset::Stock { Toggle::Off } else { Toggle::On };
        (self.texture_dedup, self.texture_packing, self.batching) = (toggle, toggle, toggle);
    }
}
