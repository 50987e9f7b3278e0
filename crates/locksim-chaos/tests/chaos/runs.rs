use locksim_chaos::{Run, Scenario, Seeds, Sight, run, sweep};

use crate::{errors, fixture, parse};

fn play(text: &str) -> Run {
    run(&parse(text), 0, Sight::Told)
}

/// Each hold's actor and its first and last second.
fn holds(run: &Run) -> Vec<(&str, i64, i64)> {
    let second = |at: i64| (at - run.world.cluster().setup().start) / 1000;
    run.holds.iter().map(|hold| (&*hold.actor, second(hold.from), second(hold.until))).collect()
}

#[test]
fn every_teaching_scenario_passes() {
    let files = std::fs::read_dir(fixture("scenarios")).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.is_file()).collect();
    assert!(files.len() >= 15);
    for path in files {
        let scenario = Scenario::load(&path).unwrap();
        let sweep = sweep(&scenario, scenario.seeds, || {});
        assert!(sweep.passed(), "{}: {sweep:?}", path.display());
    }
}

#[test]
fn a_failed_try_skips_past_its_unlock_or_ends_the_round() {
    let run = play(
        r#"actors.a.steps = ["lock k", "work 10s", "unlock k"]
           actors.b = { start = "1s", steps = ["try-lock k wait 2s", "work 1m", "unlock k", "lock j", "unlock j"] }
           actors.c = { start = "1s", steps = ["try-lock k lease 1s", "lock i"] }
           actors.d = { start = "1s", steps = ["try-lock k wait 20s", "unlock k"] }"#,
    );
    assert_eq!(holds(&run), [("a", 0, 10), ("b", 3, 3), ("d", 10, 10)]);
    assert_eq!(run.findings, []);
}

#[test]
fn a_fair_lock_is_granted_in_order_of_arrival() {
    let actor = |(name, start)| {
        format!(
            "actors.{name} = {{ start = '{start}s', steps = ['lock k fair', 'work 5s', 'unlock k'] }}\n"
        )
    };
    let run = play(&[("c", 2), ("a", 0), ("d", 3), ("b", 1)].map(actor).concat());
    assert_eq!(holds(&run), [("a", 0, 5), ("b", 5, 10), ("c", 10, 15), ("d", 15, 20)]);
}

#[test]
fn readers_share_and_a_writer_waits() {
    let run = play(
        r#"actors.r = { copies = 2, steps = ["lock k read", "work 45s", "unlock k"] }
           actors.w = { start = "1s", steps = ["lock k write", "unlock k"] }"#,
    );
    assert_eq!(holds(&run), [("r-1", 0, 45), ("r-2", 0, 45), ("w", 45, 45)]);
    assert_eq!(run.findings, []);
}

#[test]
fn a_waiter_behind_a_leaked_lock_is_stuck_until_it_is_forced() {
    let leak = "actors.a.steps = ['lock k']\nactors.b = { start = '1s', steps = ['lock k', 'unlock k'] }\n";
    assert_eq!(errors(&play(leak)), ["leaked-lock", "stuck"]);
    let forced = play(&format!("{leak}actors.c = {{ start = '5s', steps = ['force-unlock k'] }}"));
    assert_eq!(holds(&forced)[1], ("b", 5, 5));
    assert_eq!(errors(&forced), [""; 0]);
}

#[test]
fn a_deadlock_of_token_locks_is_found_and_explains_those_behind_it() {
    let run = play(
        r#"actors.a = { client = "setnx", steps = ["lock x", "work 1s", "lock y"] }
           actors.b = { client = "setnx", steps = ["lock y", "work 1s", "lock x"] }
           actors.c = { client = "setnx", start = "2s", steps = ["lock x"] }"#,
    );
    assert_eq!(errors(&run), ["deadlock"]);
    assert_eq!(run.findings[0].owners, ["a", "b"]);
}

#[test]
fn faults_that_keep_actors_from_finishing_are_healed() {
    let run = play(
        r#"actors.a = { client = "redlock", steps = ["lock k", "unlock k"] }
           faults = [{ at = "0s", do = "kill n1" }, { at = "0s", do = "kill n2" }, { at = "0s", do = "hang n3" }]"#,
    );
    assert!(holds(&run)[0].1 > 60, "{:?}", holds(&run));
    assert_eq!(run.findings, []);
}

#[test]
fn a_client_follows_a_failover_and_a_migration() {
    let run = play(
        r#"actors.a.steps = ["lock k", "work 2m", "unlock k"]
           actors.b = { start = "1s", steps = ["lock k", "unlock k"] }
           cluster.password = "secret"
           faults = [{ at = "12s", do = "failover master:k" }, { at = "50s", do = "migrate key:k n1" }]"#,
    );
    assert_eq!(holds(&run), [("a", 0, 120), ("b", 120, 120)]);
    assert_eq!((run.findings, run.throws), (vec![], vec![]));
}

#[test]
fn a_stalled_replica_makes_lock_throw_unless_the_check_is_off() {
    let text = |checks| {
        format!(
            r#"actors.a = {{ checkLockSyncedSlaves = {checks}, steps = ["lock k", "work 30s", "unlock k"] }}
           actors.b = {{ start = "25s", steps = ["lock k", "unlock k"] }}
           faults = [{{ at = "0s", do = "lag master:k hold" }}, {{ at = "20s", do = "failover master:k force" }}]"#
        )
    };
    let checked = play(&text(true));
    assert_eq!(
        (errors(&checked).len(), &*checked.throws[0].cause),
        (0, "no replica acknowledged the write")
    );
    assert!(errors(&play(&text(false))).contains(&"two-holders".to_owned()));
}

#[test]
fn a_layout_that_the_observer_does_not_know_is_still_judged() {
    let run = play(
        r#"[actors.a]
           client = "custom"
           copies = 2
           acquire = "return redis.call('scard', KEYS[1]) == 0 and redis.call('sadd', KEYS[1], ARGV[1]) * redis.call('pexpire', KEYS[1], ARGV[2])"
           release = "return redis.call('srem', KEYS[1], ARGV[1])"
           steps = ["lock k lease 2s", "work 3s", "unlock k"]"#,
    );
    assert_eq!(errors(&run), ["two-holders", "lost-lock", "lost-lock"]);
}

#[test]
fn a_fault_that_never_fires_fails_the_scenario() {
    for (at, fault, cause) in [
        ("1s", "on get do drop-reply", "nothing matched it"),
        ("1s", "failover n4", "n4 is not a master"),
        ("1h", "kill n1", "the actors had finished at 2s"),
    ] {
        let text = format!(
            "actors.a.steps = ['lock k', 'work 2s', 'unlock k']\nfaults = [{{ at = '{at}', do = '{fault}' }}]"
        );
        let sweep = sweep(&parse(&text), Seeds::one(7), || {});
        assert!(sweep.misfires[0].message.contains(cause), "{:?}", sweep.misfires);
        assert_eq!(sweep.failed_seeds(Seeds::one(7)), [7]);
    }
}

#[test]
fn a_lock_whose_watchdog_has_stopped_is_no_leak() {
    let steps = "actors.a.steps = ['lock k', 'work 11s', 'unlock k']";
    let with =
        |fault| errors(&play(&format!("{steps}\nfaults = [{{ at = '0s', do = '{fault}' }}]")));
    assert_eq!(with("on release do error ERR no"), [""; 0]);
    assert_eq!(with("on acquire do drop-reply"), ["double-acquire"]);
}

#[test]
fn a_key_stranded_by_a_failover_during_migration_is_lost_to_the_failover() {
    let run = play(
        r#"actors.a.steps = ["lock k lease 1m", "work 30s", "unlock k"]
           faults = [{ at = "1s", do = "migrate key:k n1 keys" }, { at = "2s", do = "kill master:k" }]"#,
    );
    assert_eq!(run.findings[0].cause, Some(locksim_world::Cause::Failover));
}

#[test]
fn a_script_with_a_mistake_does_not_pass() {
    let actor = r#"actors.a = { client = "custom", acquire = "redis.call('sett')", release = "return 1", steps = ["lock k"] }"#;
    assert_eq!(errors(&play(actor)), ["stuck"]);
}
