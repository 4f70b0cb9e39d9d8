//! An option's text as the value that a scenario holds. Each error says what to give instead.

use std::fmt::Display;
use std::str::FromStr;

use crate::model::Level;
use crate::run::scenario::PACE;

/// What was given for one option: at least one text.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub name: &'a str,
    pub texts: &'a [&'a str],
}

impl<'a> Given<'a> {
    pub fn new(name: &'a str, texts: &'a [&'a str]) -> Self {
        Self { name, texts }
    }

    /// The last one counts.
    pub fn text(self) -> &'a str {
        self.texts.last().copied().unwrap_or_default()
    }

    pub fn set<T, E: Display>(
        self,
        field: &mut Option<T>,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<(), String> {
        *field = Some(parse(self.text()).map_err(|error| error.to_string())?);
        Ok(())
    }

    pub fn set_all<T: FromStr<Err: Display>>(self, field: &mut Vec<T>) -> Result<(), String> {
        let values: Result<_, T::Err> = self.texts.iter().map(|text| text.parse()).collect();
        *field = values.map_err(|error| error.to_string())?;
        Ok(())
    }

    pub fn switch(self, field: &mut bool) -> Result<(), String> {
        *field = yes_or_no(self.text())?;
        Ok(())
    }
}

pub fn yes_or_no(text: &str) -> Result<bool, &'static str> {
    match text.to_lowercase().as_str() {
        "y" | "yes" | "t" | "true" | "on" | "1" => Ok(true),
        "n" | "no" | "f" | "false" | "off" | "0" => Ok(false),
        _ => Err("give yes or no"),
    }
}

pub fn whole<T: FromStr>(text: &str) -> Result<T, &'static str> {
    text.parse().map_err(|_| "give a whole number, 0 or more")
}

pub fn number(text: &str) -> Result<f64, &'static str> {
    text.parse().map_err(|_| "give a number")
}

/// Reads `0.9` or `90%`.
pub fn level(text: &str) -> Result<f64, &'static str> {
    text.parse().map(Level::share)
}

/// Epochs a second.
pub fn pace(text: &str) -> Result<f64, String> {
    PACE.parse(text).map_err(|error| error.to_string())
}

pub fn two_numbers(text: &str) -> Result<(f64, f64), &'static str> {
    let parse = |(a, b): (&str, &str)| Some((a.trim().parse().ok()?, b.trim().parse().ok()?));
    text.split_once(',').and_then(parse).ok_or("give two numbers, such as 0.1,0.9")
}

/// The two sides of `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as lr=0.05")?;
    Ok((name.trim().into(), value.trim().into()))
}
