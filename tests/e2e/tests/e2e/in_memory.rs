//! A real Rust client and the cluster on one virtual clock, with no sockets.

use std::sync::LazyLock;
use std::time::Duration;

use locksim::{FindingKind, Role, Sim};
use redis::aio::MultiplexedConnection;
use redis::{AsyncCommands, RedisConnectionInfo, Script};
use tokio::time::{Instant, sleep};

const SECOND: Duration = Duration::from_secs(1);

async fn client(sim: &Sim, node: &str) -> MultiplexedConnection {
    static SETTINGS: LazyLock<RedisConnectionInfo> = LazyLock::new(RedisConnectionInfo::default);
    let stream = sim.connect(node).unwrap();
    let (client, driver) = MultiplexedConnection::new(&SETTINGS, stream).await.unwrap();
    tokio::spawn(driver);
    client
}

async fn lock(client: &mut MultiplexedConnection, token: &str) -> bool {
    redis::cmd("SET").arg(&["job", token, "NX", "PX", "30000"]).query_async(client).await.unwrap()
}

async fn keep_renewing(mut client: MultiplexedConnection, token: &str) {
    let renew = Script::new(
        "return redis.call('get', KEYS[1]) == ARGV[1] and redis.call('pexpire', KEYS[1], ARGV[2])",
    );
    loop {
        sleep(10 * SECOND).await;
        assert!(
            renew
                .key("job")
                .arg(token)
                .arg(30_000)
                .invoke_async::<bool>(&mut client)
                .await
                .unwrap()
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_watchdog_task_keeps_a_lock_until_it_dies() {
    let sim = Sim::builder().start_in_memory().unwrap();
    let (mut alice, mut bob) = (client(&sim, "master:job").await, client(&sim, "master:job").await);
    assert!(lock(&mut alice, "alice").await);
    let watchdog = tokio::spawn(keep_renewing(alice, "alice"));

    sleep(605 * SECOND).await;
    assert!(!lock(&mut bob, "bob").await);
    assert_eq!(sim.stats()[0].renewals, 60);
    assert!(
        sim.verify().unwrap_err().to_string().contains("[leaked-lock]: job is still held at 10m5s")
    );

    watchdog.abort();
    sleep(25 * SECOND).await;
    assert!(lock(&mut bob, "bob").await);
    sim.verify().unwrap();
    assert_eq!(
        sim.verify_expecting([FindingKind::Deadlock]).unwrap_err().missing,
        [FindingKind::Deadlock]
    );
}

#[tokio::test(start_paused = true)]
async fn the_clusters_timers_end_a_clients_wait() {
    let sim = Sim::builder().start_in_memory().unwrap();
    let (mut client, start) = (client(&sim, "master:k").await, Instant::now());
    sim.lag("master:k", Duration::from_millis(200)).unwrap();
    let () = client.set("k", 1).await.unwrap();
    assert_eq!(redis::cmd("WAIT").arg(1).arg(0).query_async::<i64>(&mut client).await.unwrap(), 1);
    assert_eq!(start.elapsed(), Duration::from_millis(200));
}

#[tokio::test(start_paused = true)]
async fn faults_and_redirections_work_without_sockets() {
    let sim = Sim::builder().start_in_memory().unwrap();
    let mut doomed = client(&sim, "n1").await;
    sim.kill("n1").unwrap();
    assert!(doomed.get::<_, ()>("b").await.unwrap_err().is_io_error());
    assert_eq!(sim.connect("n1").err().unwrap().kind(), std::io::ErrorKind::ConnectionRefused);

    sleep(17 * SECOND).await;
    assert_eq!(sim.nodes()[3].role, Role::Master);
    let moved = client(&sim, "n2").await.get::<_, ()>("b").await.unwrap_err();
    let () = client(&sim, moved.redirect_node().unwrap().0).await.set("b", 1).await.unwrap();
    assert_eq!(sim.nodes()[3].keys, 1);
}
