//! Which columns are the targets, which the inputs, and why the others are left out.
//!
//! The main type is [`Roles`]. Start with [`Roles::choose`], which first obeys the flags and then
//! guesses the rest.

mod doubts;
mod role;
mod targets;

use std::collections::BTreeMap;

use rayon::prelude::*;

pub use self::role::{Reason, Role};
use crate::data::columns::kind::{ColumnKind, is_constant, was_id_in_format_1};
use crate::data::error::quoted;
use crate::data::note::few;
use crate::data::resample::find_group;
use crate::data::series::Keys;
use crate::data::{DataError, DataSpec, Group, Note, Split, Table, Task};

/// The use of each column of a table.
pub struct Roles {
    /// For each column, as are `roles`.
    pub kinds: Vec<ColumnKind>,
    pub roles: Vec<Role>,
    /// In the order given. An autoencoder has none here: its targets follow from its inputs.
    pub targets: Vec<usize>,
    /// The clock and the records of a series.
    pub keys: Keys,
    /// The column whose values are held out whole. A series has its records instead.
    pub group: Option<usize>,
    pub task: Task,
    pub target_guessed: bool,
}

impl Roles {
    /// Gives each column its role, as the spec says or else as the table suggests.
    pub fn choose(
        table: &Table,
        spec: &DataSpec,
        notes: &mut Vec<Note>,
    ) -> Result<Self, DataError> {
        let kind = |(index, column)| match ColumnKind::of(column, index == 0 && table.has_header) {
            ColumnKind::Number if spec.counters_are_ids && was_id_in_format_1(column) => {
                ColumnKind::Serial
            }
            kind => kind,
        };
        let mut roles = Self {
            kinds: table.columns.par_iter().enumerate().map(kind).collect(),
            roles: vec![Role::Input { named: false }; table.columns.len()],
            targets: table.select("--target", &spec.target)?,
            keys: Keys::default(),
            group: None,
            task: Task::Regression,
            target_guessed: false,
        };
        roles.apply_flags(table, spec)?;
        if spec.is_series() {
            roles.find_keys(table, spec, notes);
        }
        if spec.autoencode || spec.task == Some(Task::Clustering) {
            for column in roles.targets.drain(..) {
                roles.roles[column] = Role::LeftOut(Reason::Ignored);
            }
        } else if roles.targets.is_empty() {
            roles.guess_targets(table, spec)?;
        }
        roles.task = roles.task_of(table, spec)?;
        roles.leave_out_unusable(table, spec);
        roles.look_for_group(table, spec, notes);
        if !spec.is_series() {
            roles.separate_siblings(table, notes);
        }
        doubts::review(table, &roles, notes)?;
        Ok(roles)
    }

    /// Once the rows are split, leaves out the inputs that are switched off.
    pub fn switch_off(&mut self, table: &Table, spec: &DataSpec) -> Result<(), DataError> {
        for column in table.select("switched_off", &spec.switched_off)? {
            if matches!(self.roles[column], Role::Input { .. }) {
                self.roles[column] = Role::LeftOut(Reason::Ignored);
            }
        }
        Ok(())
    }

    /// The columns that are inputs.
    pub fn inputs(&self) -> Vec<usize> {
        self.having(|role| matches!(role, Role::Input { .. }))
    }

    /// The quoted names of the columns that were left out without the user's asking.
    pub fn left_out_unasked(&self, table: &Table) -> BTreeMap<Reason, Vec<String>> {
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for (column, role) in table.columns.iter().zip(&self.roles) {
            let Role::LeftOut(reason) = *role else { continue };
            let is_blank = reason == Reason::Empty && column.unnamed;
            if reason.is_worth_telling() && !is_blank {
                names.entry(reason).or_default().push(quoted(&column.name));
            }
        }
        names
    }

    /// A note for each reason that columns were left out for, unasked.
    pub fn left_out_notes(&self, table: &Table) -> impl Iterator<Item = Note> {
        self.left_out_unasked(table).into_iter().map(|(reason, names)| {
            let way_back = match reason {
                Reason::Sibling => " To use such a column, add it to --target or --inputs.",
                Reason::Serial | Reason::MostlyEmpty => {
                    " To use such a column, list it in --inputs."
                }
                _ => "",
            };
            let text = format!("Left out {}: {}.{way_back}", few(&names), reason.phrase());
            if reason.may_lose_information() { Note::omission(text) } else { Note::info(text) }
        })
    }

    /// The columns whose role passes a test.
    pub fn having(&self, test: impl Fn(Role) -> bool) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| test(self.roles[column])).collect()
    }

    fn assign(&mut self, columns: &[usize], role: Role) {
        for &column in columns {
            self.roles[column] = role;
        }
    }

    /// The columns that no flag has spoken for, and no rule has yet left out.
    fn undecided(&self) -> Vec<usize> {
        self.having(|role| role == Role::Input { named: false })
    }

    fn find_keys(&mut self, table: &Table, spec: &DataSpec, notes: &mut Vec<Note>) {
        let record = match self.group.take() {
            Some(column) => Some(vec![column]),
            None if spec.group == Some(Group::None) => Some(Vec::new()),
            None => None,
        };
        let keys =
            Keys::find(table, &self.kinds, &self.undecided(), record, self.targets.is_empty());
        if keys.clock.is_empty() {
            let text = "No column tells the time, so the first row counts as the oldest.";
            notes.push(Note::info(text));
        }
        self.assign(&keys.clock, Role::LeftOut(Reason::Clock));
        self.assign(&keys.record, Role::LeftOut(Reason::Record));
        self.keys = keys;
    }

    /// Gives the columns that a flag names their roles, and refuses one that two flags name.
    fn apply_flags(&mut self, table: &Table, spec: &DataSpec) -> Result<(), DataError> {
        let split = match spec.split.as_ref().and_then(Split::column) {
            Some(name) => table.select("--split", std::slice::from_ref(name))?,
            _ => Vec::new(),
        };
        let group = match &spec.group {
            Some(Group::Column(name)) => table.select("--group", std::slice::from_ref(name))?,
            _ => Vec::new(),
        };
        if group.len() > 1 {
            return Err(DataError::setting(
                "--group takes one column",
                "name the one with the larger groups",
            ));
        }
        self.group = group.first().copied();
        let mut inputs = table.select("--inputs", &spec.inputs)?;
        let mut ignored = table.select("--ignore", &spec.ignore)?;
        // The past of a series' target is an input in any case.
        inputs.retain(|column| !spec.is_series() || !self.targets.contains(column));
        inputs.retain(|column| !ignored.contains(column));
        ignored.retain(|column| !split.contains(column) && !group.contains(column));
        let lists = [
            ("--target", self.targets.clone(), Role::Target),
            ("--inputs", inputs, Role::Input { named: true }),
            ("--ignore", ignored, Role::LeftOut(Reason::Ignored)),
            ("--split", split, Role::LeftOut(Reason::Split)),
            ("--group", group, Role::LeftOut(Reason::Group)),
        ];
        let mut flags = vec![None; self.roles.len()];
        for (flag, columns, role) in lists {
            for column in columns {
                if let Some(other) = flags[column].replace(flag) {
                    let name = quoted(&table.columns[column].name);
                    let problem = format!("both {other} and {flag} name column {name}");
                    return Err(DataError::setting(problem, "take it out of one of them"));
                }
                self.roles[column] = role;
            }
        }
        Ok(())
    }

    /// Finds the group, unless the spec has decided it. A column that was ignored may still be the
    /// group, but not one that was named as an input.
    fn look_for_group(&mut self, table: &Table, spec: &DataSpec, notes: &mut Vec<Note>) {
        // These splits ask another question than that of new subjects, or none.
        let is_moot =
            spec.split.as_ref().is_some_and(|split| *split == Split::None || split.is_by_time());
        if spec.group.is_some() || spec.is_series() || self.targets.is_empty() || is_moot {
            return;
        }
        let is_spoken_for = |role| {
            matches!(
                role,
                Role::Target | Role::Input { named: true } | Role::LeftOut(Reason::Split)
            )
        };
        let mut candidates = self.having(|role| !is_spoken_for(role));
        if let [only_input] = self.inputs()[..] {
            candidates.retain(|&column| column != only_input);
        }
        self.group = find_group(table, &self.kinds, &candidates, &self.targets, notes);
        if let Some(group) = self.group {
            self.roles[group] = Role::LeftOut(Reason::Group);
        }
    }

    /// Leaves out the columns that cannot help, or that could give the answer away.
    fn leave_out_unusable(&mut self, table: &Table, spec: &DataSpec) {
        for column in self.inputs() {
            let cells = &table.columns[column];
            let kind = self.kinds[column];
            let reason = match kind {
                ColumnKind::Empty => Reason::Empty,
                _ if spec.autoencode && !kind.is_numeric() => Reason::NotNumeric,
                _ if self.roles[column] == (Role::Input { named: true }) => continue,
                _ if !spec.inputs.is_empty() => Reason::NotNamed,
                _ if 2 * cells.filled() < table.rows() => Reason::MostlyEmpty,
                _ if is_constant(cells, kind) && !spec.keep_constants => Reason::Constant,
                ColumnKind::Serial => Reason::Serial,
                ColumnKind::Date => Reason::Date,
                ColumnKind::Text => Reason::Text,
                ColumnKind::Number | ColumnKind::Categories(_) => continue,
            };
            self.roles[column] = Role::LeftOut(reason);
        }
        // A counter is better than no input at all.
        let serials = self.having(|role| role == Role::LeftOut(Reason::Serial));
        if self.inputs().is_empty()
            && !spec.is_series()
            && let Some(&serial) = serials.last()
        {
            self.roles[serial] = Role::Input { named: false };
        }
    }
}
