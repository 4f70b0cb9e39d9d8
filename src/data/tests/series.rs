//! Lags, time order, gaps and records.

use faer::mat;

use super::*;

const PLAIN: &str = "lags: 2, scale: None, split: None";

/// Rows whose targets are 10, 20, 30 and so on, at these times.
fn dated(header: &str, times: &str) -> String {
    let times: Vec<&str> = times.split('|').collect();
    lines(&format!("{header},y"), times.len(), |row| format!("{},{}", times[row - 1], 10 * row))
}

#[test]
fn each_row_sees_only_the_rows_before_it() {
    let data = prepare(
        "u,y\n1,10\n2,20\n3,30\n4,\n5,50\n6,60\n7,70",
        &format!(r#"{PLAIN}, bridge: 0, inputs: ["u"]"#),
    );
    assert_eq!(data.codec.feature_names(), ["y[-1]", "y[-2]", "u[-1]", "u[-2]"]);
    assert_eq!(data.train.inputs, mat![[20.0, 10.0, 2.0, 1.0], [60.0, 50.0, 6.0, 5.0]]);
    assert_eq!((&data.train.actual, &data.train.lines[..]), (&mat![[30.0], [70.0]], &[4, 8][..]));
    assert_eq!(data.train.history.unwrap().previous(&data.codec), mat![[20.0], [60.0]]);
}

#[test]
fn a_series_is_split_in_time_order() {
    let data = prepare(
        &lines("y", 22, |row| noise(row, 0).to_string()),
        "lags: 2, split: Random(2, 1, 1)",
    );
    assert_eq!(data.parts().map(|part| part.lines[0]), [4, 14, 19]);
}

#[test]
fn newest_first_is_reversed_however_the_time_is_spelt() {
    let cases = [
        ("day", "2024-03-01|2024-02-29|2024-02-28|2024-02-27"),
        ("day", "02/02/2024|01/02/2024|31/01/2024|30/01/2024"),
        ("day", "2/1/2025|1/1/2025|12/1/2024|11/1/2024"),
        ("when", "Feb 2024|Jan 2024|Dec 2023|Nov 2023"),
        ("when", "20240102|20240101|20231231|20231230"),
        ("when", "2024Q2|2024Q1|2023Q4|2023Q3"),
        ("when", "0:30|0:00|23:30|23:00"),
        (
            "Date,Time",
            "11/03/2004,01.00.00|11/03/2004,00.00.00|10/03/2004,23.00.00|10/03/2004,22.00.00",
        ),
        ("Year", "1903|1902|1901|1900"),
        ("year,month", "2021,Feb|2021,Jan|2020,Dec|2020,Nov"),
        ("time (s)", "0.3|0.2|0.1|0"),
    ];
    for (header, times) in cases {
        let data = prepare(&dated(header, times), PLAIN);
        assert_eq!(data.train.inputs, mat![[30.0, 40.0], [20.0, 30.0]], "{times}");
        assert_eq!(data.report.notes.iter().filter(|note| note.text.contains("gap")).count(), 0);
    }
}

#[test]
fn disorder_is_refused_and_long_gaps_are_not_bridged() {
    let unordered = dated("day", "2024-01-01|2024-01-03|2024-01-02|2024-01-04");
    assert_refused(try_prepare(&unordered, PLAIN), "line 4: `2024-01-02` comes after `2024-01-03`");
    assert_eq!(prepare(&unordered, &format!(r#"{PLAIN}, ignore: ["day"]"#)).train.rows(), 2);

    for (times, targets) in
        [("1|2|3|8|9|10|11", [30.0, 60.0, 70.0]), ("11|10|9|8|3|2|1", [50.0, 20.0, 10.0])]
    {
        let data = prepare(&dated("time", times), PLAIN);
        assert_eq!(data.train.actual.col_as_slice(0), targets);
        assert_noted(&data.report.notes, "has 1 gap");
    }
    let weekdays = lines("time,y", 40, |row| format!("{},{}", row + row / 5 * 2, noise(row, 0)));
    let data = prepare(&weekdays, PLAIN);
    assert_eq!(data.train.rows(), 38);
    assert_noted(&data.report.notes, "lags count rows");
}

#[test]
fn a_short_gap_is_bridged_without_giving_the_next_row_away() {
    for text in ["y\n10\n20\nNA\n40\n50".into(), "time,y\n1,10\n2,20\n4,40\n5,50".to_owned()] {
        let data = prepare(&text, PLAIN);
        assert_eq!(data.train.inputs, mat![[20.0, 20.0], [40.0, 30.0]]);
        assert_noted(&data.report.notes, "Bridged 1 short gap");
    }
}

#[test]
fn no_lag_crosses_from_one_record_to_another() {
    let sites =
        lines("day,site,y", 8, |row| format!("{},{},{row}", row.div_ceil(2), ["a", "b"][row % 2]));
    let restarts = lines("year,y", 8, |row| {
        format!("{},{}", 2000 + (row - 1) % 4, [1, 3, 5, 7, 2, 4, 6, 8][row - 1])
    });
    for text in [sites, restarts] {
        let data = prepare(&text, PLAIN);
        assert_eq!(data.train.inputs, mat![[3.0, 1.0], [5.0, 3.0], [4.0, 2.0], [6.0, 4.0]]);
    }
}

#[test]
fn what_is_to_come_starts_after_the_last_known_row() {
    let text = "time,u,y\n1,1,10\n2,5,20\n3,3,30";
    let codec = prepare(text, PLAIN).codec;
    let ahead = read(format!("{text}\n4,100,\n,200,"));
    let places =
        |steps| codec.future(&ahead, steps, Some(1)).map(|future| future.places[0].clone());
    assert_eq!([None, Some(3)].map(|steps| places(steps).unwrap()), [3..5, 3..6]);
    assert_refused(places(Some(4)), "4 steps need `u` for 3 rows");
    assert_refused(codec.future(&read("u,y\n1,2"), None, Some(1)).map(drop), "need 2 rows on end");
    assert_eq!(codec.encode(&ahead).unwrap().rows, [2, 3]);
}
