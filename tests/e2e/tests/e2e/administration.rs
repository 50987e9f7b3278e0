//! Users, settings, pauses and statistics, where they meet what only locksim has.

use locksim::{Sim, Since, Topology};
use locksim_e2e::{AWAIT_ELECTION, OK, Rig};
use locksim_test_support::{Client, wait_until};

fn await_blocked(rig: &Rig, node: &str) {
    wait_until("a client waits", || rig.field(node, "INFO clients", "blocked_clients") == "1");
}

#[test]
fn a_setting_that_is_not_simulated_is_refused_with_the_rest_of_its_request() {
    let rig = Rig::of(Topology::Standalone);
    for setting in ["appendonly yes", "timeout 30", "replica-read-only no", "lua-time-limit 10"] {
        let reply = rig.run("n1", &format!("CONFIG SET loglevel debug {setting}"));
        assert!(reply.contains("locksim simulates only the value"), "{reply}");
    }
    assert_eq!(rig.run("n1", "CONFIG GET loglevel"), r#"["loglevel", "notice"]"#);
}

#[test]
fn no_password_reaches_the_history_a_monitor_or_the_slow_log() {
    let rig = Rig::with(Sim::builder().password("sesame"));
    let [mut client, mut monitor] = ["n1"; 2].map(|node| rig.client(node));
    let migrate = format!("MIGRATE 127.0.0.1 {} b 0 0 COPY AUTH sesame", rig.addr("n2").port());
    let queued = format!("AUTH default sesame extra;{migrate}");
    assert_eq!([monitor.run("AUTH sesame"), monitor.run("MONITOR")], [OK; 2]);
    let setup = "AUTH sesame;CONFIG SET slowlog-log-slower-than 0;SET b 1;HELLO 2 AUTH default sesame;\
                 ACL SETUSER u >sesame;CONFIG SET nosuch 1 requirepass sesame;MULTI";
    for command in setup.split(';').chain(queued.split(';')).chain(["EXEC", &migrate, "TIME"]) {
        client.run(command);
    }
    let feed =
        std::iter::repeat_with(|| monitor.read().text()).take_while(|it| !it.contains("TIME"));
    let slow_log = client.run("SLOWLOG GET -1");
    for record in [feed.collect(), slow_log, format!("{:?}", rig.history(Since::START))] {
        assert!(record.to_lowercase().contains("migrate"), "{record}");
        assert!(!record.contains("sesame"), "{record}");
    }
}

#[test]
fn a_pause_ends_when_the_clock_passes_it() {
    let rig = Rig::cluster();
    let mut writer = rig.client("n1");
    assert_eq!(rig.run("n1", "CLIENT PAUSE 3600000 WRITE"), OK);
    writer.send_line("SET b 1");
    await_blocked(&rig, "n1");
    rig.apply("ADVANCE 3599999ms");
    rig.assert_silent(&mut writer);
    rig.apply("ADVANCE 1ms");
    assert_eq!(writer.read().to_string(), OK);
}

#[test]
fn a_pause_ends_in_real_time_under_a_manual_clock() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "CLIENT PAUSE 20;SET b 1;GET b"), r#""1""#);
}

#[test]
fn a_paused_write_is_redirected_after_a_failover() {
    let rig = Rig::cluster();
    let mut writer = rig.client("n1");
    assert_eq!(rig.run("n1", "CLIENT PAUSE 3600000 WRITE"), OK);
    writer.send_line("SET b 1");
    await_blocked(&rig, "n1");
    rig.apply("FAILOVER n1");
    assert_eq!(rig.run("n1", "CLIENT UNPAUSE"), OK);
    assert_eq!(writer.read().to_string(), format!("-MOVED 3300 {}", rig.addr("n4")));
}

#[test]
fn caches_hear_of_virtual_expiry_on_master_and_replica_and_of_a_reset() {
    let rig = Rig::cluster();
    assert_eq!(rig.run("n1", "SET b 1 EX 30"), OK);
    let mut caches = ["n1", "n4"].map(|node| rig.client(node));
    for cache in &mut caches {
        let replies =
            ["HELLO 3", "READONLY", "CLIENT TRACKING on", "GET b"].map(|it| cache.run(it));
        assert_eq!(replies[3], r#""1""#);
    }
    for (action, keys) in [("ADVANCE 30s", r#"["b"]"#), ("RESET", "null")] {
        rig.apply(action);
        let heard = caches.each_mut().map(|cache| cache.read().to_string());
        assert_eq!(heard, [(); 2].map(|()| format!(r#"push["invalidate", {keys}]"#)));
    }
}

#[test]
fn a_replica_shows_its_masters_writes_to_a_monitor() {
    let rig = Rig::cluster();
    let mut monitor = rig.client("n4");
    assert_eq!([monitor.run("MONITOR"), rig.run("n1", "SET b 1")], [OK; 2]);
    let line = monitor.read().text();
    assert!(line.ends_with(&format!(r#"[0 {}] "SET" "b" "1""#, rig.addr("n1"))), "{line}");
}

#[test]
fn users_outlive_a_restart_but_not_a_reset() {
    let rig = Rig::of(Topology::Standalone);
    assert_eq!(rig.run("n1", "ACL SETUSER u on >a +ping;CONFIG SET requirepass b hz 20"), OK);
    rig.apply("RESTART n1");
    let mut user = rig.client("n1");
    assert_eq!(user.run("AUTH u a"), OK);
    rig.apply("RESET");
    assert!(user.is_closed());
    assert_eq!(rig.run("n1", "ACL USERS"), r#"["default"]"#);
    assert_eq!(rig.run("n1", "CONFIG GET hz"), r#"["hz", "10"]"#);
}

#[test]
fn the_other_masters_report_a_dead_node() {
    let rig = Rig::cluster();
    let count = format!("CLUSTER COUNT-FAILURE-REPORTS {}", rig.run("n4", "CLUSTER MYID"));
    rig.apply("KILL n4");
    assert_eq!(rig.run("n1", &count), "0");
    rig.apply(AWAIT_ELECTION);
    assert_eq!(rig.run("n1", &count), "2");
}

#[test]
fn invented_error_codes_are_counted_only_up_to_a_limit() {
    let rig = Rig::of(Topology::Standalone);
    let mut client = rig.client("n1");
    for code in 0..200 {
        client.run(&format!(r#"EVAL "return redis.error_reply('E{code} x')" 0"#));
    }
    let section = client.query("INFO errorstats").text();
    assert_eq!(section, "# Errorstats\r\nerrorstat_ERRORSTATS_DISABLED:count=1\r\n");
    assert_eq!(rig.field("n1", "INFO stats", "total_error_replies"), "200");
}

#[test]
fn every_port_hangs_up_on_http_before_its_body_runs() {
    let rig = Rig::of(Topology::Sentinel);
    let before = rig.now();
    for addr in rig.addrs().into_iter().chain([rig.control_addr()]) {
        for head in ["POST / HTTP/1.1", "PUT / HTTP/1.1\r\nHost: localhost"] {
            let mut browser = Client::connect(addr);
            browser.send_raw(format!("{head}\r\n\r\nSET b 1\r\nSIM ADVANCE 1s\r\n").as_bytes());
            while let Some(reply) = browser.try_read().unwrap() {
                assert!(reply.text().contains("unknown command 'PUT'"), "{reply}");
            }
        }
    }
    assert_eq!((rig.now(), rig.run("n1", "DBSIZE")), (before, "0".to_owned()));
}

#[test]
fn overlong_lists_are_refused() {
    let rig = Rig::of(Topology::Standalone);
    for (command, item) in
        [("ACL SETUSER u", "~"), ("CLIENT TRACKING on BCAST", "PREFIX "), ("COMMAND INFO", "")]
    {
        let items: String = (0..=10_000).map(|number| format!(" {item}{number}")).collect();
        let reply = rig.run("n1", &format!("{command}{items}"));
        assert!(reply.contains("locksim allows 10000"), "{reply}");
    }
}
