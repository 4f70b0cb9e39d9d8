//! Whether a column's name says that it identifies a subject, a specimen or a machine.

use crate::data::columns::names::words;

const ID_WORDS: &[&str] =
    &["id", "ids", "uid", "uuid", "guid", "identifier", "ident", "mrn", "pid", "sn", "编号"];
const NUMBER_WORDS: &[&str] = &["no", "nr", "num", "number", "code", "name", "key", "serial"];
#[rustfmt::skip]
const SUBJECT_WORDS: &[&str] = &[
    "subject", "subj", "patient", "pat", "participant", "person", "individual", "respondent",
    "volunteer", "donor", "child", "student", "user", "customer", "client", "speaker", "writer",
    "athlete", "player", "driver", "household", "family",
    "animal", "mouse", "rat", "cow", "chick",
    "specimen", "sample", "batch", "lot", "wafer", "coupon",
    "machine", "engine", "device", "unit", "battery", "cell", "turbine", "vehicle", "bearing",
    "well",
    "proband", "probe", "maschine", "sujet", "sujeto", "paciente", "paziente", "患者", "受试者",
];
/// Words that are as often a measurement or a category, and so need `id` or `no` beside them.
const AMBIGUOUS_WORDS: &[&str] = &[
    "pat",
    "child",
    "family",
    "household",
    "lot",
    "batch",
    "cell",
    "bearing",
    "vehicle",
    "device",
];

/// How surely a column identifies something, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Behaviour,
    CalledId,
    CalledSubject,
}

/// None if the name does not say that the column identifies anything.
pub fn evidence_of_name(name: &str) -> Option<Certainty> {
    let words = words(name);
    if let [only] = &words[..]
        && is_run_together_id(only)
    {
        return Some(Certainty::CalledSubject);
    }
    let mut others: Vec<&str> = words.iter().map(String::as_str).collect();
    let has_id = others.iter().any(|word| ID_WORDS.contains(word));
    others.retain(|word| !ID_WORDS.contains(word) && !NUMBER_WORDS.contains(word));
    match others[..] {
        [] if has_id => Some(Certainty::CalledSubject),
        [word] if SUBJECT_WORDS.contains(&word) => {
            let is_bare = words.len() == 1 && !name.contains('#');
            let is_ambiguous = is_bare && AMBIGUOUS_WORDS.contains(&word);
            (!is_ambiguous).then_some(Certainty::CalledSubject)
        }
        _ => has_id.then_some(Certainty::CalledId),
    }
}

/// `RANDID` and `subjid` run their words together; `acid` and `COVID` are words of their own.
fn is_run_together_id(word: &str) -> bool {
    word.strip_suffix("id").is_some_and(|stem| {
        SUBJECT_WORDS.contains(&stem) || ["rand", "usubj", "case", "study"].contains(&stem)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_of_a_subject_of_some_id_or_of_nothing() {
        for name in ["ID", "Patient No.", "RANDID", "batch #", "cellID"] {
            assert_eq!(evidence_of_name(name), Some(Certainty::CalledSubject), "{name}");
        }
        assert_eq!(evidence_of_name("region_id"), Some(Certainty::CalledId));
        for name in ["acid", "batch", "patient age", "number"] {
            assert_eq!(evidence_of_name(name), None, "{name}");
        }
    }
}
