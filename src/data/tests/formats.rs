//! Long texts, Parquet, NumPy's files, and several files as one table.

use std::io::Write;
use std::path::Path;

use parquet::data_type::{ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;

/// Each row's line, and each cell's meaning and spelling.
fn cells(table: &Table) -> Vec<String> {
    let row = |row| {
        let cells =
            table.columns.iter().map(|own| format!("{:?} {}", own.cell(row), own.text(row)));
        format!("{} {:?}", table.line(row), Vec::from_iter(cells))
    };
    (0..table.rows()).map(row).collect()
}

#[test]
fn the_quick_way_through_a_long_text_gives_what_judging_each_record_does() {
    let odd_lines = [
        "7,1.10,oak",
        "007, 2 ,\"a, \"\"b\"\"\"",
        "1,NA,",
        "2,\"3.5\",\"two\nlines\"",
        "3,4,\"closed\" early",
        "4,5,5\" pipe",
        "# 1,2,oak",
        "n,400,wood",
        "",
        ",,",
        "1,2",
        "1,2,oak,",
        "---,---,---",
    ];
    for (odd_line, end) in odd_lines.into_iter().zip(["\n", "\r\n", "\r"].into_iter().cycle()) {
        let line = |row| match row {
            1100 => odd_line.into(),
            _ => format!("{row},{},{}", row % 7, ["oak", "ash"][row % 2]),
        };
        let text = lines("n,400,wood", 1200, line).replace('\n', end);
        // Only the slow way keeps the text.
        let [quick, slow] = [false, true].map(|keeps_text| {
            let table = read_with(&text, &ReadOptions::default().to_predict(keeps_text));
            table.map(|table| cells(&table)).map_err(|error| error.to_string())
        });
        assert_eq!(quick, slow, "{odd_line:?}");
        if let Ok(guessed) = read_with(&text, &ReadOptions::default()) {
            let known = ReadOptions::default().knowing(Some(guessed.reading.clone()));
            assert_eq!(cells(&read_with(&text, &known).unwrap()), cells(&guessed), "{odd_line:?}");
        }
    }
}

#[test]
fn lines_are_counted_rightly_from_piece_to_piece() {
    let line = |row| {
        format!("{row},\"{}{}\"", "x".repeat(row % 300), ["", "\r\n"][usize::from(row == 3000)])
    };
    let table = read(lines("n,remark", 6000, line).replace("\"\n", "\"\r\n"));
    assert_eq!([table.rows(), table.line(2999), table.line(5999)], [6000, 3001, 6002]);
}

/// Two row groups of two rows, as pandas would write them with its index last.
fn parquet_file() -> Vec<u8> {
    fn column<T: DataType>(group: &mut SerializedRowGroupWriter<Vec<u8>>, values: &[T::T]) {
        let levels = [1, i16::from(values.len() == 2)];
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<T>().write_batch(values, Some(&levels), Some(&[0, 0])).unwrap();
        column.close().unwrap();
    }
    let schema = "message m {
        optional double x; optional binary wood (UTF8); optional int32 price (DECIMAL(9, 2));
        optional int32 day (DATE); optional int64 at (TIMESTAMP(MILLIS, false));
        optional int64 id; repeated int32 tags; optional int64 __index_level_0__; }";
    let schema = parquet::schema::parser::parse_message_type(schema).unwrap();
    let pandas =
        KeyValue::new("pandas".into(), r#"{"index_columns": ["__index_level_0__"]}"#.to_owned());
    let properties = WriterProperties::builder().set_key_value_metadata(Some(vec![pandas])).build();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into()).unwrap();
    for _ in 0..2 {
        let mut group = file.next_row_group().unwrap();
        column::<DoubleType>(&mut group, &[0.5]);
        column::<ByteArrayType>(&mut group, &["oak".into(), "ash".into()]);
        column::<Int32Type>(&mut group, &[1999, -5]);
        column::<Int32Type>(&mut group, &[19_753]);
        column::<Int64Type>(&mut group, &[-1500, 0]);
        column::<Int64Type>(&mut group, &[(1 << 60) + 1, 7]);
        column::<Int32Type>(&mut group, &[1]);
        column::<Int64Type>(&mut group, &[5, 9]);
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

#[test]
fn parquet_has_the_cells_that_a_text_of_its_values_has() {
    let rows = "0.5,oak,19.99,2024-01-31,1969-12-31 23:59:58.5,1152921504606846977\n\
                ,ash,-0.05,,1970-01-01 00:00:00,7\n";
    let table = read(parquet_file());
    assert_eq!(dump(&table), dump(&read(format!("x,wood,price,day,at,id\n{rows}{rows}"))));
    assert_noted(&table.reading.notes, "Left out the lists or maps in `tags`");
}

fn npy(description: &str, is_fortran: &str, shape: &str, content: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': {description}, 'fortran_order': {is_fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), content].concat()
}

fn npz(arrays: [(&str, Vec<u8>); 2]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, array) in arrays {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&array).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_array_has_a_row_for_each_example_in_either_order_and_any_type() {
    let floats = [1.5f32, 2.0, 3.0, 4.0].map(f32::to_be_bytes).concat();
    let cases = [
        (npy("'|i1'", "False", "(2, 3)", &[1, 2, 3, 4, 5, 255]), "1,2,3\n4,5,-1"),
        (npy("'>f4'", "True", "(2, 2)", &floats), "1.5,3\n2,4"),
        (npy("'|u1'", "True", "(1, 2, 3)", &[1, 4, 2, 5, 3, 6]), "1,2,3,4,5,6"),
        (
            npy(
                "[('T (K)', '<u2'), ('ok', '|b1'), ('w', '<U2')]",
                "False",
                "(1,)",
                b"\x2c\x01\x01a\0\0\0\0\0\0\0",
            ),
            "T (K),ok,w\n300,True,a",
        ),
    ];
    for (array, text) in cases {
        assert_eq!(dump(&read(array)), dump(&read(text)));
    }
    assert_refused(read_with(npy("'|O'", "False", "(1,)", b"."), &Default::default()), "objects");

    let x = npy("'|u1'", "False", "(2, 3)", &[1, 2, 3, 4, 5, 6]);
    let y = npy("'|S1'", "False", "(2,)", b"ab");
    assert_eq!(
        dump(&read(npz([("y.npy", y), ("X.npy", x)]))),
        "X(1),X(2),X(3),y | 1,2,3,a | 4,5,6,b"
    );
}

#[test]
fn damaged_parquet_and_numpy_files_are_refused_or_read_without_a_panic() {
    let array = npy("[('a', '<M8[s]'), ('b', '<U2')]", "True", "(2, 2)", &[1; 64]);
    let archive =
        npz([("x.npy", array.clone()), ("y.npy", npy("'<f2'", "False", "(2,)", &[1; 4]))]);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for whole in [parquet_file(), array, archive] {
        assert!(read_with(&whole[..whole.len() - 3], &ReadOptions::default()).is_err());
        for _ in 0..1000 {
            let mut bytes = whole.clone();
            bytes[rng.random_range(6..whole.len())] = rng.random();
            if let Ok(table) = read_with(bytes, &ReadOptions::default()) {
                assert!(table.columns.iter().all(|column| column.numbers.len() == table.rows()));
            }
        }
    }
}

fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn read_folder(folder: &Path, options: &ReadOptions) -> Result<Table, DataError> {
    Table::read(&Source::File(folder.into()), options, &CancelToken::default())
}

#[test]
fn a_folder_is_the_table_that_one_file_would_be() {
    let folder = folder_of(&[
        ("part-2.csv", "mass,y\n1 kg,5\n2 kg,-999\n3 kg,-999\n4 kg,6\n"),
        ("part-10.csv", "Y;mass\n-999;6 kg\n7,5;8 kg\n"),
        ("part-3.csv", "mass,y\n"),
        ("_SUCCESS", ""),
        ("README.txt", "Some words"),
    ]);
    let whole = read("mass,y\n1 kg,5\n2 kg,-999\n3 kg,-999\n4 kg,6\n6 kg,-999\n8 kg,7.5\n");
    let table = read_folder(folder.path(), &ReadOptions::default()).unwrap();
    assert_eq!(dump(&table), dump(&whole));
    assert_eq!(table.place(5), "part-10.csv, line 3");

    let known = ReadOptions::default().knowing(Some(table.reading.clone()));
    let again = read_folder(folder.path(), &known).unwrap();
    assert_eq!((cells(&again), &again.reading), (cells(&table), &table.reading));
}

#[test]
fn the_names_of_partitions_are_columns_whole_and_in_parts() {
    let folder =
        folder_of(&[("site=New%20York/a.csv", "x,y\n1,2\n"), ("site=Oslo/a.csv", "y,x\n4,3\n")]);
    let table = read_folder(folder.path(), &ReadOptions::default()).unwrap();
    assert_eq!(dump(&table), "site,x,y | New York,1,2 | Oslo,3,4");

    let mut parts = Vec::new();
    let options = ReadOptions::default().to_predict(true);
    let take = |part: Table| {
        parts.push(dump(&part));
        Ok::<(), DataError>(())
    };
    Table::read_parts(&[folder.path().into()], &options, &CancelToken::default(), take).unwrap();
    assert_eq!(parts, ["site,x,y | New York,1,2", "site,x,y | Oslo,3,4"]);
}

#[test]
fn files_that_differ_in_their_columns_or_units_are_refused() {
    let cases = [
        ("x,z\n1,2\n", "b.csv: it lacks `y`"),
        ("x,y,z\n1,2,3\n", "b.csv: it has `z`"),
        ("x,y\n(g),(m)\n1,2\n3,4\n", "column `x` is in `g`, and in `kg`"),
    ];
    for (second, expected) in cases {
        let folder = folder_of(&[("a.csv", "x,y\n(kg),(m)\n1,2\n3,4\n"), ("b.csv", second)]);
        assert_refused(read_folder(folder.path(), &ReadOptions::default()), expected);
    }
    assert_refused(read_folder(folder_of(&[]).path(), &ReadOptions::default()), "holds no table");
}

#[test]
fn a_flag_for_another_kind_of_file_is_warned_of() {
    let options = from_ron(r#"(sheet: "2", delimiter: ",")"#);
    let notes = |bytes: &[u8]| read_with(bytes, &options).unwrap().reading.notes;
    assert_eq!(
        notes(b"a,b\n1,2"),
        [Note::warning("--sheet does nothing here: it is for a workbook.")]
    );
    assert_noted(&notes(&parquet_file()), "--delimiter does nothing here");
}
