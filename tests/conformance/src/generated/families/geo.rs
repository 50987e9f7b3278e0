use crate::generated::form::{Family, exact};

pub(super) const FAMILY: Family = Family {
    keys: &["{b}geo1", "{b}geo2"],
    setup: &["GEOADD {b}geo1 2.35 48.85 a 3.1 47.2 b 0.4 50.5 c -179.5 -16 d 179.25 -17 e 9 83 1"],
    reader: exact("ZRANGE 0 -1 WITHSCORES"),
    terms: &[
        ("point", "<0-5> <46-51>|<0-179> <0-85>|(-180|-179.9|180|-0.01) (-16.5|-85|0|85.05|86)"),
        ("size", "0|1|<50-500>|<500-9000>|50000"),
        ("unit", "km|KM|mi|m|ft"),
        ("centre", "FROMMEMBER <member>|FROMLONLAT <point>"),
        ("shape", "BYRADIUS <size> <unit>|BYBOX <size> <size> <unit>"),
        ("order", "[ASC|DESC] [COUNT 100|COUNT <count> ANY]"),
        ("details", "[WITHDIST] [WITHHASH] [WITHCOORD]"),
        ("store", "[(STORE|STOREDIST) <key>|<details>]"),
    ],
    forms: &[
        exact("GEOADD <key> [NX|XX] [CH] (<point> <member>)..."),
        exact("(GEOPOS|GEOHASH) <key> [<member>...]"),
        exact("GEODIST <key> <member> <member> [<unit>]"),
        exact("GEOSEARCH <key> (<centre> <shape>|<shape> [<centre>]) <order> <details>"),
        exact("GEOSEARCHSTORE <key> <key> <centre> <shape> <order> [STOREDIST|WITHHASH]"),
        exact("(GEORADIUS|GEORADIUS_RO) <key> <point> <size> <unit> <order> <store>"),
        exact("(GEORADIUSBYMEMBER|GEORADIUSBYMEMBER_RO) <key> <member> <size> <unit> <store>"),
    ],
};
