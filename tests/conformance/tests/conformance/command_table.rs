//! Cluster clients route by what `COMMAND` says, so every row must be Redis's.

use locksim::{Sim, Topology};
use locksim_test_support::{Client, Frame, RedisServer};

/// Name, arity, flags, first key, last key, step, ACL categories and tips.
const COMPARED_FIELDS: usize = 8;

fn row(client: &mut Client, name: &str) -> String {
    match &client.call(&["COMMAND", "INFO", name]).items()[0] {
        Frame::Array(fields) => Frame::Array(fields[..COMPARED_FIELDS].to_vec()).to_string(),
        unknown => unknown.to_string(),
    }
}

#[test]
#[ignore = "needs redis-server 8.8"]
fn every_command_is_described_as_on_redis() {
    let (redis, sim) =
        (RedisServer::start(), Sim::builder().topology(Topology::Standalone).start().unwrap());
    let mut clients = [redis.client(), Client::connect(sim.addrs()[0])];
    clients.iter_mut().for_each(|client| drop(client.query("HELLO 3")));
    let names: Vec<String> =
        clients[1].query("COMMAND LIST").items().iter().map(Frame::text).collect();
    assert!(names.iter().any(|name| name == "client|kill"));
    let differences = names.iter().filter_map(|name| {
        let [redis, locksim] = clients.each_mut().map(|client| row(client, name));
        (redis != locksim).then(|| format!("redis:   {redis}\nlocksim: {locksim}\n"))
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "{differences}");
}
