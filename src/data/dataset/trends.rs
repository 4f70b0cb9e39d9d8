//! The inputs that the answer may only rise or only fall with, as the features that a net sees.

use crate::data::cell::names::truth_value;
use crate::data::column::kind::ColumnKind;
use crate::data::error::quoted;
use crate::data::schema::{Role, Schema};
use crate::data::{Codec, DataError, DataSpec, Input, Note, Table};
use crate::math::net::Trends;

/// None unless `--increasing` or `--decreasing` names a column.
pub fn find(
    table: &Table,
    schema: &Schema,
    spec: &DataSpec,
    codec: &Codec,
    notes: &mut Vec<Note>,
) -> Result<Option<Trends>, DataError> {
    if !spec.has_trends() {
        return Ok(None);
    }
    let mut inputs = vec![0; codec.feature_count()];
    let flags = [("--increasing", &spec.increasing, 1), ("--decreasing", &spec.decreasing, -1)];
    for (flag, names, sign) in flags {
        for column in table.select(flag, names)? {
            let used = &schema.columns[column];
            let refuse = |why: &str| {
                let problem = format!("{flag} names {}, which {why}", quoted(&used.name));
                Err(DataError::setting(problem, format!("take it out of {flag}")))
            };
            let Some(at) = codec.inputs.iter().position(|input| input.name() == used.name) else {
                if used.role == Role::Target {
                    return refuse("is a target and no input");
                }
                let text = format!("{flag} names {}, which is not in use.", quoted(&used.name));
                notes.push(Note::warning(text));
                continue;
            };
            if codec.inputs[at].as_number().is_none() || matches!(used.kind, ColumnKind::Angle(_)) {
                return refuse("has no order");
            }
            let feature: usize = codec.inputs[..at].iter().map(Input::width).sum();
            if std::mem::replace(&mut inputs[feature], sign) == -sign {
                return refuse("--increasing names too");
            }
        }
    }
    Ok(Some(Trends { inputs, outputs: outputs(spec, codec, notes)? }))
}

/// Every numeric target rises with the answer. Of two classes, the probability of one does.
fn outputs(spec: &DataSpec, codec: &Codec, notes: &mut Vec<Note>) -> Result<Vec<i8>, DataError> {
    let refuse = |what: &str| {
        let problem = format!("{what} cannot all rise or fall with an input");
        Err(DataError::setting(problem, "leave out --increasing and --decreasing"))
    };
    match codec.labels() {
        None if codec.shares().is_some() => refuse("the shares of a whole"),
        None if !codec.angles().is_empty() => refuse("the sine and the cosine of an angle"),
        None => Ok(vec![1; codec.output_count()]),
        Some(labels @ [_, _]) => {
            let is_yes = |label: &String| {
                truth_value(label) == Some(1.0) || ["1", "yes"].contains(&&*label.to_lowercase())
            };
            let named = spec.positive.as_ref().and_then(|label| codec.class_of(label));
            let detected = codec.class_rule().and_then(|rule| rule.positive);
            let class = named.or(labels.iter().position(is_yes)).or(detected).unwrap_or(1);
            notes.push(Note::info(format!(
                "The trends are those of the probability of {}; --positive names the other class.",
                quoted(&labels[class])
            )));
            let sign = |output: usize| if output == class { 1 } else { -1 };
            Ok((0..codec.output_count()).map(sign).collect())
        }
        Some(_) => refuse("three classes or more"),
    }
}
