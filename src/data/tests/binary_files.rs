//! Workbooks and MATLAB files.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};

use super::*;

/// A cover sheet, then a table that starts at B3.
fn workbook(finish: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("Notes").unwrap().write(0, 0, "Made in May").unwrap();
    let sheet = book.add_worksheet().set_name("Data").unwrap();
    sheet.write_row(2, 1, ["day", "x", "y"]).unwrap();
    let as_date = Format::new().set_num_format("dd/mm/yyyy");
    for (row, x) in [(3, 1.234), (4, 0.5)] {
        let day = ExcelDateTime::from_ymd(2024, 1, row as u8).unwrap();
        sheet
            .write_with_format(row, 1, &day, &as_date)
            .unwrap()
            .write_row(row, 2, [x, 7.0])
            .unwrap();
    }
    finish(sheet);
    book.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_gives_its_sheet_of_data() {
    let table = read(workbook(|sheet| _ = sheet.write(4, 3, "2,5").unwrap()));
    assert_eq!(dump(&table), "day,x,y | 2024-01-03,1.234,7 | 2024-01-04,0.5,2.5");
    assert_eq!(table.lines, [4, 5]);
    assert_noted(&table.reading.notes, "--sheet picks another: Notes");

    let on_sheet = |name| read_with(workbook(|_| ()), &from_ron(&format!("(sheet: {name:?})")));
    assert_eq!(["DATA", "2"].map(|name| on_sheet(name).unwrap().rows()), [2, 2]);
    assert_refused(on_sheet("Dota"), "did you mean `Data`");
}

#[test]
fn a_far_off_cell_or_a_cut_workbook_is_refused() {
    let bytes = workbook(|sheet| _ = sheet.write(1_048_575, 16_383, 1).unwrap());
    assert_refused(read_with(&bytes, &ReadOptions::default()), "cell XFD1048576 lies far");
    assert_refused(read_with(&bytes[..500], &ReadOptions::default()), "not a readable workbook");
}

/// A workbook of one sheet.
fn sheet_of(
    fill: impl FnOnce(&mut Worksheet) -> Result<(), rust_xlsxwriter::XlsxError>,
) -> Vec<u8> {
    let mut book = Workbook::new();
    fill(book.add_worksheet()).unwrap();
    book.save_to_buffer().unwrap()
}

#[test]
fn long_texts_come_through_whole() {
    let [name, first, second] = ["name", "1", "2"].map(|end| "é long text ".repeat(40) + end);
    let bytes = sheet_of(|sheet| {
        sheet.write_column(0, 0, [&name, &first, &second, &first])?.write(0, 1, "y")?;
        sheet.write_column(1, 1, [1, 2, 4]).map(drop)
    });
    assert_eq!(dump(&read(bytes)), format!("{name},y | {first},1 | {second},2 | {first},4"));
}

#[test]
fn each_cell_of_a_merged_range_holds_its_value() {
    let table = read(sheet_of(|sheet| {
        let ranges = [
            ((0, 0), (0, 4), "A title"),
            ((1, 0), (2, 0), "mix"),
            ((1, 1), (1, 2), "Inlet"),
            ((1, 3), (1, 4), "Outlet"),
            ((3, 0), (4, 0), "M0"),
        ];
        for ((top, left), (bottom, right), text) in ranges {
            sheet.merge_range(top, left, bottom, right, text, &Format::new())?;
        }
        sheet.write_row(2, 1, ["T", "P", "T", "P"])?;
        sheet.write_row(3, 1, [1, 2, 3, 4])?.write_row(4, 1, [5, 6, 7, 9])?;
        Ok(())
    }));
    assert_eq!(dump(&table), "mix,Inlet T,Inlet P,Outlet T,Outlet P | M0,1,2,3,4 | M0,5,6,7,9");
}

#[test]
fn a_cell_s_format_tells_durations_and_percentages() {
    let table = read(sheet_of(|sheet| {
        sheet.write_row(0, 0, ["elapsed", "lap", "share"])?;
        for (column, format) in (0..).zip(["[h]:mm:ss", "mm:ss.0", "0%"]) {
            let format = Format::new().set_num_format(format);
            sheet.write_with_format(1, column, 0.03125, &format)?;
            sheet.write_with_format(2, column, 0.5, &format)?;
        }
        Ok(())
    }));
    assert_eq!(dump(&table), "elapsed,lap,share | 2700,2700,0.03125 | 43200,43200,0.5");
    let units = table.columns.iter().map(|column| column.unit.as_deref().unwrap());
    assert!(units.eq(["s", "s", crate::data::table::FRACTION]));
}

#[test]
fn formulas_that_were_never_worked_out_are_no_numbers() {
    for result in ["", "0"] {
        let table = read(sheet_of(|sheet| {
            sheet.set_formula_result_default(result).write_row(0, 0, ["a", "y"])?;
            for row in 1..=12 {
                sheet.write(row, 0, noise(row as usize, 0))?.write_formula(row, 1, "=2*A2")?;
            }
            Ok(())
        }));
        assert_refused(table.numbers(1), "line 2: column `y` has formulas whose results are not");
    }
}

#[test]
fn a_hidden_sheet_is_read_if_no_other_has_a_table() {
    let mut book = Workbook::new();
    book.add_worksheet().set_active(true).write(0, 0, "Report").unwrap();
    let raw = book.add_worksheet().set_hidden(true);
    raw.write_row(0, 0, ["a", "y"]).unwrap().write_row(1, 0, [1, 2]).unwrap();
    assert_eq!(dump(&read(book.save_to_buffer().unwrap())), "a,y | 1,2");
}

/// The same variables as saved by Octave, and in the layout of v7.3; see `make.py` beside them.
const MAT_FILES: [&[u8]; 3] = [
    include_bytes!("../../../tests/fixtures/matlab/v6.mat"),
    include_bytes!("../../../tests/fixtures/matlab/v7.mat"),
    include_bytes!("../../../tests/fixtures/matlab/v73.mat"),
];

#[test]
fn every_kind_of_matlab_variable_is_read_or_named() {
    for bytes in MAT_FILES {
        let table = read(bytes);
        let expected = "count,cube(1),cube(2),cube(3),cube(4),load,flag,t,x(1),x(2),species \
            | 7,1,2,3,4,10,1,class 1,0.5,1,ash \
            | -8,5,6,7,8,20,0,class 2,1.5,2,oak \
            | 9,9,10,11,12,30,1,class 2,2.5,4,ash";
        assert_eq!(dump(&table), expected);
        for skipped in ["`n` (one number)", "`wave` (complex numbers)", "`names` (1×2, of another"]
        {
            assert_noted(&table.reading.notes, skipped);
        }
        let chosen = |name: &str| read_with(bytes, &from_ron(&format!("(variables: [{name:?}])")));
        assert_eq!(
            ["data", "data.load", "load"].map(|name| chosen(name).unwrap().columns.len()),
            [1; 3]
        );
        assert_refused(chosen("wave"), "`wave` is complex numbers");
    }
}

#[test]
fn a_spoilt_matlab_file_gives_a_table_or_an_error() {
    let rounds = std::env::var("NNTOP_FUZZ_ROUNDS").map_or(8, |rounds| rounds.parse().unwrap());
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut tables = 0;
    for file in MAT_FILES.into_iter().cycle().take(300 * rounds) {
        let mut bytes = file.to_vec();
        for _ in 0..rng.random_range(1..4) {
            let at = rng.random_range(128..bytes.len());
            bytes[at] = [0, 1, 2, 5, 14, 0x7f, 0xff, rng.random()][rng.random_range(0..8)];
        }
        if let Ok(table) = read_with(&bytes, &ReadOptions::default()) {
            assert!(table.columns.iter().all(|column| column.numbers.len() == table.rows()));
            tables += 1;
        }
    }
    assert!(tables > 30 * rounds, "only {tables} files were read");
}

/// A v5 file of double matrices, each given by its name, its number of rows and its columns'
/// values.
pub fn mat_file(matrices: &[(&str, u32, &[f64])]) -> Vec<u8> {
    let element = |kind: u32, data: &[u8]| {
        let mut bytes = [&kind.to_le_bytes(), &(data.len() as u32).to_le_bytes(), data].concat();
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        bytes
    };
    let mut file = format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes();
    for &(name, rows, values) in matrices {
        let parts = [
            element(6, &6u64.to_le_bytes()),
            element(5, [rows, values.len() as u32 / rows].map(u32::to_le_bytes).as_flattened()),
            element(1, name.as_bytes()),
            element(9, &values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>()),
        ];
        file.extend(element(14, &parts.concat()));
    }
    file
}

#[test]
fn matlab_matrices_join_whichever_way_they_lie() {
    let x = [1.0, 2.0, 3.0, 4.0, 5.0, 7.0];
    let bytes = mat_file(&[("t", 3, &[7.0, 8.0, 9.0]), ("x", 2, &x), ("rate", 1, &[0.1])]);
    assert_eq!(dump(&read(&bytes)), "t,x(1),x(2) | 7,1,2 | 8,3,4 | 9,5,7");
    let turned = read_with(&bytes, &from_ron(r#"(variables: ["X"], transpose: true)"#)).unwrap();
    assert_eq!(dump(&turned), "x(1),x(2),x(3) | 1,3,5 | 2,4,7");

    assert_refused(read_with(&bytes[..bytes.len() - 8], &ReadOptions::default()), "cut short");
    let unequal = mat_file(&[("x", 2, &x), ("z", 1, &x)]);
    assert_refused(read_with(unequal, &ReadOptions::default()), "x 2×3, z 1×6; name those");
}

#[test]
fn matlab_targets_are_known_by_name_and_may_be_classes() {
    let one_hot = [1.0, 0.0, 0.0, 1.0, 0.0, 1.0];
    let table = read(mat_file(&[("irisTargets", 2, &one_hot), ("x", 1, &[1.5, 2.5, 4.0])]));
    let spec = DataSpec::new(Source::File("t.mat".into()));
    let tables = Tables::from_table(table, &spec, &CancelToken::default()).unwrap();
    let data = Dataset::prepare(&tables, &spec, 1).unwrap();
    assert_eq!(data.codec.labels().unwrap(), ["class 1", "class 2"]);
    assert_eq!(data.train.actual.col_as_slice(0), [0.0, 1.0, 1.0]);
}

#[test]
fn an_ods_file_with_a_far_off_cell_is_refused_before_it_is_unpacked() {
    let cell =
        |value| format!(r#"<table:table-cell office:value-type="float" office:value="{value}"/>"#);
    let gap = |count| format!(r#"<table:table-cell table:number-columns-repeated="{count}"/>"#);
    let row = |repeats, cells: &[String]| {
        format!(
            r#"<table:table-row table:number-rows-repeated="{repeats}">{}</table:table-row>"#,
            cells.concat()
        )
    };
    let ods = |last_row: String| {
        let rows = [
            row(1, &[cell(1), cell(2), gap(16382)]),
            row(1, &[cell(3), cell(5)]),
            row(90_000, &[gap(16384)]),
            last_row,
        ];
        let content = format!(
            r#"<office:document-content><table:table table:name="S">{}</table:table></office:document-content>"#,
            rows.concat()
        );
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        let mimetype = "application/vnd.oasis.opendocument.spreadsheet";
        for (name, text) in
            [("mimetype", mimetype), ("META-INF/manifest.xml", ""), ("content.xml", &content)]
        {
            archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            std::io::Write::write_all(&mut archive, text.as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    };
    assert_eq!(dump(&read(ods(String::new()))), "column 1,column 2 | 1,2 | 3,5");
    let far = ods(row(1, &[gap(1023), cell(7)]));
    assert_refused(read_with(far, &ReadOptions::default()), "cell AMJ90003: over the limit");
}
