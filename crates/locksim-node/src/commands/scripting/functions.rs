//! `FCALL` and `FUNCTION`.

use locksim_lua::{Function, Functions, Library};

use super::{RUNS, kill, payload, serve, skip_flush_mode, take_keys};
use crate::commands::prelude::*;
use crate::errors::MISUSED_SUBCOMMAND;
use crate::table::container;
use crate::{Node, glob_matches};

const ENGINE: &str = "LUA";

pub(super) fn commands() -> Vec<Command> {
    let (reads, writes) = (F::NOSCRIPT | F::UNRECORDED, F::NOSCRIPT | F::WRITE);
    let everywhere = "request_policy:all_shards response_policy:all_succeeded";
    let subcommands = vec![
        command("function|load", -3, writes | F::DENYOOM, Keys::NONE, load).tips(everywhere),
        command("function|restore", -3, writes | F::DENYOOM, Keys::NONE, restore).tips(everywhere),
        command("function|delete", 3, writes, Keys::NONE, delete).tips(everywhere),
        command("function|flush", -2, writes, Keys::NONE, flush).tips(everywhere),
        command("function|list", -2, reads, Keys::NONE, list).tips("nondeterministic_output_order"),
        command("function|dump", 2, reads, Keys::NONE, dump),
        command("function|stats", 2, reads | F::ALLOW_BUSY, Keys::NONE, stats)
            .tips("nondeterministic_output request_policy:all_shards response_policy:special"),
        kill("function|kill"),
    ];
    let keys = Keys::NONE.counted_at(2, 1);
    vec![
        command("fcall", -3, RUNS, keys, call),
        command("fcall_ro", -3, RUNS | F::READONLY, keys, call),
        container("function", subcommands),
    ]
}

impl Node {
    pub(super) fn functions(&mut self) -> &mut Functions {
        self.functions.get_or_insert_with(|| {
            let mut functions = Box::<Functions>::default();
            // Each has loaded before. One that now runs out of real time is left out.
            self.keyspace
                .libraries
                .retain(|_, source| functions.load(source.clone(), false).is_ok());
            functions
        })
    }

    /// Compiles the keyspace's libraries afresh, so that their variables start over.
    pub(crate) fn reload_functions(&mut self) {
        self.functions = None;
        if !self.keyspace.libraries.is_empty() {
            self.functions();
        }
    }

    pub(crate) fn function_count(&self) -> usize {
        self.functions.as_ref().map_or(0, |functions| functions.function_count())
    }
}

fn call(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let callable = cx.node.functions().find(args.word()?);
    let callable = callable.ok_or(Error::new("ERR Function not found"))?;
    let key_count = args.int_or(Error::new("ERR Bad number of keys provided"))?;
    let words = (take_keys(&mut args, key_count)?, args.rest());
    let mut functions = cx.node.functions.take().unwrap_or_default();
    let flags = Some(callable.function.flags);
    let outcome = serve(cx, flags, words, |call| functions.run(&callable, call));
    cx.node.functions = Some(functions);
    outcome
}

fn load(cx: &mut Context, args: Args) -> Result<Reply> {
    let (&source, options) = args.rest().split_last().ok_or(SYNTAX)?;
    if let Some(unknown) = options.iter().find(|option| !option.eq_ignore_ascii_case(b"replace")) {
        return Err(Error::quoting("ERR Unknown option given: ", unknown, ""));
    }
    let library = cx.node.functions().load(source.into(), !options.is_empty())?;
    let (name, source) = (library.name.clone(), library.source.clone());
    cx.node.keyspace.libraries.insert(name.clone(), source);
    cx.replicate = true;
    Ok(Reply::bulk(name))
}

fn delete(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let name = String::from_utf8_lossy(args.word()?);
    cx.node.keyspace.libraries.remove(&*name).ok_or(Error::new("ERR Library not found"))?;
    cx.node.functions().delete(&name);
    cx.replicate = true;
    Ok(Reply::OK)
}

fn flush(cx: &mut Context, args: Args) -> Result<Reply> {
    if args.len() > 1 {
        return Err(MISUSED_SUBCOMMAND);
    }
    skip_flush_mode(args)
        .map_err(|_| Error::new("ERR FUNCTION FLUSH only supports SYNC|ASYNC option"))?;
    cx.node.keyspace.libraries.clear();
    (cx.node.functions, cx.replicate) = (None, true);
    Ok(Reply::OK)
}

fn dump(cx: &mut Context, _: Args) -> Result<Reply> {
    Ok(Reply::Bulk(payload::write(cx.node.keyspace.libraries.values().map(|source| &**source))))
}

#[derive(Clone, Copy, PartialEq)]
enum Policy {
    Append,
    Replace,
    Flush,
}

fn restore(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let payload = args.word()?;
    let policies =
        [("append", Policy::Append), ("replace", Policy::Replace), ("flush", Policy::Flush)];
    let policy = match args.len() {
        0 => Policy::Append,
        1 => args.choice(&policies).or(Err(Error::new(
            "ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.",
        )))?,
        _ => return Err(MISUSED_SUBCOMMAND),
    };
    let mut restored = Functions::default();
    for source in payload::read(payload)? {
        restored.load(source.into(), false)?;
    }
    let functions = cx.node.functions();
    match policy {
        Policy::Flush => *functions = restored,
        _ => functions.merge(&restored, policy == Policy::Replace)?,
    }
    let sources = functions.libraries().map(|it| (it.name.clone(), it.source.clone()));
    (cx.node.keyspace.libraries, cx.replicate) = (sources.collect(), true);
    Ok(Reply::OK)
}

fn list(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (mut with_code, mut pattern) = (false, None);
    while let Some(option) = args.keyword() {
        match option.folded() {
            b"withcode" if !with_code => with_code = true,
            b"libraryname" if pattern.is_none() => {
                let missing = Error::new("ERR library name argument was not given");
                pattern = Some(args.optional().ok_or(missing)?.to_ascii_lowercase());
            }
            _ => return Err(Error::quoting("ERR Unknown argument ", option.raw, "")),
        }
    }
    let pattern = pattern.as_deref().unwrap_or(b"*");
    let libraries = cx.node.functions().libraries();
    let chosen = libraries.filter(|it| glob_matches(pattern, it.name.to_lowercase().as_bytes()));
    Ok(Reply::Array(chosen.map(|library| describe_library(library, with_code)).collect()))
}

fn describe_library(library: &Library, with_code: bool) -> Reply {
    let functions = library.functions.iter().map(|function| describe_function(function));
    let fields = [
        ("library_name", Reply::bulk(&library.name)),
        ("engine", Reply::bulk(ENGINE)),
        ("functions", Reply::Array(functions.collect())),
    ];
    let code = with_code.then(|| ("library_code", Reply::bulk(&library.source)));
    Reply::record(fields.into_iter().chain(code))
}

fn describe_function(function: &Function) -> Reply {
    let flags = function.flags.spellings().map(|flag| Reply::Status(flag.into_bytes().into()));
    Reply::record([
        ("name", Reply::bulk(&function.name)),
        ("description", Reply::bulk_or_null(function.description.as_ref())),
        ("flags", Reply::Set(flags.collect())),
    ])
}

fn stats(cx: &mut Context, _: Args) -> Result<Reply> {
    let functions = cx.node.functions();
    let counts = Reply::record([
        ("libraries_count", Reply::count(functions.libraries().len())),
        ("functions_count", Reply::count(functions.function_count())),
    ]);
    Ok(Reply::record([
        ("running_script", Reply::Null),
        ("engines", Reply::record([(ENGINE, counts)])),
    ]))
}
