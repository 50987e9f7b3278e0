//! The control port's JSON as tables for people.

use comfy_table::{ColumnConstraint, Table, Width, presets};
use itertools::Itertools;
use locksim_world::{Span, Text};
use serde_json::Value;

pub const NODES: &[&str] = &["name", "addr", "role", "master", "state", "linked", "keys", "slots"];
pub const LOCKS: &[&str] = &["name", "kind", "node", "holders", "waiters", "ttl_ms"];
pub const FINDINGS: &[&str] = &["severity", "kind", "cause", "locks", "message"];
pub const STATS: &[&str] = &[
    "name",
    "kind",
    "acquisitions",
    "failed_attempts",
    "renewals",
    "wait_total_ms",
    "wait_max_ms",
    "hold_total_ms",
    "hold_max_ms",
];
pub const HISTORY: &[&str] = &["seq", "at_ms", "kind", "text"];

const PROSE_WIDTH: u16 = 72;

pub fn render(rows: &Value, fields: &[&str]) -> String {
    let mut table = Table::new();
    let header = fields.iter().map(|field| field.trim_end_matches("_ms").replace('_', " "));
    table.load_preset(presets::NOTHING).set_header(header.map(|name| name.to_uppercase()));
    for row in rows.as_array().into_iter().flatten() {
        table.add_row(fields.iter().map(|&field| cell(field, &row[field])));
    }
    if let Some(prose) =
        fields.iter().position(|&field| field == "message").and_then(|at| table.column_mut(at))
    {
        prose.set_constraint(ColumnConstraint::UpperBoundary(Width::Fixed(PROSE_WIDTH)));
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 1)));
    table.trim_fmt()
}

fn cell(field: &str, value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => Text(text.as_bytes()).to_string(),
        Value::Number(number) if field.ends_with("_ms") && field != "at_ms" => {
            Span(number.as_i64().unwrap_or_default()).to_string()
        }
        Value::Array(items) if items.is_empty() => "-".to_owned(),
        Value::Array(range) if field == "range" => range.iter().join("-"),
        Value::Array(items) => {
            let field = if field == "slots" { "range" } else { field };
            items.iter().map(|item| cell(field, item)).join(", ")
        }
        Value::Object(holder) => match holder["count"].as_i64() {
            Some(count @ 2..) => format!("{} x{count}", cell(field, &holder["owner"])),
            _ => cell(field, &holder["owner"]),
        },
        other => other.to_string(),
    }
}
