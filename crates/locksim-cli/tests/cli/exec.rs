//! `locksim exec`, with `locksim ctl` and this test binary as the programs that it runs.

use locksim_test_support::{Client, wait_until};
use tempfile::TempDir;

use crate::process::{assert_refused, locksim};

const BINARY: &str = env!("CARGO_BIN_EXE_locksim");

/// The exit status, and the last line of standard error.
fn exec(scenario: &str, program: &[&str]) -> (Option<i32>, String) {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("s.toml"), scenario).unwrap();
    let output = locksim("exec s.toml --html t.html --")
        .args(program)
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(folder.path().join("t.html").exists());
    (
        output.status.code(),
        String::from_utf8(output.stderr).unwrap().lines().last().unwrap().to_owned(),
    )
}

/// Run under `exec`, it takes a lock, sees it lost in a failover, and takes it again.
#[test]
fn application() {
    let Ok(nodes) = std::env::var("LOCKSIM_NODES") else {
        let program = std::env::current_exe().unwrap();
        let program = [program.to_str().unwrap(), "--exact", "exec::application"];
        let faults = "cluster = { topology = 'standalone', replicas = 1 }
            faults = [{ at = '0s', do = 'unlink n2' }, { at = '0s', do = 'on set do failover n1 force' }]";
        assert_eq!(
            exec(faults, &program),
            (Some(1), "locksim: FAIL: VERIFY found two-holders".into())
        );
        let expected = format!("{faults}\nexpect.findings = ['two-holders']");
        return assert_eq!(exec(&expected, &program), (Some(0), "locksim: PASS".into()));
    };
    for (node, token) in nodes.split(',').zip(["A", "B"]) {
        let mut client = Client::connect(node.parse().unwrap());
        wait_until("the lock is granted", || {
            client.run(&format!("SET job {token} NX PX 60000")) == "+OK"
        });
    }
}

#[test]
fn the_program_finds_the_control_port_and_password_and_its_failure_counts() {
    assert_eq!(exec("cluster.password = 's3cret'", &[BINARY, "ctl", "nodes"]).0, Some(0));
    let (status, verdict) = exec("", &[BINARY, "ctl", "kill", "n9"]);
    assert!(status == Some(1) && verdict.contains("the program failed"), "{verdict}");
}

#[test]
fn faults_are_played_in_real_time_while_the_program_runs() {
    let faults = "faults = [{ at = '50ms', do = 'kill n1' }, { at = '1h', do = 'kill n2' }]";
    let (status, verdict) =
        exec(faults, &[BINARY, "ctl", "await", "held", "never", "within", "1s"]);
    assert_eq!(status, Some(1));
    assert!(
        verdict.contains("at 1h, KILL n2, never fired") && !verdict.contains("KILL n1"),
        "{verdict}"
    );
}

#[test]
fn a_program_that_is_not_there_is_bad_usage() {
    assert_refused(&mut locksim("exec -- no-such-program"), "cannot run no-such-program");
}
