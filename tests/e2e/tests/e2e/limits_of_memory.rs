//! Limits that take gigabytes to reach. Run these one at a time.

use std::time::Duration;

use locksim::Topology;
use locksim_e2e::{OK, Rig};
use locksim_test_support::{Client, encode_command, wait_until};

const OUT_OF_MEMORY: &str = "-OOM command not allowed when used memory > 'maxmemory'.";

/// A node with 100 MB in the key `big`, and a client of it.
fn heavy() -> (Rig, Client) {
    let rig = Rig::of(Topology::Standalone);
    let mut client = rig.client("n1");
    // Touching gigabytes of fresh memory is slow on a busy machine.
    client.set_timeout(Duration::from_secs(300));
    assert_eq!(client.run("SETRANGE big 99999999 x"), "100000000");
    (rig, client)
}

fn connected(client: &mut Client) -> usize {
    client.query("INFO clients").field("connected_clients").unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs gigabytes"]
fn data_stops_at_a_gigabyte_and_a_script_soon_after() {
    let (_rig, mut client) = heavy();
    let copies = (0..20).take_while(|n| client.run(&format!("COPY big {n}")) == "1").count();
    assert_eq!(copies, 10);
    assert_eq!(client.run("DEL 0"), "1");
    let reply = client.run(r#"EVAL "for i = 100, 200 do redis.call('copy', 'big', i) end" 0"#);
    assert!(reply.starts_with(OUT_OF_MEMORY), "{reply}");
    assert_eq!(client.run("DBSIZE"), "17");
    assert_eq!(client.run("FLUSHALL"), OK);
    assert_eq!(client.run("SET k v"), OK);
}

#[test]
#[ignore = "needs gigabytes"]
fn a_transaction_keeps_only_the_replies_that_fit() {
    let (_rig, mut client) = heavy();
    for line in ["MULTI"].into_iter().chain(["GET big"; 7]).chain(["INCR n"]) {
        client.run(line);
    }
    let replies = client.query("EXEC");
    let errors: Vec<bool> = replies.items().iter().map(|reply| reply.is_error()).collect();
    assert_eq!(errors, [false, false, false, false, false, true, true, false]);
}

#[test]
#[ignore = "needs gigabytes"]
fn an_endless_transaction_or_request_is_closed() {
    let (rig, mut bystander) = heavy();
    let value = "x".repeat(1 << 20);
    let word = format!("${}\r\n{value}\r\n", value.len()).into_bytes();
    for (start, piece) in [("MULTI", encode_command(&["SET", "k", &value])), ("*9999", word)] {
        let mut client = rig.client("n1");
        client.send_raw(format!("{start}\r\n").as_bytes());
        let megabytes = (0..2000).take_while(|_| client.try_send_raw(&piece).is_ok()).count();
        assert!((1020..1100).contains(&megabytes), "{start}: {megabytes}");
        assert_eq!(connected(&mut bystander), 1);
    }
}

#[test]
#[ignore = "needs gigabytes"]
fn readers_that_stall_are_closed_alone_or_by_their_total() {
    let (rig, mut bystander) = heavy();
    let stall = |requests| {
        let mut client = rig.client("n1");
        rig.now();
        client.run("PING");
        client.send_raw("GET big\r\n".repeat(requests).as_bytes());
        client
    };
    let _greedy = stall(1000);
    wait_until("the greedy reader is closed", || connected(&mut bystander) == 1);
    let _crowd: Vec<Client> = (0..30).map(|_| stall(1)).collect();
    wait_until("2 GiB is left", || (21..=23).contains(&connected(&mut bystander)));
}

#[test]
#[ignore = "needs gigabytes"]
fn one_message_to_a_crowd_is_not_copied_without_end() {
    let (rig, mut publisher) = heavy();
    let mut crowd: Vec<Client> = (0..500).map(|_| rig.client("n1")).collect();
    crowd.iter_mut().for_each(|client| _ = client.run("SUBSCRIBE news"));
    assert_eq!(publisher.call(&["PUBLISH", "news", &"x".repeat(20 << 20)]).to_string(), "500");
    assert_eq!(connected(&mut publisher), 1 + 51);
}

#[test]
#[ignore = "needs gigabytes"]
fn a_client_that_watches_without_end_is_closed() {
    let (rig, mut bystander) = heavy();
    let (mut client, stem) = (rig.client("n1"), "x".repeat(1 << 20));
    let mut watch = |n| client.try_send_raw(&encode_command(&["WATCH", &format!("{stem}{n}")]));
    let megabytes = (0..2000).take_while(|&n| watch(n).is_ok()).count();
    assert!((1020..1100).contains(&megabytes), "{megabytes}");
    assert_eq!(connected(&mut bystander), 1);
}
