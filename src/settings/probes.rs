//! What each switch is really doing, as told by the plugin behind it.

use bevy::ecs::system::SystemId;
use bevy::prelude::*;
use tiltlab_profiler::{FrameLog, widgets};

use super::{SETTINGS, Settings};

#[derive(Clone, Debug, Default)]
pub struct SwitchStatus {
    /// Read from the plugin's own state, and spelt as the setting is. `None` while work is under way.
    pub in_force: Option<String>,
    pub counters: Vec<(&'static str, String)>,
    /// What the switch costs, besides the time of its systems.
    pub cost: Option<String>,
}

#[derive(Clone, Copy)]
struct Probe {
    key: &'static str,
    module: &'static str,
    status: SystemId<(), SwitchStatus>,
}

#[derive(Resource, Clone, Default)]
struct Probes(Vec<Probe>);

/// The time of the systems under `module` counts as the switch's own cost, unless it is empty. A switch with
/// no probe is taken to be in force at once.
pub fn add_probe<M>(
    app: &mut App,
    key: &'static str,
    module: &'static str,
    status: impl IntoSystem<(), SwitchStatus, M> + 'static,
) {
    assert!(SETTINGS.iter().any(|setting| setting.key == key), "there is no setting `{key}`");
    let status = app.register_system(status);
    app.world_mut().get_resource_or_init::<Probes>().0.push(Probe { key, module, status });
}

/// A probe that can't run, as before the first level, has nothing to say.
fn ask(world: &mut World) -> Vec<(Probe, SwitchStatus)> {
    let Probes(probes) = world.get_resource_or_init::<Probes>().clone();
    probes.into_iter().filter_map(|probe| Some((probe, world.run_system(probe.status).ok()?))).collect()
}

/// By key, with the systems' time added to each cost.
pub fn statuses(world: &mut World) -> Vec<(&'static str, SwitchStatus)> {
    let answers = ask(world).into_iter().map(|(Probe { key, module, .. }, status)| {
        let time = (!module.is_empty()).then(|| world.resource::<FrameLog>().time_under(module));
        let costs: Vec<_> = time
            .map(|time| format!("{} a frame", widgets::time(time)))
            .into_iter()
            .chain(status.cost)
            .collect();
        (key, SwitchStatus { cost: (!costs.is_empty()).then(|| costs.join(", ")), ..status })
    });
    answers.collect()
}

/// The keys of the switches whose work is under way.
pub fn busy(world: &mut World) -> Vec<&'static str> {
    ask(world)
        .into_iter()
        .filter(|(_, status)| status.in_force.is_none())
        .map(|(probe, _)| probe.key)
        .collect()
}

/// A setting that is not in force yet, as `KEY=VALUE`.
pub fn pending(world: &mut World) -> Option<String> {
    ask(world).into_iter().find_map(|(probe, status)| {
        let setting = SETTINGS.iter().find(|setting| setting.key == probe.key)?;
        let wanted = (setting.get)(world.resource::<Settings>());
        (status.in_force.as_ref() != Some(&wanted)).then(|| format!("{}={wanted}", probe.key))
    })
}
