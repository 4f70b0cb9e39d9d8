//! The options of [`crate::api::options`] as flags, and the other flags that several commands
//! share.

use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};

use crate::api::options::{self, FlagForm, OptionDefinition, OptionGroup, Options};
use crate::learn::{Kind, all_algorithms};

/// Stands for the sections of options that a command takes.
pub trait Sections {
    const ALL: &[&OptionGroup];
}

macro_rules! sections {
    ($($name:ident = $sections:ident;)*) => {$(
        pub struct $name;

        impl Sections for $name {
            const ALL: &[&OptionGroup] = options::$sections;
        }
    )*};
}

sections! {
    ForTrain = FOR_TRAIN;
    ForCompare = FOR_COMPARE;
    ForAuto = FOR_AUTO;
    ForInspect = FOR_INSPECT;
    ForReading = FOR_READING;
}

/// A flag for each option of some sections.
pub struct OptionFlags<S> {
    pub options: Options,
    sections: PhantomData<S>,
}

impl<S: Sections> clap::Args for OptionFlags<S> {
    fn augment_args(mut command: Command) -> Command {
        for section in S::ALL {
            let flags = section.definitions.iter().map(flag);
            command = command.args(flags.map(|flag| flag.help_heading(section.heading)));
        }
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: Sections> FromArgMatches for OptionFlags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self { options: Options::default(), sections: PhantomData };
        flags.update_from_arg_matches(matches)?;
        Ok(flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for OptionDefinition { name, .. } in options::definitions(S::ALL) {
            for value in matches.get_many::<String>(name).into_iter().flatten() {
                self.options.push(name, value);
            }
        }
        Ok(())
    }
}

fn flag(definition: &'static OptionDefinition) -> Arg {
    let check = |text: &str| definition.check(text).map(|()| text.to_owned());
    let mut flag = Arg::new(definition.name).long(definition.name).value_parser(check);
    flag = match definition.name {
        "algorithm" => flag.help(format!("{}; {}", algorithm_names(), definition.help)),
        "network" => flag.help(format!("{}; {}", kind_names(), definition.help)),
        "patience" => flag.help(definition.help).visible_alias("max-fail"),
        "set" => flag.help(definition.help).long_help(settings_help(definition.help)),
        _ => flag.help(definition.help),
    };
    flag = flag.conflicts_with_all(definition.rival);
    if definition.form == FlagForm::Switch {
        return flag.action(ArgAction::Set).num_args(0).default_missing_value("yes");
    }
    flag = flag.value_name(definition.value_name);
    flag = flag.allow_negative_numbers(true).allow_hyphen_values(definition.takes_hyphens);
    match definition.form {
        FlagForm::Switch | FlagForm::Value => flag,
        FlagForm::SwitchOrValue => flag.num_args(0..=1).default_missing_value("yes"),
        FlagForm::Repeated => flag.action(ArgAction::Append),
        FlagForm::List => flag.action(ArgAction::Append).value_delimiter(','),
    }
}

/// Less those that come only of `auto` and `--horizon`.
fn kind_names() -> String {
    let kinds = Kind::all().filter(|kind| ![Kind::Blend, Kind::Forecaster].contains(kind));
    Vec::from_iter(kinds.map(Kind::name)).join(", ")
}

fn algorithm_names() -> String {
    Vec::from_iter(Kind::Mlp.algorithms().iter().map(|info| info.name)).join(", ")
}

fn settings_help(start: &str) -> String {
    let mut help = format!("{start}. They are, with their defaults:\n");
    for info in all_algorithms() {
        help += &format!("\n{}:", info.name);
        for setting in info.settings {
            help += &format!(" {}={}", setting.name, setting.show(setting.default));
        }
    }
    help
}
