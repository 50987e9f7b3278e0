//! Redis's Lua 5.1 environment.
