//! The timeline as one file.

use locksim_cluster::Text;

use crate::Timeline;

/// Defines `TimelineView`, which draws a [`Timeline`] in an element.
pub const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("../assets/elements.js"),
    include_str!("../assets/model.js"),
    include_str!("../assets/axis.js"),
    include_str!("../assets/lanes.js"),
    include_str!("../assets/chart.js"),
    include_str!("../assets/graph.js"),
    include_str!("../assets/details.js"),
    include_str!("../assets/view.js"),
);
pub const STYLE: &str =
    concat!(include_str!("../assets/page.css"), include_str!("../assets/chart.css"));

const START: &str = include_str!("../assets/report.js");
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

impl Timeline {
    /// An HTML document that needs no other file and no network.
    pub fn page(&self, title: &str) -> String {
        let report = (Text(title.as_bytes()).to_string(), self);
        // Users' text reaches the page only as JSON, where without `<` it cannot end its element.
        let json = serde_json::to_string(&report).expect("a timeline is plain data");
        let json = json.replace('<', "\\u003c");
        format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>locksim</title>
<style>{STYLE}</style>
<body>
<noscript>The timeline needs JavaScript.</noscript>
<script type="application/json" id="report">{json}</script>
<script>{SCRIPT}{START}</script>
</body>
</html>
"#
        )
    }
}
