/// Whether `text` matches a Redis glob: `*`, `?`, `[a-z]`, `[^abc]` and `\` escapes.
///
/// Only the last `*` is ever retried, which bounds the work by the product of the lengths.
pub fn glob_matches(pattern: &[u8], text: &[u8]) -> bool {
    // Redis lets no pattern but the empty one match the empty text, not even `*`.
    if text.is_empty() {
        return pattern.is_empty();
    }
    let (mut pattern, mut text) = (pattern, text);
    let mut last_star: Option<(&[u8], &[u8])> = None;
    while let [byte, text_after @ ..] = text {
        if let [b'*', after @ ..] = pattern {
            pattern = after;
            last_star = Some((pattern, text_after));
        } else if let Some(after) = match_one(pattern, *byte) {
            (pattern, text) = (after, text_after);
        } else if let Some(retry) = last_star {
            (pattern, text) = retry;
            last_star = text.get(1..).map(|shorter| (pattern, shorter));
        } else {
            return false;
        }
    }
    pattern.iter().all(|&byte| byte == b'*')
}

/// The rest of the pattern, if its first element accepts `byte`.
fn match_one(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    let (accepted, rest) = match pattern {
        [] => return None,
        [b'?', rest @ ..] => (true, rest),
        [b'[', b'^', class @ ..] => {
            let (found, rest) = search_class(class, byte);
            (!found, rest)
        }
        [b'[', class @ ..] => search_class(class, byte),
        [b'\\', literal, rest @ ..] | [literal, rest @ ..] => (*literal == byte, rest),
    };
    accepted.then_some(rest)
}

/// Whether a bracketed class holds `byte`, and what follows it. An open class runs to the end.
fn search_class(mut class: &[u8], byte: u8) -> (bool, &[u8]) {
    let mut found = false;
    loop {
        let (hit, rest) = match class {
            [] => return (found, class),
            [b']', rest @ ..] => return (found, rest),
            [b'\\', literal, rest @ ..] => (*literal == byte, rest),
            [from, b'-', to, rest @ ..] => {
                // Redis orders the ends as signed characters.
                let (from, to) = (*from as i8, *to as i8);
                ((from.min(to)..=from.max(to)).contains(&(byte as i8)), rest)
            }
            [literal, rest @ ..] => (*literal == byte, rest),
        };
        found |= hit;
        class = rest;
    }
}
