//! A script's `#!lua flags=...` line.

use locksim_resp::{Error, split_inline};

/// What a script's `#!lua` line declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScriptFlags {
    pub no_writes: bool,
    pub allow_oom: bool,
    pub allow_stale: bool,
    pub no_cluster: bool,
    pub allow_cross_slot_keys: bool,
}

impl ScriptFlags {
    fn set(&mut self, name: &[u8]) -> Result<(), Error> {
        *match name {
            b"no-writes" => &mut self.no_writes,
            b"allow-oom" => &mut self.allow_oom,
            b"allow-stale" => &mut self.allow_stale,
            b"no-cluster" => &mut self.no_cluster,
            b"allow-cross-slot-keys" => &mut self.allow_cross_slot_keys,
            _ => return Err(Error::quoting("ERR Unexpected flag in script shebang: ", name, "")),
        } = true;
        Ok(())
    }
}

/// Splits a script into its flags and its code. The code keeps the line break, and so its line
/// numbers.
pub fn split(body: &[u8]) -> Result<(Option<ScriptFlags>, &[u8]), Error> {
    if !body.starts_with(b"#!") {
        return Ok((None, body));
    }
    let end = memchr::memchr(b'\n', crate::value::before_nul(body))
        .ok_or(Error::new("ERR Invalid script shebang"))?;
    let (line, code) = body.split_at(end);
    let words = split_inline(line).ok_or(Error::new("ERR Invalid engine in script shebang"))?;
    let mut words = words.iter().map(Vec::as_slice);
    let engine = words.next().unwrap_or_default();
    if engine != b"#!lua" {
        return Err(Error::quoting("ERR Unexpected engine in script shebang: ", engine, ""));
    }
    let mut flags = ScriptFlags::default();
    for option in words {
        match option.strip_prefix(b"flags=") {
            Some([]) => {}
            Some(names) => {
                names.split(|&byte| byte == b',').try_for_each(|name| flags.set(name))?
            }
            None => return Err(Error::quoting("ERR Unknown lua shebang option: ", option, "")),
        }
    }
    Ok((Some(flags), code))
}
