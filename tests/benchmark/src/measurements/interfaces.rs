//! Queries, reports and files through each interface, on a usual input and one ten times its size.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use locksim::{Sim, Since};
use locksim_test_support::Client;

use crate::Options;
use crate::load::hold_locks;
use crate::median::{medians, millis};
use crate::server::{Layout, Locksim, Server};
use crate::table::Table;

const SIZES: [usize; 2] = [3000, 30_000];

type Timings = Vec<(String, f64)>;

pub fn measure(options: &Options) -> Result<Table> {
    let mut table =
        Table::new("Interfaces", &["Work, in ms", "3,000 locks", "30,000 locks", "Growth"]);
    let [usual, large] = SIZES.map(|locks| {
        let all =
            [over_sockets(options, locks)?, in_process(options, locks)?, files(options, locks)?];
        anyhow::Ok(all.concat())
    });
    for ((name, usual), (_, large)) in usual?.into_iter().zip(large?) {
        table.row(
            &name,
            &[format!("{usual:.2}"), format!("{large:.2}"), format!("{:.1}x", large / usual)],
        );
    }
    Ok(table)
}

fn time<T>(
    options: &Options,
    name: &str,
    mut work: impl FnMut() -> Result<T>,
) -> Result<(String, f64)> {
    Ok((name.to_owned(), medians(options.rounds, || Ok([millis(&mut work)?]))?[0]))
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

fn over_sockets(options: &Options, locks: usize) -> Result<Timings> {
    let sim = Locksim::start_with(&options.locksim, Layout::SixNodes, &["--dashboard", "0"])?;
    hold_locks(&sim.addrs(), locks)?;
    let (mut control, mut timings) = (Client::connect(sim.control_addr()), Vec::new());
    for action in [
        "ADVANCE 1s",
        "AWAIT held {a}lock:7",
        "FAILOVER master:a",
        "VERIFY",
        "LOCKS",
        "STATS",
        "HISTORY",
        "REPORT",
    ] {
        let verb = action.split(' ').next().unwrap_or_default();
        timings.push(time(options, &format!("RESP: `{verb}`"), || {
            ensure!(!control.query(&format!("SIM {action}")).is_error(), "{action} was refused");
            Ok(())
        })?);
    }
    for action in ["now", "locks", "history"] {
        let mut ctl = Command::new(&options.locksim);
        ctl.args(["ctl", "--port", &sim.control_addr().port().to_string(), action]);
        timings.push(time(options, &format!("`ctl {action}`"), || run(&mut ctl))?);
    }
    timings.push(time(options, "Dashboard: one refresh", || refresh(sim.dashboard_addr()?))?);
    Ok(timings)
}

fn refresh(dashboard: SocketAddr) -> Result<()> {
    let headers = "Host: localhost\r\nContent-Type: application/json\r\nContent-Length: 2";
    let (mut stream, mut answer) = (TcpStream::connect(dashboard)?, Vec::new());
    stream.write_all(format!("POST /state HTTP/1.0\r\n{headers}\r\n\r\n{{}}").as_bytes())?;
    stream.read_to_end(&mut answer)?;
    ensure!(answer.starts_with(b"HTTP/1.0 200"), "the dashboard refused");
    Ok(())
}

fn in_process(options: &Options, locks: usize) -> Result<Timings> {
    let sim = Sim::start()?;
    hold_locks(&sim.addrs(), locks)?;
    Ok(vec![
        time(options, "Rust: `verify`", || Ok(sim.verify()?))?,
        time(options, "Rust: `locks`", || Ok(sim.locks()))?,
        time(options, "Rust: `history`", || Ok(sim.history(Since::START)))?,
    ])
}

fn files(options: &Options, locks: usize) -> Result<Timings> {
    let folder = tempfile::tempdir()?;
    let (scenario, data) = (folder.path().join("rounds.toml"), folder.path().join("data"));
    std::fs::write(
        &scenario,
        format!(
            "actors.a = {{ copies = 10, repeat = {}, steps = ['lock k', 'work 10ms', 'unlock k'] }}",
            locks / 10
        ),
    )?;
    let play =
        |flags: &[&Path]| run(Command::new(&options.locksim).arg("run").arg(&scenario).args(flags));
    let start = || {
        Locksim::start_with(
            &options.locksim,
            Layout::SixNodes,
            &["--data", &data.to_string_lossy()],
        )
    };
    let sim = start()?;
    hold_locks(&sim.addrs(), locks)?;
    let mut client = Client::connect(sim.addrs()[0]);
    let save = time(options, "`SAVE`", || {
        ensure!(client.run("SAVE") == "+OK", "SAVE was refused");
        Ok(())
    })?;
    drop(sim);
    Ok(vec![
        save,
        time(options, "`serve --data`, until ready", start)?,
        time(options, "`run`, one lock taken that often", || play(&[]))?,
        time(options, "`run --html`", || {
            play(&["--html".as_ref(), &folder.path().join("page.html")])
        })?,
    ])
}
