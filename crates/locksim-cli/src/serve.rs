//! `locksim serve`.

use std::io::Write;
use std::process::ExitCode;
use std::sync::mpsc;

use anyhow::Result;
use locksim::{NodeStatus, Sim, Topology};
use serde::Serialize;

use crate::deployment::Deployment;
use crate::{log, tables};

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    deployment: Deployment,
    /// Print one line of JSON once every port accepts
    #[arg(long)]
    json: bool,
    /// End when standard input closes, as it does when the parent process dies
    #[arg(long)]
    exit_with_stdin: bool,
}

#[derive(Serialize)]
struct Ready {
    topology: Topology,
    seed: u64,
    control: String,
    nodes: Vec<NodeStatus>,
}

impl Serve {
    pub fn run(self) -> Result<ExitCode> {
        let (stop, stopped) = mpsc::channel();
        if self.exit_with_stdin {
            let stop = stop.clone();
            std::thread::spawn(move || {
                _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
                _ = stop.send(());
            });
        }
        ctrlc::set_handler(move || _ = stop.send(()))?;
        let (sink, log) = log::channel();
        let sim = self.deployment.builder().log(sink).start()?;
        log.print(sim.started_at());
        writeln!(std::io::stdout(), "{}", self.greeting(&sim)?)?;
        stopped.recv()?;
        Ok(ExitCode::SUCCESS)
    }

    fn greeting(&self, sim: &Sim) -> Result<String> {
        let Deployment { topology, seed, .. } = self.deployment;
        let (control, nodes) = (sim.control_addr().to_string(), sim.nodes());
        if self.json {
            return Ok(serde_json::to_string(&Ready { topology, seed, control, nodes })?);
        }
        let table = tables::render(&serde_json::to_value(nodes)?, tables::NODES);
        Ok(format!("locksim is serving a {topology} topology; control is on {control}\n{table}"))
    }
}
