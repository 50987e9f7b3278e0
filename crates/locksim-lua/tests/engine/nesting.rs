//! No depth of calls or data overflows the thread's stack, or Lua's.

use locksim_lua::{Engine, Limits};
use locksim_resp::Reply;

use crate::support::{assert_all_fail, eval};

/// Three quarters of what Rust gives a new thread.
const STACK_BYTES: usize = 3 << 19;

fn on_a_small_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test);
    thread.expect("a thread starts").join().expect("the test passes");
}

#[test]
fn recursion_ends_in_an_error() {
    on_a_small_stack(|| {
        let scripts = [
            "local function f() return 1 + f() end f()",
            "local function f() assert(pcall(f)) end f()",
            "local function f() coroutine.wrap(f)() end f()",
            "local function f() string.gsub('a', 'a', f) end f()",
            "local function f() table.sort({1, 2}, f) end f()",
            "local function f() table.foreach({1}, f) end f()",
            "local function f() assert(load(f)) end f()",
            "local t = {} tostring(setmetatable(t, {__tostring = tostring}))",
            "local t = {} return setmetatable(t, {__index = function() return t.x end}).x",
            "local t = {} string.gsub('a', 'a', setmetatable(t, {__index = function() string.gsub('a', 'a', t) end}))",
        ];
        assert_all_fail(Limits::default(), "stack overflow", &scripts);
        let in_handler = "local function f() f() end assert(xpcall(f, f))";
        assert_all_fail(Limits::default(), "error in error handling", &[in_handler]);
    });
}

#[test]
fn deep_source_is_refused() {
    on_a_small_stack(|| {
        let scripts = ["(", "{", "function() return ", "- ", "1 .. "]
            .map(|level| format!("return {}", level.repeat(100_000)));
        let scripts = scripts.each_ref().map(String::as_str);
        assert_all_fail(Limits::default(), "too many syntax levels", &scripts);
    });
}

#[test]
fn deep_data_is_refused_whatever_the_settings() {
    on_a_small_stack(|| {
        let json =
            "local json = cjson.new() json.encode_max_depth(2^30) json.decode_max_depth(2^30)";
        let cases = [
            ("excessive nesting", "local t = {} t[1] = t json.encode(t)"),
            ("excessive nesting", "local t = {} t.t = t json.encode(t)"),
            ("too many nested", "json.decode(string.rep('[', 1e6))"),
            ("too many nested", "json.decode(string.rep('{\"a\":', 1e6))"),
            ("stack overflow", "cmsgpack.unpack(string.rep('\\145', 1e6))"),
            ("stack overflow", "cmsgpack.unpack(string.rep('\\129\\1', 1e6))"),
        ];
        for (text, script) in cases {
            assert_all_fail(Limits::default(), text, &[&format!("{json} {script}")]);
        }
    });
}

#[test]
fn a_cyclic_reply_is_cut_off() {
    on_a_small_stack(|| {
        for link in ["t[1] = t", "t.map = {key = t}", "t.set = {[t] = true}"] {
            let reply = eval(&mut Engine::default(), &format!("local t = {{}} {link} return t"));
            assert_eq!(format!("{reply:?}").matches("reached lua stack limit").count(), 1);
        }
    });
}

#[test]
fn a_long_chain_of_tables_is_collected() {
    on_a_small_stack(|| {
        let script = "local t for i = 1, 1e5 do t = {t} end collectgarbage() return 1";
        assert_eq!(eval(&mut Engine::default(), script), Reply::Int(1));
    });
}

/// Lua gives a function 8,000 slots. Near that, a call may fail but must not panic.
#[test]
fn functions_survive_a_nearly_full_stack() {
    let script = "local subject, pattern = ('a'):rep(32), ('(a)'):rep(32)
        local calls = {
            {string.gsub, subject, pattern, function() return 'b' end, 1},
            {string.find, subject, pattern, 1},
            {subject:rep(99):gmatch(pattern)},
            {cmsgpack.pack, {{a = {bit}}}},
            {cmsgpack.unpack, cmsgpack.pack({{a = {}}}, 1)},
            {struct.unpack, ('b'):rep(32), subject, 1},
            {unpack, {}, 1, 32},
            {coroutine.wrap(function(...) while true do coroutine.yield(...) end end)},
            {redis.call, 'echo'},
            {tostring, {}},
        }
        local served = 0
        for _, call in ipairs(calls) do
            for i = 1, 7997 do call[i] = call[i] or 1 end
            for count = 7940, 7997 do
                served = served + (pcall(unpack(call, 1, count)) and 1 or 0)
            end
        end
        return served > 0";
    assert_eq!(eval(&mut Engine::default(), script), Reply::Int(1));
}

/// Lua 5.1.5 as released writes past its stack here (CVE-2014-5461).
#[test]
fn a_variadic_function_may_have_many_parameters() {
    let parameters: String = (0..190).map(|number| format!("p{number}, ")).collect();
    let script = format!(
        "local function f({parameters} ...) return select('#', ...) end
        return coroutine.wrap(function() return 1 + f() end)()"
    );
    assert_eq!(eval(&mut Engine::default(), &script), Reply::Int(1));
}
