//! Libraries of named functions, as `FUNCTION LOAD` and `FCALL` know them.

mod loading;
mod registration;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use locksim_resp::{Error, Reply};
use rustc_hash::FxBuildHasher;

use crate::interpreter::{Interpreter, push_words};
use crate::vm::REGISTRY;
use crate::{Invocation, Limits, ScriptFlags, shebang};

pub struct Library {
    pub name: String,
    /// As it was loaded, `#!lua` line included.
    pub source: Arc<[u8]>,
    pub functions: Vec<Rc<Function>>,
    /// The key in the Lua registry of its table of callbacks.
    id: i32,
}

/// What a library said about one of its functions.
pub struct Function {
    pub name: String,
    pub description: Option<Vec<u8>>,
    pub flags: ScriptFlags,
}

/// A function that is ready to run on the [`Functions`] that gave it.
#[derive(Clone)]
pub struct Callable {
    pub function: Rc<Function>,
    library_id: i32,
}

/// One node's libraries. As in Redis, they have an interpreter apart from its scripts'.
pub struct Functions {
    interpreter: Interpreter,
    libraries: IndexMap<String, Library, FxBuildHasher>,
    by_folded_name: IndexMap<Vec<u8>, Callable, FxBuildHasher>,
}

impl Default for Functions {
    fn default() -> Self {
        Self::new(Limits::default())
    }
}

impl Functions {
    pub fn new(limits: Limits) -> Self {
        Self {
            interpreter: Interpreter::new(limits, loading::install),
            libraries: IndexMap::default(),
            by_folded_name: IndexMap::default(),
        }
    }

    pub fn libraries(&self) -> impl ExactSizeIterator<Item = &Library> {
        self.libraries.values()
    }

    pub fn function_count(&self) -> usize {
        self.by_folded_name.len()
    }

    /// The function with that name, in any case.
    pub fn find(&self, name: &[u8]) -> Option<Callable> {
        self.by_folded_name.get(&name.to_ascii_lowercase()).cloned()
    }

    /// Runs a library's code and keeps the functions that it registers. A failure changes nothing.
    pub fn load(&mut self, source: Arc<[u8]>, replace: bool) -> Result<&Library, Error> {
        let library = self.compile(source, replace)?;
        self.check_names(&library, &self.ids_of([&library]))
            .inspect_err(|_| self.interpreter.release(library.id))?;
        self.delete(&library.name);
        Ok(self.adopt(library))
    }

    fn compile(&mut self, source: Arc<[u8]>, replace: bool) -> Result<Library, Error> {
        let (name, code) = shebang::split_library(&source)?;
        if !replace && self.libraries.contains_key(&name) {
            return Err(format!("ERR Library '{name}' already exists").into());
        }
        let (id, functions) =
            self.interpreter.keep(&source, |lua| loading::run_library(lua, code))?;
        Ok(Library { name, source, functions, id })
    }

    fn adopt(&mut self, library: Library) -> &Library {
        for function in library.functions.iter().cloned() {
            let folded = function.name.as_bytes().to_ascii_lowercase();
            self.by_folded_name.insert(folded, Callable { function, library_id: library.id });
        }
        self.libraries.entry(library.name.clone()).or_insert(library)
    }

    /// Loads all the libraries of `other`, or none of them.
    pub fn merge(&mut self, other: &Self, replace: bool) -> Result<(), Error> {
        let namesake = other.libraries.keys().find(|name| self.libraries.contains_key(*name));
        if let Some(name) = namesake.filter(|_| !replace) {
            return Err(format!("ERR Library {name} already exists").into());
        }
        let replaced = self.ids_of(other.libraries());
        other.libraries().try_for_each(|library| self.check_names(library, &replaced))?;
        // What fitted in the other's memory may not fit here.
        let mut compiled = Vec::new();
        let outcome = other.libraries().try_for_each(|library| {
            self.compile(library.source.clone(), true).map(|library| compiled.push(library))
        });
        outcome.inspect_err(|_| compiled.iter().for_each(|it| self.interpreter.release(it.id)))?;
        compiled.iter().for_each(|library| _ = self.delete(&library.name));
        compiled.into_iter().for_each(|library| _ = self.adopt(library));
        Ok(())
    }

    /// Returns whether there was such a library.
    pub fn delete(&mut self, name: &str) -> bool {
        let Some(library) = self.libraries.swap_remove(name) else { return false };
        for function in &library.functions {
            self.by_folded_name.swap_remove(&function.name.as_bytes().to_ascii_lowercase());
        }
        self.interpreter.release(library.id);
        true
    }

    /// Runs a function to its end.
    ///
    /// # Panics
    /// If the host does, after the function has been stopped.
    pub fn run(&mut self, callable: &Callable, invocation: Invocation) -> Reply {
        let (name, Invocation { keys, args, .. }) = (&callable.function.name, &invocation);
        let words = [*keys, *args];
        self.interpreter.run(name, invocation, |lua| {
            let callbacks = lua.push_item(REGISTRY, callable.library_id);
            let callback = lua.push_field(callbacks, name);
            words.into_iter().for_each(|words| push_words(lua, words));
            Ok(callback)
        })
    }

    /// The loaded libraries that have the names of these.
    fn ids_of<'a>(&self, libraries: impl IntoIterator<Item = &'a Library>) -> BTreeSet<i32> {
        libraries.into_iter().filter_map(|new| Some(self.libraries.get(&new.name)?.id)).collect()
    }

    /// Refuses a function whose name is taken, except by a library that is about to be replaced.
    fn check_names(&self, library: &Library, replaced: &BTreeSet<i32>) -> Result<(), Error> {
        library.functions.iter().try_for_each(|new| match self.find(new.name.as_bytes()) {
            Some(old) if !replaced.contains(&old.library_id) => {
                Err(format!("ERR Function {} already exists", new.name).into())
            }
            _ => Ok(()),
        })
    }
}
