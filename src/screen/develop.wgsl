@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;

// Colours no brighter than this are left as they are, so that both shadings show the same palette.
const KNEE: f32 = 0.8;

// How soon the light that is over the top turns a colour white.
const BLEACH: f32 = 0.12;

// Above the knee, the brightest channel follows a hyperbola that starts at slope one and never reaches one.
// The other channels keep their share of it, which keeps the hue.
fn tone_map(color: vec3<f32>) -> vec3<f32> {
    let peak = max(max(color.r, color.g), max(color.b, KNEE));
    let room = 1.0 - KNEE;
    let mapped = 1.0 - room * room / (peak - KNEE + room);
    let white = 1.0 - 1.0 / (1.0 + BLEACH * (peak - mapped));
    return mix(color * mapped / peak, vec3(mapped), white);
}

@fragment
fn fragment(@builtin(position) position: vec4<f32>, @location(0) uv: vec2<f32>) -> @location(0) vec4<f32> {
#ifdef STRETCHED
    var color = textureSampleLevel(picture, smoothly, uv, 0.0).rgb;
#else
    var color = textureLoad(picture, vec2<i32>(position.xy), 0).rgb;
#endif
#ifdef HDR
    color = tone_map(color);
#endif
    return vec4(color, 1.0);
}
