//! Lua states that outlive their node. Making one takes longer than a short simulation runs.

use locksim_lua::Engine;

use crate::Node;

/// Empty until a node that had it has run a script.
#[derive(Default)]
pub struct SpareEngine(Option<Box<Engine>>);

impl Node {
    /// Swaps this node's Lua state for the spare one. The node then knows no script.
    ///
    /// A script can tell a used state by `collectgarbage` or by `tostring` of a table.
    pub fn swap_engine(&mut self, spare: &mut SpareEngine) {
        std::mem::swap(&mut self.scripts, &mut spare.0);
        self.scripts.iter_mut().for_each(|engine| engine.forget_scripts());
    }
}
