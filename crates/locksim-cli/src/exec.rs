//! `locksim exec`.

#![expect(clippy::disallowed_methods, reason = "faults are played in real time")]

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use locksim::{Action, Finding, FindingKind, Sim, Topology, Violation};
use locksim_chaos::{ClusterSettings, Deed, Scenario};
use locksim_world::Span;

use crate::log;
use crate::run::{check_output, story, write};

#[derive(clap::Args)]
pub struct Exec {
    /// A scenario file, for its cluster, faults and expectations; its actors are not run
    scenario: Option<PathBuf>,
    /// Write the timeline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

struct Plan {
    cluster: ClusterSettings,
    seed: u64,
    faults: Vec<(Duration, Action)>,
    expected: Vec<FindingKind>,
}

impl Exec {
    pub fn run(self) -> Result<ExitCode> {
        let plan = self.plan()?;
        self.html.iter().try_for_each(|html| check_output(html, self.scenario.as_slice()))?;
        let (sink, log) = log::channel();
        let sim = plan.builder().log(sink).start()?;
        let printer = log.print(sim.started_at());
        for (name, value) in &plan.cluster.config {
            sim.configure(name, value)?;
        }
        // The terminal interrupts the program too; locksim stays to verify what it did.
        ctrlc::set_handler(|| {})?;
        let (status, mut failures) = self.play(&sim, &plan)?;
        failures.extend((!status.success()).then(|| format!("the program failed: {status}")));
        let findings = sim.verdict();
        self.html.iter().try_for_each(|html| write(html, &sim.report()))?;
        drop(sim);
        _ = printer.join();

        failures.extend(plan.disappointments(&findings));
        let verdict = if failures.is_empty() {
            "PASS".to_owned()
        } else {
            format!("FAIL: {}", failures.join("; "))
        };
        let lines = findings.iter().map(|finding| story::wrap(&finding.to_string(), 2));
        _ = writeln!(
            std::io::stderr(),
            "{}",
            lines.chain([format!("locksim: {verdict}")]).join("\n")
        );
        Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn plan(&self) -> Result<Plan> {
        let Some(path) = &self.scenario else {
            let cluster = ClusterSettings::usual(Topology::Cluster);
            return Ok(Plan { cluster, seed: 0, faults: Vec::new(), expected: Vec::new() });
        };
        let (scenario, file) = (Scenario::load(path)?, path.display());
        ensure!(
            !scenario.draws_faults(),
            "{file}: exec draws no faults; give it a file that `locksim run` has shrunk"
        );
        let fault = |fault: locksim_chaos::Fault| match fault.deed {
            Deed::Act(action) => Ok((Duration::from_millis(fault.at.unsigned_abs()), action)),
            deed => bail!(
                "{file}: '{deed}' needs a simulated actor; for a real client, use CUT or BLACKHOLE"
            ),
        };
        let faults = scenario.faults.into_iter().map(fault).collect::<Result<_>>()?;
        Ok(Plan {
            cluster: scenario.cluster,
            seed: scenario.seeds.first,
            faults,
            expected: scenario.expected,
        })
    }

    /// Returns how the program ended, and which faults did not fire.
    fn play(&self, sim: &Sim, plan: &Plan) -> Result<(ExitStatus, Vec<String>)> {
        let mut misfires = Vec::new();
        let mut strike = |(at, action): &(Duration, Action), is_in_time: bool| {
            let cause = if is_in_time {
                sim.perform(action.clone()).err().map(|e| e.to_string())
            } else {
                None
            };
            let cause = cause
                .or((!is_in_time && !action.is_cure()).then(|| "the program had ended".to_owned()));
            let at = Span(at.as_millis() as i64);
            misfires.extend(
                cause.map(|cause| format!("the fault at {at}, {action}, never fired: {cause}")),
            );
        };
        let (opening, later) =
            plan.faults.split_at(plan.faults.partition_point(|(at, _)| at.is_zero()));
        opening.iter().for_each(|fault| strike(fault, true));
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).envs(environment(sim, &plan.cluster));
        let mut child =
            command.spawn().with_context(|| format!("cannot run {}", self.command[0].display()))?;
        let (started, (running, ended)) = (Instant::now(), mpsc::channel::<()>());
        let waiter = std::thread::spawn(move || (child.wait(), drop(running)).0);
        for fault in later {
            let outcome = ended.recv_timeout(fault.0.saturating_sub(started.elapsed()));
            strike(fault, outcome == Err(mpsc::RecvTimeoutError::Timeout));
        }
        Ok((waiter.join().expect("waiting does not panic")?, misfires))
    }
}

impl Plan {
    fn disappointments(&self, findings: &[Finding]) -> Vec<String> {
        let mut failures = Vec::new();
        if let Err(Violation { unexpected, missing }) =
            Violation::check(findings.to_vec(), self.expected.clone())
        {
            let kinds = unexpected.iter().map(|finding| finding.kind).sorted().dedup();
            failures.extend(kinds.map(|kind| format!("VERIFY found {kind}")));
            failures.extend(
                missing.iter().map(|kind| format!("expected {kind}, which did not happen")),
            );
        }
        let has_unfired_rule =
            findings.iter().any(|finding| finding.kind == FindingKind::UnfiredRule);
        let plans_rule = self.faults.iter().any(|(_, action)| matches!(action, Action::On(_)));
        failures.extend((has_unfired_rule && plans_rule).then(|| "a rule never fired".to_owned()));
        failures
    }

    fn builder(&self) -> locksim::Builder {
        let cluster = &self.cluster;
        let builder = Sim::builder()
            .topology(cluster.layout.topology)
            .masters(cluster.layout.masters())
            .replicas(cluster.layout.replicas())
            .port(cluster.port)
            .control_port(cluster.control_port)
            .bind(cluster.bind)
            .password(cluster.password.clone().unwrap_or_default())
            .clock(cluster.clock)
            .seed(self.seed)
            .node_timeout(Duration::from_millis(cluster.node_timeout.unsigned_abs()));
        let builder = cluster.scopes.iter().cloned().fold(builder, locksim::Builder::observe);
        cluster.announce.iter().fold(builder, locksim::Builder::announce)
    }
}

fn environment(sim: &Sim, cluster: &ClusterSettings) -> [(&'static str, String); 7] {
    let addrs = sim.addrs();
    let (nodes, sentinels) =
        addrs.split_at(cluster.layout.masters() * (1 + cluster.layout.replicas()));
    [
        ("LOCKSIM_TOPOLOGY", cluster.layout.topology.to_string()),
        ("LOCKSIM_NODES", nodes.iter().join(",")),
        ("LOCKSIM_SENTINELS", sentinels.iter().join(",")),
        ("LOCKSIM_URL", format!("redis://{}", nodes[0])),
        ("LOCKSIM_CONTROL", sim.control_addr().to_string()),
        ("LOCKSIM_CONTROL_PORT", sim.control_addr().port().to_string()),
        ("LOCKSIM_PASSWORD", cluster.password.clone().unwrap_or_default()),
    ]
}
