//! `string.gsub`.

use std::ops::Range;

use super::matcher::Matcher;
use super::{next_start, push_captures, without_anchor};
use crate::fault::{Fault, Result};
use crate::meter::Buffer;
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

const REPLACEMENT: Slot = 3;

pub fn substitute(lua: &mut Lua) -> Result<Return> {
    let (subject, (pattern, anchored)) = (lua.text(1)?, without_anchor(lua.text(2)?));
    let most = lua.optional(4, Lua::int)?.unwrap_or(i32::MAX);
    let template = lua.as_text(REPLACEMENT);
    if template.is_none() && !matches!(lua.argument(REPLACEMENT), Value::Function | Value::Table) {
        return Err(Fault::argument(REPLACEMENT, "string/function/table expected"));
    }
    let mut matcher = Matcher::new(subject, pattern, lua.meter());
    let mut out = Buffer::new(lua.meter());
    let (mut count, mut from, mut copied) = (0, 0, 0);
    while count < if anchored { most.min(1) } else { most }
        && let Some(found) = matcher.search(from, anchored)?
    {
        out.add(&subject[copied..found.start])?;
        let mut edit =
            Edit { matcher: &matcher, text: &subject[found.clone()], found: &found, out: &mut out };
        match template {
            Some(template) => edit.expand(template)?,
            None => edit.look_up(lua)?,
        }
        (count, from, copied) = (count + 1, next_start(&found), found.end);
    }
    out.add(&subject[copied..])?;
    lua.push_text(&*out);
    lua.push(Value::Number(count.into()));
    Ok(Return::Values(2))
}

/// One match on its way to being replaced.
struct Edit<'e, 'a> {
    matcher: &'e Matcher<'a>,
    found: &'e Range<usize>,
    text: &'a [u8],
    out: &'e mut Buffer<'a>,
}

impl Edit<'_, '_> {
    fn expand(&mut self, mut template: &[u8]) -> Result<()> {
        while let Some(escape) = memchr::memchr(b'%', template) {
            self.out.add(&template[..escape])?;
            // At the end, Lua escapes the string's closing NUL.
            match template.get(escape + 1).copied().unwrap_or(0) {
                b'0' => self.out.add(self.text)?,
                digit @ b'1'..=b'9' => self.add_capture((digit - b'1').into())?,
                literal => self.out.add([literal])?,
            }
            template = template.get(escape + 2..).unwrap_or_default();
        }
        self.out.add(template)
    }

    fn add_capture(&mut self, index: usize) -> Result<()> {
        match self.matcher.capture(index, self.found)? {
            Value::Text(text) => self.out.add(text),
            Value::Number(position) => self.out.add(position.to_string()),
            _ => unreachable!("a capture is a string or a position"),
        }
    }

    /// Asks the function or the table.
    fn look_up(&mut self, lua: &mut Lua) -> Result<()> {
        let answer = lua.top() + 1;
        if lua.argument(REPLACEMENT) == Value::Table {
            lua.push_index_operator();
            lua.push_copy(REPLACEMENT);
            lua.push(self.matcher.capture(0, self.found)?);
        } else {
            lua.push_copy(REPLACEMENT);
            push_captures(lua, self.matcher, self.found)?;
        }
        lua.call(answer, Some(1))?;
        match (lua.coerce_to_text(answer), lua.get(answer)) {
            (Some(text), _) => self.out.add(text)?,
            (None, value) if !value.is_true() => self.out.add(self.text)?,
            (None, value) => {
                let kind = value.type_name();
                return Err(Fault::located(format!("invalid replacement value (a {kind})")));
            }
        }
        lua.truncate(answer - 1);
        Ok(())
    }
}
