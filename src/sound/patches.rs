//! The instruments.

use super::voice::Patch;

/// A pure tone that dies away, which the others vary.
pub const PING: Patch = Patch {
    ratio: 1.0,
    brightness: [0.0; 2],
    mellowing: 0.1,
    attack: 0.003,
    decay: 0.2,
    sustain: 0.0,
    release: 0.06,
    bend: 0.0,
    glide: 0.02,
    vibrato: 0.0,
    noise: 0.0,
    hiss: 0.0,
    echo: 0.15,
};

pub const MARIMBA: Patch = Patch {
    ratio: 3.0,
    brightness: [1.2, 0.08],
    mellowing: 0.03,
    decay: 0.3,
    release: 0.15,
    echo: 0.2,
    ..PING
};
pub const STEEL_PAN: Patch = Patch {
    brightness: [1.9, 0.6],
    mellowing: 0.16,
    attack: 0.008,
    bend: -0.4,
    ratio: 1.0,
    decay: 0.36,
    ..MARIMBA
};
pub const BELL: Patch = Patch {
    ratio: 4.0,
    brightness: [0.7, 0.1],
    mellowing: 0.2,
    decay: 0.5,
    release: 0.25,
    echo: 0.4,
    ..PING
};
pub const PIANO: Patch =
    Patch { brightness: [1.5, 0.4], mellowing: 0.22, decay: 0.7, release: 0.08, echo: 0.2, ..PING };
pub const GUITAR: Patch =
    Patch { ratio: 2.0, brightness: [1.3, 0.2], mellowing: 0.08, decay: 0.28, release: 0.04, ..PING };
pub const FLUTE: Patch = Patch {
    brightness: [0.9, 0.55],
    attack: 0.035,
    sustain: 0.55,
    vibrato: 0.14,
    noise: 0.02,
    hiss: 12.0,
    echo: 0.3,
    ..PING
};
pub const REED: Patch = Patch { ratio: 2.0, brightness: [1.1, 0.7], attack: 0.012, noise: 0.0, ..FLUTE };
pub const BRASS: Patch = Patch {
    brightness: [1.0, 1.9],
    mellowing: 0.04,
    attack: 0.014,
    bend: -0.6,
    release: 0.045,
    ratio: 1.0,
    ..REED
};
pub const STRINGS: Patch =
    Patch { brightness: [0.3, 1.0], mellowing: 0.5, attack: 0.3, sustain: 0.9, release: 0.18, ..REED };
pub const BASS: Patch = Patch {
    brightness: [1.7, 0.8],
    attack: 0.006,
    decay: 0.3,
    sustain: 0.35,
    release: 0.03,
    echo: 0.0,
    ..PING
};
pub const SYNTH_BASS: Patch = Patch { brightness: [2.8, 1.1], mellowing: 0.07, ..BASS };

pub const KICK: Patch = Patch { bend: 22.0, glide: 0.022, decay: 0.08, echo: 0.0, ..PING };
pub const SNARE: Patch = Patch { bend: 5.0, decay: 0.055, noise: 0.68, hiss: 44.0, echo: 0.08, ..PING };
pub const HAT: Patch = Patch { decay: 0.022, noise: 1.0, echo: 0.0, ..PING };
pub const SHAKER: Patch = Patch { attack: 0.018, decay: 0.032, ..HAT };
pub const BONGO: Patch = Patch { bend: 4.0, decay: 0.06, noise: 0.12, hiss: 24.0, echo: 0.08, ..PING };
pub const WOOD: Patch = Patch {
    ratio: 2.4,
    brightness: [1.0, 0.0],
    mellowing: 0.012,
    attack: 0.001,
    decay: 0.025,
    bend: 0.0,
    ..BONGO
};

pub const THUD: Patch = Patch { bend: 12.0, decay: 0.055, noise: 0.3, hiss: 26.0, echo: 0.03, ..WOOD };
pub const BOING: Patch = Patch { bend: -14.0, glide: 0.045, vibrato: 3.0, decay: 0.14, ..GUITAR };
pub const BUBBLE: Patch = Patch { bend: -9.0, glide: 0.025, decay: 0.07, brightness: [0.5, 0.2], ..PING };
pub const BEEP: Patch =
    Patch { attack: 0.004, sustain: 0.8, vibrato: 0.0, release: 0.04, echo: 0.12, ..REED };
pub const WHOOSH: Patch = Patch {
    attack: 0.07,
    decay: 0.22,
    bend: -28.0,
    glide: 0.2,
    noise: 0.75,
    hiss: 22.0,
    release: 0.15,
    ..PIANO
};
pub const WARP: Patch = Patch { ratio: 1.41, bend: -24.0, glide: 0.14, attack: 0.04, decay: 0.25, ..BELL };
/// A slide whistle, going down.
pub const SLIDE: Patch = Patch { bend: 30.0, glide: 0.8, vibrato: 0.4, decay: 0.7, sustain: 0.1, ..FLUTE };
