//! locksim answers as real Redis does.

mod cluster_tools;
mod command_table;
mod generated;
mod manual;
mod replay;
mod settings;

use locksim::{Sim, Topology};
use locksim_test_support::{Client, Frame};

/// One node, and a connection to it.
fn standalone() -> (Sim, Client) {
    let sim = Sim::builder().topology(Topology::Standalone).start().unwrap();
    let client = Client::connect(sim.addrs()[0]);
    (sim, client)
}

/// The strings in the reply to a command.
fn list(client: &mut Client, command: &str) -> Vec<String> {
    client.query(command).items().iter().map(Frame::text).collect()
}
