// All lighting happens at the vertices. A pixel costs one texture sample and one multiplication.

#import bevy_pbr::{
    forward_io::Vertex,
    mesh_functions,
    mesh_view_bindings::view,
    skinning,
}

#ifdef DISTANCE_FOG
#import bevy_pbr::{fog::linear_fog, mesh_view_bindings::fog}
#endif

struct Lighting {
    to_sun: vec3<f32>,
    sun: vec3<f32>,
    ambient: vec3<f32>,
}

struct Surface {
    color: vec4<f32>,
    emissive: vec3<f32>,
    alpha_cutoff: f32,
    uv_transform: mat3x3<f32>,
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
    @location(2) from_eye: vec3<f32>,
#endif
}

fn lit(color: vec4<f32>, normal: vec3<f32>, position: vec3<f32>) -> vec4<f32> {
    let lighting = surface.lighting;
    // More of the ambient light comes from above, so that shapes still read on their shaded side.
    let light = lighting.ambient * (0.85 + 0.2 * normal.y) + lighting.sun * max(dot(normal, lighting.to_sun), 0.0);
    var out = vec4(color.rgb * light, color.a);
#ifdef GLASS
    let to_eye = normalize(view.world_position - position);
    let grazing = 1.0 - abs(dot(normal, to_eye));
    let glint = pow(max(dot(normal, normalize(to_eye + lighting.to_sun)), 0.0), 80.0);
    out = mix(out, vec4(1.0), saturate(0.7 * grazing * grazing * grazing + 0.7 * glint));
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
    out.from_eye = position.xyz - view.world_position;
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
#ifdef TEXTURED
#ifdef VERTEX_UVS_A
    out.uv = (surface.uv_transform * vec3(in.uv, 1.0)).xy;
#endif
#endif
    return out;
}

@fragment
fn fragment(in: Shaded) -> @location(0) vec4<f32> {
    var color = in.color;
#ifdef TEXTURED
    color *= textureSample(picture, picture_sampler, in.uv);
#endif
#ifdef EMISSIVE
    color += vec4(surface.emissive, 0.0);
#endif
#ifdef FOGGED
#ifdef DISTANCE_FOG
    color = linear_fog(fog, color, length(in.from_eye), vec3(0.0));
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
