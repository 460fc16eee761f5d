use std::collections::BTreeSet;
use std::path::Path;

use super::t;
use super::tables::{CHINESE, ENGLISH, entries};

fn sources(folder: &Path) -> Vec<String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| if path.is_dir() { sources(&path) } else { vec![std::fs::read_to_string(path).unwrap()] },
        )
        .collect()
}

/// Each use of the macro in the game: its key, and the text of its arguments.
fn uses() -> Vec<(String, String)> {
    let mut uses = Vec::new();
    for source in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        for (at, call) in source.match_indices(concat!("t", "!(")) {
            let rest = source[at + call.len()..].trim_start().strip_prefix('"');
            let Some((key, rest)) = rest.and_then(|rest| rest.split_once('"')) else { continue };
            let mut depth = 1;
            let arguments = rest.chars().take_while(|&c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth > 0
            });
            if !source[..at].ends_with(char::is_alphanumeric) {
                uses.push((key.to_string(), arguments.collect()));
            }
        }
    }
    uses
}

fn placeholders(text: &str) -> BTreeSet<&str> {
    text.split(['{', '}']).skip(1).step_by(2).collect()
}

#[test]
fn the_tables_have_every_key_that_is_used_and_no_other() {
    let used: BTreeSet<_> = uses().into_iter().map(|(key, _)| key).collect();
    let levels = tiltlab_level::bundled().into_iter().map(|level| level.name);
    let of_levels = levels.flat_map(|name| ["title", "hint"].map(|part| format!("level.{name}.{part}")));
    let translated = used.iter().cloned().chain(of_levels).collect();
    for (language, wanted) in [("en", used), ("zh-CN", translated)] {
        let mut keys = BTreeSet::new();
        entries(language)
            .for_each(|(key, _)| assert!(keys.insert(key.clone()), "{language} has {key} twice"));
        let (missing, unused): (Vec<_>, Vec<_>) =
            (wanted.difference(&keys).collect(), keys.difference(&wanted).collect());
        assert!(missing.is_empty() && unused.is_empty(), "{language} lacks {missing:?}; unused: {unused:?}");
    }
}

#[test]
fn every_placeholder_is_filled_in_both_languages() {
    for (key, arguments) in uses() {
        let (Some(english), Some(chinese)) = (ENGLISH.get(&key), CHINESE.get(&key)) else { continue };
        assert_eq!(placeholders(english), placeholders(chinese), "{key}");
        for name in placeholders(english) {
            assert!(arguments.contains(&format!("{name} =")), "{key} is used without `{name}`");
        }
    }
}

#[test]
fn braces_in_a_value_stay_text() {
    assert_eq!(t!("notice.settings_not_saved", error = "{error}}"), "The settings were not saved: {error}}");
}

#[test]
fn locales_are_told_by_their_language() {
    let chinese =
        ["zh", "zh-CN", "zh_CN.UTF-8", "zh-Hans-SG", "en-US", "zha", "C"].map(super::font::is_chinese);
    assert_eq!(chinese, [true, true, true, true, false, false, false]);
}
