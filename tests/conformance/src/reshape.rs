//! Ways to drop from a reply what two correct servers need not agree on.

use locksim_test_support::Frame;

/// Sorts every map and set, and every array that holds no other aggregate.
pub(crate) fn sorted(frame: &Frame) -> Frame {
    let mut frame = map_children(frame, sorted);
    match &mut frame {
        Frame::Array(items) if items.iter().all(is_scalar) => items.sort(),
        Frame::Set(items) => items.sort(),
        Frame::Map(pairs) => pairs.sort(),
        _ => {}
    }
    frame
}

/// Keeps types, lengths, statuses and errors, and blanks strings and numbers.
pub(crate) fn shape(frame: &Frame) -> Frame {
    match frame {
        Frame::Integer(_) => Frame::Integer(0),
        Frame::Bulk(_) => Frame::Bulk(b"?".into()),
        Frame::Verbatim(_) => Frame::Verbatim(b"?".into()),
        Frame::Double(_) => Frame::Double("?".into()),
        _ => map_children(frame, shape),
    }
}

fn is_scalar(frame: &Frame) -> bool {
    !matches!(frame, Frame::Array(_) | Frame::Set(_) | Frame::Push(_) | Frame::Map(_))
}

fn map_children(frame: &Frame, change: fn(&Frame) -> Frame) -> Frame {
    let each = |items: &[Frame]| items.iter().map(change).collect();
    match frame {
        Frame::Array(items) => Frame::Array(each(items)),
        Frame::Set(items) => Frame::Set(each(items)),
        Frame::Push(items) => Frame::Push(each(items)),
        Frame::Map(pairs) => {
            Frame::Map(pairs.iter().map(|(key, value)| (change(key), change(value))).collect())
        }
        _ => frame.clone(),
    }
}

/// Whether two readings of a clock agree. Negative ones are codes, so they must be equal.
pub(crate) fn is_near(left: i64, right: i64, tolerance: u64) -> bool {
    left == right || (left >= 0 && right >= 0 && left.abs_diff(right) <= tolerance)
}
