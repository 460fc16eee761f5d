//! One thread does the disk's work in the order it was asked for, so that no frame waits for it.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};

use bevy::prelude::*;
use bevy::window::ExitSystems;

pub fn plugin(app: &mut App) {
    app.init_resource::<Disk>()
        .configure_sets(Last, SaveSystems.after(ExitSystems))
        .add_systems(Last, (follow_up, finish.run_if(on_message::<AppExit>)).chain().after(SaveSystems));
}

/// Work that is asked for here, or earlier in a frame, is done before the game quits.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SaveSystems;

type Work = Box<dyn FnOnce() -> Sequel + Send>;
type Sequel = Box<dyn FnOnce(&mut World) + Send>;

#[derive(Resource)]
pub struct Disk {
    work: Sender<Work>,
    sequels: Mutex<Receiver<Sequel>>,
}

impl Default for Disk {
    fn default() -> Self {
        let ((work, queue), (done, sequels)) = (mpsc::channel::<Work>(), mpsc::channel());
        std::thread::spawn(move || queue.into_iter().for_each(|work| _ = done.send(work())));
        Self { work, sequels: sequels.into() }
    }
}

impl Disk {
    /// `then` gets the result at the end of a frame.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut World, T) + Send + 'static,
    ) {
        let work = move || -> Sequel {
            let result = work();
            Box::new(move |world| then(world, result))
        };
        self.work.send(Box::new(work)).expect("the disk's thread has not panicked");
    }
}

fn follow_up(world: &mut World) {
    let sequels: Vec<_> = world.resource::<Disk>().sequels.lock().unwrap().try_iter().collect();
    sequels.into_iter().for_each(|sequel| sequel(world));
}

/// Waits for all that has been asked for so far.
pub fn finish(world: &mut World) {
    let (reached, end) = mpsc::channel();
    world.resource::<Disk>().run(move || _ = reached.send(()), |_, ()| {});
    _ = end.recv();
    follow_up(world);
}
