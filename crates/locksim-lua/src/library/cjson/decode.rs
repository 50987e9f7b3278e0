//! `cjson.decode`. Open tables wait on Lua's stack, so depth costs none of the thread's.

use super::settings::Setting;
use super::tokens::{Token, Tokens};
use super::{ARRAY_MARK, expect_one_argument};
use crate::fault::{Fault, Result};
use crate::sandbox::readonly;
use crate::value::{Slot, Value};
use crate::vm::{Lua, Return};

pub fn decode(lua: &mut Lua) -> Result<Return> {
    expect_one_argument(lua)?;
    let text = lua.text(1)?;
    if let [0, _, ..] | [_, 0, ..] = text {
        return Err(Fault::located("JSON parser does not support UTF-16 or UTF-32"));
    }
    lua.meter().spend(text.len() as u64 / 2)?;
    let mut decoder = Decoder {
        tokens: Tokens::new(text, Setting::DecodeInvalidNumbers.is_on(lua)),
        open: Vec::new(),
        max_depth: Setting::DecodeDepth.get(lua),
        array_metatable: Setting::MarkArrays
            .is_on(lua)
            .then(|| push_array_mark(lua))
            .transpose()?,
    };
    let mut next_value = Some(decoder.tokens.next());
    while let Some(token) = next_value {
        lua.meter().spend(1)?;
        next_value = match decoder.begin_value(lua, token)? {
            None => decoder.end_value(lua)?,
            first_member => first_member,
        };
    }
    Ok(Return::Values(1))
}

fn push_array_mark(lua: &mut Lua) -> Result<Slot> {
    let fields = lua.push_table(0, 1);
    lua.set_field(fields, ARRAY_MARK, Value::Bool(true))?;
    readonly::push_view(lua, fields)
}

struct Decoder<'a> {
    tokens: Tokens<'a>,
    open: Vec<OpenTable>,
    max_depth: usize,
    array_metatable: Option<Slot>,
}

struct OpenTable {
    table: Slot,
    /// `None` in an object.
    items: Option<i32>,
}

impl<'a> Decoder<'a> {
    /// Pushes a value. If that is a table with members, returns the token that starts the first.
    fn begin_value(&mut self, lua: &mut Lua, token: Token) -> Result<Option<Token<'a>>> {
        lua.push(match &token {
            Token::Mark(b'[') => return self.open_table(lua, true),
            Token::Mark(b'{') => return self.open_table(lua, false),
            Token::Text(text) => Value::Text(text),
            Token::Number(number) => Value::Number(*number),
            Token::Bool(value) => Value::Bool(*value),
            Token::Null => Value::Null,
            other => return Err(self.tokens.unexpected("value", other)),
        });
        Ok(None)
    }

    fn open_table(&mut self, lua: &mut Lua, is_array: bool) -> Result<Option<Token<'a>>> {
        let (depth, at) = (self.open.len() + 1, self.tokens.position());
        if depth > self.max_depth || !lua.reserve(3) {
            let message =
                format!("Found too many nested data structures ({depth}) at character {at}");
            return Err(Fault::located(message));
        }
        let table = lua.push_table(0, 0);
        if let Some(metatable) = self.array_metatable.filter(|_| is_array) {
            lua.push_copy(metatable);
            lua.set_metatable(table);
        }
        let token = self.tokens.next();
        if token == Token::Mark(if is_array { b']' } else { b'}' }) {
            return Ok(None);
        }
        self.open.push(OpenTable { table, items: is_array.then_some(0) });
        if is_array { Ok(Some(token)) } else { self.push_key(lua, token).map(Some) }
    }

    /// Stores the value on top, and each table that ends after it. Returns the token that starts
    /// the next value, unless the text is done.
    fn end_value(&mut self, lua: &mut Lua) -> Result<Option<Token<'a>>> {
        while let Some(OpenTable { table, items }) = self.open.last_mut() {
            match items {
                Some(count) => {
                    *count += 1;
                    lua.set_item(*table, *count);
                }
                None => lua.set_pair(*table)?,
            }
            match (self.tokens.next(), items) {
                (Token::Mark(b','), Some(_)) => return Ok(Some(self.tokens.next())),
                (Token::Mark(b','), None) => {
                    let key = self.tokens.next();
                    return self.push_key(lua, key).map(Some);
                }
                (Token::Mark(b']'), Some(_)) | (Token::Mark(b'}'), None) => self.open.pop(),
                (other, Some(_)) => {
                    return Err(self.tokens.unexpected("comma or array end", &other));
                }
                (other, None) => return Err(self.tokens.unexpected("comma or object end", &other)),
            };
        }
        self.expect(Token::End, "the end").map(|()| None)
    }

    /// Returns the token that starts the key's value.
    fn push_key(&mut self, lua: &Lua, key: Token) -> Result<Token<'a>> {
        let Token::Text(text) = key else {
            return Err(self.tokens.unexpected("object key string", &key));
        };
        lua.push_text(text);
        self.expect(Token::Mark(b':'), "colon").map(|()| self.tokens.next())
    }

    fn expect(&mut self, expected: Token, name: &str) -> Result<()> {
        let found = self.tokens.next();
        if found == expected { Ok(()) } else { Err(self.tokens.unexpected(name, &found)) }
    }
}
