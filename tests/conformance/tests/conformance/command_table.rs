//! Cluster clients route by what `COMMAND` says, so every row must be Redis's.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use locksim_node::ABSENT_COMMANDS;
use locksim_test_support::{Client, Frame, RedisServer};
use regex::Regex;

use crate::{list, standalone};

/// Name, arity, flags, first key, last key, step, ACL categories, tips and key specifications.
const COMPARED_FIELDS: usize = 9;
/// Redis's remarks on its key specifications.
static NOTES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""notes": "[^"]*", "#).unwrap());
static GROUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""group": "[^"]*""#).unwrap());

fn describe(client: &mut Client, name: &str) -> String {
    let row = match &client.call(&["COMMAND", "INFO", name]).items()[0] {
        Frame::Array(fields) => Frame::Array(fields[..COMPARED_FIELDS].to_vec()).to_string(),
        unknown => unknown.to_string(),
    };
    let docs = client.call(&["COMMAND", "DOCS", name]).to_string();
    format!("{} {}", NOTES.replace_all(&row, ""), GROUP.find(&docs).map_or("", |it| it.as_str()))
}

#[test]
#[ignore = "needs redis-server 8.8"]
fn every_command_is_described_as_on_redis() {
    let (redis, (_sim, locksim)) = (RedisServer::start(), standalone());
    let mut clients = [redis.client(), locksim];
    clients.iter_mut().for_each(|client| drop(client.query("HELLO 3")));
    let names = list(&mut clients[1], "COMMAND LIST");
    assert!(names.iter().any(|name| name == "client|kill"));
    let differences = names.iter().filter_map(|name| {
        let [redis, locksim] = clients.each_mut().map(|client| describe(client, name));
        (redis != locksim).then(|| format!("redis:   {redis}\nlocksim: {locksim}\n"))
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "{differences}");
}

#[test]
#[ignore = "needs redis-server 8.8"]
fn the_commands_listed_as_absent_are_just_those() {
    let (redis, (_sim, mut locksim)) = (RedisServer::start(), standalone());
    let present = list(&mut locksim, "COMMAND LIST");
    let all = list(&mut redis.client(), "COMMAND LIST").into_iter().map(|it| it.to_lowercase());
    let absent: BTreeSet<String> = all.filter(|name| !present.contains(name)).collect();
    let listed = ABSENT_COMMANDS.iter().flat_map(|(_, names)| names.split(' ').map(Into::into));
    let listed: BTreeSet<String> = listed.collect();
    assert_eq!(absent.symmetric_difference(&listed).collect::<Vec<_>>(), [&""; 0]);
}
