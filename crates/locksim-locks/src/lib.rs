//! The lock observer: a cluster's events in, a table of locks and findings out.
//!
//! It recognises lock operations by what commands and scripts do, keeps what each owner has reason
//! to believe, and compares that with what the nodes hold. It is incremental, so its verdicts do
//! not depend on what the history still keeps.

mod deadlock;
mod finding;
mod grants;
mod hints;
mod hold;
mod kinds;
mod ledger;
mod listeners;
mod lock;
mod losses;
mod names;
mod observer;
mod operation;
mod order;
mod outsiders;
mod quorum;
mod receipts;
mod releases;
mod report;
mod routing;
mod stories;
mod table;
mod trace;
mod trail;
mod waiting;

pub use finding::{Cause, Finding, FindingKind, Findings, Severity};
pub use hints::Fact;
pub use kinds::LockKind;
pub use listeners::WakeUp;
pub use names::Scope;
pub use observer::{Glimpse, Observer, Phase};
pub use report::{Holder, LockStats, LockStatus};
pub use trail::{Mark, Step};
