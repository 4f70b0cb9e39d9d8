//! A simulator's step function, in each language, against nntop's own free run.

use super::firmware::{STRICT, stated_errors};
use super::{OCTAVE, assert_close, have, have_octave, have_python, shell};
use crate::series::plant;
use crate::support::{Sandbox, numbers};

/// The true outputs start a run for this many rows.
const KNOWN: usize = 20;

/// Checks that `script` prints each row's two outputs from rest, and then with a warm-up. It finds
/// the rows in `rows.txt`, with the category as a number.
fn agrees(ending: &str, script: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("plant.csv", plant(1, 150));
    let new = plant(2, 40);
    let inputs = |line: &str| line.split(',').take(2).collect::<Vec<_>>().join(",");
    sandbox.write("rest.csv", new.lines().map(|line| inputs(line) + "\n").collect::<String>());
    let cut = |(at, line)| if at <= KNOWN { format!("{line}\n") } else { inputs(line) + ",,\n" };
    sandbox.write("warm.csv", new.lines().enumerate().map(cut).collect::<String>());
    let rows = new.split_once('\n').unwrap().1.replace("on", "1").replace("off", "0");
    sandbox.write("rows.txt", rows.replace(',', " "));

    let committee = "(data: (source: File(\"plant.csv\"), target: [\"flow\", \"heat\"], simulate: true), \
                     network: (effort: 0.05), training: (epochs: 7))";
    sandbox.write("committee.ron", committee);
    let jobs = ["plant.csv --target flow,heat --simulate --lags 1,3 --epochs 5", "committee.ron"];
    for (at, job) in jobs.into_iter().enumerate() {
        sandbox.ok(&format!("train {job} --out run{at}"));
        sandbox.ok(&format!("export run{at} --out plant.{ending}"));
        let printed = shell(&sandbox, script);
        let printed: Vec<f64> = printed.split_whitespace().map(|y| y.parse().unwrap()).collect();
        let (from_rest, warmed) = printed.split_at(80);
        for (output, name) in ["flow", "heat"].into_iter().enumerate() {
            let own = |file| numbers(&sandbox.ok(&format!("forecast run{at} {file}")), name);
            for (row, expected) in own("rest.csv").into_iter().enumerate() {
                assert_close(from_rest[2 * row + output], expected, job);
            }
            // The two warm-ups begin from different states. A NARX net forgets its own wholly, and
            // a state-space net all but a few hundredths of a range of about 3.
            let room = [1e-9, 0.1][at];
            for (row, expected) in (KNOWN..).zip(own("warm.csv")) {
                assert!((warmed[2 * row + output] - expected).abs() < room, "{job}: {row}");
            }
        }
    }
}

#[test]
fn the_c_step_function_agrees() {
    let main = r#"cat > run.c <<'END'
#include <stdio.h>
#include "plant.c"
int main(void) {
    for (int known = 0; known <= 20; known += 20) {
        double state[PREDICT_STATE_SIZE], r[4], y[2];
        FILE *rows = fopen("rows.txt", "r");
        predict_reset(state);
        for (int t = 0; fscanf(rows, "%lf %lf %lf %lf", r, r + 1, r + 2, r + 3) == 4; t++) {
            predict(state, r, t < known ? r + 2 : NULL, y);
            printf("%.17g %.17g\n", y[0], y[1]);
        }
    }
}
END
gcc -std=c99 -pedantic -Wall -Wextra -Wshadow -Wconversion -Werror -O1 run.c -lm -o run; ./run"#;
    if have("gcc", "command -v gcc") {
        agrees("c", main);
    }
}

#[test]
fn a_step_function_in_floats_errs_as_it_states_and_checks_its_inputs() {
    if !have("gcc", "command -v gcc") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("heater.csv", include_str!("../../../examples/heater.csv"));
    sandbox.ok("train heater.csv --simulate --lags 2 --epochs 30 --out run");
    sandbox.ok("export run --out exact.c --name exact");
    sandbox.ok("export run --out net.c --float32");
    let main = r#"#include <math.h>
#include <stdio.h>
#include "exact.h"
#include "net.h"
int main(void) {
    double state[EXACT_STATE_SIZE], y, largest = 0;
    float own[PREDICT_STATE_SIZE], volts, answer;
    exact_reset(state);
    predict_reset(own);
    for (int t = 0; t < 20000; t++) {
        double x = fmod(t / 200 * 6.18034, 10);
        exact(state, &x, NULL, &y);
        volts = x;
        if (predict_checked(own, &volts, NULL, &answer)) return 1;
        largest = fmax(largest, fabs(answer - y));
    }
    printf("%g", largest);
    volts = NAN;
    return predict_checked(own, &volts, NULL, &answer) != PREDICT_MISSING;
}"#;
    sandbox.write("main.c", main);
    let script = format!("gcc -std=c99 {STRICT} -c net.c; gcc main.c exact.c net.o -lm; ./a.out");
    let largest: f64 = shell(&sandbox, &script).parse().unwrap();
    let c_file = sandbox.read("net.c");
    let stated = stated_errors(&c_file)[0].unwrap();
    assert!(largest <= stated && stated <= 10.0 * largest, "{largest}, {stated}");
    assert!(!c_file.contains("double"));
}

#[test]
fn the_python_step_function_agrees() {
    let script = "python3 -B -c 'import numpy, plant; r = numpy.loadtxt(\"rows.txt\"); \
                  [print(*plant.simulate(r[:, :2], r[:k, 2:]).ravel()) for k in (0, 20)]'";
    if have_python("numpy") {
        agrees("py", script);
    }
}

#[test]
fn the_matlab_step_function_agrees_in_octave() {
    let code = "r = load('rows.txt'); [a, s] = plant(r(1:9, 1:2)); \
                y = [a; plant(r(10:end, 1:2), s); plant(r(:, 1:2), [], r(1:20, 3:4))]; printf('%.17g\\n', y.')";
    if have_octave() {
        agrees("m", &format!("{OCTAVE} --eval \"{code}\""));
    }
}
