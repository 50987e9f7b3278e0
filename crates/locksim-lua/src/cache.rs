//! The scripts that a node knows, by text and by SHA-1.

use std::cell::Cell;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::ScriptFlags;

/// Redis keeps this many scripts that only `EVAL` has seen, and drops the least recently run.
const EVICTABLE_SCRIPTS: usize = 500;

type Sha = [u8; 40];

/// A compiled script. It is a cheap handle, good for the engine that gave it.
#[derive(Clone)]
pub struct Script(Rc<Entry>);

struct Entry {
    /// Its function's key in the Lua registry.
    id: i32,
    body: Rc<[u8]>,
    sha: String,
    flags: Option<ScriptFlags>,
    last_use: Cell<u64>,
}

impl Script {
    /// Forty lower-case hex digits.
    pub fn sha(&self) -> &str {
        &self.0.sha
    }

    /// `None` for a script without a `#!lua` line.
    pub fn flags(&self) -> Option<ScriptFlags> {
        self.0.flags
    }

    pub(crate) fn id(&self) -> i32 {
        self.0.id
    }
}

#[derive(Default)]
pub struct Cache {
    by_body: IndexMap<Rc<[u8]>, Script, FxBuildHasher>,
    by_sha: IndexMap<Sha, Script, FxBuildHasher>,
    evictable: Vec<Script>,
    uses: u64,
}

impl Cache {
    pub fn len(&self) -> usize {
        self.by_sha.len()
    }

    pub fn with_body(&self, body: &[u8]) -> Option<&Script> {
        self.by_body.get(body)
    }

    pub fn with_sha(&self, sha: &[u8]) -> Option<&Script> {
        self.by_sha.get(&lower_case(sha)?)
    }

    pub fn touch(&mut self, script: &Script) {
        self.uses += 1;
        script.0.last_use.set(self.uses);
    }

    pub fn insert(&mut self, id: i32, body: &[u8], flags: Option<ScriptFlags>) -> Script {
        let (body, sha) = (Rc::<[u8]>::from(body), sha1_hex(body));
        let script = Script(Rc::new(Entry { id, body, sha, flags, last_use: Cell::new(0) }));
        self.adopt(script.clone());
        script
    }

    pub fn adopt(&mut self, script: Script) {
        let key = lower_case(script.sha().as_bytes()).expect("a SHA-1 has 40 digits");
        self.touch(&script);
        self.by_body.insert(script.0.body.clone(), script.clone());
        self.by_sha.insert(key, script);
    }

    pub fn take(&mut self, body: &[u8]) -> Option<Script> {
        let script = self.by_body.swap_remove(body)?;
        self.by_sha.swap_remove(script.sha().as_bytes())
    }

    pub fn into_scripts(self) -> impl Iterator<Item = Script> {
        self.by_sha.into_values()
    }

    /// Lets `script` be dropped in its turn. Returns the script that made room for it.
    pub fn make_evictable(&mut self, script: Script) -> Option<Script> {
        if self.evictable.len() < EVICTABLE_SCRIPTS {
            self.evictable.push(script);
            return None;
        }
        let oldest = self.evictable.iter_mut().min_by_key(|script| script.0.last_use.get())?;
        let evicted = std::mem::replace(oldest, script);
        self.take(&evicted.0.body)
    }
}

fn lower_case(sha: &[u8]) -> Option<Sha> {
    let mut sha = Sha::try_from(sha).ok()?;
    sha.make_ascii_lowercase();
    Some(sha)
}

pub fn sha1_hex(bytes: &[u8]) -> String {
    sha1_smol::Sha1::from(bytes).digest().to_string()
}
