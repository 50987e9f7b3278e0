//! Master `n1`, replicas `n2` and `n3`, and sentinels `s1` to `s3`.

use locksim::Topology;
use locksim_e2e::{AWAIT_ELECTION, OK, Rig};

fn master_for(rig: &Rig, sentinel: &str) -> String {
    let reply = rig.client(sentinel).query("SENTINEL GET-MASTER-ADDR-BY-NAME mymaster");
    let addr = format!("{}:{}", reply.items()[0].text(), reply.items()[1].text());
    rig.nodes().into_iter().find(|node| node.addr == addr).expect("it names a node").name
}

/// One field of each instance in a sentinel's listing.
fn listed(rig: &Rig, listing: &str, field: &str) -> Vec<String> {
    let instances = rig.client("s1").query(&format!("SENTINEL {listing}"));
    let value = |instance: &locksim_test_support::Frame| {
        instance.items().chunks(2).find(|pair| pair[0].text() == field).unwrap()[1].text()
    };
    instances.items().iter().map(value).collect()
}

#[test]
fn sentinels_describe_the_deployment_and_hold_no_data() {
    let rig = Rig::of(Topology::Sentinel);
    let ports = |nodes: [&str; 2]| nodes.map(|node| rig.addr(node).port().to_string());

    assert_eq!(master_for(&rig, "s1"), "n1");
    assert_eq!(listed(&rig, "REPLICAS mymaster", "port"), ports(["n2", "n3"]));
    assert_eq!(listed(&rig, "SENTINELS mymaster", "port"), ports(["s2", "s3"]));
    assert_eq!(rig.run("s1", "SENTINEL GET-MASTER-ADDR-BY-NAME other"), "nil-array");
    assert!(rig.run("s1", "GET b").starts_with("-ERR unknown command"));
    assert_eq!(rig.run("n1", "MSET a 1 b 2; WAIT 2 0"), "2");
}

#[test]
fn a_dead_master_is_replaced_and_the_switch_announced() {
    let rig = Rig::of(Topology::Sentinel);
    let mut listener = rig.client("s2");
    listener.run("PSUBSCRIBE +*");
    rig.apply("LAG n2 hold");
    assert_eq!(rig.run("n1", "SET b v"), OK);

    rig.apply("KILL n1; ADVANCE 15500ms");
    assert_eq!(listed(&rig, "MASTERS", "flags"), ["s_down,o_down,master,disconnected"]);
    rig.apply("ADVANCE 1s");

    let news = [(); 3].map(|()| listener.read());
    let channels = news.each_ref().map(|message| message.items()[2].text());
    assert_eq!(channels, ["+sdown", "+odown", "+switch-master"]);
    let (old, new) = (rig.addr("n1").port(), rig.addr("n3").port());
    assert_eq!(news[2].items()[3].text(), format!("mymaster 127.0.0.1 {old} 127.0.0.1 {new}"));
    assert_eq!(["s1", "s2", "s3"].map(|sentinel| master_for(&rig, sentinel)), ["n3"; 3]);
    assert_eq!(rig.run("n3", "GET b"), r#""v""#);

    rig.apply("HEAL");
    assert_eq!(rig.run("n3", "DEL b; WAIT 2 0"), "2");
}

#[test]
fn a_minority_of_sentinels_replaces_nobody() {
    let rig = Rig::of(Topology::Sentinel);
    rig.apply("KILL s2; KILL s3; KILL n1; ADVANCE 1m");

    assert_eq!(master_for(&rig, "s1"), "n1");
    assert!(rig.run("s1", "SENTINEL CKQUORUM mymaster").starts_with("-NOQUORUM 1 usable"));

    rig.apply(&format!("RESTART s2; {AWAIT_ELECTION}"));
    assert_ne!(master_for(&rig, "s1"), "n1");
}

#[test]
fn a_cut_off_master_takes_writes_for_as_long_as_the_partition_lasts() {
    let rig = Rig::of(Topology::Sentinel);
    rig.apply("PARTITION n1 s1; ADVANCE 1h");
    let promoted = master_for(&rig, "s2");

    assert_eq!(master_for(&rig, "s1"), "n1");
    assert_eq!(rig.run("n1", "SET b alice NX"), OK);
    assert_eq!(rig.run(&promoted, "SET b bob NX"), OK);

    rig.apply("HEAL");
    assert_eq!(master_for(&rig, "s1"), promoted);
    assert_eq!(rig.run("n1", "GET b"), r#""bob""#);
}

#[test]
fn sentinel_failover_demotes_the_master_and_closes_its_connections() {
    let rig = Rig::of(Topology::Sentinel);
    let mut client = rig.named_client("n1", "alice");

    assert_eq!(rig.run("s3", "SENTINEL FAILOVER mymaster"), OK);

    assert!(client.is_closed());
    assert_eq!(master_for(&rig, "s1"), "n2");
    assert!(rig.run("n1", "SET b v").starts_with("-READONLY"));
}
