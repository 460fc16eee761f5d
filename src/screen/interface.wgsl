// egui multiplies colours in gamma space. Under a power law that is a product of linear colours too, which
// spares a pixel six powers.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var picture_sampler: sampler;

// The sRGB curve, with a cubic fitted to its upper part. It is within one step in 255.
fn linear(gamma: vec3<f32>) -> vec3<f32> {
    let cubic = 0.0019 + gamma * (0.0092 + gamma * (0.6691 + gamma * 0.323));
    return select(cubic, gamma / 12.92, gamma < vec3(0.04045));
}

@fragment
fn fs_main(@location(0) tint: vec4<f32>, @location(1) uv: vec2<f32>) -> @location(0) vec4<f32> {
    var color = vec4(linear(tint.rgb), tint.a);
#ifdef TEXTURED
    color *= textureSample(picture, picture_sampler, uv);
#endif
    return color;
}
