//! What takes a real cluster real time.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use locksim_test_support::Client;

use crate::Options;
use crate::load::hold_locks;
use crate::median::{medians, millis};
use crate::server::{Layout, Locksim, Server};
use crate::table::Table;

const SEEDS: u32 = 10_000;

pub fn measure(options: &Options) -> Result<Table> {
    let mut table = Table::new("Virtual time", &["Work", "Figure"]);
    let start = || Locksim::start_with(&options.locksim, Layout::SixNodes, &["--clock", "manual"]);
    let [failover, year, expiry, seeds] = medians(options.rounds, || {
        let (failing, idle, full) = (start()?, start()?, start()?);
        let failover = act(&failing, &["KILL n1", "ADVANCE 17s"])?;
        ensure!(
            Client::connect(failing.addrs()[3]).run("ROLE").contains("master"),
            "n4 was not promoted"
        );
        let year = act(&idle, &["ADVANCE 1y"])?;
        hold_locks(&full.addrs(), 1_000_000)?;
        let expiry = act(&full, &["ADVANCE 2h"])?;
        ensure!(Client::connect(full.addrs()[0]).run("DBSIZE") == "0", "the keys did not expire");
        Ok([failover, year, expiry, seeds_per_second(&options.locksim)?])
    })?;
    table.row("Crash, detection and promotion at the 15 s timeout", &[format!("{failover:.2} ms")]);
    table.row("`ADVANCE` of an idle cluster by a year", &[format!("{year:.2} ms")]);
    table.row(
        "`ADVANCE` past a million expiring locks, replicas included",
        &[format!("{expiry:.0} ms")],
    );
    table.row(
        "Three actors for 60 virtual seconds with faults, on one core",
        &[format!("{seeds:.0} seeds/s")],
    );
    Ok(table)
}

fn act(sim: &Locksim, actions: &[&str]) -> Result<f64> {
    let mut control = Client::connect(sim.control_addr());
    control.run("PING");
    millis(|| {
        for action in actions {
            let reply = control.run(&format!("SIM {action}"));
            ensure!(reply == "+OK", "{action} answered {reply}");
        }
        Ok(())
    })
}

/// The whole command, so start-up and the shrinking of what it finds count too.
fn seeds_per_second(binary: &Path) -> Result<f64> {
    let scenario =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/searches/three-actors.toml");
    let (folder, mut command) = (tempfile::tempdir()?, Command::new(binary));
    command
        .arg("run")
        .arg(scenario)
        .args(["--threads", "1", "--json", "--seeds", &format!("0..{SEEDS}"), "--out"])
        .arg(folder.path());
    let elapsed = millis(|| {
        let outcome: serde_json::Value = serde_json::from_slice(&command.output()?.stdout)?;
        ensure!(outcome["runs"] == SEEDS, "the sweep did not run");
        Ok(())
    })?;
    Ok(f64::from(SEEDS) / elapsed * 1000.0)
}
