//! The thread that connects a world to sockets and to real time.

mod event_loop;
mod mailbox;
mod peers;
mod port;

use std::io;
use std::sync::mpsc;
use std::thread::JoinHandle;

use event_loop::{EventLoop, WAKER};
use locksim_world::{Entry, STACK_BYTES, World};
pub(crate) use mailbox::Mailboxes;
use mio::{Poll, Waker};
pub(crate) use port::Port;

pub(crate) type Log = Box<dyn FnMut(Entry) + Send>;
/// Runs on the world, and returns what to do once its output has left.
type Job = Box<dyn FnOnce(&mut World) -> Box<dyn FnOnce()> + Send>;

pub(crate) struct Shell {
    /// `None` asks the thread to end.
    jobs: mpsc::Sender<Option<Job>>,
    waker: Waker,
    pub mailboxes: Mailboxes,
    thread: Option<JoinHandle<()>>,
}

impl Shell {
    /// The world is built on its thread, because a Lua state cannot leave the one that made it.
    /// If `build` gives none, nothing is served.
    pub fn spawn(
        mut ports: Vec<Port>,
        log: Log,
        start: i64,
        build: impl FnOnce() -> Option<World> + Send + 'static,
    ) -> io::Result<Self> {
        let poll = Poll::new()?;
        let waker = Waker::new(poll.registry(), WAKER)?;
        for (index, port) in ports.iter_mut().enumerate() {
            port.watch(poll.registry(), mio::Token(index))?;
        }
        let (jobs, inbox) = mpsc::channel();
        let thread = std::thread::Builder::new().name("locksim".to_owned()).stack_size(STACK_BYTES);
        let started = event_loop::instant_of(start);
        let mailboxes = Mailboxes::default();
        let peers = peers::Peers::new(mailboxes.clone());
        let thread = thread.spawn(move || {
            if let Some(world) = build() {
                EventLoop::new(world, poll, ports, peers, log, started).run(&inbox);
            }
        })?;
        Ok(Self { jobs, waker, mailboxes, thread: Some(thread) })
    }

    pub fn run<T: Send + 'static>(&self, job: impl FnOnce(&mut World) -> T + Send + 'static) -> T {
        let (sender, receiver) = mpsc::sync_channel(1);
        self.send(Some(Box::new(move |world| {
            let result = world.contain("answered a call", job);
            Box::new(move || _ = sender.send(result))
        })));
        let result =
            receiver.recv().expect("the locksim thread has failed; its panic is printed above");
        result.unwrap_or_else(|error| panic!("{error}"))
    }

    /// If the thread has ended, the job is dropped, which its sender notices.
    fn send(&self, job: Option<Job>) {
        _ = self.jobs.send(job);
        _ = self.waker.wake();
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.send(None);
        _ = self.thread.take().map(JoinHandle::join);
        self.mailboxes.close_all();
    }
}
