// A standard material with a finish: it changes what goes into Bevy's lighting, and what comes out.

#import bevy_pbr::{
    forward_io::VertexOutput,
    mesh_view_bindings::globals,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions,
    pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> scroll: vec4<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var ripples: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var ripples_sampler: sampler;

// Turns and shrinks a second copy of the ripples, so that the two never line up.
const OCTAVE = mat2x2<f32>(2.3, 1.4, -1.4, 2.3);

// A chase camera sees floors and water at a low angle, where the whole of the sky's reflection would wash out
// their colour.
const GRAZING = 0.45;

// From about -1 to 1 along each axis of `at`.
fn slope(at: vec2<f32>, phase: f32) -> vec2<f32> {
    let waves = 2.0 * textureSample(ripples, ripples_sampler, at) - 1.0;
    let swing = vec2(cos(phase), sin(phase));
    return vec2(dot(waves.rg, swing), dot(waves.ba, swing));
}

// Tilts a normal by a slope along the axes of `at`. Those come from the screen's derivatives, so that meshes
// need no tangents, and can be merged and simplified like any other.
fn bumped(normal: vec3<f32>, position: vec3<f32>, at: vec2<f32>, rise: vec2<f32>) -> vec3<f32> {
    let across = cross(dpdy(position), normal);
    let down = cross(normal, dpdx(position));
    let u = across * dpdx(at.x) + down * dpdy(at.x);
    let v = across * dpdx(at.y) + down * dpdy(at.y);
    return normalize(normal + (rise.x * u + rise.y * v) * inverseSqrt(max(max(dot(u, u), dot(v, v)), 1e-30)));
}

@fragment
fn fragment(vertex: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    var in = vertex;
#ifdef VISIBILITY_RANGE_DITHER
    pbr_functions::visibility_range_dither(in.position, in.visibility_range_dither);
#endif
    var at = (in.world_position.xz + in.world_position.y) / 18.0;
#ifdef VERTEX_UVS_A
#ifdef SCROLLS
    in.uv += scroll.xy * globals.time;
    at = in.uv / 8.0;
#endif
#endif
    var pbr = pbr_input_from_standard_material(in, is_front);
    var color = pbr_functions::alpha_discard(pbr.material, pbr.material.base_color);

#ifdef LAYERED
    pbr.clearcoat_N = pbr.N;
    pbr.specular_occlusion *= GRAZING;
#ifdef VERTEX_UVS_A
    let mottle = slope(0.37 * in.uv, 0.0).x;
    let grain = slope(OCTAVE * in.uv * 1.7, 1.0);
    color = vec4(color.rgb * (1.0 + 0.06 * mottle + 0.05 * grain.y), color.a);
    pbr.clearcoat_N = bumped(pbr.N, in.world_position.xyz, in.uv, 0.012 * grain);
    pbr.N = bumped(pbr.N, in.world_position.xyz, in.uv, 0.07 * grain);
#endif
#endif

#ifdef WATER
    let waves = slope(at, 1.5 * globals.time) + 0.5 * slope(OCTAVE * at, 2.5 * globals.time);
    pbr.N = bumped(pbr.N, in.world_position.xyz, at, 0.16 * waves);
    // The steepest waves break into foam.
    color = mix(vec4(color.rgb * (1.0 + 0.15 * waves.x), color.a), vec4(1.0), 0.3 * smoothstep(0.65, 0.9, waves.x));
    pbr.material.reflectance = vec3(0.4);
    pbr.specular_occlusion *= GRAZING;
#endif

#ifdef GLASS
    let edge = vec4(mix(color.rgb, vec3(1.0), 0.12), 1.0);
    // Only the tint is see-through. Reflections keep their strength.
    color = vec4(color.rgb * color.a, color.a);
    pbr.material.reflectance = vec3(0.6);
#endif

    pbr.material.base_color = color;
    if (pbr.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = pbr_functions::apply_pbr_lighting(pbr);
    }

#ifdef GLASS
    let rim = 0.85 * pow(1.0 - saturate(abs(dot(pbr.N, pbr.V))), 2.5);
    color = mix(color, edge, rim);
    let cover = clamp(max(max(color.r, color.g), max(color.b, color.a)), 0.001, 1.0);
    color = vec4(color.rgb / cover, cover);
#endif
    return pbr_functions::main_pass_post_lighting_processing(pbr, color);
}
