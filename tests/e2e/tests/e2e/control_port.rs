//! `SIM` from an ordinary Redis client, and what one client's bad input does to others.

use locksim::Sim;
use locksim_e2e::{OK, Rig};
use locksim_test_support::Client;

#[test]
fn actions_answer_with_a_status_a_number_json_or_an_error() {
    let rig = Rig::cluster();
    let mut control = Client::connect(rig.control_addr());
    let start = control.query("SIM NOW").integer();

    assert_eq!(control.run("sim advance 1m30s"), OK);
    assert_eq!(control.run("SIM 'ADVANCE 10s'"), OK);
    assert_eq!(control.query("SIM NOW").integer() - start, 100_000);
    assert!(control.query("SIM NODES").text().starts_with(r#"[{"name":"n1","addr":"127.0.0.1:"#));
    assert!(control.run("SIM KILL n9").starts_with("-ERR there is no node 'n9'"));
    assert!(control.run("SIM").starts_with("-ERR missing action"));
}

#[test]
fn no_fault_reaches_it() {
    let rig = Rig::cluster();
    let mut control = Client::connect(rig.control_addr());
    assert_eq!(control.run("PING"), "+PONG");

    rig.apply("ON ping TIMES always DO cut; CUT all; BLACKHOLE all NEW");
    rig.nodes().iter().for_each(|node| rig.apply(&format!("KILL {}", node.name)));

    assert_eq!(control.run("PING"), "+PONG");
    assert_eq!(Client::connect(rig.control_addr()).run("SIM HEAL"), OK);
    assert_eq!(rig.run("n1", "PING"), "+PONG");
}

#[test]
fn it_takes_the_nodes_password() {
    let rig = Rig::with(Sim::builder().password("sesame"));
    let mut control = Client::connect(rig.control_addr());

    assert_eq!(control.run("SIM KILL n1"), "-NOAUTH Authentication required.");
    assert_eq!(rig.run("n1", "GET b"), "-NOAUTH Authentication required.");
    assert!(control.run("AUTH guess").starts_with("-WRONGPASS"));
    assert_eq!(control.run("AUTH sesame"), OK);
    assert_eq!(control.run("SIM KILL n1"), OK);
}

#[test]
fn a_data_port_takes_no_actions() {
    assert!(Rig::cluster().run("n1", "SIM HEAL").starts_with("-ERR unknown command 'SIM'"));
}

#[test]
fn a_malformed_request_closes_its_connection_alone() {
    let rig = Rig::cluster();
    for addr in [rig.addr("n1"), rig.control_addr()] {
        let mut bystander = Client::connect(addr);
        for (request, cause) in [
            (&b"*x\r\n"[..], "invalid multibulk length"),
            (b"*1\r\n$-5\r\n", "invalid bulk length"),
            (b"*1\r\n:1\r\n", "expected '$', got ':'"),
            (b"GET \"open\r\n", "unbalanced quotes in request"),
        ] {
            let mut offender = Client::connect(addr);
            offender.send_raw(&[b"PING\r\n", request].concat());

            assert_eq!(offender.read().to_string(), "+PONG");
            assert_eq!(offender.read().to_string(), format!("-ERR Protocol error: {cause}"));
            assert!(offender.is_closed());
            assert_eq!(bystander.run("PING"), "+PONG");
        }
    }
}

#[test]
fn reset_restores_the_first_state_and_keeps_connections() {
    let rig = Rig::cluster();
    let (first, mut client) = (rig.nodes(), rig.client("n2"));
    assert_eq!(client.run("SET c v EX 100"), OK);
    rig.configure("min-replicas-to-write 5");
    rig.apply("FAILOVER n2; MIGRATE key:b n3; KILL n1; ADVANCE 20s; ON set DO cut");

    rig.apply("RESET");

    assert_eq!(rig.nodes(), first);
    assert_eq!(rig.told("promoted"), [""; 0]);
    assert_eq!(client.run("SET c v NX"), OK);
    assert_eq!(client.run("WAIT 1 0"), "1");
    assert_eq!(rig.run("n3", "GET b"), "-MOVED 3300 n1");
}
