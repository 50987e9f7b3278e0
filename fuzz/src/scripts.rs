//! The Lua libraries that parse what scripts give them.

use std::cell::RefCell;

use locksim_lua::{Engine, Host, Invocation, Limits};
use locksim_resp::{Error, Reply};

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::new(Engine::new(Limits {
        steps: 100_000,
        memory_bytes: 16 << 20,
        ..Limits::default()
    }));
}

struct NoServer;

impl Host for NoServer {
    fn call(&mut self, _: &[&[u8]]) -> Reply {
        Reply::Null
    }

    fn set_replication(&mut self, _: bool) {}

    fn check_command(&mut self, _: &[&[u8]]) -> Result<bool, Error> {
        Ok(true)
    }
}

/// The lines are a format, and then what to unpack and where to start, or the values to pack.
pub fn structs(input: &[u8]) {
    let code = "pcall(struct.size, ARGV[1])
        pcall(struct.pack, unpack(ARGV))
        struct.pack(ARGV[1], struct.unpack(unpack(ARGV)))";
    run(code, &input.split(|&byte| byte == b'\n').collect::<Vec<_>>());
}

pub fn json(input: &[u8]) {
    run("return cjson.decode(cjson.encode(cjson.decode(ARGV[1])))", &[input]);
}

pub fn message_pack(input: &[u8]) {
    run("return {cmsgpack.unpack(cmsgpack.pack(cmsgpack.unpack(ARGV[1])))}", &[input]);
}

fn run(code: &str, args: &[&[u8]]) {
    ENGINE.with_borrow_mut(|engine| {
        let script = engine.load(code.as_bytes()).expect("the script compiles");
        engine.run(&script, Invocation { keys: &[], args, seed: 0, host: &mut NoServer });
    });
}
