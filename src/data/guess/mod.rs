//! The rules by which a table's [`Schema`] is made: which columns are the targets, which the inputs,
//! why the others are left out, and which rows belong together.
//!
//! Start with [`Schema::guess`], which first obeys the flags and then guesses the rest.

mod groups;
mod inputs;
mod keys;
mod likeness;
mod outliers;
mod target_kinds;
mod targets;
mod together;

use std::collections::BTreeMap;

use rayon::prelude::*;

use self::groups::{find_group, shares_groups};
use self::outliers::RareCodes;
use super::column::hashes::{cell_keys, first_with_same};
use super::column::kind::{ColumnKind, counts_rows, is_constant};
use super::error::quoted;
use super::schema::{ColumnUse, Reason, Role, Schema, TargetChoice, Together};
use super::series::Keys;
use super::table::Column;
use super::{DataError, DataSpec, Group, Note, Source, Split, Table, Task, limits};

impl Schema {
    /// With each column's kind, and nothing else decided.
    pub(super) fn undecided(table: &Table, spec: &DataSpec) -> Self {
        let undecided = |(index, column): (usize, &Column)| ColumnUse {
            name: column.name.clone(),
            kind: ColumnKind::of(column, index == 0 && table.reading.has_header),
            is_kind_given: false,
            flags_blanks: false,
            calendar: Vec::new(),
            role: Role::Input { named: false },
        };
        Self {
            question: spec.question(),
            file: table.reading.clone(),
            test_file: None,
            columns: table.columns.par_iter().enumerate().map(undecided).collect(),
            targets: Vec::new(),
            target_choice: TargetChoice::Given,
            task: Task::Regression,
            keys: Keys::default(),
            together: Together::Series,
            outliers: BTreeMap::new(),
            notes: Vec::new(),
        }
    }

    /// Makes each decision as the spec says, or else as the table suggests.
    pub(super) fn guess(
        table: &Table,
        test: Option<&Table>,
        spec: &DataSpec,
    ) -> Result<Self, DataError> {
        let mut schema = Self::undecided(table, spec);
        schema.targets = table.select("--target", &spec.target)?;
        schema.overrule_kinds(table, spec)?;
        schema.apply_flags(table, spec)?;
        if spec.is_series() {
            schema.find_keys(table, spec);
        }
        if spec.autoencode || spec.task == Some(Task::Clustering) {
            let targets = std::mem::take(&mut schema.targets);
            schema.assign(&targets, Role::LeftOut(Reason::Ignored));
        } else if schema.targets.is_empty() {
            schema.guess_targets(table, spec)?;
        }
        schema.task = schema.task_of(table, spec)?;
        schema.leave_out_unusable(table, spec);
        if !spec.is_series() {
            schema.look_for_group(table, test, spec);
            if !spec.follows_earlier_rules {
                schema.leave_out_aliases(table);
            }
            schema.separate_siblings(table);
        }
        let doubts = review(table, &schema)?;
        schema.notes.extend(doubts);
        if !spec.is_series() {
            let rows = table.rows_with_targets(&schema.targets, spec.takes_partial_targets());
            schema.together = together::Rows::new(table, &schema, &rows).together(spec)?;
            schema.outliers = schema.find_outliers(table, spec, &rows);
        }
        schema.guess_target_kinds(table, spec);
        Ok(schema)
    }

    /// The slips among the table's `rows`. A formula makes none, and a pattern is kept as it is.
    fn find_outliers(
        &self,
        table: &Table,
        spec: &DataSpec,
        rows: &[usize],
    ) -> BTreeMap<u32, usize> {
        let is_exempt = self.targets.is_empty()
            || spec.keep_constants
            || matches!(spec.source, Source::Formula { .. });
        if is_exempt || self.question.keep_outliers {
            return BTreeMap::new();
        }
        let targets = if self.task == Task::Classification { &[] } else { &self.targets[..] };
        let rare_codes =
            if spec.follows_earlier_rules { RareCodes::AreSlips } else { RareCodes::AreValues };
        outliers::find(table, rows, &self.numeric_inputs(), targets, rare_codes)
    }

    /// The columns that no flag has spoken for, and no rule has yet left out.
    fn open_columns(&self) -> Vec<usize> {
        self.having(|role| role == Role::Input { named: false })
    }

    fn find_keys(&mut self, table: &Table, spec: &DataSpec) {
        let record = match self.group() {
            Some(column) => Some(vec![column]),
            None if spec.group == Some(Group::None) => Some(Vec::new()),
            None => None,
        };
        let keys =
            Keys::find(table, &self.kinds(), &self.open_columns(), record, self.targets.is_empty());
        if keys.clock.is_empty() {
            let text = "No column tells the time, so the first row counts as the oldest.";
            self.notes.push(Note::info(text));
        }
        let mut clock = keys.clock.clone();
        // A forecaster finds the calendar for itself.
        clock.retain(|&at| spec.horizon.is_some() || self.columns[at].kind != ColumnKind::Calendar);
        self.assign(&clock, Role::LeftOut(Reason::Clock));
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
        let (weights_flag, weights) = weights_column(table, spec)?;
        let mut inputs = table.select("--inputs", &spec.inputs)?;
        let mut ignored = table.select("--ignore", &spec.ignore)?;
        // The past of a series' target is an input in any case.
        inputs.retain(|column| !spec.is_series() || !self.targets.contains(column));
        inputs.retain(|column| !ignored.contains(column));
        ignored.retain(|column| [&split, &group, &weights].iter().all(|own| !own.contains(column)));
        let lists = [
            ("--target", self.targets.clone(), Role::Target),
            ("--inputs", inputs, Role::Input { named: true }),
            ("--ignore", ignored, Role::LeftOut(Reason::Ignored)),
            ("--split", split, Role::LeftOut(Reason::Split)),
            ("--group", group, Role::LeftOut(Reason::Group)),
            (weights_flag, weights, Role::LeftOut(Reason::Weights)),
        ];
        let mut flags = vec![None; self.columns.len()];
        for (flag, columns, role) in lists {
            for column in columns {
                if let Some(other) = flags[column].replace(flag) {
                    let name = quoted(&table.columns[column].name);
                    let problem = format!("both {other} and {flag} name column {name}");
                    return Err(DataError::setting(problem, "take it out of one of them"));
                }
                self.columns[column].role = role;
            }
        }
        Ok(())
    }

    /// Finds the group, unless the spec has decided it. A column that was ignored may still be the
    /// group, but not one that was named as an input.
    fn look_for_group(&mut self, table: &Table, test: Option<&Table>, spec: &DataSpec) {
        // These splits ask another question than that of new subjects, or none.
        let is_moot =
            spec.split.as_ref().is_some_and(|split| *split == Split::None || split.is_by_time());
        if spec.group.is_some() || self.targets.is_empty() || is_moot {
            return;
        }
        let is_spoken_for = |role| {
            matches!(
                role,
                Role::Target
                    | Role::Input { named: true }
                    | Role::LeftOut(Reason::Split | Reason::Weights)
            )
        };
        let mut candidates = self.having(|role| !is_spoken_for(role));
        candidates.retain(|&column| !self.columns[column].is_kind_given);
        if let [only_input] = self.inputs()[..] {
            candidates.retain(|&column| column != only_input);
        }
        let group = match find_group(table, self, &candidates) {
            Ok(group) => group,
            Err(note) => return self.notes.extend(note),
        };
        let column = &table.columns[group];
        if !test.is_some_and(|test| shares_groups(column, test)) {
            self.columns[group].role = Role::LeftOut(Reason::Group);
            return;
        }
        // The question is then of new rows of known subjects, and it helps to know which.
        let labels = column.labels().names.len();
        let was_asked_away =
            matches!(self.columns[group].role, Role::LeftOut(Reason::Ignored | Reason::NotNamed));
        if labels <= limits::LABELS.most && 2 * labels <= table.rows() && !was_asked_away {
            self.columns[group].kind = ColumnKind::Categories(labels);
            self.columns[group].role = Role::Input { named: false };
        }
    }

    /// Labels that go one to one with the groups, as their names do, tell nothing of a new group.
    fn leave_out_aliases(&mut self, table: &Table) {
        let firsts = |column: usize| first_with_same(cell_keys(&table.columns[column]));
        let Some(groups) = self.group().map(firsts) else { return };
        let mut aliases = self.open_columns();
        aliases
            .retain(|&column| !self.columns[column].kind.is_numeric() && firsts(column) == groups);
        self.assign(&aliases, Role::LeftOut(Reason::Serial));
    }

    /// Gives the columns that `--as` names their kinds.
    fn overrule_kinds(&mut self, table: &Table, spec: &DataSpec) -> Result<(), DataError> {
        for (name, kind) in &spec.kinds {
            for index in table.select("--as", std::slice::from_ref(name))? {
                self.columns[index].is_kind_given = true;
                self.columns[index].kind = kind.of(&table.columns[index]);
            }
        }
        Ok(())
    }

    /// Leaves out the columns that cannot help, or that could give the answer away.
    fn leave_out_unusable(&mut self, table: &Table, spec: &DataSpec) {
        for column in self.inputs() {
            let cells = &table.columns[column];
            let kind = self.columns[column].kind;
            let reason = match kind {
                ColumnKind::Empty => Reason::Empty,
                _ if spec.autoencode && !kind.is_numeric() => Reason::NotNumeric,
                _ if self.columns[column].role == (Role::Input { named: true }) => continue,
                _ if !spec.inputs.is_empty() => Reason::NotNamed,
                _ if 2 * cells.filled() < table.rows() => Reason::MostlyEmpty,
                _ if is_constant(cells, kind) && !spec.keep_constants => Reason::Constant,
                ColumnKind::Serial => Reason::Serial,
                ColumnKind::Date => Reason::Date,
                ColumnKind::Text => Reason::Text,
                _ => continue,
            };
            self.columns[column].role = Role::LeftOut(reason);
        }
        // A counter is better than no input at all.
        let serials = self.having(|role| role == Role::LeftOut(Reason::Serial));
        if self.inputs().is_empty()
            && !spec.is_series()
            && let Some(&serial) = serials.last()
        {
            self.columns[serial].role = Role::Input { named: false };
        }
    }
}

/// The flag that weighs the rows, and its column if it was given.
fn weights_column(table: &Table, spec: &DataSpec) -> Result<(&'static str, Vec<usize>), DataError> {
    let Some(weighing) = spec.weighing() else { return Ok(Default::default()) };
    let flag = weighing.flag();
    match table.select(flag, std::slice::from_ref(weighing.column()))? {
        columns if columns.len() == 1 => Ok((flag, columns)),
        _ => Err(DataError::setting(format!("{flag} takes one column"), "name just one")),
    }
}

/// Notes the doubtful guesses among the roles. Refuses a guessed target that is only the neighbour
/// of a column of numbers with words in it.
fn review(table: &Table, schema: &Schema) -> Result<Vec<Note>, DataError> {
    let mut notes = Vec::new();
    let last_used = schema.having(|role| !matches!(role, Role::LeftOut(_))).pop();
    let guessed_last =
        last_used.filter(|&last| schema.is_target_guessed() && schema.targets == [last]);
    for (index, column) in table.columns.iter().enumerate() {
        match schema.columns[index].role {
            Role::LeftOut(reason) => {
                // Had this column been usable, it would have been the target in place of that one.
                let chosen = guessed_last.filter(|&target| target < index && !column.unnamed);
                if reason == Reason::Text && chosen.is_some() && is_numberlike(column) {
                    return Err(not_a_number(table, column));
                }
                if reason == Reason::Text
                    && let Some(note) = taken_for_codes(table, column)
                {
                    notes.push(note);
                } else if let Some(target) = chosen {
                    notes.extend(not_the_target(column, reason, &table.columns[target]));
                }
            }
            Role::Input { named: false }
                if schema.columns[index].kind == ColumnKind::Number
                    && counts_rows(column)
                    && schema.inputs().len() > 1 =>
            {
                let name = quoted(&column.name);
                let text =
                    format!("The input {name} counts the rows. If it is an ID, --ignore it.");
                notes.push(Note::info(text));
            }
            _ => {}
        }
    }
    Ok(notes)
}

fn not_a_number(table: &Table, column: &Column) -> DataError {
    let (row, word) = column.word_cells().next().unwrap_or_default();
    let problem = format!("{} in column {} is not a number", quoted(word), quoted(&column.name));
    let way_out = "correct it if that column is the target, or else give --target";
    DataError::content(&table.place(row), problem, way_out)
}

/// Tells why `column` is not the target, if it could be taken for one.
fn not_the_target(column: &Column, reason: Reason, target: &Column) -> Option<Note> {
    let why = match reason {
        Reason::Text if 3 * column.words.len() <= column.filled() => "over 100 labels",
        Reason::Empty | Reason::MostlyEmpty if !column.has_words() => "too few values",
        _ => return None,
    };
    Some(Note::warning(format!(
        "The target is {}, as {} after it has {why}. --target names another.",
        quoted(&target.name),
        quoted(&column.name)
    )))
}

/// Warns of a column that was left out as text, if it is mostly numbers. A run stores this, so it
/// quotes no cell, which may be an ID.
fn taken_for_codes(table: &Table, column: &Column) -> Option<Note> {
    let (row, _) = column.word_cells().next()?;
    if 2 * column.present_numbers().count() < column.filled() {
        return None;
    }
    Some(Note::warning(format!(
        "Took {} for codes, though it is mostly numbers: line {} has none. If they are \
         measurements, correct such cells.",
        quoted(&column.name),
        table.line(row)
    )))
}

/// Whether most cells are numbers, or begin as one.
fn is_numberlike(column: &Column) -> bool {
    let others = column.word_cells().filter(|(_, word)| !word.starts_with(char::is_numeric));
    2 * others.count() <= column.filled()
}
