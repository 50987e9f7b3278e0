use crate::generated::form::{Family, exact};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}bits1", "{b}bits2", "{b}bits3"],
    setup: &["SET {b}bits1 foobar", "BITFIELD {b}bits2 SET i64 0 -1 SET i64 64 -1 SET i20 128 -1"],
    reader: exact("GET"),
    terms: &[
        ("range", "<index> <index> [BYTE]|<0-99> (<0-160>|<index>) BIT"),
        ("field", "(i1|u1|i4|u5|i8|u8|i33|u63|i64|u64|I8) (<0-70>|'#0'|'#2')"),
        ("amount", "<integer>|<0-300>|-129"),
        ("change", "[OVERFLOW (WRAP|SAT|FAIL)] (SET|INCRBY) <field> <amount>"),
    ],
    forms: &[
        exact("SETBIT <key> <0-200> (0|1)|GETBIT <key> <0-200>"),
        exact("BITCOUNT <key> [<range>]"),
        exact("BITPOS <key> (0|1) [<index>|<range>]"),
        exact("BITOP (AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) <key> <key>..."),
        exact("BITFIELD <key> (GET <field>|<change>|<change>)..."),
        exact("BITFIELD_RO <key> [(GET <field>)...] [<change>|OVERFLOW SAT]"),
    ],
};
