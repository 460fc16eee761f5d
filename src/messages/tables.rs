//! A table for each language: every file in its folder, merged.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use include_dir::{Dir, include_dir};

pub type Table = BTreeMap<String, String>;

pub(super) static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/messages");
pub(super) static ENGLISH: LazyLock<Table> = LazyLock::new(|| entries("en").collect());
pub(super) static CHINESE: LazyLock<Table> = LazyLock::new(|| entries("zh-CN").collect());

/// Not a resource, since other threads and plain functions make messages too.
static IN_CHINESE: AtomicBool = AtomicBool::new(false);

pub(super) fn entries(language: &str) -> impl Iterator<Item = (String, String)> {
    FILES.get_dir(language).expect("the language has a folder").files().flat_map(|file| {
        ron::de::from_bytes::<Table>(file.contents())
            .unwrap_or_else(|error| panic!("{}: {error}", file.path().display()))
    })
}

pub(super) fn speak_chinese(chinese: bool) {
    IN_CHINESE.store(chinese, Ordering::Relaxed);
}

pub fn find(key: &str) -> Option<&'static str> {
    let table = if IN_CHINESE.load(Ordering::Relaxed) { &CHINESE } else { &ENGLISH };
    table.get(key).map(String::as_str)
}

/// In one pass, so that braces in a value stay text.
pub fn fill(key: &'static str, values: &[(&str, &dyn Display)]) -> String {
    let mut pieces = find(key).unwrap_or(key).split(['{', '}']);
    let mut text = String::new();
    while let Some(plain) = pieces.next() {
        text += plain;
        let wanted = pieces.next();
        text.extend(
            values.iter().find(|(name, _)| Some(*name) == wanted).map(|(_, value)| value.to_string()),
        );
    }
    text
}
