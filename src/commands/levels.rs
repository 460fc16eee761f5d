//! `levels` and `check`.

use std::path::PathBuf;

use anyhow::ensure;
use serde_json::json;
use tiltlab_level::{Loaded, Mode};

use super::output::Output;

pub fn list(output: Output) -> anyhow::Result<()> {
    tiltlab_level::bundled().into_iter().try_for_each(|level| {
        let mode = match level.mode {
            Mode::Main => "main",
            Mode::Lab => "lab",
            Mode::Race => "race",
            Mode::Golf => "golf",
        };
        output.row(
            json!({ "level": level.name, "mode": mode, "title": level.title }),
            format_args!("{:<12} {mode:<5} {}", level.name, level.hint),
        )
    })
}

pub fn check(levels: &[PathBuf], output: Output) -> anyhow::Result<()> {
    let mut failed = 0;
    for path in levels {
        let name = path.to_string_lossy();
        match tiltlab_level::load(path, &Default::default()) {
            Ok(Loaded { level, warnings, .. }) => {
                let (triangles, bananas, goals) =
                    (level.triangle_count(), level.banana_count(), level.goals.len());
                warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
                output.row(
                    json!({
                        "level": name, "ok": true, "error": null, "warnings": warnings,
                        "triangles": triangles, "bananas": bananas, "goals": goals,
                    }),
                    format_args!("{name}: ok (triangles {triangles}, bananas {bananas}, goals {goals})"),
                )?;
            }
            Err(error) => {
                failed += 1;
                eprintln!("error: {error}");
                output.row(
                    json!({
                        "level": name, "ok": false, "error": error.to_string(), "warnings": [],
                        "triangles": null, "bananas": null, "goals": null,
                    }),
                    format_args!("{name}: failed"),
                )?;
            }
        }
    }
    ensure!(failed == 0, "{failed} of {} levels failed the check", levels.len());
    Ok(())
}
