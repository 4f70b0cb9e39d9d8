//! Which columns are the targets, which the inputs, and why the others are left out.

use super::error::quoted;
use super::kind::{Kind, is_constant, was_id_in_format_1};
use super::names::{fold, is_result_name, is_result_variable, words};
use super::resample::find_group;
use super::series::Keys;
use super::{DataError, DataSpec, Group, Note, Source, Split, Table, Task};
use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// `named` inputs were asked for, and are kept where others would be left out.
    Input {
        named: bool,
    },
    Target,
    LeftOut(Reason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Ignored,
    NotNamed,
    Split,
    Group,
    Record,
    Clock,
    Empty,
    MostlyEmpty,
    Constant,
    Serial,
    Date,
    Text,
    NotNumeric,
    Sibling,
}

impl Reason {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Ignored => "as asked",
            Self::NotNamed => "not among the inputs named",
            Self::Split => "gives the split",
            Self::Group => "rows that share a value are held out together",
            Self::Record => "tells one record from another",
            Self::Clock => "gives the time order",
            Self::Empty => "empty",
            Self::MostlyEmpty => "mostly empty",
            Self::Constant => "the same in every training row",
            Self::Serial => "row numbers or IDs",
            Self::Date => "dates or times",
            Self::Text => "names or free text",
            Self::NotNumeric => "an autoencoder takes only numbers",
            Self::Sibling => "named like the target, so probably another result",
        }
    }
}

pub struct Roles {
    pub kinds: Vec<Kind>,
    pub roles: Vec<Role>,
    /// In the order given. An autoencoder has none here: its targets follow from its inputs.
    pub targets: Vec<usize>,
    /// Of a series, whose groups are its records.
    pub keys: Keys,
    pub group: Option<usize>,
    pub task: Task,
    pub target_guessed: bool,
}

impl Roles {
    pub fn choose(
        table: &Table,
        spec: &DataSpec,
        notes: &mut Vec<Note>,
    ) -> Result<Self, DataError> {
        let kind = |(index, column)| match Kind::of(column, index == 0 && table.has_header) {
            Kind::Number if spec.counters_are_ids && was_id_in_format_1(column) => Kind::Serial,
            kind => kind,
        };
        let mut roles = Self {
            kinds: table.columns.iter().enumerate().map(kind).collect(),
            roles: vec![Role::Input { named: false }; table.columns.len()],
            targets: table.select("--target", &spec.target)?,
            keys: Keys::default(),
            group: None,
            task: Task::Regression,
            target_guessed: false,
        };
        roles.obey(table, spec)?;
        if spec.is_series() {
            roles.find_keys(table, spec, notes);
        }
        if spec.autoencode || spec.task == Some(Task::Clustering) {
            roles
                .targets
                .drain(..)
                .for_each(|column| roles.roles[column] = Role::LeftOut(Reason::Ignored));
        } else if roles.targets.is_empty() {
            roles.guess_targets(table, spec)?;
        }
        roles.task = roles.task_of(table, spec)?;
        roles.screen_inputs(table, spec);
        roles.look_for_group(table, spec, notes);
        if !spec.is_series() {
            roles.separate_siblings(table, notes);
        }
        Ok(roles)
    }

    /// Once the rows are dealt, leaves out the inputs that are switched off.
    pub fn switch_off(&mut self, table: &Table, spec: &DataSpec) -> Result<(), DataError> {
        for column in table.select("switched_off", &spec.switched_off)? {
            if matches!(self.roles[column], Role::Input { .. }) {
                self.roles[column] = Role::LeftOut(Reason::Ignored);
            }
        }
        Ok(())
    }

    pub fn inputs(&self) -> Vec<usize> {
        self.having(|role| matches!(role, Role::Input { .. }))
    }

    pub fn having(&self, test: impl Fn(Role) -> bool) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| test(self.roles[column])).collect()
    }

    /// The columns that no flag has spoken for, and no rule has yet left out.
    fn undecided(&self) -> Vec<usize> {
        self.having(|role| role == Role::Input { named: false })
    }

    fn find_keys(&mut self, table: &Table, spec: &DataSpec, notes: &mut Vec<Note>) {
        let named = self.group.take().map(|column| vec![column]);
        let record = named.or((spec.group == Some(Group::None)).then(Vec::new));
        self.keys =
            Keys::find(table, &self.kinds, &self.undecided(), record, self.targets.is_empty());
        if self.keys.clock.is_empty() {
            notes.push(Note::info(
                "No column tells the time, so the first row counts as the oldest.",
            ));
        }
        for (columns, reason) in
            [(&self.keys.clock, Reason::Clock), (&self.keys.record, Reason::Record)]
        {
            columns.iter().for_each(|&column| self.roles[column] = Role::LeftOut(reason));
        }
    }

    fn obey(&mut self, table: &Table, spec: &DataSpec) -> Result<(), DataError> {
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
        let ignored = table.select("--ignore", &spec.ignore)?;
        // The past of a series' target is an input in any case.
        inputs.retain(|column| !spec.is_series() || !self.targets.contains(column));
        inputs.retain(|column| !ignored.contains(column));
        let lists = [
            ("--target", self.targets.clone(), Role::Target),
            ("--inputs", inputs, Role::Input { named: true }),
            (
                "--ignore",
                ignored
                    .iter()
                    .copied()
                    .filter(|c| !split.contains(c) && !group.contains(c))
                    .collect(),
                Role::LeftOut(Reason::Ignored),
            ),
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

    /// The column that the header calls the target, or else the last that could be one.
    fn guess_targets(&mut self, table: &Table, spec: &DataSpec) -> Result<(), DataError> {
        let is_usable =
            |&column: &usize| !matches!(self.kinds[column], Kind::Empty | Kind::Date | Kind::Text);
        let is_likely = |&&column: &&usize| {
            let (cells, kind) = (&table.columns[column], self.kinds[column]);
            // A result is often measured in only some of the rows.
            let filled = cells.filled();
            let has_enough = 2 * filled >= table.rows() || (kind == Kind::Number && filled >= 20);
            kind != Kind::Serial && !is_constant(cells, kind) && has_enough
        };
        let mut possible: Vec<usize> = self.undecided().into_iter().filter(is_usable).collect();
        // Passing over a column must leave an input as well as a target.
        let needed = if !spec.is_series() && spec.inputs.is_empty() { 2 } else { 1 };
        let can_be_choosy = possible.iter().filter(is_likely).count() >= needed;
        if spec.task == Some(Task::Regression) || spec.is_series() {
            possible.retain(|&column| self.kinds[column].is_numeric());
        }
        let last = possible.iter().rfind(is_likely).filter(|_| can_be_choosy);
        self.targets = called_targets(table, &possible);
        if self.targets.is_empty() {
            self.targets.push(*last.or(possible.last()).ok_or_else(|| {
                let problem = "no column has numbers or repeated labels that could be the target";
                DataError::content(
                    &table.name,
                    problem,
                    "name one with --target, or check --delimiter",
                )
            })?);
        }
        self.targets.iter().for_each(|&column| self.roles[column] = Role::Target);
        self.target_guessed = !matches!(spec.source, Source::Formula { .. });
        Ok(())
    }

    fn task_of(&self, table: &Table, spec: &DataSpec) -> Result<Task, DataError> {
        let refuse = |column: usize, problem: &str, way_out: &str| {
            let problem = format!("the target {} {problem}", quoted(&table.columns[column].name));
            Err(DataError::content(&table.name, problem, way_out))
        };
        if let Some(&empty) = self.targets.iter().find(|&&c| self.kinds[c] == Kind::Empty) {
            return refuse(empty, "is empty", "choose another --target");
        }
        let text = self
            .targets
            .iter()
            .copied()
            .find(|&c| table.columns[c].has_words() && !self.kinds[c].is_numeric());
        let has_classes = text.is_some() || self.is_zero_or_one(table, spec);
        let task =
            spec.task.unwrap_or(if has_classes { Task::Classification } else { Task::Regression });
        match (task, text) {
            (Task::Regression, Some(column)) => {
                refuse(column, "holds text", "use --task classification, or another --target")
            }
            (Task::Classification, _) if self.targets.len() != 1 => Err(DataError::setting(
                "classification takes one target",
                "name one column of labels with --target",
            )),
            (Task::Classification | Task::Clustering, _) if spec.is_series() => {
                Err(DataError::setting("a series is of numbers", "name a numeric --target"))
            }
            (Task::Clustering, _) if spec.autoencode => Ok(Task::Regression),
            _ => Ok(task),
        }
    }

    /// Whether the one target has just the values 0 and 1, and nothing asks for them as numbers.
    fn is_zero_or_one(&self, table: &Table, spec: &DataSpec) -> bool {
        let [target] = self.targets[..] else { return false };
        let values = table.columns[target].present_numbers();
        let has = |value: f64| values.clone().any(|other| other == value);
        let is_table = !spec.is_series() && !matches!(spec.source, Source::Formula { .. });
        is_table && values.clone().all(|value| value == 0.0 || value == 1.0) && has(0.0) && has(1.0)
    }

    /// A column that was ignored may still be the group, but not one that was named as an input.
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
    fn screen_inputs(&mut self, table: &Table, spec: &DataSpec) {
        for column in self.inputs() {
            let (cells, kind) = (&table.columns[column], self.kinds[column]);
            let reason = match kind {
                Kind::Empty => Reason::Empty,
                _ if spec.autoencode && !kind.is_numeric() => Reason::NotNumeric,
                _ if self.roles[column] == (Role::Input { named: true }) => continue,
                _ if !spec.inputs.is_empty() => Reason::NotNamed,
                _ if 2 * cells.filled() < table.rows() => Reason::MostlyEmpty,
                _ if is_constant(cells, kind) && !spec.keep_constants => Reason::Constant,
                Kind::Serial => Reason::Serial,
                Kind::Date => Reason::Date,
                Kind::Text => Reason::Text,
                Kind::Number | Kind::Categories(_) => continue,
            };
            self.roles[column] = Role::LeftOut(reason);
        }
        let serials = self.having(|role| role == Role::LeftOut(Reason::Serial));
        if let Some(&serial) =
            serials.last().filter(|_| self.inputs().is_empty() && !spec.is_series())
        {
            self.roles[serial] = Role::Input { named: false };
        }
    }

    /// `Y2` is no input to `Y1`. Of other numbered pairs that is only a suspicion, so they stay.
    fn separate_siblings(&mut self, table: &Table, notes: &mut Vec<Note>) {
        let stem = |column: usize| stem(&table.columns[column].name);
        let Some(target) = self.targets.first().and_then(|&column| stem(column)) else { return };
        let is_sibling = |&column: &usize| stem(column).as_ref() == Some(&target);
        let siblings: Vec<usize> = self.undecided().into_iter().filter(is_sibling).collect();
        if siblings.is_empty() || siblings.len() == self.inputs().len() {
            return;
        }
        if is_result_name(&target) {
            siblings.iter().for_each(|&column| self.roles[column] = Role::LeftOut(Reason::Sibling));
        } else if siblings.len() <= 3 {
            let names = listed(siblings.iter().map(|&c| quoted(&table.columns[c].name)), 3);
            notes.push(Note::warning(format!(
                "The inputs include {names}, named like the target. Use --ignore for any that is \
                 a result too."
            )));
        }
    }
}

/// `y` of `Y2`, `y_2` or `y(2)`.
fn stem(name: &str) -> Option<String> {
    let name = name.trim_end_matches(')');
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.len() < name.len()).then(|| words(stem).join(" "))
}

/// The columns that the file itself marks as targets.
fn called_targets(table: &Table, possible: &[usize]) -> Vec<usize> {
    let variable = |column: usize| table.columns[column].variable.as_deref();
    // Beside a `y`, MATLAB's `t` is the time.
    let results = possible
        .iter()
        .filter_map(|&column| variable(column))
        .filter(|name| is_result_variable(name));
    if let Some(result) = results.max_by_key(|name| !name.eq_ignore_ascii_case("t")) {
        let part: Vec<_> =
            possible.iter().copied().filter(|&c| variable(c) == Some(result)).collect();
        return if part.len() < possible.len() { part } else { Vec::new() };
    }
    let called =
        |name: &str| possible.iter().copied().find(|&c| fold(&table.columns[c].name) == name);
    // After an `x`, a `y` may be a coordinate.
    let y = called("y").filter(|&y| table.columns[..y].iter().all(|c| fold(&c.name) != "x"));
    ["target", "label", "class"].into_iter().find_map(called).or(y).into_iter().collect()
}
