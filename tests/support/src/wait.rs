//! Waiting on conditions.

use std::time::{Duration, Instant};

/// How long a reply or a condition may take. It is generous, as only a failing test spends it.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// Polls until `condition` holds. Panics after [`PATIENCE`], naming `what` did not happen.
#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    wait_until_within(PATIENCE, what, condition);
}

/// [`wait_until`] with a deadline of the caller's choosing.
#[track_caller]
pub fn wait_until_within(limit: Duration, what: &str, condition: impl FnMut() -> bool) {
    assert!(holds_within(limit, condition), "waited {limit:?} in vain until {what}");
}

/// Polls `condition`, and tells whether it came to hold in time.
#[expect(clippy::disallowed_methods, reason = "polls real sockets and processes")]
pub fn holds_within(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > limit {
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}
