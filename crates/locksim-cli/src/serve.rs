//! `locksim serve`.

use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, mpsc};

use anyhow::Result;
use locksim::{Builder, NodeStatus, Sim, Topology};
use serde::Serialize;

use crate::dashboard::Dashboard;
use crate::deployment::Deployment;
use crate::{log, tables};

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    deployment: Deployment,
    /// Serve a live page on this port; 0 picks a free one
    #[arg(long, value_name = "PORT")]
    dashboard: Option<u16>,
    /// Keep data in this file across restarts
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    dashboard: Option<SocketAddr>,
}

impl Serve {
    pub fn run(self) -> Result<ExitCode> {
        // The usual 256 or 1,024 is far below `maxclients`. If that must stay, further clients wait.
        _ = rlimit::increase_nofile_limit(u64::MAX);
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
        let builder = self.data.iter().fold(self.deployment.builder(), Builder::data);
        let sim = Arc::new(builder.log(sink).start()?);
        let dashboard = self.dashboard.map(|port| self.start_dashboard(&sim, port)).transpose()?;
        log.print(sim.started_at());
        writeln!(std::io::stdout(), "{}", self.greeting(&sim, dashboard)?)?;
        stopped.recv()?;
        // Dropping saves too, with no client in between, but cannot set the exit status.
        sim.save()?;
        Ok(ExitCode::SUCCESS)
    }

    fn start_dashboard(&self, sim: &Arc<Sim>, port: u16) -> Result<SocketAddr> {
        let Deployment { bind, password, announce, .. } = &self.deployment;
        let password = password.clone().filter(|text| !text.is_empty());
        Dashboard { sim: Arc::downgrade(sim), password, host: announce.clone() }
            .start((*bind, port).into())
    }

    fn greeting(&self, sim: &Sim, dashboard: Option<SocketAddr>) -> Result<String> {
        let Deployment { topology, seed, .. } = self.deployment;
        let (control, nodes) = (sim.control_addr().to_string(), sim.nodes());
        if self.json {
            return Ok(serde_json::to_string(&Ready {
                topology,
                seed,
                control,
                nodes,
                dashboard,
            })?);
        }
        let table = tables::render(&serde_json::to_value(nodes)?, tables::NODES);
        let page = dashboard.map(|addr| format!("\nThe dashboard is at http://{addr}/"));
        let (ports, page) = (format!("control is on {control}\n{table}"), page.unwrap_or_default());
        Ok(format!("locksim is serving a {topology} topology; {ports}{page}"))
    }
}
