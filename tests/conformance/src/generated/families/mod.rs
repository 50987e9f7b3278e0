//! What to generate, a file per family. Keys share the tag `{b}`, so that they share a slot.

mod bitmaps;
mod connection;
mod field_expiry;
mod geo;
mod hashes;
mod hyperloglog;
mod keys;
mod lists;
mod messages;
mod sets;
mod sort;
mod sorted_sets;
mod streams;
mod strings;
mod tracking;
mod transactions;
mod users;

use super::form::Family;

pub(super) const ALL: &[Family] = &[
    bitmaps::FAMILY,
    connection::FAMILY,
    field_expiry::FAMILY,
    geo::FAMILY,
    hashes::FAMILY,
    hyperloglog::FAMILY,
    keys::FAMILY,
    lists::FAMILY,
    messages::FAMILY,
    sets::FAMILY,
    sort::FAMILY,
    sorted_sets::FAMILY,
    streams::FAMILY,
    strings::FAMILY,
    tracking::FAMILY,
    transactions::FAMILY,
    users::FAMILY,
];

/// Times to live are long and all different, so that no reply depends on how fast a server is.
pub(super) const COMMON_TERMS: &[(&str, &str)] = &[
    ("value", "a|b|c|''|'a b'|é\0|0|1|10|-7|007|3.5|9223372036854775807"),
    ("member", "a|b|c|d|e|1|2|10|-3|''"),
    ("index", "0|0|1|2|3|-1|-1|-2|-4|100|-100"),
    ("count", "0|1|1|2|3|100|-1|-5"),
    ("integer", "0|1|-1|5|-20|9223372036854775807|-9223372036854775808"),
    ("float", "0|1|-1|0.1|2.5|-1.25|1e3|1e-5|3e20|.5|0x10|inf"),
    ("pattern", "*|*|a*|?|'[a-c]'|'[^a]*'|*1|{b}s*|''"),
    ("timeout", "0|1|0.5"),
    ("seconds", "<1000-999999>"),
    ("millis", "<1000000-999999999>"),
    ("unix-seconds", "<4000000000-4999999999>|<4000000000-4999999999>|1000"),
    ("unix-millis", "<4000000000000-4999999999999>|<4000000000000-4999999999999>|1000"),
    ("expiry", "EX <seconds>|PX <millis>|EXAT <unix-seconds>|PXAT <unix-millis>"),
];
