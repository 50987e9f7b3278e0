//! The log on standard error.

use std::io::Write;
use std::sync::mpsc;
use std::thread::JoinHandle;

use locksim::Entry;
use locksim_world::Span;

/// Lines kept for a reader that is slow, or that never reads its end of the pipe.
const QUEUED_LINES: usize = 4096;

pub struct Log(mpsc::Receiver<(Entry, usize)>);

/// A sink for [`locksim::Builder::log`] that never blocks the server, and its other end.
pub fn channel() -> (impl FnMut(Entry) + Send, Log) {
    let (sender, receiver) = mpsc::sync_channel(QUEUED_LINES);
    let mut skipped = 0;
    let sink = move |entry| {
        skipped = if sender.try_send((entry, skipped)).is_ok() { 0 } else { skipped + 1 };
    };
    (sink, Log(receiver))
}

impl Log {
    /// Prints each event with its virtual time since `start`, until the server ends.
    pub fn print(self, start: i64) -> JoinHandle<()> {
        std::thread::spawn(move || {
            for (Entry { at_ms, kind, text, .. }, skipped) in self.0 {
                let gap = format!("({skipped} lines were skipped; HISTORY has them)\n");
                let gap = if skipped > 0 { gap.as_str() } else { "" };
                let line = format!("{gap}{:>10}  {kind:<11} {text}\n", Span(at_ms - start));
                _ = std::io::stderr().write_all(line.as_bytes());
            }
        })
    }
}
