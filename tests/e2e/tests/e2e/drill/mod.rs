//! Each drill is one script. Real Redis and locksim must both give its transcript, which is in the
//! text file of the same name.

mod stage;

use locksim_e2e::listed_node;
use locksim_test_support::wait_until;
use stage::Drill;

macro_rules! drills {
    ($($name:ident),*) => {$(
        mod $name {
            use super::Drill;

            fn check(mut drill: Drill) {
                super::$name(&mut drill);
                let expected = include_str!(concat!(stringify!($name), ".txt"));
                let seen = drill.seen.join("\n");
                assert!(seen == expected.trim_end(), "expected:\n{expected}\nseen:\n{seen}");
            }

            #[test]
            fn on_locksim() {
                check(Drill::on_locksim());
            }

            #[test]
            #[ignore = "needs redis-server"]
            fn on_redis() {
                check(Drill::on_redis());
            }
        }
    )*};
}

drills!(crash, hang, isolation, planned_failover, migration);

/// With equal timeouts, `fail?` on a real `n2` can be too brief to see.
fn make_n3_slower_to_suspect(drill: &Drill) {
    drill.order(3, "CONFIG SET cluster-node-timeout 4000");
}

fn crash(drill: &mut Drill) {
    make_n3_slower_to_suspect(drill);
    drill.ask(1, "SET b v;WAIT 1 0");
    drill.stage.kill(1);
    wait_until("n2 has lost its link", || {
        let listing = drill.client(2).query("CLUSTER NODES").text();
        listed_node(&listing, drill.addr(1))[7] == "disconnected"
    });
    drill.watch(2, 1, "3300 n4");
    drill.await_reply(4, "CLUSTER INFO", "cluster_state:ok");
    drill.ask(4, "GET b");

    drill.stage.restart(1);
    drill.await_reply(2, "CLUSTER SLOTS", &drill.addr(1).port().to_string());
    rejoins_as_a_replica(drill);
}

fn hang(drill: &mut Drill) {
    make_n3_slower_to_suspect(drill);
    drill.ask(1, "SET b v;WAIT 1 0");
    let mut unlucky = drill.client(1);
    unlucky.run("PING");
    drill.stage.hang(1);
    unlucky.send_line("SET b lost");
    drill.watch(2, 1, "3300 n4");

    drill.stage.resume(1);
    drill.note("SET b lost, sent while n1 hung", unlucky.read());
    drill.await_reply(2, "CLUSTER SLOTS", &drill.addr(1).port().to_string());
    rejoins_as_a_replica(drill);
}

fn rejoins_as_a_replica(drill: &mut Drill) {
    drill.watch(2, 1, "n1 slave |");
    drill.await_reply(1, "READONLY;GET b", "\"v\"");
    drill.ask(1, "SET b w");
    drill.ask(4, "SET b w;WAIT 1 0");
}

fn isolation(drill: &mut Drill) {
    drill.stage.isolate(1);
    drill.ask(1, "SET b v;WAIT 1 100");
    let replicas = drill.client(1).query("INFO replication");
    drill.note("connected_slaves", replicas.field("connected_slaves").expect("it is a master"));
    // Whether it suspects n2 just before the cluster is down or together with it is chance.
    drill.watch(1, 1, "CLUSTERDOWN");
    drill.ask(1, "PING");
    drill.ask(1, "PUBLISH news hello");
    wait_until("n1 suspects the five others", || {
        drill.client(1).query("CLUSTER NODES").text().matches(",fail? ").count() == 5
    });
}

fn planned_failover(drill: &mut Drill) {
    let sha = drill.client(1).query("SCRIPT LOAD 'return 1'").text();
    drill.order(1, "SET b v");
    let [mut popper, mut waiter, mut sharded, mut plain] = [(); 4].map(|()| drill.client(1));
    popper.send_line("BLPOP {b}queue 0");
    waiter.send_line("WAIT 2 0");
    sharded.run("SSUBSCRIBE b");
    plain.run("SUBSCRIBE news");
    drill.await_reply(1, "INFO clients", "blocked_clients:2");
    drill.watch(2, 4, "3300 n1");

    drill.order(4, "CLUSTER FAILOVER");

    drill.watch(2, 4, "3300 n4");
    drill.note("BLPOP", popper.read());
    drill.note("WAIT", waiter.read());
    drill.note("SSUBSCRIBE", sharded.read());
    drill.ask(4, "PUBLISH news hello");
    drill.note("SUBSCRIBE", plain.read());
    drill.ask(1, "GET b");
    drill.ask(4, "GET b");
    drill.ask(4, &format!("EVALSHA {sha} 1 b"));
}

fn migration(drill: &mut Drill) {
    let [source, target] = [1, 2].map(|node| drill.client(node).query("CLUSTER MYID").text());
    let (host, port) = (drill.addr(2).ip(), drill.addr(2).port());
    drill.order(1, "MSET b v {b}2 w");
    let mut sharded = drill.client(1);
    sharded.run("SSUBSCRIBE b");

    for (node, step) in [
        (2, format!("CLUSTER SETSLOT 3300 IMPORTING {source}")),
        (1, format!("CLUSTER SETSLOT 3300 MIGRATING {target}")),
        (1, format!("MIGRATE {host} {port} b 0 10000")),
        (1, format!("MIGRATE {host} {port} '' 0 10000 KEYS {{b}}2")),
    ] {
        drill.order(node, &step);
        drill.ask(1, "CLUSTER COUNTKEYSINSLOT 3300");
        drill.ask(1, "MGET b {b}2");
        drill.ask(1, "EVAL 'return 1' 2 b {b}2");
        drill.ask(1, "GET {b}absent");
        drill.ask(2, "GET b");
        drill.ask(2, "ASKING;MGET b {b}2");
    }
    drill.watch(3, 2, "3300 n1");
    drill.order(2, &format!("CLUSTER SETSLOT 3300 NODE {target}"));
    drill.watch(3, 2, "3300 n2");
    drill.note("SSUBSCRIBE", sharded.read());
    drill.ask(1, "GET b");
    drill.ask(2, "MGET b {b}2");
}
