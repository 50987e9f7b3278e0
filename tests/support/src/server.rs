//! One real `redis-server`.

use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process::{Child, Command};

use tempfile::TempDir;

use crate::{Client, wait_until};

const VERSION: &str = "8.8";
/// Another process may take a free port before the server binds it.
const START_ATTEMPTS: usize = 5;
const LOG_FILE: &str = "redis.log";

/// The `redis-server` on `PATH`, on a free loopback port and without persistence. Killed on drop.
#[derive(Debug)]
pub struct RedisServer {
    command: Command,
    process: Child,
    addr: SocketAddr,
    /// Listened on in cluster mode only.
    pub(crate) bus_port: u16,
    password: Option<String>,
    directory: TempDir,
}

impl RedisServer {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// Starts with extra settings, such as `[("requirepass", "secret")]`.
    pub fn start_with(settings: &[(&str, &str)]) -> Self {
        require_version();
        let mut log = String::new();
        for _ in 0..START_ATTEMPTS {
            let mut server = Self::spawn(settings);
            if server.comes_up() {
                return server;
            }
            log = server.log();
        }
        panic!("redis-server did not start:\n{log}");
    }

    /// Empties this server, starts a replica of it, and waits until writes reach that.
    pub fn start_replica(&self) -> Self {
        let password = self.password.as_deref().map(|password| ("requirepass", password));
        let replica = Self::start_with(password.as_slice());
        let follow = format!("REPLICAOF {} {}", self.addr.ip(), self.addr.port());
        assert_eq!(replica.client().run(&follow), "+OK");
        self.await_replica(&replica);
        replica
    }

    pub fn addr(&self) -> SocketAddr {
        self.addr
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn kill(&mut self) {
        // Either call fails only if the process is gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }

    /// Starts again on the same ports, with its place in a cluster and without its data.
    pub fn restart(&mut self) {
        self.kill();
        self.process = self.command.spawn().expect("redis-server runs");
        wait_until("redis-server is back", || Client::try_connect(self.addr).is_ok());
    }

    /// Sends a signal, such as `STOP` or `CONT`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().is_ok_and(|it| it.success()));
    }

    /// A new connection, authenticated if the server has a password.
    pub fn client(&self) -> Client {
        let mut client = Client::connect(self.addr);
        if let Some(password) = &self.password {
            assert_eq!(client.call(&["AUTH", password]).to_string(), "+OK");
        }
        client
    }

    /// A fresh link carries nothing until the replica's first acknowledgement, so this waits for
    /// a message to get through. That also takes the offset past zero, below which a cluster
    /// hides the replica.
    pub(crate) fn await_replica(&self, replica: &Self) {
        let (mut master, mut replica) = (self.client(), replica.client());
        wait_until("the replica's link is up", || {
            replica.query("INFO replication").field("master_link_status") == Some("up")
        });
        let offset = |client: &mut Client| {
            let info = client.query("INFO replication");
            info.field("master_repl_offset").and_then(|offset| offset.parse::<u64>().ok())
        };
        // This is replicated whatever slots the master has, and leaves nothing behind.
        assert_eq!(master.run("FLUSHALL"), "+OK");
        let sent = offset(&mut master);
        wait_until("the replica has caught up", || offset(&mut replica) >= sent);
    }

    fn spawn(settings: &[(&str, &str)]) -> Self {
        let directory = TempDir::new().expect("a scratch directory can be made");
        let log = File::create(directory.path().join(LOG_FILE)).expect("a log can be made");
        let [addr, bus] = free_addrs();
        let password = settings.iter().find(|(name, _)| *name == "requirepass").map(|pair| pair.1);
        let mut command = Command::new("redis-server");
        let process = command
            .args(["--bind", "127.0.0.1", "--save", "", "--repl-diskless-sync-delay", "0"])
            .args(["--port", &addr.port().to_string(), "--cluster-port", &bus.port().to_string()])
            .args(password.iter().flat_map(|password| ["--masterauth", password]))
            .args(settings.iter().flat_map(|(name, value)| [format!("--{name}"), (*value).into()]))
            .current_dir(&directory)
            .stderr(log.try_clone().expect("the log can be shared"))
            .stdout(log)
            .spawn()
            .expect("redis-server runs");
        let password = password.map(Into::into);
        Self { command, process, addr, bus_port: bus.port(), password, directory }
    }

    /// Reads the log rather than trying the port, which may have gone to another process.
    fn comes_up(&mut self) -> bool {
        let mut ready = false;
        wait_until("redis-server is ready or gone", || {
            ready = self.log().contains("Ready to accept connections");
            ready || !matches!(self.process.try_wait(), Ok(None))
        });
        ready
    }

    fn log(&self) -> String {
        fs::read_to_string(self.directory.path().join(LOG_FILE)).expect("the log is readable")
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.kill();
    }
}

fn free_addrs<const N: usize>() -> [SocketAddr; N] {
    let listeners = [(); N].map(|()| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
    listeners.map(|listener| listener.and_then(|it| it.local_addr()).expect("a port is free"))
}

fn require_version() {
    let advice = format!("put redis-server {VERSION} on PATH (conda-forge has it)");
    let output = Command::new("redis-server").arg("--version").output();
    let output =
        output.unwrap_or_else(|error| panic!("cannot run redis-server: {error}; {advice}"));
    let banner = String::from_utf8_lossy(&output.stdout);
    assert!(banner.contains(&format!(" v={VERSION}.")), "found {}; {advice}", banner.trim());
}
