use locksim_lua::{Engine, Functions, Host, Invocation, Limits};
use locksim_resp::{Error, Reply};

pub const STEPS: &str = "limit of 300000 steps";
pub const MEMORY: &str = "limit of 4194304 bytes of memory";

/// Limits that an endless script reaches at once.
pub fn tight() -> Limits {
    Limits { steps: 300_000, memory_bytes: 4 << 20, ..Limits::default() }
}

/// Answers any command with its last word, and panics at `panic`.
struct Echo;

impl Host for Echo {
    fn call(&mut self, argv: &[&[u8]]) -> Reply {
        assert_ne!(argv[0], b"panic");
        Reply::bulk_or_null(argv.last())
    }

    fn set_replication(&mut self, _: bool) {}

    fn check_command(&mut self, _: &[&[u8]]) -> Result<bool, Error> {
        Ok(true)
    }
}

pub fn eval_with(engine: &mut Engine, code: &str, args: &[&[u8]], seed: u64) -> Reply {
    match engine.load_evictable(code.as_bytes()) {
        Ok(script) => engine.run(&script, Invocation { keys: &[], args, seed, host: &mut Echo }),
        Err(error) => error.into(),
    }
}

pub fn eval(engine: &mut Engine, code: &str) -> Reply {
    eval_with(engine, code, &[], 0)
}

pub fn call(functions: &mut Functions, name: &str) -> Reply {
    let callable = functions.find(name.as_bytes()).expect("the function is loaded");
    functions.run(&callable, Invocation { keys: &[], args: &[], seed: 0, host: &mut Echo })
}

/// Each script must fail with that text, and leave its engine working.
#[track_caller]
pub fn assert_all_fail(limits: Limits, text: &str, scripts: &[&str]) {
    let mut engine = Engine::new(limits);
    for script in scripts {
        let reply = eval(&mut engine, script);
        let failed = matches!(&reply, Reply::Error(error) if format!("{error:?}").contains(text));
        assert!(failed, "{script:.300}\ngave {:.300}", format!("{reply:?}"));
        assert_eq!(eval(&mut engine, "return redis.call('echo', 'alive')"), Reply::bulk("alive"));
    }
}
