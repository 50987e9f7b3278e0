//! Reading TOML so that every error has its file, line and cause.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use locksim_world::{Millis, ParseError, Text, choose, parse_span};
use toml_edit::{Item, TableLike, Value};

const MAX_FILE_BYTES: u64 = 1024 * 1024;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {cause}", Text(.path.as_os_str().as_encoded_bytes()), .line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct ScenarioError {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub cause: String,
}

pub(super) type Read<T> = Result<T, ScenarioError>;

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map(|file| std::io::Read::take(file, MAX_FILE_BYTES + 1));
    let read = file.and_then(|mut file| std::io::Read::read_to_end(&mut file, &mut bytes));
    read.map_err(|error| format!("cannot be read: {error}"))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        _ if bytes.len() as u64 > MAX_FILE_BYTES => {
            Err("is larger than the limit of 1 MiB".to_owned())
        }
        (_, _, true) => Err("is not UTF-8 text; save it with the UTF-8 encoding".to_owned()),
        (text, ..) => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl File<'_> {
    pub fn error(self, span: Option<Range<usize>>, cause: impl Display) -> ScenarioError {
        let line =
            span.map(|span| 1 + self.text.bytes().take(span.start).filter(|&b| b == b'\n').count());
        ScenarioError { path: self.path.to_owned(), line, cause: cause.to_string() }
    }
}

/// A value, with the key that leads to it.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub file: File<'a>,
    pub key: &'a str,
    span: Option<Range<usize>>,
    value: Option<&'a Value>,
    table: Option<&'a dyn TableLike>,
    tables: Option<&'a toml_edit::ArrayOfTables>,
}

/// A table whose keys are all known.
pub(super) struct Section<'a> {
    pub at: Field<'a>,
    fields: Vec<(&'static str, Field<'a>)>,
}

/// `node-timeout`, `node_timeout` and `nodeTimeout` are one key.
fn squash(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}

impl<'a> Field<'a> {
    pub fn new(file: File<'a>, key: &'a str, span: Option<Range<usize>>, item: &'a Item) -> Self {
        let (value, table, tables) =
            (item.as_value(), item.as_table_like(), item.as_array_of_tables());
        Self { file, key, span, value, table, tables }
    }

    pub fn error(&self, cause: impl Display) -> ScenarioError {
        self.file.error(self.span.clone(), cause)
    }

    fn must_be(&self, what: &str) -> ScenarioError {
        self.error(format_args!("{} must be {what}", Text(self.key.as_bytes())))
    }

    pub fn text(&self) -> Read<&'a str> {
        self.value.and_then(Value::as_str).ok_or_else(|| self.must_be("text in quotes"))
    }

    /// A value of any simple type, as a command would take it.
    pub fn word(&self) -> Read<String> {
        match self.value {
            Some(Value::Integer(number)) => Ok(number.value().to_string()),
            Some(Value::Boolean(truth)) => Ok(if *truth.value() { "yes" } else { "no" }.to_owned()),
            _ => self.text().map(str::to_owned),
        }
    }

    pub fn parse<T>(&self, parse: impl FnOnce(&[u8]) -> Result<T, ParseError>) -> Read<T> {
        // A full-width or unbreakable space looks like any other.
        let text = self.word()?.replace(char::is_whitespace, " ");
        parse(text.trim().as_bytes()).map_err(|error| self.error(error))
    }

    pub fn span(&self) -> Read<Millis> {
        self.parse(parse_span)
    }

    pub fn choice<T: Display + Clone>(&self, what: &str, choices: &[T]) -> Read<T> {
        self.parse(|word| choose(word, what, choices))
    }

    pub fn flag(&self) -> Read<bool> {
        self.value.and_then(Value::as_bool).ok_or_else(|| self.must_be("true or false"))
    }

    pub fn number(&self, least: u64, most: u64) -> Read<u64> {
        let number = self.word().ok().and_then(|word| word.trim().parse().ok());
        (number.filter(|number| (least..=most).contains(number)))
            .ok_or_else(|| self.must_be(&format!("a whole number from {least} to {most}")))
    }

    pub fn each<T>(&self, read: impl FnMut(Self) -> Read<T>) -> Read<Vec<T>> {
        let bare = Self { value: None, table: None, tables: None, ..self.clone() };
        let of_value = |value: &'a Value| {
            let table = value.as_inline_table().map(|table| table as &dyn TableLike);
            Self { span: value.span(), value: Some(value), table, ..bare.clone() }
        };
        let of_table = |table: &'a toml_edit::Table| Self {
            span: table.span(),
            table: Some(table),
            ..bare.clone()
        };
        match (self.value.and_then(Value::as_array), self.tables) {
            (Some(values), _) => values.iter().map(of_value).map(read).collect(),
            (_, Some(tables)) => tables.iter().map(of_table).map(read).collect(),
            _ if self.table.is_some() => {
                Err(self.must_be(&format!("a list: write [[{}]]", self.key)))
            }
            _ => Err(self.must_be("a list in square brackets")),
        }
    }

    pub fn entries(&self) -> Read<Vec<Self>> {
        let table = self.table.ok_or_else(|| self.must_be("a table"))?;
        let field = |(key, item)| {
            Self::new(self.file, key, table.key(key).and_then(|key| key.span()), item)
        };
        Ok(table.iter().map(field).collect())
    }

    pub fn section(&self, keys: &[&'static str]) -> Read<Section<'a>> {
        let mut fields: Vec<(&str, Self)> = Vec::new();
        for field in self.entries()? {
            let known = keys.iter().copied().find(|key| squash(key) == squash(field.key));
            let key = known.map_or_else(|| choose(field.key.as_bytes(), "key", keys), Ok);
            let key = key.map_err(|error| field.error(error))?;
            if fields.iter().any(|(seen, _)| *seen == key) {
                return Err(field.error(format_args!("{key} is given twice")));
            }
            fields.push((key, field));
        }
        Ok(Section { at: self.clone(), fields })
    }
}

impl<'a> Section<'a> {
    pub fn field(&self, key: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|(known, _)| *known == key).map(|(_, field)| field)
    }

    pub fn get<T>(&self, key: &str, read: impl FnOnce(&Field<'a>) -> Read<T>) -> Read<Option<T>> {
        self.field(key).map(read).transpose()
    }

    pub fn need(&self, key: &str) -> Read<&Field<'a>> {
        self.field(key).ok_or_else(|| self.at.error(format_args!("missing key '{key}'")))
    }
}

/// The entry for a key, however the file spells it.
pub(super) fn spelling(table: &dyn TableLike, key: &str) -> String {
    table
        .iter()
        .map(|(own, _)| own)
        .find(|own| squash(own) == squash(key))
        .unwrap_or(key)
        .to_owned()
}
