//! The options of [`crate::api::options`] as flags, and the other flags that several commands
//! share.

use std::marker::PhantomData;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};

use super::output::{self, CommandResult};
use crate::api::Lookup;
use crate::api::options::{self, FlagForm, OptionDefinition, OptionGroup, Options};
use crate::api::runs::RunHandle;

/// Stands for the groups of options that a command takes.
pub trait Groups {
    const ALL: &[&OptionGroup];
}

macro_rules! groups {
    ($($name:ident = $groups:ident;)*) => {$(
        pub struct $name;

        impl Groups for $name {
            const ALL: &[&OptionGroup] = options::$groups;
        }
    )*};
}

groups! {
    ForTrain = FOR_TRAIN;
    ForCompare = FOR_COMPARE;
    ForAuto = FOR_AUTO;
    ForInspect = FOR_INSPECT;
    ForReading = FOR_READING;
}

/// A flag for each option of some groups.
pub struct OptionFlags<S> {
    pub options: Options,
    groups: PhantomData<S>,
}

impl<S: Groups> clap::Args for OptionFlags<S> {
    fn augment_args(mut command: Command) -> Command {
        for group in S::ALL {
            let placed = |definition: &'static OptionDefinition| {
                flag(definition).help_heading((!definition.is_common).then_some(group.heading))
            };
            command = command.args(group.definitions.iter().map(placed));
        }
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: Groups> FromArgMatches for OptionFlags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self { options: Options::default(), groups: PhantomData };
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
    flag = flag.help(definition.help).visible_aliases(definition.alias);
    if let Some(help) = definition.long_help() {
        flag = flag.long_help(help);
    }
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

#[derive(clap::Args)]
pub struct RunArg {
    /// A run's folder or name
    pub run: PathBuf,
}

impl RunArg {
    pub fn find(&self) -> CommandResult<RunHandle> {
        Ok(RunHandle::find(&Lookup::aloud(&self.run, output::remark))?)
    }
}
