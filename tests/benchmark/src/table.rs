//! Markdown output.

use std::fmt;

/// A titled table whose first column names the row and whose others hold figures.
pub struct Table {
    title: &'static str,
    columns: &'static [&'static str],
    rows: Vec<String>,
}

impl Table {
    pub fn new(title: &'static str, columns: &'static [&'static str]) -> Self {
        Self { title, columns, rows: Vec::new() }
    }

    pub fn row(&mut self, name: &str, figures: &[String]) {
        self.rows.push(format!("| {name} | {} |", figures.join(" | ")));
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## {}\n", self.title)?;
        writeln!(f, "| {} |", self.columns.join(" | "))?;
        writeln!(f, "|---|{}", "--:|".repeat(self.columns.len() - 1))?;
        self.rows.iter().try_for_each(|row| writeln!(f, "{row}"))
    }
}

/// How many times `larger` exceeds `smaller`. Callers order them so that above 1 favours locksim.
pub fn ratio(larger: f64, smaller: f64) -> String {
    format!("{:.2}x", larger / smaller)
}
