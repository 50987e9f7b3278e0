//! Keeping a world in step with tokio's clock.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use locksim_world::World;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::builder::millis;
use crate::shell::Shell;

pub(crate) struct Follower {
    runtime: Handle,
    /// The instant that the world's clock has been brought to.
    caught_up: Mutex<Instant>,
    /// When the world's next timer is due.
    deadline: watch::Sender<Option<Instant>>,
}

impl Follower {
    /// A task sleeps until each of the world's timers, so that a paused clock stops there too.
    pub fn start(shell: Weak<Shell>) -> Arc<Self> {
        let (deadline, deadlines) = watch::channel(None);
        let follower = Arc::new(Self {
            runtime: Handle::current(),
            caught_up: Instant::now().into(),
            deadline,
        });
        follower.runtime.spawn(Self::run_timers(Arc::downgrade(&follower), shell, deadlines));
        follower
    }

    async fn run_timers(
        this: Weak<Self>,
        shell: Weak<Shell>,
        mut deadlines: watch::Receiver<Option<Instant>>,
    ) {
        loop {
            let deadline = *deadlines.borrow_and_update();
            let change = match deadline {
                Some(deadline) => timeout_at(deadline, deadlines.changed()).await,
                None => Ok(deadlines.changed().await),
            };
            let Some((this, shell)) = this.upgrade().zip(shell.upgrade()) else { return };
            if change.is_err() {
                this.run(&shell, |_| ());
            }
        }
    }

    /// The caller waits for the job, so a paused clock cannot run ahead while it is under way.
    pub fn run<T: Send + 'static>(
        &self,
        shell: &Shell,
        job: impl FnOnce(&mut World) -> T + Send + 'static,
    ) -> T {
        let _context = self.runtime.enter();
        let mut caught_up = self.caught_up.lock().unwrap_or_else(PoisonError::into_inner);
        let passed = millis(Instant::now() - *caught_up);
        *caught_up += Duration::from_millis(passed.unsigned_abs());
        let (result, wait) = shell.run(move |world| {
            world.run_until(world.now() + passed);
            let result = job(world);
            (result, world.cluster().next_deadline().map(|at| at - world.now()))
        });
        let deadline =
            wait.and_then(|wait| caught_up.checked_add(Duration::from_millis(wait.unsigned_abs())));
        self.deadline.send_if_modified(|known| std::mem::replace(known, deadline) != deadline);
        result
    }
}
