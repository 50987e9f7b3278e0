//! Each setting that can be changed has Redis's default, and takes and refuses what Redis does.

use locksim_node::setting_names;
use locksim_test_support::{Client, RedisServer};

use crate::standalone;

const VALUES: [&str; 10] = ["x", "", "YES", "no", "-2", "0", "7", "2kb", "70", "3000000000"];

fn probe(client: &mut Client, name: &str) -> Vec<String> {
    let mut replies = vec![client.call(&["CONFIG", "GET", name]).to_string()];
    // Redis looks for a limit on descriptors that fits by counting down from the number of clients.
    for value in VALUES.into_iter().filter(|&value| (name, value) != ("maxclients", "3000000000")) {
        replies.push(format!("{value:?}: {}", client.call(&["CONFIG", "SET", name, value])));
        replies.push(client.call(&["CONFIG", "GET", name]).to_string());
    }
    replies
}

#[test]
#[ignore = "needs redis-server 8.8"]
fn settings_follow_redis() {
    let redis = RedisServer::start_with(&[("repl-diskless-sync-delay", "5")]);
    let (mut redis_client, (_sim, mut locksim)) = (redis.client(), standalone());
    let mut differences = String::new();
    for (name, _) in setting_names().filter(|&(_, kind)| kind != "fixed") {
        let replies = probe(&mut redis_client, name).into_iter().zip(probe(&mut locksim, name));
        let unequal = replies.filter(|(redis, locksim)| redis != locksim);
        differences.extend(unequal.map(|(a, b)| format!("{name}\nredis:   {a}\nlocksim: {b}\n")));
    }
    assert!(differences.is_empty(), "{differences}");
}
