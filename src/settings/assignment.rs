//! `KEY=VALUE`.

use std::str::FromStr;

use super::{Preset, SETTINGS, Settings, Value};

/// A change that is known to be valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    key: String,
    value: String,
}

impl Assignment {
    pub fn new(key: &str, value: &str) -> Result<Self, String> {
        let assignment = Self { key: key.trim().to_lowercase(), value: value.trim().to_lowercase() };
        assignment.try_apply(&mut Settings::default())?;
        Ok(assignment)
    }

    pub fn apply(&self, settings: &mut Settings) {
        self.try_apply(settings).expect("checked when made");
    }

    fn try_apply(&self, settings: &mut Settings) -> Result<(), String> {
        let Self { key, value } = self;
        let result = match SETTINGS.iter().find(|setting| setting.key == key) {
            Some(setting) => (setting.set)(settings, value),
            None if key == "preset" => Preset::parse(value).map(|preset| settings.apply_preset(preset)),
            None => {
                let keys: Vec<_> = SETTINGS.iter().map(|setting| setting.key).collect();
                return Err(format!("there is no setting `{key}`; there are {} and preset", keys.join(", ")));
            }
        };
        result.map_err(|expected| format!("`{key}` can't be `{value}`; it takes {expected}"))
    }
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, as in collision=grid")?;
        Self::new(key, value)
    }
}

/// The long help of `--set`.
pub fn help() -> String {
    let rows = SETTINGS
        .iter()
        .map(|setting| format!("{}={}\n    {}\n", setting.key, (setting.choices)().join("|"), setting.help));
    format!(
        "Changes a setting for this run only. A later one wins. The first value is the default.\n\n\
         {}preset=optimised|stock\n    Sets every optimisation",
        rows.collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use tiltlab_sim::{IndexKind, Kernel};

    use super::*;
    use crate::settings::FrameCap;

    fn after(assignments: &[&str]) -> Settings {
        let mut settings = Settings::default();
        assignments.iter().for_each(|text| text.parse::<Assignment>().unwrap().apply(&mut settings));
        settings
    }

    #[test]
    fn every_choice_reads_back_and_the_first_is_the_default() {
        for setting in SETTINGS {
            assert_eq!((setting.get)(&Settings::default()), (setting.choices)()[0]);
            for choice in (setting.choices)() {
                assert_eq!((setting.get)(&after(&[&format!("{}={choice}", setting.key)])), choice);
            }
        }
    }

    #[test]
    fn a_later_assignment_wins_and_a_preset_leaves_preferences() {
        let settings = after(&["frame_cap=75", "collision=brute", "preset=stock", " Kernel = VECTOR"]);
        assert_eq!((settings.collision, settings.kernel), (IndexKind::Bvh, Kernel::Vector));
        assert_eq!(settings.frame_cap, FrameCap(Some(75)));
    }

    #[test]
    fn mistakes_say_what_would_do() {
        let error = |text: &str| text.parse::<Assignment>().unwrap_err();
        assert!(error("collision=kd").contains("one of octree, grid, bvh, brute"));
        assert!(error("colision=grid").contains("there are collision,"));
        assert!(error("frame_cap=0").contains("from 5 to 1000"));
        assert!(error("collision").contains("KEY=VALUE"));
    }
}
