//! Redis's conversions between replies and Lua values.

mod from_reply;
mod to_reply;

pub use from_reply::{push_error, push_reply, push_status, throw};
pub use to_reply::to_reply;

/// Line breaks become spaces, as they do on the wire.
fn on_one_line(text: &[u8]) -> Vec<u8> {
    text.iter().map(|&byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte }).collect()
}

fn without_final_breaks(mut text: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r' | b'\n'] = text {
        text = rest;
    }
    text
}
