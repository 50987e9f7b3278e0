//! The `redis` crate keeps a lock across a failover.

use locksim::{Role, Topology};
use locksim_e2e::Rig;
use locksim_test_support::wait_until;
use redis::cluster::ClusterClient;
use redis::sentinel::{SentinelClient, SentinelServerType};
use redis::{ConnectionLike, ProtocolVersion, Script, TypedCommands};

const FAILOVERS: [&str; 2] = ["FAILOVER master:b", "KILL master:b; ADVANCE 17s"];

fn urls(rig: &Rig, role: Role) -> Vec<String> {
    let nodes = rig.nodes().into_iter().filter(|node| node.role == role);
    nodes.map(|node| format!("redis://{}", node.addr)).collect()
}

fn releases(connection: &mut dyn ConnectionLike) -> bool {
    let script = Script::new("return redis.call('getdel', KEYS[1])");
    script.key("b").invoke::<String>(connection).is_ok_and(|holder| holder == "alice")
}

#[test]
fn a_cluster_connection_follows_a_failover() {
    for protocol in [ProtocolVersion::RESP2, ProtocolVersion::RESP3] {
        for failover in FAILOVERS {
            let rig = Rig::cluster();
            let client = ClusterClient::builder(urls(&rig, Role::Master)).use_protocol(protocol);
            let mut connection = client
                .max_retry_wait(20)
                .min_retry_wait(1)
                .build()
                .unwrap()
                .get_connection()
                .unwrap();
            assert!(connection.set_nx("b", "alice").unwrap());

            rig.apply(failover);

            wait_until("the lock is released on the new master", || releases(&mut connection));
        }
    }
}

#[test]
fn a_sentinel_client_finds_the_new_master() {
    for failover in FAILOVERS {
        let rig = Rig::of(Topology::Sentinel);
        let sentinels = urls(&rig, Role::Sentinel);
        let mut client = SentinelClient::build(
            sentinels,
            "mymaster".to_owned(),
            None,
            SentinelServerType::Master,
        )
        .unwrap();
        let mut first = client.get_connection().unwrap();
        assert!(first.set_nx("b", "alice").unwrap());

        rig.apply(failover);

        assert!(!releases(&mut first));
        assert!(releases(&mut client.get_connection().unwrap()));
    }
}
