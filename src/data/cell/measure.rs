//! A number with more written around it: a unit, an error, a bound, brackets or colons.

use super::dates::{DAY, HOUR};
use super::number::Decimal;

/// What a cell such as `($1,200)`, `4.3 ± 0.2 kg`, `<0.01` or `1:02:30` says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measure<'a> {
    /// As written, but for the sign of brackets. A duration is in seconds.
    pub value: f64,
    /// The sign of a currency before the number.
    pub prefix: &'a str,
    /// The unit or the multiplier after it.
    pub suffix: &'a str,
    pub form: MeasureForm,
}

/// How a measure departs from a number with a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MeasureForm {
    Plain,
    /// Digits that run straight into letters, as a label's may: `12kg`, but also `4WD` and `1. Good`.
    Joined,
    /// An accountant's negative: `(12.50)`, or `12.50-`.
    Negative,
    /// `4.3 ± 0.2`, or `4.3 (0.2)`.
    WithError,
    /// `<0.01`.
    Below,
    /// `>250`.
    Above,
    /// `1:02:30`, `2:30` or `1h 2m`.
    Duration,
}

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '￥'];
const SIGNS: [char; 6] = ['%', '‰', '°', '℃', '℉', '％'];

impl<'a> Measure<'a> {
    pub fn parse(text: &'a str, decimal: Decimal) -> Option<Self> {
        if text.len() > 64 {
            return None;
        }
        if let Some(value) = seconds(text).or_else(|| spelt_seconds(text)) {
            return Some(Self { value, prefix: "", suffix: "s", form: MeasureForm::Duration });
        }
        for (marks, form) in
            [(['<', '≤', '＜'], MeasureForm::Below), (['>', '≥', '＞'], MeasureForm::Above)]
        {
            if let Some(bound) = text.strip_prefix(marks) {
                let bound = Self::signed(bound.trim_start_matches(['=', ' ']), decimal)?;
                return Some(Self { form, ..bound });
            }
        }
        let Some((value, error)) = split_error(text) else { return Self::signed(text, decimal) };
        let value = Self::signed(value.trim_end(), decimal)?;
        let error = Self::signed(error.trim_start(), decimal)?;
        // The unit may follow the error alone, but `5 ± 2%` is no percentage.
        let is_own = !value.suffix.is_empty() || error.suffix == "%";
        let suffix = if is_own { value.suffix } else { error.suffix };
        Some(Self { suffix, form: MeasureForm::WithError, ..value })
    }

    /// In whichever notation reads it.
    pub fn parse_any(text: &'a str) -> Option<Self> {
        Self::parse(text, Decimal::Point).or_else(|| Self::parse(text, Decimal::Comma))
    }

    /// A minus or brackets may stand on either side of a currency's sign.
    fn signed(text: &'a str, decimal: Decimal) -> Option<Self> {
        let (prefix, rest) = split_currency(text);
        if !prefix.is_empty() && rest == "-" {
            // An accountant's zero.
            return Some(Self { value: 0.0, prefix, suffix: "", form: MeasureForm::Plain });
        }
        let bracketed = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        // `1-` and `2-` are more often grades.
        let trailing = rest.strip_suffix('-').filter(|size| size.len() > 1);
        let accounted = bracketed.or(trailing);
        let Some(size) = accounted.or(rest.strip_prefix(['-', '\u{2212}'])) else {
            return Self::unsigned(prefix, rest.strip_prefix('+').unwrap_or(rest), decimal);
        };
        let (inner_prefix, size) = split_currency(size.trim());
        let size = Self::unsigned(prefix.max(inner_prefix), size, decimal)?;
        let form = if accounted.is_some() { MeasureForm::Negative } else { MeasureForm::Plain };
        Some(Self { value: -size.value, form, ..size })
    }

    fn unsigned(prefix: &'a str, text: &'a str, decimal: Decimal) -> Option<Self> {
        let (digits, suffix) = text.split_at(unit_start(text));
        let has_room = suffix.chars().count() <= 12 && suffix.split(' ').count() == 1;
        let is_unit = has_room && !suffix.contains([',', ';', '|', '\t']);
        let value = decimal.parse(digits.trim()).filter(|value| is_unit && *value >= 0.0)?;
        let place_in_a_list = digits.trim_end().strip_suffix('.');
        let is_joined = prefix.is_empty()
            && suffix.starts_with(char::is_alphabetic)
            && place_in_a_list.unwrap_or(digits).bytes().all(|byte| byte.is_ascii_digit());
        let form = if is_joined { MeasureForm::Joined } else { MeasureForm::Plain };
        (!is_joined || is_common_unit(suffix) || multiplier(suffix).is_some()).then_some(Self {
            value,
            prefix,
            suffix,
            form,
        })
    }

    /// What the suffix multiplies by, if it can be read so. Beside a currency, `m` is a million.
    pub fn multiplier(&self) -> Option<f64> {
        match self.suffix {
            "m" if !self.prefix.is_empty() => Some(1e6),
            suffix => multiplier(suffix),
        }
    }

    /// Whether it is a limit, as `<0.5` and `>90` are.
    pub fn is_bound(&self) -> bool {
        matches!(self.form, MeasureForm::Below | MeasureForm::Above)
    }

    /// The number that stands for the cell. Half of a detection limit is the usual stand-in for a
    /// value somewhere below it.
    pub fn number(&self) -> f64 {
        if self.form == MeasureForm::Below && self.value > 0.0 {
            self.value / 2.0
        } else {
            self.value
        }
    }
}

/// The limit that [`Measure::number`] made this number of, where a value lies below it.
pub fn detection_limit(number: f64) -> f64 {
    if number > 0.0 { 2.0 * number } else { number }
}

/// What `K`, `M` and the like multiply by.
pub fn multiplier(suffix: &str) -> Option<f64> {
    match suffix {
        "k" | "K" => Some(1e3),
        "万" => Some(1e4),
        "M" | "mn" => Some(1e6),
        "亿" => Some(1e8),
        "B" | "bn" => Some(1e9),
        "T" | "tn" => Some(1e12),
        _ => None,
    }
}

/// Whether the text is the symbol of a well-known unit.
pub fn is_common_unit(text: &str) -> bool {
    const UNITS: &str = "m mm cm km nm in ft g mg kg lb t s ms sec min h hr d yr days years K C F \
                         degC deg rad Pa kPa MPa GPa bar psi Hz kHz rpm V mV A mA W kW MW kWh N kN \
                         Nm J kJ L l ml mL mol ppm ppb dB USD EUR count unit units";
    UNITS.split(' ').any(|unit| unit == text)
}

/// `$` or `R$`, and what follows it.
fn split_currency(text: &str) -> (&str, &str) {
    let country = text.bytes().take(2).take_while(u8::is_ascii_uppercase).count();
    match text[country..].strip_prefix(CURRENCIES) {
        Some(rest) => (&text[..text.len() - rest.len()], rest.trim_start()),
        None => ("", text),
    }
}

fn split_error(text: &str) -> Option<(&str, &str)> {
    let in_brackets = || {
        let (value, error) = text.strip_suffix(')')?.split_once('(')?;
        value.trim_end().ends_with(|c: char| c.is_ascii_digit()).then_some((value, error))
    };
    ["±", "+/-", "+-"].into_iter().find_map(|sign| text.split_once(sign)).or_else(in_brackets)
}

/// Where the number ends: at the first sign or letter that is not its exponent's.
fn unit_start(text: &str) -> usize {
    let begins_unit = |&(at, c): &(usize, char)| {
        let is_exponent = matches!(c, 'e' | 'E')
            && text[at + 1..]
                .trim_start_matches(['+', '-'])
                .starts_with(|c: char| c.is_ascii_digit());
        !is_exponent && (c.is_alphabetic() || SIGNS.contains(&c) || CURRENCIES.contains(&c))
    };
    text.char_indices().find(begins_unit).map_or(text.len(), |(at, _)| at)
}

/// The seconds in `h:mm:ss` or `m:ss`, either perhaps with a fraction.
pub fn seconds(text: &str) -> Option<f64> {
    let (first, rest) = text.split_once(':')?;
    let (rest, fraction) = rest.split_once(['.', ',']).unwrap_or((rest, "0"));
    let digits = |part: &str| {
        part.bytes().all(|byte| byte.is_ascii_digit()).then(|| part.parse::<f64>().ok())?
    };
    let mut whole = digits(first)?;
    for (index, part) in rest.split(':').enumerate() {
        let sixtieths = digits(part).filter(|&n| n < 60.0 && part.len() == 2 && index < 2)?;
        whole = 60.0 * whole + sixtieths;
    }
    Some(whole + digits(fraction)? / 10f64.powi(fraction.len() as i32))
}

/// The seconds in `1h 22m`, `PT1H22M` or `2 days 01:22:00`. One part alone is a number with a unit.
fn spelt_seconds(text: &str) -> Option<f64> {
    let mut rest = text.strip_prefix("PT").unwrap_or(text);
    let mut parts = usize::from(rest.len() < text.len());
    let mut total = 0.0;
    while !rest.is_empty() {
        parts += 1;
        if let Some(clock) = seconds(rest) {
            return Some(total + clock);
        }
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let (unit, after) = after.split_at(after.find(char::is_numeric).unwrap_or(after.len()));
        let length = match unit.trim_end_matches([' ', ',']).to_lowercase().as_str() {
            "d" | "day" | "days" => DAY,
            "h" | "hr" | "hrs" | "hour" | "hours" => HOUR,
            "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
            "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            _ => return None,
        };
        total += length * number.trim().parse::<f64>().ok()?;
        rest = after;
    }
    (parts > 1).then_some(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_measure_parts_into_its_number_and_its_unit() {
        let cases = [
            ("$1,200", 1200.0, "$"),
            ("-$3,158.22", -3158.22, "$"),
            ("3.32-", -3.32, ""),
            ("$-5", -5.0, "$"),
            ("($802.76)", -802.76, "$"),
            ("R$ (1,000)", -1000.0, "R$"),
            ("$ -", 0.0, "$"),
            ("(12.5%)", -12.5, "%"),
            ("12.5 €", 12.5, "€"),
            ("3.5 kg/m3", 3.5, "kg/m3"),
            ("1.5e-3 eV", 0.0015, "eV"),
            ("-4.3 ± 0.2 kg", -4.3, "kg"),
            ("5+/-2%", 5.0, ""),
            ("1.234(5)", 1.234, ""),
            ("< 0.01 mg/L", 0.005, "mg/L"),
            (">=250", 250.0, ""),
            ("34:38:00", 124_680.0, "s"),
            ("1h 2m30s", 3750.0, "s"),
            ("1 days 00:00:05", 86_405.0, "s"),
            ("2:30.5", 150.5, "s"),
        ];
        for (text, number, unit) in cases {
            let measure = Measure::parse(text, Decimal::Point).expect(text);
            assert_eq!((measure.number(), measure.prefix.max(measure.suffix)), (number, unit));
        }
    }

    #[test]
    fn labels_are_no_measures() {
        for text in ["4WD", "2nd", "A1", "12 Main Street", "4.7e+03,", "1:5", "5-10", "--3", "()"] {
            assert_eq!(Measure::parse_any(text), None, "{text}");
        }
    }
}
