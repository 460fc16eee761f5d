//! The DebugWindow: F3 opens a column of panels.

use bevy::ecs::system::SystemId;
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_egui::{EguiContext, EguiPrimaryContextPass, PrimaryEguiContext, egui};

/// In points. It leaves the middle of a 1280×720 window clear.
const WIDTH: f32 = 350.0;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<DebugWindow>()
        .add_systems(Update, toggle.run_if(input_just_pressed(KeyCode::F3)))
        .add_systems(EguiPrimaryContextPass, show.run_if(DebugWindow::is_open));
}

#[derive(Resource, Default)]
pub struct DebugWindow {
    pub open: bool,
    panels: Vec<(&'static str, SystemId<InMut<'static, egui::Ui>>)>,
}

impl DebugWindow {
    /// Adds a panel below the others. Its system runs only while the panel is showing.
    pub fn add_panel<M>(
        app: &mut App,
        title: &'static str,
        panel: impl IntoSystem<InMut<'static, egui::Ui>, (), M> + 'static,
    ) {
        let panel = app.register_system(panel);
        app.world_mut().resource_mut::<Self>().panels.push((title, panel));
    }

    /// A run condition.
    pub fn is_open(window: Res<Self>) -> bool {
        window.open
    }
}

fn toggle(mut window: ResMut<DebugWindow>) {
    window.open = !window.open;
}

fn show(world: &mut World, contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>) -> Result {
    let context = contexts.single_mut(world)?.get_mut().clone();
    let screen = context.content_rect();
    let panels = world.resource::<DebugWindow>().panels.clone();
    let mut open = true;
    let mut result = Ok(());
    egui::Window::new("DebugWindow")
        .open(&mut open)
        .order(egui::Order::Foreground)
        .default_pos(screen.right_top() + egui::vec2(-WIDTH - 24.0, 8.0))
        .default_size([WIDTH, screen.height() - 64.0])
        .show(&context, |ui| {
            egui::ScrollArea::vertical().auto_shrink([false, true]).show(ui, |ui| {
                for (title, panel) in panels {
                    egui::CollapsingHeader::new(egui::RichText::new(title).strong())
                        .default_open(true)
                        .show_unindented(ui, |ui| {
                            if let Err(error) = world.run_system_with(panel, ui) {
                                result = Err(error.to_string().into());
                            }
                        });
                }
            });
        });
    world.resource_mut::<DebugWindow>().open = open;
    result
}
