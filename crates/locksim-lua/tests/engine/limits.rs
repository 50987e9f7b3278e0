//! Every way to run long or grow large ends in an error.

use std::time::Duration;

use locksim_lua::{Engine, Functions, Limits};
use locksim_resp::Reply;

use crate::support::{MEMORY, STEPS, assert_all_fail, call, eval, tight};

/// Defines `long`, a table of thirty items whose length is half a billion.
const LONG_TABLE: &str =
    "local fields = {} for i = 0, 29 do fields[i + 1] = '[' .. 2^i .. ']=1' end
    local long = loadstring('return {' .. table.concat(fields, ',') .. '}')()";

#[test]
fn endless_loops_stop() {
    let scripts = [
        "while true do end",
        "local function f() return f() end f()",
        "for i = 1, 2, 0 do end for i = 2, 1, 0 do end",
        "for _ in type, 1 do end",
        "while true do redis.call('ping') end",
        "table.sort({1, 2}, function() while true do end end)",
        "('a'):gsub('a', function() while true do end end)",
        "tostring(setmetatable({}, {__tostring = function() while true do end end}))",
        "load(function() return ' ' end)",
        "loadstring('while true do end')()",
    ];
    assert_all_fail(tight(), STEPS, &scripts);
}

#[test]
fn a_script_cannot_catch_its_halt() {
    let spin = "local function spin() while true do end end";
    let scripts = [
        "while true do pcall(spin) end",
        "pcall(spin) return 'survived'",
        "return pcall(spin)",
        "while true do xpcall(spin, spin) end",
        "xpcall(error, spin)",
        "local function nest() while true do pcall(nest) end end nest()",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "coroutine.resume(coroutine.create(spin)) return 'survived'",
        "coroutine.wrap(function() while true do pcall(spin) end end)()",
        "local co = coroutine.wrap(function() while true do coroutine.yield() end end) for _ in function() co() return 1 end do end",
        "while true do load(spin) end",
    ];
    let scripts = scripts.map(|script| format!("{spin} {script}"));
    assert_all_fail(tight(), STEPS, &scripts.each_ref().map(String::as_str));
}

#[test]
fn coroutines_too_short_to_be_sampled_still_count() {
    let tree = "local function split(depth)
        if depth > 0 then for i = 1, 2 do coroutine.wrap(split)(depth - 1) end end
    end split(50)";
    assert_all_fail(tight(), STEPS, &[tree]);
}

#[test]
fn runaway_patterns_stop() {
    let scripts = [
        "('a'):rep(50):find(('a*'):rep(50) .. 'b')",
        "('a'):rep(50):match(('a?'):rep(50) .. ('a'):rep(50))",
        "('a'):rep(5000):gsub('.-.-.-.-b', '')",
        "for _ in ('a'):rep(5000):gmatch('(.*)(.*)%1%2b') do end",
        "('('):rep(100000):find('%b()')",
        "('a'):rep(100000):find('[' .. ('b'):rep(100000) .. ']')",
        "('a'):rep(100000):find('%f[' .. ('b'):rep(100000) .. ']')",
        "('a'):rep(100000):gsub('', ('%0'):rep(100000))",
    ];
    assert_all_fail(tight(), STEPS, &scripts);
    let deep = "('a'):rep(20000):match(('a?'):rep(20000))";
    assert_all_fail(tight(), "pattern too complex", &[deep]);
}

#[test]
fn library_loops_stop() {
    let scripts = [
        "table.insert({}, -2^31, 1)",
        "table.insert(long, 1, 1)",
        "table.remove(long, 1)",
        "table.foreachi(long, type)",
        "table.sort(long, rawequal)",
        "cjson.encode(setmetatable(long, {__is_cjson_array = true}))",
        "local json = cjson.new() json.encode_sparse_array(false, 0) json.encode(long)",
        "local t = {} for i = 1, 40 do t = {t, t} end cjson.encode(t)",
        "local t = {} for i = 1, 9 do t[i] = t end cmsgpack.pack(t)",
    ];
    let scripts = scripts.map(|script| format!("{LONG_TABLE} {script}"));
    assert_all_fail(tight(), STEPS, &scripts.each_ref().map(String::as_str));
}

#[test]
fn an_empty_string_repeats_at_no_cost() {
    let script = "for i = 1, 1000 do string.rep('', 2^31 - 1) end return 1";
    assert_eq!(eval(&mut Engine::new(tight()), script), Reply::Int(1));
}

#[test]
fn memory_runs_out_in_the_script_alone() {
    let scripts = [
        "('a'):rep(2^31 - 1)",
        "('a'):rep(2^20):rep(2^31 - 1)",
        "local s = 'a' while true do s = s .. s end",
        "local t = {} while true do t[#t + 1] = 1 end",
        "local t while true do t = {t} end",
        "local t while true do t = {t, coroutine.create(function() end)} end",
        "local t = {} while true do pcall(function() t[#t + 1] = {} end) end",
        "coroutine.wrap(function() local s = 'a' while true do s = s .. s end end)()",
        "local s = ('a'):rep(2^16) s:gsub('.', s)",
        "local s = ('a'):rep(2^16) s:gsub('.', function() return s end)",
        "local s, t = ('a'):rep(2^16), {} for i = 1, 2^10 do t[i] = s end table.concat(t)",
        "local s, t = ('a'):rep(2^16), {} for i = 1, 2^10 do t[i] = s end cjson.encode(t)",
        "local s, t = ('a'):rep(2^16), {} for i = 1, 2^10 do t[i] = s end cmsgpack.pack(t)",
        "local s, t = ('a'):rep(2^16), {} for i = 1, 2^10 do t[i] = s end return t",
        "local t = {} for i = 1, 40 do t = {t, t} end return t",
        "local s = ('a'):rep(2^16) while true do redis.call('rpush', s, 1) end",
        "cjson.decode('[' .. ('{},'):rep(2^18) .. '1]')",
        "cmsgpack.unpack('\\221\\255\\255\\255\\255' .. ('\\144'):rep(2^18))",
        "('a'):rep(2^19):match(('(a'):rep(32) .. '.*' .. (')'):rep(32))",
    ];
    let scripts = scripts.map(|script| format!("do end; {script}"));
    let limits = Limits { steps: u64::MAX, ..tight() };
    assert_all_fail(limits, MEMORY, &scripts.each_ref().map(String::as_str));
}

#[test]
fn slow_steps_stop_in_real_time() {
    let limits = Limits { real_time: Duration::from_millis(20), ..Limits::default() };
    let compare = "local a = ('a'):rep(2^20) local b = a .. 'b' while a < b do end";
    let quadratic_to_parse = format!("if KEYS then {} end", "elseif KEYS then ".repeat(1 << 20));
    assert_all_fail(limits, "20ms of real time", &[compare, &quadratic_to_parse]);
}

/// Without an early look at the clock, each would reach its `return`.
#[test]
fn a_few_very_slow_steps_stop_in_real_time() {
    let limits = Limits { real_time: Duration::from_millis(500), ..Limits::default() };
    let strings = "local a = ('\\0'):rep(2^10):rep(2^16) local b = a .. 'b'";
    let compare = "for i = 1, 40 do if a > b then break end end return 'survived'";
    let in_coroutine = format!("return coroutine.wrap(function() {strings} {compare} end)()");
    assert_all_fail(
        limits,
        "500ms of real time",
        &[&format!("{strings} {compare}"), &in_coroutine],
    );
}

#[test]
fn extreme_ranges_are_refused() {
    let unpacks =
        ["unpack({}, -2, 2^31 - 1)", "unpack({}, -2^31, 2^31 - 1)", "unpack({}, 1, 8000)"];
    assert_all_fail(tight(), "too many results to unpack", &unpacks);
    let scripts = ["struct.unpack('bc0', '\\255')", "struct.unpack('b', 'a', 2^63)"];
    assert_all_fail(tight(), "data string too short", &scripts);
    let overflow = "table.concat({}, '', -2^31, 2^31 - 1)";
    assert_all_fail(tight(), "invalid value (nil)", &[overflow]);
}

#[test]
fn a_library_is_limited_while_it_loads_and_when_it_runs() {
    let mut functions = Functions::new(tight());
    let mut load = |code: &str| {
        let source = format!("#!lua name=lib\n{code}").into_bytes();
        format!("{:?}", functions.load(source.into(), false).map(|library| &library.name))
    };
    assert!(load("while true do end").contains("FUNCTION LOAD timeout"));
    assert!(load("local s = 'a' while true do s = s .. s end").contains(MEMORY));
    assert!(
        load("redis.register_function('spin', function() while type do end end)").contains("Ok")
    );
    assert!(format!("{:?}", call(&mut functions, "spin")).contains(STEPS));
}

#[test]
fn loaded_scripts_cannot_fill_more_than_twice_a_run_s_memory() {
    let (mut engine, comment) = (Engine::new(tight()), "-".repeat(100_000));
    let mut load = |n| engine.load(format!("return {n} {comment}").as_bytes());
    let (loaded, error) = (0..1000).find_map(|n| Some((n, load(n).err()?))).unwrap();
    assert!((75..85).contains(&loaded), "{loaded}");
    assert!(format!("{error:?}").contains(MEMORY), "{error:?}");
}

#[test]
fn a_library_that_hoards_is_stopped_until_it_is_deleted() {
    let mut functions = Functions::new(tight());
    let source = "#!lua name=lib\nlocal all = {}
        redis.register_function('add', function() all[#all + 1] = ('x'):rep(1e5) .. #all end)";
    for _ in 0..2 {
        functions.load(source.as_bytes().into(), false).unwrap();
        let replies: Vec<Reply> = (0..200).map(|_| call(&mut functions, "add")).collect();
        let added = replies.iter().filter(|reply| **reply == Reply::Null).count();
        assert!((70..85).contains(&added), "{added}");
        assert!(functions.delete("lib"));
    }
}

#[test]
fn a_merge_that_does_not_fit_leaves_the_old_libraries() {
    let library = |name: &str, bytes: usize| {
        let code = format!("redis.register_function('{name}', function() return {bytes} end)");
        format!("#!lua name={name}\n{code}{}", " ".repeat(bytes)).into_bytes().into()
    };
    let limits = Limits { steps: Limits::default().steps, ..tight() };
    let (mut functions, mut other) = (Functions::new(limits), Functions::default());
    functions.load(library("small", 1), false).unwrap();
    functions.load(library("ballast", 7 << 20), false).unwrap();
    other.load(library("small", 2 << 20), false).unwrap();
    assert!(format!("{:?}", functions.merge(&other, true)).contains(MEMORY));
    assert_eq!(call(&mut functions, "small"), Reply::Int(1));
}
