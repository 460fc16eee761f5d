//! The DebugWindow: F3 opens tabs of panels at the right of the screen.

use bevy::ecs::system::SystemId;
use bevy::input::InputSystems;
use bevy::input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll};
use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Align2, Color32, Layout, RichText, Ui, vec2};
use bevy_egui::input::EguiWantsInput;
use bevy_egui::{EguiContext, EguiPrimaryContextPass, PrimaryEguiContext};

use crate::widgets::{self, BACKGROUND};
use crate::{Comparison, FrameLog, percentile};

/// The share of the screen's width that it takes, which leaves the middle clear, and the limits in points.
const SHARE: f32 = 0.35;
const WIDTHS: [f32; 2] = [400.0, 680.0];

/// In points, outside the window and inside.
const GAP: f32 = 6.0;
const MARGIN: i8 = 10;

const TABS_IN_A_ROW: usize = 4;

/// The frames that the title's figures describe.
const TITLE_FRAMES: usize = 30;

type Panel = SystemId<InMut<'static, Ui>>;

pub(crate) fn plugin(app: &mut App) {
    let banner = app.register_system(crate::panels::strip);
    app.insert_resource(DebugWindow {
        open: false,
        wide: false,
        locked: false,
        tabs: Vec::new(),
        chosen: "",
        banner,
    })
    .add_systems(PreUpdate, take_input.after(InputSystems))
    .add_systems(EguiPrimaryContextPass, show_debug_window.run_if(DebugWindow::is_open));
}

#[derive(Resource)]
pub struct DebugWindow {
    pub open: bool,
    /// Takes the screen's whole width.
    pub wide: bool,
    /// Keeps to the present tab until the comparison ends.
    locked: bool,
    tabs: Vec<(&'static str, Vec<Panel>)>,
    chosen: &'static str,
    /// Shown above every tab but the first.
    banner: Panel,
}

impl DebugWindow {
    /// Adds a panel to a tab, below those it has. The system runs only while that tab is showing.
    pub fn add_panel<M>(
        app: &mut App,
        tab: &'static str,
        panel: impl IntoSystem<InMut<'static, Ui>, (), M> + 'static,
    ) {
        let panel = app.register_system(panel);
        let window = app.world_mut().resource_mut::<Self>().into_inner();
        match window.tabs.iter_mut().find(|(title, _)| *title == tab) {
            Some((_, panels)) => panels.push(panel),
            None => window.tabs.push((tab, vec![panel])),
        }
        if window.chosen.is_empty() {
            window.chosen = tab;
        }
    }

    /// Puts these tabs first, in this order.
    pub fn order_tabs(&mut self, order: &[&str]) {
        self.tabs.sort_by_key(|(tab, _)| order.iter().position(|first| first == tab).unwrap_or(order.len()));
    }

    pub fn tabs(&self) -> impl Iterator<Item = &'static str> {
        self.tabs.iter().map(|&(tab, _)| tab)
    }

    pub fn go_to(&mut self, tab: &'static str) {
        (self.open, self.chosen) = (true, tab);
    }

    /// Call it on starting a comparison from a panel. The window then stays as it is for both sides, and closing
    /// it or pressing Escape cancels the comparison.
    pub fn lock(&mut self) {
        self.locked = true;
    }

    /// A run condition.
    pub fn is_open(window: Res<Self>) -> bool {
        window.open
    }

    /// Makes a run condition.
    pub fn shows(tab: &'static str) -> impl Fn(Res<Self>) -> bool + Clone {
        move |window| window.open && window.chosen == tab
    }
}

/// Handles F3, and hides from the app whatever else is meant for the window.
fn take_input(
    mut window: ResMut<DebugWindow>,
    mut comparison: ResMut<Comparison>,
    wants: Res<EguiWantsInput>,
    mut keys: ResMut<ButtonInput<KeyCode>>,
    mut buttons: ResMut<ButtonInput<MouseButton>>,
    mut motion: ResMut<AccumulatedMouseMotion>,
    mut scroll: ResMut<AccumulatedMouseScroll>,
) {
    window.open ^= keys.just_pressed(KeyCode::F3);
    window.locked &= comparison.is_running();
    if window.locked && (!window.open || keys.just_pressed(KeyCode::Escape)) {
        comparison.cancel();
    }
    if window.locked || window.open && wants.wants_keyboard_input() {
        keys.reset_all();
    }
    if window.locked || window.open && (wants.wants_pointer_input() || wants.is_using_pointer()) {
        buttons.reset_all();
        (motion.delta, scroll.delta) = default();
    }
}

fn show_debug_window(
    world: &mut World,
    contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>,
) -> Result {
    let context = contexts.single_mut(world)?.get_mut().clone();
    let room = context.content_rect().size() - egui::Vec2::splat(2.0 * (GAP + f32::from(MARGIN)));
    let narrow = (SHARE * room.x).clamp(WIDTHS[0], WIDTHS[1]);
    let width = if world.resource::<DebugWindow>().wide { room.x } else { narrow.min(room.x) }.max(1.0);
    let area = egui::Area::new("DebugWindow".into()).order(egui::Order::Foreground).fade_in(false);
    let frame = egui::Frame::new().inner_margin(MARGIN);
    let shown = area.anchor(Align2::RIGHT_TOP, [-GAP, GAP]).show(&context, |ui| {
        widgets::apply_style(ui);
        let contents = |ui: &mut Ui| {
            ui.set_width(width);
            ui.set_max_height(room.y.max(1.0));
            contents(ui, world)
        };
        frame.fill(BACKGROUND).show(ui, contents).inner
    });
    shown.inner
}

fn contents(ui: &mut Ui, world: &mut World) -> Result {
    world.resource_scope(|world, mut window: Mut<DebugWindow>| {
        title(ui, &mut window, world.resource());
        ui.add_enabled_ui(!window.locked, |ui| tabs(ui, &mut window));
    });
    let window = world.resource::<DebugWindow>();
    let Some(at) = window.tabs().position(|tab| tab == window.chosen) else { return Ok(()) };
    let ((tab, panels), banner) =
        (window.tabs[at].clone(), (at > 0 && !window.locked).then_some(window.banner));
    let mut run = |panel, ui: &mut Ui| world.run_system_with(panel, ui).map_err(|error| error.to_string());
    banner.map(|banner| run(banner, ui)).transpose()?;
    let scroll = egui::ScrollArea::vertical().id_salt(tab).auto_shrink([false, true]);
    Ok(scroll.show(ui, |ui| panels.into_iter().try_for_each(|panel| run(panel, ui))).inner?)
}

fn title(ui: &mut Ui, window: &mut DebugWindow, log: &FrameLog) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("DebugWindow").size(15.0).color(Color32::WHITE));
        let typical = percentile(log.frames().iter().rev().take(TITLE_FRAMES).map(|frame| frame.total), 50);
        ui.monospace(format!("{:4.0} fps  {}", 1e3 / typical.max(0.1), widgets::milliseconds(typical)));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            window.open &= !ui.button("Close (F3)").clicked();
            window.wide ^=
                ui.add_enabled(!window.locked, egui::Button::new("Wide").selected(window.wide)).clicked();
        });
    });
}

fn tabs(ui: &mut Ui, window: &mut DebugWindow) {
    ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
    let across = if window.wide { window.tabs.len() } else { TABS_IN_A_ROW };
    let size = vec2(((ui.available_width() + 2.0) / across as f32 - 2.0).floor().max(1.0), 22.0);
    for row in window.tabs.chunks(across) {
        ui.horizontal(|ui| {
            for &(tab, _) in row {
                if ui.add_sized(size, egui::Button::new(tab).selected(tab == window.chosen)).clicked() {
                    window.chosen = tab;
                }
            }
        });
    }
    ui.add_space(2.0);
}
