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

pub fn marker(name: &Option<String>) -> Option<Marker> {
    bare(name.as_ref()?).parse().ok()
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
