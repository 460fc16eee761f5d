//! Splits an egui mesh into runs of triangles, so that large plain areas get a cheaper shader.
//!
//! egui draws a plain colour by sampling a white texel. On a software renderer, a menu's panel would then cost as
//! much as the scene behind it.

use bevy_egui::egui::TextureId;
use bevy_egui::egui::epaint::{Mesh, WHITE_UV};

/// In square points. A smaller triangle would not repay the change of pipeline.
const LARGE: f32 = 1500.0;

/// Each can draw all that the later ones can, for more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::VariantArray)]
pub enum Pen {
    Textured,
    Plain,
    Opaque,
}

/// Each run's pen, and its number of indices.
pub fn runs(mesh: &Mesh) -> Vec<(Pen, u32)> {
    let mut runs = vec![(Pen::Textured, 0)];
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let corners @ [a, b, c] = triangle.map(|index| mesh.vertices[index as usize]);
        let plain =
            mesh.texture_id == TextureId::default() && corners.iter().all(|corner| corner.uv == WHITE_UV);
        let cheapest = match plain {
            false => Pen::Textured,
            true if corners.iter().all(|corner| corner.color.is_opaque()) => Pen::Opaque,
            true => Pen::Plain,
        };
        let (along, across) = (b.pos - a.pos, c.pos - a.pos);
        let large = (along.x * across.y - along.y * across.x).abs() > 2.0 * LARGE;
        match runs.last_mut() {
            Some((pen, count)) if *pen == cheapest || *pen < cheapest && !large => *count += 3,
            _ => runs.push((cheapest, 3)),
        }
    }
    runs.retain(|&(_, count)| count > 0);
    runs
}

#[cfg(test)]
mod tests {
    use bevy_egui::egui::{Color32, Pos2, Rect, Vec2, pos2};

    use super::*;

    #[test]
    fn only_large_plain_areas_change_the_pen_and_no_pen_draws_what_it_cannot() {
        let square = |side| Rect::from_min_size(Pos2::ZERO, Vec2::splat(side));
        let (glyph, veil) =
            (Rect::from_min_max(pos2(0.1, 0.1), pos2(0.2, 0.2)), Color32::from_black_alpha(99));
        let mut mesh = Mesh::default();
        mesh.add_colored_rect(square(10.0), Color32::RED);
        mesh.add_colored_rect(square(300.0), Color32::RED);
        mesh.add_colored_rect(square(10.0), veil);
        mesh.add_colored_rect(square(10.0), Color32::RED);
        mesh.add_rect_with_uv(square(300.0), glyph, Color32::RED);
        mesh.add_colored_rect(square(300.0), veil);
        use Pen::*;
        assert_eq!(runs(&mesh), [(Textured, 6), (Opaque, 6), (Plain, 12), (Textured, 6), (Plain, 6)]);
        mesh.texture_id = TextureId::User(1);
        assert_eq!(runs(&mesh), [(Textured, 36)]);
    }
}
