//! A script reaches nothing outside its engine, and leaves nothing for the next.

use std::panic::{AssertUnwindSafe, catch_unwind};

use locksim_lua::{Engine, Limits};
use locksim_resp::Reply;

use crate::support::{assert_all_fail, eval, eval_with, tight};

#[test]
fn no_table_that_scripts_share_can_be_written() {
    let walk = "local seen, writable, count = {[KEYS] = true, [ARGV] = true}, {}, 0
        local function visit(value, path)
            if type(value) ~= 'table' or seen[value] then return end
            seen[value], count = true, count + 1
            for _, write in ipairs({
                function() value.leak = 1 end,
                function() rawset(value, 'leak', 1) end,
                function() table.insert(value, 1) end,
                function() setmetatable(value, {}) end,
            }) do
                if pcall(write) then writable[#writable + 1] = path end
            end
            for key, child in pairs(value) do visit(child, path .. '.' .. key) end
            table.foreach(value, function(key, child) visit(child, path .. '.' .. key) end)
            visit(select(2, pairs(value)), path .. ' from pairs')
            visit(getmetatable(value), path .. ' metatable')
        end
        visit(_G, '_G')
        visit(getmetatable(''), 'strings')
        return {writable, count}";
    let shared_tables = Reply::Int(13);
    let expected = Reply::Array(vec![Reply::Array(Vec::new()), shared_tables]);
    assert_eq!(eval(&mut Engine::default(), walk), expected);
}

#[test]
fn nothing_reaches_files_environments_or_the_debugger() {
    let names = "io debug package require module dofile loadfile getfenv setfenv newproxy print";
    for name in names.split(' ') {
        assert_all_fail(tight(), "nonexistent global variable", &[&format!("return {name}")]);
    }
}

#[test]
fn bytecode_does_not_load() {
    let scripts = [
        "assert(loadstring(string.dump(function() end)))",
        "local code = string.dump(function() end)
         assert(load(function() local piece = code code = nil return piece end))",
    ];
    assert_all_fail(tight(), "unexpected symbol", &scripts);
}

#[test]
fn finalizers_never_run() {
    let script = "local ran = false
        setmetatable({}, {__gc = function() ran = true end})
        pcall(setmetatable, cjson.null, {__gc = function() ran = true end})
        collectgarbage() collectgarbage()
        return {ran, getmetatable(cjson.null) == nil}";
    let expected = Reply::Array(vec![Reply::Null, Reply::Int(1)]);
    assert_eq!(eval(&mut Engine::default(), script), expected);
}

#[test]
fn a_script_cannot_stop_the_collector_for_later_ones() {
    let mut engine = Engine::new(Limits { steps: u64::MAX, ..tight() });
    eval(&mut engine, "collectgarbage('setpause', 1e6) collectgarbage() collectgarbage('stop')");
    assert_eq!(eval(&mut engine, "for i = 1, 2e5 do local t = {} end return 1"), Reply::Int(1));
}

#[test]
fn the_same_seed_gives_the_same_run() {
    let script = "return {math.random(1e9), tostring({}), tostring(type), tostring(os.clock())}";
    let run = |seed| eval_with(&mut Engine::default(), script, &[], seed);
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn a_seed_set_by_one_script_does_not_reach_the_next() {
    let mut engine = Engine::default();
    let first = eval(&mut engine, "return math.random(1e9)");
    eval(&mut engine, "math.randomseed(7)");
    assert_eq!(eval(&mut engine, "return math.random(1e9)"), first);
}

#[test]
fn a_panic_in_the_host_passes_through_pcall_and_spares_the_engine() {
    let mut engine = Engine::default();
    let script = "while true do pcall(redis.call, 'panic') end";
    assert!(catch_unwind(AssertUnwindSafe(|| eval(&mut engine, script))).is_err());
    assert_eq!(eval(&mut engine, "return 1"), Reply::Int(1));
}

#[test]
fn eval_keeps_its_last_500_scripts_and_every_loaded_one() {
    let mut engine = Engine::default();
    let loaded = engine.load(b"return 'loaded'").unwrap();
    let [used, idle] = ["return 'used'", "return 'idle'"]
        .map(|code| engine.load_evictable(code.as_bytes()).unwrap());
    for number in 0..600 {
        assert_eq!(eval(&mut engine, &format!("return {number}")), Reply::Int(number));
        eval(&mut engine, "return 'used'");
    }
    let kept = [loaded, used, idle].map(|script| engine.find(script.sha().as_bytes()).is_some());
    assert_eq!((kept, engine.script_count()), ([true, true, false], 501));
}
