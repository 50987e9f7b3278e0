//! The recorded answers, which need no Redis.

use std::thread;

use locksim_conformance::Server;
use locksim_conformance::transcript::{self, Transcript};

#[test]
fn every_transcript_replays() {
    let transcripts = transcript::load(&[]).unwrap();
    assert!(!transcripts.is_empty());
    // Side by side, as some of them spend their time waiting for a timeout.
    let mismatches: Vec<String> = thread::scope(|scope| {
        let start =
            |transcript| scope.spawn(move || Transcript::check(transcript, Server::Locksim));
        let runs: Vec<_> = transcripts.iter().map(start).collect();
        runs.into_iter().flat_map(|run| run.join().unwrap()).collect()
    });
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
