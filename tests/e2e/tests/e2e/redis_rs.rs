//! The `redis` crate keeps a lock across a failover.

use locksim::{Role, Topology};
use locksim_e2e::Rig;
use redis::cluster::ClusterClient;
use redis::sentinel::{SentinelClient, SentinelServerType};
use redis::{AsyncTypedCommands, ProtocolVersion, Script, TypedCommands};

const FAILOVERS: [&str; 2] = ["FAILOVER master:b", "KILL master:b; ADVANCE 17s"];

fn urls(rig: &Rig, role: Role) -> Vec<String> {
    let nodes = rig.nodes().into_iter().filter(|node| node.role == role);
    nodes.map(|node| format!("redis://{}", node.addr)).collect()
}

fn release() -> Script {
    Script::new("return redis.call('getdel', KEYS[1])")
}

/// The blocking cluster connection rereads the slots only on `MOVED`, which no dead node sends.
#[tokio::test]
async fn an_async_cluster_connection_follows_a_failover() {
    for protocol in [ProtocolVersion::RESP2, ProtocolVersion::RESP3] {
        for failover in FAILOVERS {
            let rig = Rig::cluster();
            let builder = ClusterClient::builder(urls(&rig, Role::Master)).use_protocol(protocol);
            let client = builder.min_retry_wait(1).max_retry_wait(100).build().unwrap();
            let mut connection = client.get_async_connection().await.unwrap();
            assert!(AsyncTypedCommands::set_nx(&mut connection, "b", "alice").await.unwrap());

            rig.apply(failover);

            let holder: String = release().key("b").invoke_async(&mut connection).await.unwrap();
            assert_eq!(holder, "alice");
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

        assert!(release().key("b").invoke::<String>(&mut first).is_err());
        let mut second = client.get_connection().unwrap();
        assert_eq!(release().key("b").invoke::<String>(&mut second).unwrap(), "alice");
    }
}
