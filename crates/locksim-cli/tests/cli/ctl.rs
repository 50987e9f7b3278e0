//! `locksim ctl`.

use locksim_test_support::Client;
use serde_json::Value;

use crate::process::{Server, assert_refused, locksim, output_of, squeezed};

#[test]
fn an_action_prints_its_answer() {
    let server = Server::start("--clock manual");
    let now = || output_of(&mut server.ctl("now")).trim().parse::<i64>().unwrap();
    let start = now();

    assert_eq!(output_of(&mut server.ctl("advance 30s")), "OK\n");
    assert_eq!(output_of(&mut server.ctl("skew n1 -5s")), "OK\n");

    assert_eq!(now() - start, 30_000);
}

#[test]
fn a_key_with_blanks_and_quotes_arrives_whole() {
    let server = Server::start("");
    output_of(server.ctl("kill").arg("master:it's a \"{c}\""));
    assert!(Client::try_connect(server.addrs()[1]).is_err());
}

#[test]
fn nodes_are_a_table_or_json() {
    let server = Server::start("");
    output_of(&mut server.ctl("failover n1"));

    let table: Vec<String> = output_of(&mut server.ctl("nodes")).lines().map(squeezed).collect();
    assert_eq!(table[0], "NAME ADDR ROLE MASTER STATE LINKED KEYS SLOTS");
    assert_eq!(table[1], format!("n1 {} replica n4 running true 0 -", server.addrs()[0]));
    assert_eq!(table[4], format!("n4 {} master - running - 0 0-5460", server.addrs()[3]));
    for arguments in ["--json nodes", "nodes --json"] {
        let nodes: Value = serde_json::from_str(&output_of(&mut server.ctl(arguments))).unwrap();
        assert_eq!(nodes[3]["role"], "master");
    }
}

#[test]
fn the_password_comes_from_a_flag_or_the_environment() {
    let server = Server::start("--password sesame");

    assert_refused(&mut server.ctl("heal"), "the server wants a password");
    assert_refused(&mut server.ctl("--password guess heal"), "the password is wrong");
    assert_eq!(output_of(&mut server.ctl("--password sesame heal")), "OK\n");
    assert_eq!(output_of(server.ctl("heal").env("LOCKSIM_PASSWORD", "sesame")), "OK\n");
}

#[test]
fn a_bad_action_is_explained() {
    let server = Server::start("");
    assert_refused(&mut server.ctl("advance 30"), "the duration '30' has no unit");
    assert_refused(&mut server.ctl("kill n9"), "there is no node 'n9'; name one of n1");
    assert_refused(&mut server.ctl(""), "<ACTION>");
}

#[test]
fn a_wrong_port_is_explained() {
    let server = Server::start("");
    let node = server.addrs()[0];
    let mut command = locksim(&format!("ctl --port {} now", node.port()));

    assert_refused(&mut command, "that is not a control port");
    output_of(&mut server.ctl("kill n1"));
    assert_refused(&mut command, &format!("no locksim answers on {node}"));
}

#[test]
fn the_help_lists_every_action() {
    let help = output_of(&mut locksim("ctl --help"));
    for verb in locksim::Action::usages() {
        assert!(help.contains(&format!("\n  {verb}")), "{verb}");
    }
}
