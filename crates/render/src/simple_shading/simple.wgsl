// All lighting happens at the vertices. A pixel costs one texture sample and one multiplication.

#import bevy_pbr::{
    forward_io::Vertex,
    mesh_functions,
    mesh_view_bindings::{globals, view},
    skinning,
}

#ifdef DISTANCE_FOG
#import bevy_pbr::mesh_view_bindings::fog
#endif

struct Sky {
    below: vec3<f32>,
    horizon: vec3<f32>,
    above: vec3<f32>,
}

struct Lighting {
    to_sun: vec3<f32>,
    sun: vec3<f32>,
    ambient: vec3<f32>,
    sky: Sky,
}

struct Surface {
    color: vec4<f32>,
    emissive: vec3<f32>,
    alpha_cutoff: f32,
    uv_transform: mat3x3<f32>,
    scroll: vec2<f32>,
    metallic: f32,
    lighting: Lighting,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> surface: Surface;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var picture: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var picture_sampler: sampler;

struct Shaded {
    @builtin(position) position: vec4<f32>,
    @location(0) color: vec4<f32>,
#ifdef TEXTURED
    @location(1) uv: vec2<f32>,
#endif
#ifdef DISTANCE_FOG
#ifdef FOGGED
    @location(2) from_eye: vec3<f32>,
#endif
#endif
#ifdef WATER
    // The cosine and sine of the waves' phase, and the height of the eye above the water.
    @location(3) @interpolate(flat) water: vec3<f32>,
#endif
}

fn mirrored(to_eye: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let sky = surface.lighting.sky;
    let rise = reflect(-to_eye, normal).y;
    return mix(sky.horizon, select(sky.below, sky.above, rise > 0.0), sqrt(abs(rise)));
}

fn glint(to_eye: vec3<f32>, normal: vec3<f32>, sharpness: f32) -> f32 {
    return pow(max(dot(normal, normalize(to_eye + surface.lighting.to_sun)), 0.0), sharpness);
}

fn lit(color: vec4<f32>, normal: vec3<f32>, position: vec3<f32>) -> vec4<f32> {
    let lighting = surface.lighting;
    // More of the ambient light comes from above, so that shapes still read on their shaded side.
    var light = lighting.ambient * (0.85 + 0.2 * normal.y) + lighting.sun * max(dot(normal, lighting.to_sun), 0.0);
    let to_eye = normalize(view.world_position - position);
    let grazing = 1.0 - abs(dot(normal, to_eye));
#ifdef METAL
    let shine = 0.35 * light + 0.8 * mirrored(to_eye, normal) + lighting.sun * glint(to_eye, normal, 16.0);
    light = mix(light, shine, surface.metallic);
#endif
#ifdef LAYERED
    light *= 0.94 + 0.25 * grazing * grazing * grazing * mirrored(to_eye, normal);
#endif
    var out = vec4(color.rgb * light, color.a);
#ifdef GLASS
    out = mix(out, vec4(mix(color.rgb, vec3(1.0), 0.12), 1.0), 0.85 * grazing * grazing * grazing);
    out = mix(out, vec4(1.0), 0.7 * glint(to_eye, normal, 80.0));
#endif
    return out;
}

@vertex
fn vertex(in: Vertex) -> Shaded {
#ifdef SKINNED
    let world_from_local = skinning::skin_model(in.joint_indices, in.joint_weights, in.instance_index);
#else
    let world_from_local = mesh_functions::get_world_from_local(in.instance_index);
#endif
    let position = world_from_local * vec4(in.position, 1.0);

    var out: Shaded;
    out.position = view.clip_from_world * position;
    out.color = surface.color;
#ifdef DISTANCE_FOG
#ifdef FOGGED
    out.from_eye = position.xyz - view.world_position;
#endif
#endif
#ifdef VERTEX_COLORS
    out.color *= in.color;
#endif
#ifdef LIT
#ifdef VERTEX_NORMALS
    // The cofactor matrix turns normals, and is cheaper than fetching the inverse.
    let x = world_from_local[0].xyz;
    let y = world_from_local[1].xyz;
    let z = world_from_local[2].xyz;
    let cofactor = mat3x3(cross(y, z), cross(z, x), cross(x, y));
    out.color = lit(out.color, normalize(cofactor * in.normal * sign(dot(x, cofactor[0]))), position.xyz);
#endif
#endif
#ifdef WATER
    let phase = 1.5 * globals.time;
    out.water = vec3(cos(phase), sin(phase), abs(view.world_position.y - position.y));
#endif
#ifdef RIPPLED
    out.uv = (position.xz + position.y) / 18.0;
#ifdef SCROLLS
#ifdef VERTEX_UVS_A
    out.uv = (in.uv + surface.scroll * globals.time) / 8.0;
#endif
#endif
#else ifdef TEXTURED
#ifdef VERTEX_UVS_A
    out.uv = (surface.uv_transform * vec3(in.uv + surface.scroll * globals.time, 1.0)).xy;
#endif
#else ifdef EMISSIVE
    out.color += vec4(surface.emissive, 0.0);
#endif
    return out;
}

@fragment
fn fragment(in: Shaded) -> @location(0) vec4<f32> {
    var color = in.color;
#ifdef TEXTURED
#ifndef RIPPLED
    color *= textureSample(picture, picture_sampler, in.uv);
#endif
#ifdef EMISSIVE
    color += vec4(surface.emissive, 0.0);
#endif
#endif
#ifdef WATER
    // The fourth coordinate is one over the depth, so this is 1 at the horizon and falls toward the feet.
    let grazing = saturate(1.0 - 2.5 * in.water.z * in.position.w);
    color = mix(color, vec4(surface.lighting.sky.horizon, 1.0), 0.55 * grazing * grazing);
#ifdef RIPPLED
    let slope = dot(textureSample(picture, picture_sampler, in.uv).rg - 0.5, in.water.xy);
    color = vec4(color.rgb * (1.0 + 0.7 * slope) + clamp(3.0 * slope - 0.6, 0.0, 0.2), color.a);
#endif
#endif
#ifdef FOGGED
#ifdef DISTANCE_FOG
    // Linear fog keeps its two ends in `be`.
    let fogged = saturate((length(in.from_eye) - fog.be.x) / (fog.be.y - fog.be.x));
    color = vec4(mix(color.rgb, fog.base_color.rgb, fogged * fog.base_color.a), color.a);
#endif
#endif
#ifdef MAY_DISCARD
    if color.a < surface.alpha_cutoff {
        discard;
    }
#endif
#ifdef ADDITIVE
    return vec4(color.rgb * color.a, 0.0);
#else ifdef BLEND_MULTIPLY
    return vec4(color.rgb * color.a, color.a);
#else
    return color;
#endif
}
