//! The `redis` table.

use locksim_resp::number::format_double;
use locksim_resp::{Protocol, Reply, Words};

use crate::cache::sha1_hex;
use crate::convert::{push_error, push_reply, push_status, throw};
use crate::fault::{Fault, Result};
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

const STEPS_PER_COMMAND: u64 = 20;
const REPL_REPLICA: i32 = 2;
const REPL_ALL: i32 = 3;
const LOG_WARNING: i32 = 3;

const CONSTANTS: [(&str, i32); 10] = [
    ("LOG_DEBUG", 0),
    ("LOG_VERBOSE", 1),
    ("LOG_NOTICE", 2),
    ("LOG_WARNING", LOG_WARNING),
    ("REPL_NONE", 0),
    ("REPL_AOF", 1),
    ("REPL_SLAVE", REPL_REPLICA),
    ("REPL_REPLICA", REPL_REPLICA),
    ("REPL_ALL", REPL_ALL),
    ("REDIS_VERSION_NUM", 0x08_08_00),
];

pub fn open(lua: &mut Lua) -> Result<Slot> {
    let redis = lua.push_library(&[
        ("call", call),
        ("pcall", protected_call),
        ("error_reply", error_reply),
        ("status_reply", status_reply),
        ("sha1hex", sha1hex),
        ("log", log),
        ("setresp", set_protocol),
        ("set_repl", set_replication),
        ("acl_check_cmd", check_command),
    ])?;
    for (name, value) in CONSTANTS {
        lua.set_field(redis, name, Value::Number(value.into()))?;
    }
    lua.set_field(redis, "REDIS_VERSION", Value::Text(b"8.8.0")).map(|()| redis)
}

fn call(lua: &mut Lua) -> Result<Return> {
    let mut words = Words::new();
    read_command(lua, &mut words)?;
    lua.meter().spend(STEPS_PER_COMMAND)?;
    lua.meter().hand_over(words.iter().map(|word| word.len()).sum())?;
    let reply = lua.with_host(|host| host.call(&words));
    push_reply(lua, &reply)?;
    if matches!(reply, Reply::Error(_)) { Err(Fault::Thrown) } else { Ok(Return::Values(1)) }
}

fn protected_call(lua: &mut Lua) -> Result<Return> {
    match call(lua) {
        Err(Fault::Thrown) => Ok(Return::Values(1)),
        outcome => outcome,
    }
}

/// It fills `words` in place, because they are too large to move for every call.
fn read_command<'a>(lua: &mut Lua<'a>, words: &mut Words<'a>) -> Result<()> {
    if lua.argument_count() == 0 {
        return throw(lua, "ERR Please specify at least one argument for this redis lib call");
    }
    for position in 1..=lua.argument_count() {
        words.push(match lua.argument(position) {
            Value::Text(word) => word,
            Value::Number(number) => {
                push_number_word(lua, number);
                lua.replace(position);
                lua.text(position)?
            }
            _ => {
                return throw(
                    lua,
                    "ERR Lua redis lib command arguments must be strings or integers",
                );
            }
        });
    }
    Ok(())
}

/// Unlike `tostring`, this loses no digits.
fn push_number_word(lua: &Lua, number: f64) {
    let whole = number as i64;
    if whole as f64 == number && whole.unsigned_abs() <= 1 << 62 {
        lua.push_text(itoa::Buffer::new().format(whole));
    } else if number.is_nan() && number.is_sign_negative() {
        lua.push_text("-nan");
    } else {
        lua.push_text(format_double(number));
    }
}

fn error_reply(lua: &mut Lua) -> Result<Return> {
    reply_from_text(lua, |lua, text| push_error(lua, text.strip_prefix(b"-").unwrap_or(text)))
}

fn status_reply(lua: &mut Lua) -> Result<Return> {
    reply_from_text(lua, push_status)
}

fn reply_from_text(lua: &mut Lua, push: fn(&mut Lua, &[u8]) -> Result<Slot>) -> Result<Return> {
    match (lua.argument_count(), lua.argument(1)) {
        (1, Value::Text(text)) => push(lua, text)?,
        _ => push_error(lua, b"ERR wrong number or type of arguments")?,
    };
    Ok(Return::Values(1))
}

fn sha1hex(lua: &mut Lua) -> Result<Return> {
    if lua.argument_count() != 1 {
        return throw(lua, "ERR wrong number of arguments");
    }
    let text = lua.as_text(1).unwrap_or_default();
    lua.meter().spend(text.len() as u64 / 4)?;
    lua.give(Value::Text(sha1_hex(text).as_bytes()))
}

/// Checks its arguments; a node has no log file to write to.
fn log(lua: &mut Lua) -> Result<Return> {
    if lua.argument_count() < 2 {
        return throw(lua, "ERR redis.log() requires two arguments or more.");
    }
    match lua.number(1).map(|level| level as i32) {
        Ok(0..=LOG_WARNING) => Ok(Return::Values(0)),
        Ok(_) => throw(lua, "ERR Invalid log level."),
        Err(_) => throw(lua, "ERR First argument must be a number (log level)."),
    }
}

/// The only argument of a setter. Anything but a number counts as 0.
fn setting(lua: &mut Lua, function: &str) -> Result<i32> {
    if lua.argument_count() != 1 {
        return throw(lua, &format!("ERR redis.{function}() requires one argument."));
    }
    Ok(lua.number(1).map_or(0, |number| number as i32))
}

fn set_protocol(lua: &mut Lua) -> Result<Return> {
    lua.run().protocol.set(match setting(lua, "setresp")? {
        2 => Protocol::Resp2,
        3 => Protocol::Resp3,
        _ => return throw(lua, "ERR RESP version must be 2 or 3."),
    });
    Ok(Return::Values(0))
}

fn set_replication(lua: &mut Lua) -> Result<Return> {
    let targets = setting(lua, "set_repl")?;
    if targets & !REPL_ALL != 0 {
        let hint = "Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.";
        return throw(lua, &format!("ERR Invalid replication flags. {hint}"));
    }
    lua.with_host(|host| host.set_replication(targets & REPL_REPLICA != 0));
    Ok(Return::Values(0))
}

fn check_command(lua: &mut Lua) -> Result<Return> {
    let mut words = Words::new();
    read_command(lua, &mut words)?;
    match lua.with_host(|host| host.check_command(&words)) {
        Ok(allowed) => lua.give(Value::Bool(allowed)),
        Err(error) => push_error(lua, error.as_bytes()).and(Err(Fault::Thrown)),
    }
}
