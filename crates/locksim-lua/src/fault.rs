use crate::value::Slot;

pub type Result<T> = std::result::Result<T, Fault>;

/// The Lua error that a library function asks for. It is raised once the function has returned.
#[derive(Debug)]
pub enum Fault {
    /// A message that gets the caller's file and line in front.
    Located(Box<[u8]>),
    /// A message as it is.
    Bare(&'static str),
    /// `bad argument #N to 'name' (reason)`.
    Argument(Slot, Box<str>),
    /// The value on top of the stack.
    Thrown,
    /// The script passed a limit, and cannot go on.
    Halted,
}

impl Fault {
    pub fn located(message: impl Into<Vec<u8>>) -> Self {
        Self::Located(message.into().into())
    }

    pub fn argument(position: Slot, reason: impl Into<Box<str>>) -> Self {
        Self::Argument(position, reason.into())
    }
}
