//! Which values a setting takes, and where its value lives.

use locksim_resp::number::parse_int;

use crate::Settings;
use crate::context::Context;
use crate::notifications::Events;

pub(super) struct Setting {
    /// Separated by blanks, the current one first.
    pub names: &'static str,
    pub domain: Domain,
    pub home: Home,
}

#[derive(Clone, Copy)]
pub(super) enum Domain {
    Switch,
    Number(i64, i64),
    /// Any count is taken, and brought into this range.
    Clamped(i64, i64),
    /// With a unit such as `kb` or without. Less than this is raised to it, unless it is zero.
    Bytes(i64),
    /// Separated by a comma and a blank.
    OneOf(&'static str),
    Events,
    Text,
}

#[derive(Clone, Copy)]
pub(super) enum Home {
    /// True for the first of the domain's two words.
    Flag(fn(&mut Settings) -> &mut bool),
    Number(fn(&mut Settings) -> &mut i64),
    Events,
    Password,
    /// It changes nothing that a client can see, so it is only remembered. This is its default.
    Inert(&'static str),
    /// Any other value would need behaviour that locksim lacks.
    Fixed(&'static str),
    /// Redis will not set it either, being `immutable` or `protected`.
    Locked(&'static str, fn(&Context) -> String),
    /// The node's port.
    Port,
}

impl Home {
    pub fn kind(self) -> &'static str {
        match self {
            Self::Flag(_) | Self::Number(_) | Self::Events | Self::Password => "simulated",
            Self::Inert(_) => "inert",
            Self::Fixed(_) | Self::Locked(..) | Self::Port => "fixed",
        }
    }
}

impl Setting {
    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    pub fn read(&self, cx: &Context) -> Vec<u8> {
        let mut settings = cx.node.settings;
        match self.home {
            Home::Flag(field) => self.domain.words()[usize::from(!*field(&mut settings))].into(),
            Home::Number(field) => field(&mut settings).to_string().into(),
            Home::Events => settings.events.to_string().into(),
            Home::Password => cx.node.users.required_password.clone(),
            Home::Inert(default) => {
                cx.node.inert_settings.get(self.name()).cloned().unwrap_or(default.into())
            }
            Home::Fixed(value) => value.into(),
            Home::Locked(_, value) => value(cx).into(),
            Home::Port => cx.env.identity(cx.env.me()).address.port.to_string().into(),
        }
    }

    /// The value as `CONFIG GET` would show it, or the reason to refuse it.
    pub fn check(&self, cx: &Context, text: &[u8]) -> Result<Vec<u8>, String> {
        let (value, current) = (self.domain.parse(text)?, self.read(cx));
        if self.home.kind() == "fixed" && value != current {
            return Err(format!("locksim simulates only the value '{}'", current.escape_ascii()));
        }
        Ok(value)
    }

    /// Takes a value from [`Self::check`].
    pub fn write(&self, cx: &mut Context, value: Vec<u8>) {
        let settings = &mut cx.node.settings;
        match self.home {
            Home::Flag(field) => *field(settings) = value == self.domain.words()[0].as_bytes(),
            Home::Number(field) => *field(settings) = parse_int(&value).unwrap_or_default(),
            Home::Events => settings.events = Events::parse(&value).unwrap_or_default(),
            Home::Password if value != cx.node.users.required_password => {
                cx.require_password(&value)
            }
            Home::Inert(_) => _ = cx.node.inert_settings.insert(self.name(), value),
            Home::Password | Home::Fixed(_) | Home::Locked(..) | Home::Port => {}
        }
    }
}

impl Domain {
    fn words(self) -> Vec<&'static str> {
        if let Self::OneOf(words) = self { words.split(", ").collect() } else { vec!["yes", "no"] }
    }

    fn parse(self, text: &[u8]) -> Result<Vec<u8>, String> {
        let word = || {
            let found =
                self.words().into_iter().find(|it| text.eq_ignore_ascii_case(it.as_bytes()));
            found.map(str::to_owned)
        };
        let number = || parse_int(text).ok_or("argument couldn't be parsed into an integer");
        let canonical = match self {
            Self::Switch => word().ok_or("argument must be 'yes' or 'no'")?,
            Self::OneOf(words) => word()
                .ok_or_else(|| format!("argument(s) must be one of the following: {words}"))?,
            Self::Number(least, most) => within(number()?, least, most)?.to_string(),
            Self::Clamped(least, most) => {
                within(number()?, 0, i32::MAX.into())?.clamp(least, most).to_string()
            }
            Self::Bytes(least) => {
                let bytes = parse_bytes(text).ok_or("argument must be a memory value")?;
                within(bytes, least.min(1), i64::MAX)?.max(least).to_string()
            }
            Self::Events => return Events::parse(text).map(|_| text.to_vec()).map_err(Into::into),
            Self::Text => return Ok(text.to_vec()),
        };
        Ok(canonical.into_bytes())
    }
}

fn within(number: i64, least: i64, most: i64) -> Result<i64, String> {
    let refusal = || format!("argument must be between {least} and {most} inclusive");
    (least..=most).contains(&number).then_some(number).ok_or_else(refusal)
}

fn parse_bytes(text: &[u8]) -> Option<i64> {
    let (digits, unit) = text.split_at(text.iter().take_while(|it| it.is_ascii_digit()).count());
    let unit: i64 = match unit.to_ascii_lowercase().as_slice() {
        b"" | b"b" => 1,
        b"k" => 1_000,
        b"m" => 1_000_000,
        b"g" => 1_000_000_000,
        b"kb" => 1 << 10,
        b"mb" => 1 << 20,
        b"gb" => 1 << 30,
        _ => return None,
    };
    format!("0{}", digits.escape_ascii()).parse::<i64>().ok()?.checked_mul(unit)
}
