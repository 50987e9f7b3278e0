use std::collections::BTreeMap;

use locksim_resp::{encode_request, split_inline};
use locksim_world::*;

const ACQUIRE: &str = "
    if redis.call('exists', KEYS[1]) == 1 and redis.call('hexists', KEYS[1], ARGV[2]) == 0 then
        return redis.call('pttl', KEYS[1])
    end
    if redis.call('exists', KEYS[1]) == 1 then redis.call('hexists', KEYS[1], ARGV[2]) end
    redis.call('hincrby', KEYS[1], ARGV[2], 1)
    redis.call('pexpire', KEYS[1], ARGV[1])";
const RENEW: &str = "
    if redis.call('hexists', KEYS[1], ARGV[2]) == 0 then return 0 end
    return redis.call('pexpire', KEYS[1], ARGV[1])";
const RELEASE: &str = "
    if redis.call('hexists', KEYS[1], ARGV[2]) == 0 then return nil end
    if redis.call('hincrby', KEYS[1], ARGV[2], -1) > 0 then return 0 end
    return redis.call('del', KEYS[1])";
pub const COMPARE_AND_DELETE: &str =
    "return redis.call('get', KEYS[1]) == ARGV[1] and redis.call('del', KEYS[1]) or 0";
pub const COMPARE_AND_EXTEND: &str =
    "return redis.call('get', KEYS[1]) == ARGV[1] and redis.call('pexpire', KEYS[1], ARGV[2]) or 0";

pub const NIL: &str = "$-1";

/// A world under a manual clock, with connections made on demand for each user and node.
pub struct Rig {
    pub world: World,
    lines: BTreeMap<(String, NodeId), ClientId>,
    heard: BTreeMap<ClientId, Vec<u8>>,
}

impl Rig {
    pub fn cluster() -> Self {
        Self::new(Layout::new(Topology::Cluster, None, None).unwrap(), 0)
    }

    pub fn redlock() -> Self {
        Self::new(Layout::new(Topology::Redlock, None, None).unwrap(), 0)
    }

    pub fn new(layout: Layout, seed: u64) -> Self {
        let address = |port| Address { host: "127.0.0.1".into(), port };
        let addresses = (7001..).take(layout.nodes().len() + 1).map(address).collect();
        let (password, node_timeout, start) = (None, 15_000, 1_700_000_000_000);
        let setup = Setup { layout, addresses, password, seed, node_timeout, start };
        Self {
            world: World::new(setup, ClockMode::Manual),
            lines: BTreeMap::new(),
            heard: BTreeMap::new(),
        }
    }

    pub fn try_act(&mut self, action: &str) -> Result<Answer, ActionError> {
        self.world.act(action.parse()?)
    }

    #[track_caller]
    pub fn act(&mut self, action: &str) {
        self.try_act(action).unwrap();
    }

    pub fn master_of(&self, key: &str) -> NodeId {
        self.world.cluster().master_of_key(key.as_bytes()).unwrap()
    }

    /// What has reached a user from a node since it last looked, on one line.
    pub fn read(&mut self, user: &str, node: NodeId) -> String {
        let id = self.lines.get(&(user.to_owned(), node)).copied();
        self.collect();
        let bytes = id.and_then(|id| self.heard.remove(&id)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_end().replace("\r\n", " ")
    }

    fn collect(&mut self) {
        self.world.flush(|signal| match signal {
            Signal::Send(id, bytes) => self.heard.entry(id).or_default().extend(bytes),
            Signal::Close(closed) => self.lines.retain(|_, id| *id != closed),
            _ => {}
        });
    }

    pub fn send(&mut self, user: &str, node: NodeId, words: &[impl AsRef<[u8]>]) -> String {
        self.collect();
        let line = self.lines.get(&(user.to_owned(), node)).copied();
        let Some(id) = line.or_else(|| self.world.connect(node, ([127, 0, 0, 1], 1).into())) else {
            return "refused".into();
        };
        self.lines.insert((user.to_owned(), node), id);
        let mut request = Vec::new();
        encode_request(words, &mut request);
        self.world.receive(id, &request);
        self.read(user, node)
    }

    pub fn run_on(&mut self, user: &str, node: NodeId, line: &str) -> String {
        self.send(user, node, &split_inline(line.as_bytes()).unwrap())
    }

    /// Sends a command to the master of its first argument.
    pub fn run(&mut self, user: &str, line: &str) -> String {
        self.run_on(user, self.master_of(line.split(' ').nth(1).unwrap()), line)
    }

    pub fn eval_on(
        &mut self,
        user: &str,
        node: NodeId,
        script: &str,
        key: &str,
        args: &[&str],
    ) -> String {
        self.send(user, node, &[&["eval", script, "1", key], args].concat())
    }

    pub fn eval(&mut self, user: &str, script: &str, key: &str, args: &[&str]) -> String {
        self.eval_on(user, self.master_of(key), script, key, args)
    }

    pub fn lock_on(&mut self, owner: &str, node: NodeId, key: &str) -> String {
        self.eval_on(owner, node, ACQUIRE, key, &["30000", owner])
    }

    pub fn lock(&mut self, owner: &str, key: &str) -> String {
        self.lock_on(owner, self.master_of(key), key)
    }

    pub fn renew(&mut self, owner: &str, key: &str) -> String {
        self.eval(owner, RENEW, key, &["30000", owner])
    }

    pub fn unlock(&mut self, owner: &str, key: &str) -> String {
        self.eval(owner, RELEASE, key, &["30000", owner])
    }

    /// Tries, subscribes and tries again, as a blocking call does.
    pub fn wait_for(&mut self, owner: &str, key: &str) {
        assert_ne!(self.lock(owner, key), NIL);
        let subscribe = format!("ssubscribe redisson_lock__channel:{{{key}}}");
        self.run_on(&format!("{owner} listener"), self.master_of(key), &subscribe);
        assert_ne!(self.lock(owner, key), NIL);
    }

    pub fn locks(&self) -> Vec<LockStatus> {
        self.world.observer().locks(self.world.cluster())
    }

    /// The kinds that `VERIFY` gives, with their causes.
    pub fn verdict(&self) -> Vec<String> {
        let brief =
            |f: &Finding| f.cause.map_or(f.kind.to_string(), |cause| format!("{} {cause}", f.kind));
        self.world.verify().iter().map(brief).collect()
    }

    #[track_caller]
    pub fn assert_silent(&self) {
        assert_eq!(self.world.verify(), []);
    }
}
