//! What a node's name asks for.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Marker {
    Start,
    Goal,
    Banana,
    Bumper,
    Boost,
}

/// Whether a mesh is seen, collides, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    #[default]
    Both,
    SeenOnly,
    SolidOnly,
}

pub fn marker(node: &gltf::json::Node) -> Option<Marker> {
    let is_empty = node.mesh.is_none() && node.children.as_ref().is_none_or(Vec::is_empty);
    // Levels from before there were boosts may have a ramp or a group of that name.
    bare(node.name.as_ref()?).parse().ok().filter(|&marker| marker != Marker::Boost || is_empty)
}

pub fn presence(name: &Option<String>) -> Option<Presence> {
    match &*bare(name.as_ref()?).rsplit_once('-')?.1.to_ascii_lowercase() {
        "nocol" => Some(Presence::SeenOnly),
        "colonly" => Some(Presence::SolidOnly),
        _ => None,
    }
}

/// Without the `.001` that Blender adds to each copy.
fn bare(name: &str) -> &str {
    let mut name = name.trim();
    while let Some((stem, number)) = name.rsplit_once('.')
        && number.bytes().all(|digit| digit.is_ascii_digit())
    {
        name = stem.trim_end();
    }
    name
}
