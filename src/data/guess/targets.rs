//! Guesses the target, and from it the task and the columns that are results too.

use crate::data::cell::names::{fold, is_result_name, is_result_variable, words};
use crate::data::column::kind::{ColumnKind, is_constant};
use crate::data::error::quoted;
use crate::data::schema::{Reason, Role, Schema, TargetChoice};
use crate::data::{DataError, DataSpec, Note, Source, Table, Task};
use crate::text::listed;

impl Schema {
    /// Takes the column that the header calls the target, or else the last that could be one.
    pub(super) fn guess_targets(
        &mut self,
        table: &Table,
        spec: &DataSpec,
    ) -> Result<(), DataError> {
        let mut possible = self.open_columns();
        possible.retain(|&at| {
            !matches!(
                self.columns[at].kind,
                ColumnKind::Empty | ColumnKind::Date | ColumnKind::Calendar | ColumnKind::Text
            )
        });
        let is_likely = |&at: &usize| is_likely_target(table, at, self.columns[at].kind);
        // Passing over a column must leave an input as well as a target.
        let needed = if !spec.is_series() && spec.inputs.is_empty() { 2 } else { 1 };
        let can_pass_over = possible.iter().copied().filter(is_likely).nth(needed - 1).is_some();
        if spec.task == Some(Task::Regression) || spec.is_series() {
            possible.retain(|&column| self.columns[column].kind.is_numeric());
        }

        let mut targets = called_targets(table, &possible);
        self.target_choice = TargetChoice::Called;
        if targets.is_empty() {
            self.target_choice = TargetChoice::Last;
            let likely = possible.iter().copied().rfind(is_likely).filter(|_| can_pass_over);
            let Some(last) = likely.or(possible.last().copied()) else {
                let problem = "no column has numbers or repeated labels that could be the target";
                let way_out = "name one with --target, or check --delimiter";
                return Err(DataError::content(&table.name, problem, way_out));
            };
            targets.push(last);
        }
        self.assign(&targets, Role::Target);
        self.targets = targets;
        if matches!(spec.source, Source::Formula { .. }) {
            self.target_choice = TargetChoice::Given;
        }
        Ok(())
    }

    /// The task that the spec asks for or the targets suggest, if they allow it.
    pub(super) fn task_of(&self, table: &Table, spec: &DataSpec) -> Result<Task, DataError> {
        let refuse = |column: usize, problem: &str, way_out: &str| {
            let problem = format!("the target {} {problem}", quoted(&table.columns[column].name));
            Err(DataError::content(&table.name, problem, way_out))
        };
        if let Some(&empty) =
            self.targets.iter().find(|&&c| self.columns[c].kind == ColumnKind::Empty)
        {
            return refuse(empty, "is empty", "choose another --target");
        }
        let is_text =
            |&at: &usize| table.columns[at].has_words() && !self.columns[at].kind.is_numeric();
        let text = self.targets.iter().copied().find(is_text);
        let has_classes = match self.targets[..] {
            [target] if self.columns[target].is_kind_given => {
                !self.columns[target].kind.is_numeric()
            }
            _ => text.is_some() || self.is_zero_or_one(table, spec),
        };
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
            (Task::Classification, _) if spec.sigma.is_some() => {
                Err(DataError::setting("--sigma is for a numeric target", "use --weights"))
            }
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

    /// `Y2` is no input to `Y1`. Of other numbered pairs that is only a suspicion, so they stay.
    pub(super) fn separate_siblings(&mut self, table: &Table) {
        let variable = |column: usize| table.columns[column].variable.as_deref();
        if self.targets.first().and_then(|&target| variable(target)) == Some("t") {
            let mut answers = self.open_columns();
            // The toolbox's scripts leave a net's outputs and its errors in the workspace.
            answers.retain(|&column| matches!(variable(column), Some("y" | "e")));
            if answers.len() < self.inputs().len() {
                self.assign(&answers, Role::LeftOut(Reason::Sibling));
            }
        }
        let stem = |column: usize| stem(&table.columns[column].name);
        let Some(target) = self.targets.first().and_then(|&column| stem(column)) else { return };
        let is_sibling = |&column: &usize| stem(column).as_ref() == Some(&target);
        let siblings: Vec<usize> = self.open_columns().into_iter().filter(is_sibling).collect();
        if siblings.is_empty() || siblings.len() == self.inputs().len() {
            return;
        }
        if is_result_name(&target) {
            self.assign(&siblings, Role::LeftOut(Reason::Sibling));
        } else if siblings.len() <= 3 {
            let names = listed(siblings.iter().map(|&c| quoted(&table.columns[c].name)), 3);
            self.notes.push(Note::warning(format!(
                "The inputs include {names}, named like the target. Use --ignore for any that is \
                 a result too."
            )));
        }
    }
}

fn is_likely_target(table: &Table, column: usize, kind: ColumnKind) -> bool {
    let column = &table.columns[column];
    // A result is often measured in only some of the rows.
    let filled = column.filled();
    let has_enough = 2 * filled >= table.rows() || (kind == ColumnKind::Number && filled >= 20);
    kind != ColumnKind::Serial && !is_constant(column, kind) && has_enough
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
    let results = possible.iter().filter_map(|&column| Some((column, variable(column)?)));
    // MATLAB's `t` is the targets, and `y` what some net made of them, unless `t` is the time.
    let precedence = |&(column, name): &(usize, &str)| match name.eq_ignore_ascii_case("t") {
        true if table.columns[column].numbers.is_sorted_by(|a, b| a < b) => 0,
        true => 2,
        false => 1,
    };
    if let Some((_, result)) =
        results.filter(|(_, name)| is_result_variable(name)).max_by_key(precedence)
    {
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
