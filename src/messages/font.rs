//! The `language` setting. Chinese comes into force once one of the system's fonts can write it.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_egui::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use bevy_egui::egui::{FontData, FontFamily};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};

use super::{t, tables};
use crate::job::Job;
use crate::settings::{Language, Settings};
use crate::ui::{Notices, paint};

/// Parts of the names of fonts that draw the characters in their Simplified forms, the plainest first.
const PREFERRED: [&str; 6] = ["Sans CJK SC", "Sans SC", "PingFang SC", "YaHei", "WenQuanYi", " SC"];

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, follow_setting);
}

#[derive(Default)]
enum ChineseFont {
    #[default]
    Unsought,
    Seeking(Job<Option<FontData>>),
    Installed,
    Missing,
}

pub(super) fn is_chinese(locale: &str) -> bool {
    locale.split(['-', '_', '.']).next().is_some_and(|language| language.eq_ignore_ascii_case("zh"))
}

fn follow_setting(
    mut contexts: EguiContexts,
    settings: Res<Settings>,
    mut notices: ResMut<Notices>,
    mut font: Local<ChineseFont>,
    mut system_is_chinese: Local<Option<bool>>,
) -> Result {
    let wanted = match settings.language {
        Language::Auto => *system_is_chinese
            .get_or_insert_with(|| sys_locale::get_locale().is_some_and(|locale| is_chinese(&locale))),
        Language::En => false,
        Language::ZhCn => true,
    };
    // A new font serves from the next frame on.
    tables::speak_chinese(wanted && matches!(*font, ChineseFont::Installed));
    match &mut *font {
        ChineseFont::Unsought if wanted => *font = ChineseFont::Seeking(Job::start(system_font)),
        ChineseFont::Missing if !wanted => *font = ChineseFont::Unsought,
        ChineseFont::Seeking(job) => match job.poll() {
            Some(Some(data)) => {
                let families = [paint::display_family(), FontFamily::Proportional]
                    .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
                contexts.ctx_mut()?.add_font(FontInsert::new("chinese", data, families.into()));
                *font = ChineseFont::Installed;
            }
            Some(None) => {
                notices.flash(t!("notice.no_chinese_font"));
                *font = ChineseFont::Missing;
            }
            None => {}
        },
        _ => {}
    }
    Ok(())
}

fn system_font() -> Option<FontData> {
    let ideographs = '\u{4e00}'..='\u{9fff}';
    let needed: BTreeSet<_> =
        tables::CHINESE.values().flat_map(|text| text.chars()).filter(|c| ideographs.contains(c)).collect();
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    let mut faces: Vec<_> = fonts.faces().collect();
    faces.sort_by_key(|face| {
        let named = |part: &&str| face.families.iter().any(|(family, _)| family.contains(part));
        let rank = PREFERRED.iter().position(named).unwrap_or(PREFERRED.len());
        (rank, face.monospaced, face.weight.0.abs_diff(fontdb::Weight::MEDIUM.0))
    });
    faces.into_iter().find_map(|face| {
        fonts.with_face_data(face.id, |bytes, index| {
            let parsed = ttf_parser::Face::parse(bytes, index).ok()?;
            let complete = needed.iter().all(|&character| parsed.glyph_index(character).is_some());
            complete.then(|| FontData { index, ..FontData::from_owned(bytes.into()) })
        })?
    })
}
