//! Text files as people have them.

use super::*;
use crate::data::column::kind::ColumnKind;
use crate::data::column::labels::Tally;

#[test]
fn every_dress_of_a_table_reads_as_the_clean_one() {
    let clean = "kind,x,y | red,1.5,1200 | blue,-2,30 | red,0.25,4";
    let cases = [
        ("clean", "kind,x,y\nred,1.5,1200\nblue,-2,30\nred,0.25,4\n"),
        ("BOM, CRLF", "\u{feff}kind,x,y\r\nred,1.5,1200\r\nblue,-2,30\r\nred,0.25,4"),
        ("bare CR", "kind,x,y\rred,1.5,1200\rblue,-2,30\rred,.25,4."),
        ("tabs", "kind\tx\ty\nred\t1,5\t1200\nblue\t-2\t30\nred\t0,25\t4"),
        ("German", "sep=;\nkind;x;y;;\nred;1,5;1.200;;\nblue;-2;30;;\nred;0,25;4;;\n;;;;\n"),
        ("thousands", "kind,x,y\nred,1.5,\"1,200\"\nblue,\u{2212}2,30\nred,2.5e-1,4"),
        ("padding", " kind , x, y\n \"red\", 1.5, 1200\n\n   \nblue, -2, 30\nred, 0.25, 4"),
        ("aligned", "kind    x     y\n\"red\"  1.5  1200\nblue   -2\t30\n  red  0.25 4"),
        ("aligned commas", "kind x y\nred 1,5 1200\nblue -2 30\nred 0,25 4"),
        ("title", "Trial 3, in May\n\nkind,x,y\nred,1.5,1200\nblue,-2,30\nred,0.25,4"),
        ("padded title", "Trial,,\n,,\nkind,x,y\nred,1.5,1200\nblue,-2,30\nred,0.25,4"),
        ("details", "Runs,3,7\n\nkind,x,y\nred,1.5,1200\nblue,-2,30\nred,0.25,4"),
        ("groups", ",Sizes,\nkind,x,y\nred,1.5,1200\nblue,-2,30\nred,0.25,4"),
        ("units", "kind,x,y\n,mm,kg\nred,1.5,1200\nblue,-2,30\nred,0.25,4"),
        ("comments", "# a, b, c\nkind,x,y\nred,1.5,1200\n# hm\nblue,-2,30\nred,0.25,4"),
        ("NumPy", "# made today\n# kind x y\nred 1.5 1200\nblue -2 30\nred 0.25 4"),
        (
            "prose",
            "A study of 3 runs\nb1 = 1 2\n\nData: kind x y\nred 1.5 1200\nblue -2 30\nred .25 4",
        ),
        ("joined files", "kind,x,y\nred,1.5,1200\nkind,x,y\nblue,-2,30\nred,0.25,4"),
        ("total", "kind,x,y\nred,1.5,1200\nblue,-2,30\nred,0.25,4\nTotal,,1234\nMean,0,411"),
        ("footer", "kind,x,y\nred,1.5,1200\nblue,-2,30\nred,0.25,4\n\nSource: us,,\nEnd"),
        ("fence", "```csv\nkind,x,y\nred,1.5,1200\nblue,-2,30\nred,0.25,4\n```"),
        (
            "comma and space",
            "f = 1e5 Hz\n\nkind, x, y\n\nred, 1.5e+00, 1.2e+03\nblue, -2, 30\nred, 2.5e-01, 4",
        ),
        (
            "logger",
            "TOA5,hut,1000\nkind,x,y\nTS,mm,mm\n,Avg,Tot\nred,1.5,1200\nblue,-2,30\nred,0.25,4",
        ),
        ("ruled", "kind | x | y\n-----|---|---\nred | 1.5 | 1200\nblue | -2 | 30\nred | 0.25 | 4"),
    ];
    for (case, text) in cases {
        let table = read_with(text, &ReadOptions::default());
        assert_eq!(
            table.map(|table| dump(&table)).map_err(|e| e.to_string()),
            Ok(clean.into()),
            "{case}"
        );
    }
}

#[test]
fn headers_and_cells_are_what_they_seem() {
    let cases = [
        ("M,0.4\nF,0.5", "column 1,column 2 | M,0.4 | F,0.5"),
        ("1,5\n2,7", "column 1,column 2 | 1,5 | 2,7"),
        ("1,5;2\n2,5;3", "column 1,column 2 | 1.5,2 | 2.5,3"),
        ("level\n1,5\n2\n2,75", "level | 1.5 | 2 | 2.75"),
        ("Monthly sales\n3\n4", "Monthly sales | 3 | 4"),
        ("time (s) force (N)\n1 2\n3 4", "time (s),force (N) | 1,2 | 3,4"),
        ("city  size\nNew York  8\nRome  3\nOslo  1", "city,size | New York,8 | Rome,3 | Oslo,1"),
        ("plot\ty\nPlot 1\t2\nPlot 2\t3", "plot,y | Plot 1,2 | Plot 2,3"),
        ("a,b\nyes,no\nno,no", "a,b | yes,no | no,no"),
        ("yes,no\nno,no\nyes,yes", "column 1,column 2 | yes,no | no,no | yes,yes"),
        ("a b\n1 5 6\n2 7 8", "column 1,a,b | 1,5,6 | 2,7,8"),
        (",x\n0,5\n1,6", "column 1,x | 0,5 | 1,6"),
        ("x,x,X\n1,2,3", "x,x (2),X | 1,2,3"),
        ("size,2019,2020\n1,2,3\n4,5,6", "size,2019,2020 | 1,2,3 | 4,5,6"),
        ("Water,Water\nmass,mass\n%,kg\n1,2\n3,5", "Water mass,Water mass (2) | 1,2 | 3,5"),
        (",,2019,2020\n1,a,5.5,6\n2,b,7,8", "column 1,column 2,2019,2020 | 1,a,5.5,6 | 2,b,7,8"),
        (
            "id,In,,Out,,y\n,T,P,T,P,\n1,2,3,4,5,6\n2,3,4,5,6,9",
            "id,In T,In P,Out T,Out P,y | 1,2,3,4,5,6 | 2,3,4,5,6,9",
        ),
        (
            "firm,Sales,,Cost,\n,2019,2020,2019,2020\na,1,2,3,4\nb,5,6,7,9",
            "firm,Sales 2019,Sales 2020,Cost 2019,Cost 2020 | a,1,2,3,4 | b,5,6,7,9",
        ),
        ("# flow rate\n1.5 3 6\n2 6 11", "column 1,column 2,column 3 | 1.5,3,6 | 2,6,11"),
        ("# flow rate\n1 3 6\n2 6 11", "column 1,flow,rate | 1,3,6 | 2,6,11"),
        ("#,flow\n7,3\n2,6", "column 1,flow | 7,3 | 2,6"),
        ("HUT,12.5\n1,2,3\n4,5,7", "column 1,column 2,column 3 | 1,2,3 | 4,5,7"),
        ("12.5 100 m\n1 2 3 4\n4 5 7 9", "column 1,column 2,column 3,column 4 | 1,2,3,4 | 4,5,7,9"),
        ("day,y\n,-\n2024-01-01,1\n2024-01-02,5", "day,y | 2024-01-01,1 | 2024-01-02,5"),
        ("zone,y\nEU,1\nNA,2\nAPAC,4", "zone,y | EU,1 | NA,2 | APAC,4"),
        ("zone,y\nEU,NA\nNA,2\nAPAC,4", "zone,y | EU, | ,2 | APAC,4"),
        ("sex,y\nM,1\nNA,2\nF,4", "sex,y | M,1 | ,2 | F,4"),
        ("a,b\n1.234,980\n5.678,2", "a,b | 1.234,980 | 5.678,2"),
        ("0,1,2,3\n.5,1,1,1", "0,1,2,3 | 0.5,1,1,1"),
        ("a,b,c\nNA,?,\n#N/A,nan,1\n1,2,3", "a,b,c | ,, | ,,1 | 1,2,3"),
        ("id,y\n007,1\n12345678901234567890,2", "id,y | 007,1 | 12345678901234567890,2"),
        ("a,y\n\"x,\n\"\"z\"\"\",1\n#12,2", "a,y | x,\n\"z\",1 | #12,2"),
        ("name,y\nAnn,1\nBob,2\nMax,4", "name,y | Ann,1 | Bob,2 | Max,4"),
        ("a,b\n1,2\n2,3\n3,4\n4,5\n10,14", "a,b | 1,2 | 2,3 | 3,4 | 4,5"),
    ];
    for (text, expected) in cases {
        assert_eq!(dump(&read(text)), expected);
    }
    let spectra = lines("400,410,425,430", 6, |row| format!("0.{row},0.2,0.{row},1"));
    assert_eq!(read(spectra).column_names(), ["400", "410", "425", "430"]);
    let multiples =
        lines("1,2,3,4", 6, |n| [1, 2, 3, 4].map(|k| (k * n + k).to_string()).join(","));
    assert_eq!(read(multiples).rows(), 7);
}

#[test]
fn a_long_preamble_does_not_choose_the_separator() {
    let settings = lines("Sweep", 150, |row| format!("Setting {row} = {} mV", 3 * row));
    let body = lines("f, re, im", 40, |row| format!("{row}, {}, 1.5e+01", noise(row, 0)));
    assert_eq!(read(format!("{settings}\n{body}")).column_names(), ["f", "re", "im"]);
}

#[test]
fn lines_are_counted_as_an_editor_counts_them() {
    for end in ["\n", "\r\n", "\r"] {
        let table = read(["Title", "", "a,b", "\"x", "y\",1", "", "z,2", "w,3"].join(end));
        assert_eq!(table.lines, [4, 7, 8], "{end:?}");
    }
}

#[test]
fn what_cannot_be_read_surely_is_refused_with_its_line() {
    let cases = [
        ("a,b,c\n1,2,3\n4,5\n6,7,8", "line 3: 2 cells where other rows have 3"),
        ("a,b,c\n1,2,3\n6,7,8\n4,5", "line 4: 2 cells"),
        ("a,b,c\nred\nblue,7,8\nred,1,2", "line 2: 1 cell"),
        ("a,b\n1,2\n3,4,5\n6,7", "line 3: 3 cells"),
        ("a,b\n1,2\n3\n6,7", "line 3: 1 cell"),
        ("x,y\n1,5,2,5\n3,5,4,5", "line 1: 2 cells where other rows have 4"),
        ("a,b\nx,1\n\"y,2\nz,3\n", "line 3: a quote is never closed"),
        ("a,b\nx,1\n\"y,2\nz,3\n\"w,4\nv,5", "line 3: a quote is never closed"),
        ("a;b\n1,234;1\n5,678;2", "line 2: the comma in `1,234` may mark decimals or thousands"),
        ("a;b\n1.234;1", "line 2: the point in `1.234` may mark decimals or thousands"),
        ("a\tb\n1\t2.111\n2\t980", "line 2: the point in `2.111`"),
        ("about 3,2,7\n4,5,6\n7,8,9", "line 1: `about 3` is no number, so this may be names"),
        ("0,1,2\n0.1,1,2", "--header yes"),
        ("a,b\n", "no rows of data"),
        ("", "no rows of data"),
    ];
    for (text, expected) in cases {
        assert_refused(read_with(text, &ReadOptions::default()), expected);
    }
    assert_refused(read_with(b"caf\xe9,y\n1,2", &ReadOptions::default()), "use --encoding");
}

#[test]
fn options_settle_what_is_in_doubt() {
    let cases: [(&[u8], &str, &str); 9] = [
        (b"caf\xe9,y\n1,2", r#"(encoding: "latin1")"#, "café,y | 1,2"),
        (b"a;b\n1,234;1", "(decimal: ',')", "a,b | 1.234,1"),
        (b"a;b\n1,234;1", "(decimal: '.')", "a,b | 1234,1"),
        (b"a:b\n1:2", r#"(delimiter: ":")"#, "a,b | 1,2"),
        (b"\"odd\n7,8\na,b\n1,2", "(skip: 2)", "a,b | 1,2"),
        (b"7,8\n1,2", "(header: true)", "7,8 | 1,2"),
        (b"a,b\nc,d", "(header: false)", "column 1,column 2 | a,b | c,d"),
        (b"a;b\n-200,0;1,5\nnone;2", r#"(missing: ["-200", "None"])"#, "a,b | ,1.5 | ,2"),
        (b"x,1,2,3\ny,4,5,6", "(transpose: true)", "x,y | 1,4 | 2,5 | 3,6"),
    ];
    for (bytes, options, expected) in cases {
        assert_eq!(dump(&read_with(bytes, &from_ron(options)).unwrap()), expected, "{options}");
    }
}

#[test]
fn a_label_that_looks_like_a_marker_can_be_kept() {
    let options = from_ron(r#"(not_missing: ["NA"])"#);
    let table = read_with("zone,y\nNA,1.5\nEU,NA\nNA,2.5", &options).unwrap();
    assert_eq!(dump(&table), "zone,y | NA,1.5 | EU, | NA,2.5");
}

#[test]
fn a_row_of_units_gives_the_columns_theirs() {
    let table = read("when,load,sag,n\n-,(kN),mm,\n,Avg,Max,\n1,2,3,4\n5,6,7,8");
    let units: Vec<_> = table.columns.iter().map(|column| column.unit.as_deref()).collect();
    assert_eq!(units, [None, Some("kN"), Some("mm"), None]);
    assert_eq!(read("water,load\n%,kN\n1,2\n3,5").columns[0].unit.as_deref(), Some("%"));
}

#[test]
fn many_rows_behind_a_hash_are_rows_and_a_lone_one_is_a_comment() {
    let lots = |every: usize| {
        let mark = |row: usize| if row.is_multiple_of(every) { "#" } else { "" };
        read(lines("lot,y", 60, |row| format!("{}{},{}", mark(row), 1000 + row, noise(row, 0))))
    };
    assert_eq!([lots(3).rows(), lots(50).rows()], [60, 59]);
}

#[test]
fn a_table_to_predict_loses_no_row_and_no_spelling() {
    let text = "name,a,b\n,,\nAnn,1.50,NA\n#7,2,1\nBob,,\n\nCy,12E3,3\nTotal,12003.5,4\n,,\n";
    let table = read_with(text, &ReadOptions::default().to_predict(true)).unwrap();
    let expected =
        "name,a,b | ,, | Ann,1.50,NA | #7,2,1 | Bob,, | Cy,12E3,3 | Total,12003.5,4 | ,,";
    assert_eq!(dump(&table), expected);
}

#[test]
fn gzip_is_read_and_other_formats_are_told_as_what_they_are() {
    use std::io::Write;
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(b"a,b\n1,2\n").unwrap();
    let packed = packed.finish().unwrap();
    assert_eq!(dump(&read(&packed)), "a,b | 1,2");

    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("data.csv", zip::write::SimpleFileOptions::default()).unwrap();
    let cases: [(&[u8], &str); 7] = [
        (&packed[..packed.len() - 6], "cannot read t.csv"),
        (&archive.finish().unwrap().into_inner(), "a zip archive (of data.csv)"),
        (b"\x93NUMPY\x01\0", "this NumPy file is cut short"),
        (b"PAR1\x15\x04", "this Parquet file is cut short"),
        (b"\n<HTML><table><tr><td>caf\xe9", "a web page"),
        (b"[ {\"a\": 1} ]", "JSON"),
        (b"# Created by Octave 7\n# name: x\n 1 2\n# name: t\n 3 4\n", "Octave's own text format"),
    ];
    for (bytes, expected) in cases {
        assert_refused(read_with(bytes, &ReadOptions::default()), expected);
    }
}

/// A column `x` of these cells over and over, beside another.
fn column_of(cells: &[&str]) -> Table {
    let line = |row: usize| format!("{}\t{:.0}", cells[(row - 1) % cells.len()], noise(row, 0));
    read(lines("x\ty", 24, line))
}

#[test]
fn numbers_in_any_notation_are_read_by_a_stated_rule() {
    let cases: [(&[&str], &[f64], &str); 11] = [
        (&["-$3,158.22", "$80.50"], &[-3158.22, 80.5], "numbers in `$`"),
        (&["(3,158.22)", "80.50"], &[-3158.22, 80.5], "`(3,158.22)` is negative (12 cells)"),
        (&["43.8 ± 0.6", "5.1±0.3"], &[43.8, 5.1], "without its error"),
        (&["1.5M", "430.5K", "950"], &[1.5e6, 430_500.0, 950.0], "K is a thousand"),
        (&["$1.5m", "$20k"], &[1.5e6, 2e4], "in `$`: K is"),
        (&["293.5 K", "300 K"], &[293.5, 300.0], "numbers in `K`"),
        (
            &["<0.01", "<0.01", "0.07"],
            &[0.005, 0.005, 0.07],
            "half its limit, as an input (16 cells)",
        ),
        (&["<0,2", "1,25", ">9"], &[0.1, 1.25, 9.0], "`>9` is its limit"),
        (&["1:02:30", "59:30", "26:00:00"], &[3750.0, 3570.0, 93_600.0], "numbers in `s`"),
        (&["0:51:57", "0:10:23"], &[3117.0, 623.0], "hours, minutes and seconds"),
        (&["3.5", "2.5", "-"], &[3.5, 2.5], "`-` is a missing value (8 cells)"),
    ];
    for (cells, numbers, rule) in cases {
        let table = column_of(cells);
        assert_eq!(&table.numbers(0).unwrap()[..numbers.len()], numbers, "{cells:?}");
        assert_noted(&table.reading.notes, rule);
    }
    let cell = |row| if row == 9 { "None".into() } else { noise(row, 1).to_string() };
    let table = read(lines("x,y", 40, |row| format!("{},{}", cell(row), noise(row, 0))));
    assert_eq!(table.columns[0].filled(), 39);
    assert_refused(
        column_of(&["1.5 kg", "2 kg", "80 g"]).numbers(0),
        "`80 g` in column `x` is not a number in `kg`",
    );
}

#[test]
fn labels_that_look_like_numbers_stay_as_they_were_written() {
    let cases: [&[&str]; 9] = [
        &["1. Good", "2. Fair", "3. Poor"],
        &["1.1", "1.10", "alpha"],
        &["1:10", "1:15", "1:20"],
        &["1:10", "1:100", "1:5"],
        &["1", "2", "3", "ground"],
        &["1", "2", ">2"],
        &["5", "10", "None"],
        &["<=50K", ">50K"],
        &["4K", "8K"],
    ];
    for cells in cases {
        let table = column_of(cells);
        assert_eq!(
            ColumnKind::of(&table.columns[0], true),
            ColumnKind::Categories(cells.len()),
            "{cells:?}"
        );
        assert_eq!(Tally::of(&table.columns[0], 0..24).labels().names, cells);
    }
    for dates in [["1981 Q1", "1981 Q2"], ["2002 Jan", "2002 Feb"]] {
        assert_eq!(column_of(&dates).columns[0].present_numbers().count(), 0, "{dates:?}");
    }
    let race =
        read(lines("n,finish", 40, |row| format!("{row},2:{}:{}", 10 + row, 10 + row * row % 47)));
    assert_eq!(race.numbers(1).unwrap()[0], 7871.0);
    let hours = read(lines("at,y", 48, |row| format!("{}:00,{}", row % 24, noise(row, 0))));
    assert_eq!(ColumnKind::of(&hours.columns[0], true), ColumnKind::Date);
}

#[test]
fn guesses_are_told() {
    let cases = [
        ("Title\n1,5\n2,7", "If it is two"),
        ("y\n1\n\n2", "the first being line 3"),
        ("a,b\nNA,1\nred,2\ntan,3\nred,4", "Took `NA` in `a` for a missing value (1 cell)"),
        ("a,b\n1.5 kg,1\n2 kg,2", "Read `a` as numbers in `kg`"),
    ];
    for (text, expected) in cases {
        assert_noted(&read(text).reading.notes, expected);
    }
}

#[test]
fn limits_refuse_early() {
    let options = ReadOptions::default();
    let token = CancelToken::default();
    let endless = drain("input", std::io::repeat(b'7'), &token);
    assert_refused(endless, "4,000,000 bytes in a line");
    assert_refused(read_with("1,".repeat(30_000), &options), "20,000 columns");
    assert_refused(
        read_with(format!("a,b\n1,2\n{},3", "x".repeat(200_000)), &options),
        "line 3: over",
    );
}

#[test]
fn reading_shows_progress_and_can_be_cancelled() {
    let source = Source::Table(lines("a,b", 3000, |row| format!("{row},1")));
    let options = ReadOptions::default();
    let token = CancelToken::default();
    assert_eq!(Table::read(&source, &options, &token).unwrap().rows(), 3000);
    assert_eq!(token.progress(), 1.0);
    token.cancel();
    assert!(matches!(Table::read(&source, &options, &token), Err(DataError::Cancelled(_))));
}
