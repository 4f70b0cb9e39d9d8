//! Whatever is thrown at the module gives a sound result or an error, and never a panic.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::binary_files::mat_file;
use super::*;

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    /// One of the choices between the `¦` marks.
    fn pick<'a>(&mut self, choices: &'a str) -> &'a str {
        let choices: Vec<&str> = choices.split('¦').collect();
        choices[self.below(choices.len())]
    }

    /// A few of the choices, as the fields of a RON struct.
    fn fields(&mut self, choices: &[&str]) -> String {
        let mut field = |choices| (self.below(7) == 0).then(|| format!("{},", self.pick(choices)));
        choices.iter().filter_map(|choices| field(choices)).collect()
    }

    fn cell(&mut self, kind: usize, row: usize) -> String {
        let odd = "¦NA¦1e308¦-1e100¦1e-320¦inf¦\"¦1,5¦#¦.¦..¦'¦Total¦５¦3 kg¦-0¦é¦\0¦9:30¦20240101";
        match if self.below(40) == 0 { 9 } else { kind } {
            0 => row.to_string(),
            1 => format!("2024-{}-{}", 1 + row / 28, 1 + row % 28),
            2 => self.pick("a¦A¦b¦train¦test").into(),
            3 => self.below(3).to_string(),
            4..=8 => self.0.random_range(-9.0..9.0f64).to_string(),
            _ => self.pick(odd).into(),
        }
    }

    fn table(&mut self) -> Vec<u8> {
        let separator = self.pick(",¦,¦;¦\t¦ ");
        let kinds: Vec<usize> = (0..=self.below(5)).map(|_| self.below(10)).collect();
        let names = "¦x¦y¦Y1¦Y2¦id¦year¦month¦hour¦time¦class¦1¦# a";
        let header: Vec<&str> = kinds.iter().map(|_| self.pick(names)).collect();
        let mut lines = Vec::from_iter((self.below(4) > 0).then(|| header.join(separator)));
        for row in 0..self.below(40) {
            let cells: Vec<String> = kinds.iter().map(|&kind| self.cell(kind, row)).collect();
            lines.push(cells.join(separator));
        }
        lines.join(self.pick("\n¦\r\n¦\r")).into_bytes()
    }

    fn bytes(&mut self) -> Vec<u8> {
        let values = [1.0, 0.0, 0.0, 1.0, 0.0, 1.0];
        let mut bytes = match self.below(10) {
            0 => mat_file(&[("x", 3, &values), ("t", 2, &values)]),
            _ => self.table(),
        };
        for _ in 0..self.below(12).saturating_sub(7).min(bytes.len()) {
            let at = self.below(bytes.len());
            let marks = b"\"\n\r,; #\0\x01\x07\xff";
            bytes[at] = marks[self.below(marks.len())];
        }
        bytes
    }

    fn spec(&mut self) -> DataSpec {
        let read = self.fields(&[
            "skip: 1",
            "header: true¦header: false",
            "transpose: true",
            "decimal: ','",
        ]);
        let fields = self.fields(&[
            r#"target: ["1"]¦target: ["1", "2"]"#,
            r#"inputs: ["2"]¦inputs: ["1-3"]"#,
            "task: Classification¦task: Regression¦task: Clustering",
            "lags: 1¦lags: 3",
            r#"split: Random(1, 5, 5)¦split: Fold(index: 1, of: 3)¦split: Column("2")"#,
            "scale: None¦scale: Range(0.2, 0.8)",
            "pca: 0.9¦pca: 2",
            "coding: (0.1, 0.9)",
            "class_weights: Balanced¦autoencode: true",
        ]);
        from_ron(&format!(r#"(source: File("t"), read: ({read}), {fields})"#))
    }
}

fn assert_sound(data: &Dataset, tables: &Tables, other: Option<&Table>) {
    let codec = &data.codec;
    codec.check().unwrap();
    let stored = ron_options().to_string(&StoredCodec::from(codec.clone())).unwrap();
    assert_eq!(&Codec::from(from_ron::<StoredCodec>(&stored)), codec);
    let again = Dataset::prepare(tables, &data.spec, 1).unwrap();
    assert_eq!((&again.codec, &again.spec), (codec, &data.spec));
    // As text, in which a gap's NaN equals itself.
    assert_eq!(format!("{:?}", again.parts()), format!("{:?}", data.parts()));
    assert_eq!(codec.feature_names().len(), codec.feature_count());

    for part in data.parts() {
        assert_eq!(part.inputs.shape(), (part.rows(), codec.feature_count()));
        assert!(part.inputs.is_all_finite() && part.targets.is_all_finite());
        assert!(part.actual.is_all_finite() || part.cells.is_some());
        assert_eq!(part.history.is_some(), codec.series.is_some());
    }
    // Predicting from the training file must see the very features that training saw.
    let encoded = codec.encode(&tables.main).unwrap();
    for (row, line) in data.train.lines.iter().enumerate() {
        let same = encoded.lines.iter().position(|other| other == line).unwrap();
        assert_eq!(encoded.inputs.row(same), data.train.inputs.row(row));
    }
    for table in other.into_iter().chain([&*tables.main]) {
        assert!(codec.encode(table).iter().all(|encoded| encoded.inputs.is_all_finite()));
        assert!(
            codec.future(table, Some(2), None).iter().all(|own| own.records.inputs.is_all_finite())
        );
    }
}

#[test]
fn any_bytes_and_any_spec_give_a_sound_dataset_or_an_error() {
    let mut prepared = 0;
    for seed in 0..3000 {
        let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(seed));
        let spec = dice.spec();
        let bytes = dice.bytes();
        let case = || {
            let main = read_with(&bytes, &spec.read).ok()?;
            let other = read_with(dice.bytes(), &spec.read).ok();
            let test = other.clone().filter(|_| seed % 8 == 0);
            let tables = Tables { main: main.into(), test, unknowns: None };
            assert_sound(&Dataset::prepare(&tables, &spec, 1).ok()?, &tables, other.as_ref());
            Some(())
        };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(case));
        let text = String::from_utf8_lossy(&bytes);
        prepared +=
            outcome.unwrap_or_else(|_| panic!("seed {seed}: {text:?} {spec:?}")).iter().count();
    }
    assert!(prepared > 300, "only {prepared} cases got as far as a dataset");
}

#[test]
fn any_formula_gives_finite_values_or_an_error() {
    let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(1));
    let tokens = "x¦x¦2¦.5¦1e¦e¦π¦+¦-¦*¦/¦^¦(¦)¦,¦ ¦sin(¦max(¦.¦é";
    let mut tables = 0;
    for _ in 0..5000 {
        let y = (0..dice.below(8)).map(|_| dice.pick(tokens)).collect();
        let source = Source::Formula { y, from: -1.0, to: 1.0, step: 0.5, noise: 0.0 };
        if let Ok(table) = Table::read(&source, &ReadOptions::default(), &CancelToken::default()) {
            assert!(table.columns[1].numbers.iter().all(|y| y.is_finite()));
            tables += 1;
        }
    }
    assert!(tables > 100);
}
