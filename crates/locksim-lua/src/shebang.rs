//! The `#!lua` line that starts a script or a library.

use locksim_resp::{Error, split_inline};

use crate::value::before_nul;

bitflags::bitflags! {
    /// What a script or a function declares about itself, in the order that Redis lists it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ScriptFlags: u8 {
        const NO_WRITES = 1 << 0;
        const ALLOW_OOM = 1 << 1;
        const ALLOW_STALE = 1 << 2;
        const NO_CLUSTER = 1 << 3;
        const ALLOW_CROSS_SLOT_KEYS = 1 << 4;
    }
}

impl ScriptFlags {
    /// Each flag as scripts spell it, such as `no-writes`.
    pub fn spellings(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-"))
    }

    pub(crate) fn spelled(word: &[u8]) -> Option<Self> {
        Self::all().iter().find(|flag| flag.spellings().any(|name| name.as_bytes() == word))
    }
}

/// Splits a script into its flags, if it has the line, and its code.
pub fn split_script(body: &[u8]) -> Result<(Option<ScriptFlags>, &[u8]), Error> {
    if !body.starts_with(b"#!") {
        return Ok((None, body));
    }
    let (line, code) = split_line(body).ok_or(Error::new("ERR Invalid script shebang"))?;
    let words = split_inline(line).ok_or(Error::new("ERR Invalid engine in script shebang"))?;
    if words[0] != b"#!lua" {
        return Err(Error::quoting("ERR Unexpected engine in script shebang: ", &words[0], ""));
    }
    let mut flags = ScriptFlags::empty();
    for option in &words[1..] {
        let names = option
            .strip_prefix(b"flags=")
            .ok_or_else(|| Error::quoting("ERR Unknown lua shebang option: ", option, ""))?;
        for name in names.split(|&byte| byte == b',').filter(|_| !names.is_empty()) {
            flags |= ScriptFlags::spelled(name).ok_or_else(|| {
                Error::quoting("ERR Unexpected flag in script shebang: ", name, "")
            })?;
        }
    }
    Ok((Some(flags), code))
}

/// Splits a library into its name and its code.
pub fn split_library(source: &[u8]) -> Result<(String, &[u8]), Error> {
    if !source.starts_with(b"#!") {
        return Err(Error::new("ERR Missing library metadata"));
    }
    let parts = split_line(source).and_then(|(line, code)| Some((split_inline(line)?, code)));
    let (words, code) = parts.ok_or(Error::new("ERR Invalid library metadata"))?;
    let mut name = None;
    for option in &words[1..] {
        let (_, value) = option
            .split_at_checked("name=".len())
            .filter(|(key, _)| key.eq_ignore_ascii_case(b"name="))
            .ok_or_else(|| Error::quoting("ERR Invalid metadata value given: ", option, ""))?;
        if name.replace(value).is_some() {
            let twice = "ERR Invalid metadata value, name argument was given multiple times";
            return Err(Error::new(twice));
        }
    }
    let name = valid_name(name.ok_or(Error::new("ERR Library name was not given"))?);
    let (name, engine) = (name.map_err(Error::new)?, &words[0]["#!".len()..]);
    if !engine.eq_ignore_ascii_case(b"lua") {
        return Err(Error::quoting("ERR Engine '", engine, "' not found"));
    }
    Ok((name, code))
}

/// Checks the name of a library or of a function.
pub fn valid_name(name: &[u8]) -> Result<String, &'static str> {
    if name.is_empty() || !name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err("ERR Library names can only contain letters, numbers, or underscores(_) and \
                    must be at least one character long");
    }
    Ok(String::from_utf8_lossy(name).into())
}

/// The code keeps the line break, and so its line numbers.
fn split_line(source: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(b'\n', before_nul(source)).map(|end| source.split_at(end))
}
