//! The launchers give what they promise.

use locksim_test_support::{Client, RedisCluster, RedisServer};

#[test]
#[ignore = "needs redis-server 8.8"]
fn a_server_takes_a_password_and_a_replica() {
    let master = RedisServer::start_with(&[("requirepass", "secret")]);
    let replica = master.start_replica();
    let mut client = Client::connect(master.addr());
    assert_eq!(client.run("GET k"), "-NOAUTH Authentication required.");
    assert_eq!(client.run("AUTH secret"), "+OK");
    assert_eq!(client.run("SET k v"), "+OK");
    assert_eq!(client.run("WAIT 1 0"), "1");
    assert_eq!(replica.client().run("GET k"), "\"v\"");
    drop(master);
    assert!(client.is_closed());
}

#[test]
#[ignore = "needs redis-server 8.8"]
fn a_cluster_routes_and_replicates_at_once() {
    let cluster = RedisCluster::start();
    let moved = format!("-MOVED 12182 {}", cluster.addrs()[2]);
    assert_eq!(cluster.nodes()[0].client().run("GET foo"), moved);
    let mut master = cluster.nodes()[2].client();
    assert_eq!(master.run("SET foo v"), "+OK");
    assert_eq!(master.run("WAIT 1 0"), "1");
    let mut replica = cluster.nodes()[5].client();
    assert_eq!(replica.run("READONLY"), "+OK");
    assert_eq!(replica.run("GET foo"), "\"v\"");
}
