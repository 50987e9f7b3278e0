//! Reads a transcript's text.

use std::error::Error;
use std::mem::take;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::step::{Step, Verb};
use super::{RESP3_PREFIX, Transcript};
use crate::{Layout, Protocol};

/// A connection's name, or an option.
const TERM_SYNTAX: &str = r"(?<name>[\w@]+)(?:=(?:/(?<pattern>.*?)/|(?<value>\w+)))?";
static TERM: LazyLock<Regex> = LazyLock::new(|| Regex::new(TERM_SYNTAX).unwrap());
static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!("^(?<terms>(?: ?{TERM_SYNTAX})*)>(?<command>.*)")).unwrap()
});

type Parsed<T = ()> = Result<T, Box<dyn Error>>;

impl Transcript {
    pub fn parse(path: &Path, text: &str) -> Result<Self, String> {
        let mut transcript = Self {
            path: path.into(),
            layout: Layout::default(),
            protocols: vec![Protocol::Resp2, Protocol::Resp3],
            steps: Vec::new(),
            tail: String::new(),
        };
        for (line, number) in text.lines().zip(1..) {
            let added = transcript.add_line(line, number);
            added.map_err(|error| format!("{}:{number}: {error}", path.display()))?;
        }
        Ok(transcript)
    }

    fn add_line(&mut self, line: &str, line_number: usize) -> Parsed {
        if let Some(setting) = line.strip_prefix('@') {
            self.apply_setting(setting)?;
        }
        if line.is_empty() || line.starts_with(['#', '@']) {
            self.tail.extend([line, "\n"]);
        } else if let Some(prompt) = PROMPT.captures(line) {
            let preamble = take(&mut self.tail);
            self.steps.push(Step { preamble, line_number, ..parse_step(&prompt)? });
        } else {
            let step = self.steps.last_mut().filter(|_| self.tail.is_empty());
            let step = step.ok_or("neither a command nor a reply under one")?;
            match line.strip_prefix(RESP3_PREFIX) {
                Some(reply) => step.resp3.push(reply.into()),
                None => step.resp2.push(line.into()),
            }
        }
        Ok(())
    }

    fn apply_setting(&mut self, setting: &str) -> Parsed {
        match setting.split_once(' ').unwrap_or((setting, "")) {
            ("cluster", "") => self.layout.cluster = true,
            ("replicas", count) => self.layout.replicas = count.parse()?,
            ("password", password) => self.layout.password = Some(password.into()),
            ("resp2", "") => self.protocols = vec![Protocol::Resp2],
            _ => return Err(format!("unknown setting @{setting}").into()),
        }
        Ok(())
    }
}

fn parse_step(prompt: &Captures) -> Parsed<Step> {
    let command = prompt["command"].trim().into();
    let mut step = Step { source: prompt[0].into(), command, ..Step::default() };
    for (index, term) in TERM.captures_iter(&prompt["terms"]).enumerate() {
        let value = term.name("pattern").or(term.name("value")).map(|value| value.as_str());
        match apply_option(&mut step, &term["name"], value) {
            Err(_) if index == 0 && value.is_none() => step.connection = term["name"].into(),
            outcome => outcome?,
        }
    }
    step.node = node_of(&step.connection).unwrap_or(0);
    Ok(step)
}

/// The index of the node in a name like `n2` or `reader@n2`.
fn node_of(connection: &str) -> Option<usize> {
    connection.rsplit('@').next()?.strip_prefix('n')?.parse::<usize>().ok()?.checked_sub(1)
}

fn apply_option(step: &mut Step, name: &str, value: Option<&str>) -> Parsed {
    match (name, value) {
        ("send", None) => step.verb = Verb::Read(0),
        ("read", count) => step.verb = Verb::Read(count.map_or(Ok(1), str::parse)?),
        ("block", None) => step.verb = Verb::Block,
        ("until", None) => step.verb = Verb::Until,
        ("close", None) => step.verb = Verb::Close,
        ("raw", None) => step.raw = true,
        ("save", Some(variable)) => {
            step.save_as = Some(variable.into());
            step.comparison.shape_only = true;
        }
        ("unordered", None) => step.comparison.unordered = true,
        ("shape", None) => step.comparison.shape_only = true,
        ("near", Some(tolerance)) => step.comparison.tolerance = Some(tolerance.parse()?),
        ("mask", Some(pattern)) => step.comparison.masks.push(Regex::new(pattern)?),
        ("only", Some(pattern)) => step.comparison.only = Some(Regex::new(pattern)?),
        _ => return Err(format!("unknown option, or wrong value for it: {name}").into()),
    }
    Ok(())
}
