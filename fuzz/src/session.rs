//! A world with one client of its first node, and no sockets or files.

use locksim_world::{
    Action, Address, ClientId, ClockMode, Layout, NodeId, Setup, Snapshot, Store, Topology, World,
};

/// Reads and changes each key as every type, and restores its dump.
const USE_EVERY_KEY: &[u8] = b"
    local uses = {'get', 'pfcount', 'pfadd a', 'hgetall', 'hrandfield -2', 'hset a 1', 'hdel a',
        'lrange 0 -1', 'rpop', 'sadd 1', 'spop', 'zrange 0 -1', 'zadd 1 a', 'zpopmin',
        'xrange - +', 'xadd * a 1', 'xpending g', 'xautoclaim g c 0 0', 'xack g 1-1',
        'xtrim maxlen 1 acked', 'xdelex delref ids 1 1-1', 'pttl'}
    for _, key in ipairs(redis.call('keys', '*')) do
        redis.pcall('xinfo', 'stream', key, 'full')
        redis.pcall('xinfo', 'consumers', key, 'g')
        redis.pcall('xreadgroup', 'group', 'g', 'c', 'streams', key, key, '0', '>')
        for _, use in ipairs(uses) do
            local words = {}
            for word in use:gmatch('%S+') do words[#words + 1] = word end
            redis.pcall(words[1], key, unpack(words, 2))
        end
        redis.pcall('restore', key, 0, redis.call('dump', key) or '', 'replace')
    end";

pub struct Session {
    pub world: World,
    client: ClientId,
}

struct Discard;

impl Store for Discard {
    fn begin(&mut self, _: Vec<u8>) {}

    fn is_busy(&self) -> bool {
        false
    }

    fn finish(&mut self) -> Result<(), String> {
        Ok(())
    }
}

pub fn layout(topology: Topology) -> Layout {
    Layout::new(topology, None, None).expect("the default layout is valid")
}

impl Session {
    pub fn new(topology: Topology) -> Self {
        let layout = layout(topology);
        let address = |port| Address { host: "127.0.0.1".into(), port };
        let addresses = (7001..).take(layout.nodes().len() + 1).map(address).collect();
        let (password, seed, node_timeout, start) = (None, 0, 15_000, 1_700_000_000_000);
        let setup = Setup { layout, addresses, password, seed, node_timeout, start };
        let mut world = World::new(setup, ClockMode::Manual);
        let client = world.connect(NodeId(0), ([127, 0, 0, 1], 1).into()).expect("it is running");
        Self { world, client }
    }

    pub fn loading(topology: Topology, snapshot: Snapshot) -> Self {
        let mut session = Self::new(topology);
        session.world.keep_in(Box::new(Discard), Some(snapshot));
        session
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.world.receive(self.client, bytes);
        self.world.flush(|_| {});
    }

    pub fn call(&mut self, words: &[&[u8]]) {
        self.send(format!("*{}\r\n", words.len()).as_bytes());
        for word in words {
            self.send(&[format!("${}\r\n", word.len()).as_bytes(), word, b"\r\n"].concat());
        }
    }

    pub fn use_every_key(&mut self) {
        if self.world.cluster().node(NodeId(0)).keyspace().key_count() > 0 {
            self.call(&[b"EVAL", USE_EVERY_KEY, b"0"]);
        }
        self.send(b"INFO\nFUNCTION LIST\n");
        self.world.act(Action::Advance(1 << 40)).expect("that is before the year 9999");
    }
}
