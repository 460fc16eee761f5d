//! What `quality=auto` may give up, and what is in force once it has.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::Quality;
use super::course::Course;
use crate::settings::{AutoToggle, Backdrop, Detail, Settings, Shading};

/// A picture with fewer rows than this is too soft to steer by.
const FEWEST_ROWS: f32 = 480.0;

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray, strum::Display)]
pub enum Step {
    #[strum(to_string = "no shadow maps")]
    Shadows,
    #[strum(to_string = "simple shading")]
    Shading,
    #[strum(to_string = "fewer effects")]
    Effects,
    #[strum(to_string = "coarser LOD")]
    Lod,
    #[strum(to_string = "a far plane")]
    FarPlane,
    #[strum(to_string = "80% resolution")]
    Scale80,
    #[strum(to_string = "67% resolution")]
    Scale67,
    #[strum(to_string = "50% resolution")]
    Scale50,
    #[strum(to_string = "a baked backdrop")]
    Backdrop,
}

pub type Steps = BTreeSet<Step>;

impl Step {
    fn render_scale(self) -> Option<f32> {
        match self {
            Self::Scale80 => Some(0.8),
            Self::Scale67 => Some(0.67),
            Self::Scale50 => Some(0.5),
            _ => None,
        }
    }

    /// How many times faster it must make a frame to be worth its looks.
    pub fn least_gain(self) -> f32 {
        if matches!(self, Self::Effects | Self::Lod) { 1.04 } else { 1.08 }
    }

    /// What it saves depends on the level's scenery, more than on the machine.
    pub fn depends_on_the_level(self) -> bool {
        matches!(self, Self::Effects | Self::Lod | Self::FarPlane | Self::Backdrop)
    }
}

/// All that decides the quality, besides the steps taken.
pub struct Situation<'a> {
    pub settings: &'a Settings,
    pub software: bool,
    /// Of the canvas.
    pub rows: u32,
    pub course: Course,
}

impl Situation<'_> {
    /// A setting that is not on `auto` wins over any step.
    pub fn quality(&self, steps: &Steps) -> Quality {
        let Self { settings, software, rows, course } = *self;
        let has = |step| steps.contains(&step);
        let simple_shading = match settings.shading {
            // Simple shading would take away the shadow maps that were asked for.
            Shading::Auto => (software || has(Step::Shading)) && settings.shadows != AutoToggle::On,
            Shading::Full => false,
            Shading::Simple => true,
        };
        let shadows = match settings.shadows {
            AutoToggle::Auto => !has(Step::Shadows),
            AutoToggle::On => true,
            AutoToggle::Off => false,
        };
        let baked_backdrop = match settings.backdrop {
            Backdrop::Auto => has(Step::Backdrop) && settings.far_plane.0.is_none(),
            Backdrop::Live => false,
            Backdrop::Baked => true,
        };
        let far_plane = match settings.far_plane.0.map(|distance| distance.0) {
            Some(Some(distance)) => Some(distance.into()),
            _ if baked_backdrop => Some(course.wall_distance()),
            Some(None) => None,
            None => has(Step::FarPlane).then(|| course.fog_distance()),
        };
        let effects = if software { 400 } else { 4000 } / if has(Step::Effects) { 4 } else { 1 };
        let lod_error = if has(Step::Lod) && settings.lod != Detail::Off { 3.0 } else { 1.0 };
        let scales = steps.iter().filter_map(|step| step.render_scale());
        let scale = scales.filter(|scale| scale * rows as f32 >= FEWEST_ROWS).fold(1.0, f32::min);
        Quality {
            simple_shading,
            shadows: shadows && !simple_shading,
            effects_budget: settings.effects_budget.0.map_or(effects, u32::from),
            lod_error: settings.lod_error.0.map_or(lod_error, |error| error.0),
            far_plane,
            render_scale: settings.render_scale.0.map_or(scale, |percent| f32::from(percent) / 100.0),
            baked_backdrop,
        }
    }

    /// Those that would change anything.
    pub fn open_steps(&self) -> Steps {
        let best = self.quality(&Steps::new());
        Step::VARIANTS.iter().copied().filter(|&step| self.quality(&[step].into()) != best).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Assignment;

    fn with<T>(assignments: &str, rows: u32, ask: impl FnOnce(Situation) -> T) -> T {
        let mut settings = Settings::default();
        assignments
            .split_whitespace()
            .for_each(|text| text.parse::<Assignment>().unwrap().apply(&mut settings));
        ask(Situation { settings: &settings, software: false, rows, course: Course::default() })
    }

    fn lowest(situation: Situation) -> Quality {
        situation.quality(&Step::VARIANTS.iter().copied().collect())
    }

    #[test]
    fn what_the_user_has_set_stays_even_at_the_value_it_had() {
        let best = with("", 1080, |situation| situation.quality(&Steps::new()));
        let all = "shadows=on shading=full effects_budget=4000 lod_error=1 far_plane=off render_scale=100";
        assert_eq!(with(all, 1080, lowest), best);
        assert_eq!(with("", 1080, |situation| situation.open_steps().len()), Step::VARIANTS.len());
        for (assignment, closed) in [
            ("shadows=on", &[Step::Shadows, Step::Shading][..]),
            ("shading=full", &[Step::Shading]),
            ("effects_budget=4000", &[Step::Effects]),
            ("lod_error=1", &[Step::Lod]),
            ("lod=off", &[Step::Lod]),
            ("far_plane=off", &[Step::FarPlane, Step::Backdrop]),
            ("render_scale=100", &[Step::Scale80, Step::Scale67, Step::Scale50]),
            ("backdrop=live", &[Step::Backdrop]),
        ] {
            let open = with(assignment, 1080, |situation| situation.open_steps());
            let missing: Vec<_> =
                Step::VARIANTS.iter().copied().filter(|step| !open.contains(step)).collect();
            assert_eq!(missing, closed, "{assignment}");
        }
    }

    #[test]
    fn a_small_window_keeps_its_pixels() {
        let scales = [360, 600, 720, 1080].map(|rows| with("", rows, lowest).render_scale);
        assert_eq!(scales, [1.0, 0.8, 0.67, 0.5]);
    }
}
