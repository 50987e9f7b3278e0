//! Pushing, popping and moving at the ends of lists.

use crate::commands::data::popping::End::{self, Back, Front};
use crate::commands::data::popping::{
    self, KEYS_THEN_TIMEOUT, Poppable, blocking_pop, multi_pop, read_count, read_timeout,
};
use crate::commands::data::prelude::*;
use crate::errors::wrong_arity;
use crate::value::List;

pub(crate) fn commands() -> Vec<Command> {
    let pusher = |name, handler| command(name, -3, FAST_GROW, Keys::ONE, handler);
    let waiter = |name, handler| command(name, -3, WRITE | F::BLOCKING, KEYS_THEN_TIMEOUT, handler);
    vec![
        pusher("lpush", |cx, mut args| push(cx, args.word()?, Front, args.rest())),
        pusher("rpush", |cx, mut args| push(cx, args.word()?, Back, args.rest())),
        pusher("lpushx", |cx, args| push_if_present(cx, args, Front)),
        pusher("rpushx", |cx, args| push_if_present(cx, args, Back)),
        command("lpop", -2, FAST_WRITE, Keys::ONE, |cx, args| pop(cx, args, Front)),
        command("rpop", -2, FAST_WRITE, Keys::ONE, |cx, args| pop(cx, args, Back)),
        waiter("blpop", |cx, args| blocking_pop::<List>(cx, args, Front)),
        waiter("brpop", |cx, args| blocking_pop::<List>(cx, args, Back)),
        command("lmpop", -4, WRITE, Keys::NONE.counted_at(1, 1), multi_pop::<List>),
        command("blmpop", -5, WRITE | F::BLOCKING, Keys::NONE.counted_at(2, 1), multi_pop::<List>),
        command("lmove", 5, GROW, TWO_KEYS, move_element),
        command("blmove", 6, GROW | F::BLOCKING, TWO_KEYS, move_element),
        command("rpoplpush", 3, GROW, TWO_KEYS, move_element),
        command("brpoplpush", 4, GROW | F::BLOCKING, TWO_KEYS, move_element),
    ]
}

impl Poppable for List {
    const ENDS: [(&str, End); 2] = [("left", Front), ("right", Back)];
    const EVENTS: [&str; 2] = ["lpop", "rpop"];

    fn pop(&mut self, end: End, count: usize) -> Vec<Reply> {
        let elements = std::iter::from_fn(|| take(self, end)).take(count);
        elements.map(|element| Reply::Bulk(element.into())).collect()
    }
}

fn take(list: &mut List, end: End) -> Option<Box<[u8]>> {
    if end == Front { list.pop_front() } else { list.pop_back() }
}

fn push(cx: &mut Context, key: &[u8], end: End, elements: &[&[u8]]) -> Result<Reply> {
    let list = cx.write_or_create::<List>(key)?;
    for element in elements {
        list.insert(if end == Front { 0 } else { list.len() }, element);
    }
    let len = list.len();
    cx.announce(key, if end == Front { "lpush" } else { "rpush" });
    Ok(Reply::count(len))
}

fn push_if_present(cx: &mut Context, mut args: Args, end: End) -> Result<Reply> {
    let key = args.word()?;
    if cx.exists(key) { push(cx, key, end, args.rest()) } else { Ok(Reply::Int(0)) }
}

fn pop(cx: &mut Context, mut args: Args, end: End) -> Result<Reply> {
    let key = args.word()?;
    if args.len() > 1 {
        return Err(wrong_arity(cx.command.name));
    }
    let count = read_count(args)?;
    let popped = popping::pop::<List>(cx, key, end, count.unwrap_or(1))?;
    Ok(match count {
        Some(_) => popped.map_or(Reply::NullArray, Reply::Array),
        None => popped.and_then(|mut only| only.pop()).unwrap_or(Reply::Null),
    })
}

/// The arity of each form settles whether ends and a timeout follow the keys.
fn move_element(cx: &mut Context, mut args: Args) -> Result<Reply> {
    let (source, target) = (args.word()?, args.word()?);
    let (from, to) = match args.len() {
        ..2 => (Back, Front),
        _ => (args.choice(&List::ENDS)?, args.choice(&List::ENDS)?),
    };
    let timeout = args.optional().map(|text| read_timeout(cx, text)).transpose()?;
    if cx.read::<List>(source)?.is_some() {
        cx.read::<List>(target)?;
    }
    let Some(element) = cx.write(source)?.and_then(|list| take(list, from)) else {
        if let Some(timeout) = timeout {
            cx.block_on_keys::<List>(&[source], timeout);
        }
        return Ok(Reply::Null);
    };
    push(cx, target, to, &[&element])?;
    cx.changed(source, List::EVENTS[from as usize]);
    Ok(Reply::Bulk(element.into()))
}
