//! The codec against the `redis-protocol` crate and the standard library.

mod numbers;
mod replies;
mod requests;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}
