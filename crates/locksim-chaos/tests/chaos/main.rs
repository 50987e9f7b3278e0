//! Scenarios, sweeps and shrinking, through the library.

mod bad_files;
mod ground_truth;
mod runs;
mod searches;

use std::path::{Path, PathBuf};

use locksim_chaos::{Run, Scenario};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)
}

fn parse(text: &str) -> Scenario {
    Scenario::parse(text, Path::new("test.toml")).unwrap()
}

fn errors(run: &Run) -> Vec<String> {
    run.findings.iter().filter(|finding| finding.is_error()).map(|f| f.kind.to_string()).collect()
}

/// How many seeds a wide test runs. `LOCKSIM_SEEDS` asks for a deeper search.
fn breadth(usual: u64) -> u64 {
    std::env::var("LOCKSIM_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// Correct programs for each client and topology, to which a `[chaos]` table is added.
const CORRECT: [&str; 6] = [
    r#"actors.w = { copies = 3, steps = ["lock k", "work 20s", "unlock k"] }"#,
    r#"actors.a = { copies = 2, repeat = 3, steps = ["lock x", "try-lock y wait 2s lease 9s", "lock x", "work 1s", "unlock x", "write r", "unlock y", "unlock x"] }
       actors.b = { repeat = 3, steps = ["lock y fenced", "work 3s", "write r fenced", "unlock y"] }"#,
    r#"cluster.topology = "sentinel"
       actors.f = { lock = "fair", copies = 2, repeat = 2, steps = ["lock k", "work 7s", "unlock k"] }
       actors.t = { lock = "fair", steps = ["try-lock k wait 3s", "work 1s", "unlock k"] }"#,
    r#"cluster = { topology = "standalone", replicas = 1 }
       actors.r = { lock = "read", copies = 2, repeat = 2, steps = ["lock k", "work 11s", "unlock k"] }
       actors.w = { lock = "write", steps = ["work 1s", "lock k", "lock k read", "work 11s", "unlock k", "unlock k"] }"#,
    r#"actors.s = { client = "setnx", copies = 2, repeat = 2, steps = ["lock k lease 5s", "work 1s", "unlock k"] }"#,
    r#"actors.r = { client = "redlock", copies = 3, steps = ["lock k lease 3s", "work 500ms", "unlock k"] }"#,
];
