//! `locksim ctl`.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use locksim::Action;
use locksim_world::Text;
use redis_protocol::resp2::decode::decode;
use redis_protocol::resp2::types::OwnedFrame;
use serde_json::Value;

use crate::deployment::CONTROL_PORT;
use crate::tables;

#[derive(clap::Args)]
#[command(after_help = format!("Actions:\n  {}", Action::usages().join("\n  ")))]
pub struct Ctl {
    /// The server's host
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The server's control port
    #[arg(long, value_name = "P", default_value_t = CONTROL_PORT, env = "LOCKSIM_CONTROL_PORT")]
    port: u16,
    /// The server's password
    #[arg(long, value_name = "S", env = "LOCKSIM_PASSWORD", hide_env_values = true)]
    password: Option<String>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Such as: advance 30s
    #[arg(required = true, allow_hyphen_values = true)]
    action: Vec<OsString>,
}

impl Ctl {
    pub fn run(mut self) -> Result<ExitCode> {
        // The action takes words that start with a hyphen, as in `skew n1 -5s`.
        self.json |= self.action.pop_if(|word| word == "--json").is_some();
        let words = self.action.iter().map(|word| word.as_encoded_bytes().to_vec());
        let action = Action::from_words(words.collect())?;
        let mut has_failed = false;
        let text = match self.send(&action)? {
            OwnedFrame::Integer(number) => number.to_string(),
            OwnedFrame::SimpleString(text) => Text(&text).to_string(),
            OwnedFrame::BulkString(page) if action == Action::Report => String::from_utf8(page)?,
            OwnedFrame::BulkString(json) => {
                let rows: Value = serde_json::from_slice(&json)?;
                let mut all = rows.as_array().into_iter().flatten();
                has_failed = action == Action::Verify && all.any(|row| row["severity"] == "error");
                if self.json { String::from_utf8(json)? } else { present(&action, &rows) }
            }
            OwnedFrame::Error(text) if matches!(action, Action::Await(_)) => {
                has_failed = true;
                text.trim_start_matches("ERR ").to_owned()
            }
            OwnedFrame::Error(text) => bail!("{}", text.trim_start_matches("ERR ")),
            _ => bail!("port {} gave an answer that is not locksim's", self.port),
        };
        // A reader such as `head` may leave early.
        _ = writeln!(std::io::stdout(), "{text}");
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn send(&self, action: &Action) -> Result<OwnedFrame> {
        let place = format!("{}:{}", self.host, self.port);
        let mut stream = TcpStream::connect((self.host.as_str(), self.port))
            .with_context(|| format!("no locksim answers on {place}"))?;
        if let Some(password) = self.password.as_deref().filter(|text| !text.is_empty()) {
            call(&mut stream, ["AUTH", "default", password])?;
        }
        call(&mut stream, ["SIM", &action.to_string()])
    }
}

fn call<const N: usize>(stream: &mut TcpStream, words: [&str; N]) -> Result<OwnedFrame> {
    let (mut request, mut reply, mut chunk) = (Vec::new(), Vec::new(), vec![0; 64 * 1024]);
    locksim_resp::encode_request(&words, &mut request);
    stream.write_all(&request)?;
    loop {
        let count = stream.read(&mut chunk)?;
        ensure!(count > 0, "the server closed the connection");
        reply.extend(&chunk[..count]);
        match decode(&reply)? {
            Some((OwnedFrame::Error(text), _)) if text.starts_with("NOAUTH") => {
                bail!("the server wants a password; give --password or LOCKSIM_PASSWORD")
            }
            Some((OwnedFrame::Error(text), _)) if text.starts_with("ERR unknown command") => {
                bail!("that is not a control port; give --port the one that serve printed")
            }
            Some((OwnedFrame::Error(text), _)) if text.starts_with("WRONGPASS") => {
                bail!("the password is wrong")
            }
            Some((frame, _)) => return Ok(frame),
            None => {}
        }
    }
}

fn present(action: &Action, rows: &Value) -> String {
    let (fields, things) = match action {
        Action::Nodes => (tables::NODES, "nodes"),
        Action::Locks => (tables::LOCKS, "locks"),
        Action::Stats => (tables::STATS, "locks"),
        Action::Findings | Action::Verify => (tables::FINDINGS, "findings"),
        _ => (tables::HISTORY, "events"),
    };
    if rows[0].is_null() { format!("no {things}") } else { tables::render(rows, fields) }
}
