//! Generated sequences, side by side with real Redis.

use locksim_conformance::{Layout, Protocol, generated};

fn compare(cluster: bool, protocol: Protocol, seed: u64, sequences: u32) {
    let layout = Layout { cluster, ..Layout::default() };
    if let Err(difference) = generated::compare(&layout, protocol, seed, sequences) {
        panic!("{difference}");
    }
}

#[test]
#[ignore = "needs redis-server 8.8"]
fn ten_thousand_sequences_agree_under_resp2() {
    compare(false, Protocol::Resp2, 1, 10_000);
}

#[test]
#[ignore = "needs redis-server 8.8"]
fn ten_thousand_sequences_agree_under_resp3() {
    compare(false, Protocol::Resp3, 2, 10_000);
}

#[test]
#[ignore = "needs redis-server 8.8"]
fn a_thousand_sequences_agree_in_a_cluster() {
    compare(true, Protocol::Resp3, 3, 1_000);
}

#[test]
fn a_replica_holds_what_its_master_does_after_any_sequence() {
    if let Err(difference) = generated::compare_with_replica(4, 1_000) {
        panic!("{difference}");
    }
}
