//! What firmware and a solver ask of an export: floats, a header, a check of the inputs, slopes.

use super::models::{Case, cases};
use super::{have, have_python, joined, shell};
use crate::support::{Sandbox, numbers};

pub const STRICT: &str =
    "-pedantic -Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Werror -O2";

/// The error that an export's head states for each output that has one.
pub fn stated_errors(c_file: &str) -> Vec<Option<f64>> {
    let (_, outputs) = c_file.split_once("Outputs, in order:\n").unwrap();
    let lines = outputs.lines().take_while(|line| *line != " *");
    let outputs = lines.filter(|line| !line.starts_with(" *    "));
    outputs.map(|line| Some(line.split_once(", largest error ")?.1.parse().unwrap())).collect()
}

/// Exports each model in floats, and holds what `script` prints for rows in range to the errors
/// that were stated.
fn errs_as_stated(ending: &str, script: impl Fn(&Sandbox, &Case) -> String) {
    let sandbox = Sandbox::new();
    for case in cases(&sandbox, ending) {
        let Case { name, flags, .. } = &case;
        let c_file = sandbox.ok(&format!("export {name} --to c --float32 {flags}"));
        assert!(!c_file.contains("double"), "{name}");
        sandbox.ok(&format!("export {name} --out net.{ending} --float32 {flags}"));
        let printed = script(&sandbox, &case);
        // The sample row is in range.
        let expected = case.expected.last().unwrap();
        let got: Vec<f64> = printed.split_whitespace().map(|y| y.parse().unwrap()).collect();
        let errors = stated_errors(&c_file);
        assert_eq!([got.len(), errors.len()], [expected.len(); 2], "{name}");
        for ((got, expected), error) in got.iter().zip(expected).zip(errors) {
            assert!((got - expected).abs() <= error.unwrap_or(0.0), "{name}: {got}, {expected}");
        }
    }
}

fn sample_row(case: &Case) -> String {
    joined(case.coded.last().unwrap(), ", ", |x| format!("{x:?}"))
}

#[test]
fn c_in_floats_has_no_double_and_errs_as_it_states() {
    if !have("gcc", "command -v gcc") {
        return;
    }
    errs_as_stated("c", |sandbox, case| {
        let main = format!(
            "#include <stdio.h>\n#include \"net.h\"\n\
             int main(void) {{ float x[] = {{{}}}, y[PREDICT_OUTPUT_COUNT];\n\
             int status = predict_checked(x, y);\n\
             for (int i = 0; i < PREDICT_OUTPUT_COUNT; i++) printf(\"%.17g \", y[i]);\n\
             return status; }}",
            sample_row(case)
        );
        sandbox.write("main.c", main);
        shell(sandbox, &format!("gcc -std=c99 {STRICT} -c net.c; gcc main.c net.o -lm; ./a.out"))
    });
}

#[test]
fn onnx_in_floats_has_no_double_and_errs_as_it_states() {
    if !have_python("onnx, onnxruntime") {
        return;
    }
    errs_as_stated("onnx", |sandbox, case| {
        let code = format!(
            "import numpy, onnx, onnxruntime\n\
             onnx.checker.check_model('net.onnx', full_check=True)\n\
             graph = onnx.shape_inference.infer_shapes(onnx.load('net.onnx')).graph\n\
             assert all(v.type.tensor_type.elem_type != onnx.TensorProto.DOUBLE for v in graph.value_info)\n\
             x = numpy.array([[{}]], dtype='float32')\n\
             print(*onnxruntime.InferenceSession('net.onnx').run(None, dict(inputs=x))[0][0].tolist())",
            sample_row(case)
        );
        sandbox.write("try.py", code);
        shell(sandbox, "python3 try.py")
    });
}

/// A run `run` of two numbers from 0 to 1, the first of them shifted by `offset`, and a label.
fn trained(offset: f64) -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |i: u32| {
        let [a, b] = [0.618_034, 0.414_214].map(|k| (f64::from(i) * k).fract());
        let y = (3.0 * a).sin() * b + f64::from(i % 2);
        format!("{},{b},{},{y}\n", a + offset, ["off", "on"][i as usize % 2])
    };
    sandbox
        .write("t.csv", (0..100).map(row).fold("a,b,pump,y\n".to_owned(), |all, row| all + &row));
    sandbox.ok("train t.csv --inputs a,b,pump --missing=-200 --hidden 8 --epochs 10 --out run");
    sandbox
}

#[test]
fn the_stated_error_holds_all_over_the_ranges_and_is_not_much_too_large() {
    if !have("gcc", "command -v gcc") {
        return;
    }
    let sandbox = trained(0.0);
    sandbox.ok("export run --out exact.c --name exact");
    sandbox.ok("export run --out net.c --float32");
    sandbox.write("compare.c", include_str!("compare.c"));
    let printed = shell(&sandbox, "gcc -O2 compare.c exact.c net.c -lm; ./a.out");
    let [inside, far_out] =
        [0, 1].map(|at| printed.lines().nth(at).unwrap().parse::<f64>().unwrap());
    let stated = stated_errors(&sandbox.read("net.c"))[0].unwrap();
    assert!(inside <= stated && stated <= 4.0 * inside && stated < 1e-4, "{inside}, {stated}");
    // There the file's own logarithm is at work.
    assert!(far_out < 1e-4, "{far_out}");
}

#[test]
fn an_input_that_floats_cannot_resolve_draws_a_warning_and_one_too_large_is_refused() {
    let said = |offset| trained(offset).run("export run --to c --float32").err;
    assert!(said(0.0).starts_with("note: Within the training ranges"));
    assert!(said(1e6).starts_with("warning: "));
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", (1..40).map(|i| format!("{i}e50,{}\n", i * i)).collect::<String>());
    sandbox.ok("train t.csv --inputs 1 --epochs 1 --out run");
    assert!(sandbox.refused("export run --to c --float32").contains("leave out --float32"));
}

#[test]
fn the_checked_entry_tells_of_missing_inputs_and_those_out_of_range() {
    if !have("gcc", "command -v gcc") {
        return;
    }
    let sandbox = trained(0.0);
    let main = "#include <math.h>\n#include <stdio.h>\n#include \"net.h\"\n\
        int main(void) { REAL y, x[][3] = {{0.5, 0.5, 1}, {0, 0, 0}, {NAN, 0.5, 1}, {-200, 0.5, 1}, \
        {0.5, 0.5, 2}, {0.5, 1.01, 1}, {-1, NAN, 0}};\n\
        for (int i = 0; i < 7; i++) printf(\"%d \", predict_checked(x[i], &y)); }";
    sandbox.write("main.c", main);
    for (flag, real, speed) in [("", "double", ""), ("--float32", "float", "-ffast-math")] {
        sandbox.ok(&format!("export run --out net.c {flag}"));
        let script =
            format!("gcc -O2 {speed} -c net.c; gcc -DREAL={real} main.c net.o -lm; ./a.out");
        assert_eq!(shell(&sandbox, &script), "0 0 1 1 1 2 3 ");
    }
}

#[test]
fn a_header_goes_beside_a_c_file_but_never_over_the_users_own() {
    let sandbox = trained(0.0);
    sandbox.ok("export run --out net.c");
    assert_eq!(sandbox.read("net.h"), sandbox.ok("export run --to h"));
    sandbox.write("net.h", "mine");
    assert!(sandbox.run("export run --out net.c --force").err.contains("--out net.h --force"));
    assert_eq!(sandbox.read("net.h"), "mine");
    for flags in ["--to python --float32", "--to onnx --derivatives", "--to json --derivatives"] {
        assert!(sandbox.refused(&format!("export run {flags}")).contains(" is for c"), "{flags}");
    }
}

#[test]
fn the_slopes_of_a_plane_are_its_coefficients() {
    let sandbox = Sandbox::new();
    let row = |i: i32| format!("{},{},{}\n", 100 * (i % 7), i % 5, 3 * (i % 7) - 2 * (i % 5));
    sandbox.write("t.csv", (0..70).map(row).fold("a,b,y\n".to_owned(), |all, row| all + &row));
    sandbox.ok("train t.csv --hidden 0 --algorithm lm --out run");
    let predicted = sandbox.ok("predict run t.csv --derivatives");
    assert!(predicted.starts_with("y,d(y)/d(a),d(y)/d(b)\n"));
    for (name, expected) in [("d(y)/d(a)", 0.03), ("d(y)/d(b)", -2.0)] {
        let slopes = numbers(&predicted, name);
        assert!(slopes.iter().all(|slope| (slope / expected - 1.0).abs() < 1e-4), "{slopes:?}");
    }
}

/// The first block of a page that is in this language.
fn block<'a>(page: &'a str, language: &str) -> &'a str {
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
fn the_manuals_fortran_solves_for_a_load_by_the_exported_slopes() {
    if !have("gfortran", "command -v gfortran") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("beams.csv", include_str!("../../../examples/beams.csv"));
    sandbox.write("newton.f90", block(include_str!("../../../docs/export.md"), "fortran"));
    sandbox.ok("train beams.csv --out beam");
    sandbox.ok("export beam --out beam.c --derivatives");
    let script = "gcc -c beam.c; gfortran -std=f2008 -Wall -Werror newton.f90 beam.o; ./a.out";
    let load = shell(&sandbox, script);
    let head = "material,length_mm,width_mm,depth_mm,load_N";
    sandbox.write("found.csv", format!("{head}\nsteel,700,30,25,{}\n", load.trim()));
    let deflection = numbers(&sandbox.ok("predict beam found.csv"), "deflection_mm")[0];
    assert!((deflection - 5.0).abs() < 1e-9, "{load} N gives {deflection}");
}

#[test]
fn the_guides_firmware_reads_a_pressure_and_refuses_a_broken_sensor() {
    if !have("gcc", "command -v gcc") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("sensor.csv", include_str!("../../../examples/sensor.csv"));
    sandbox.ok("train sensor.csv --hidden 8 --out sensor");
    sandbox.ok("export sensor --out pressure.c --name pressure --float32");
    let main = "#include <math.h>\n#include <stdio.h>\nint main(void) { float p = 0; \
        int refused = !read_pressure(2000, NAN, &p) + !read_pressure(4095, 25, &p); \
        int read = read_pressure(2000, 25, &p); printf(\"%d %d %.0f\", refused, read, p / 10); }";
    let code = block(include_str!("../../../docs/guides/firmware.md"), "c");
    sandbox.write("main.c", format!("{code}{main}"));
    // 450 atanh(1700 / 3400) is 247.
    assert_eq!(shell(&sandbox, "gcc -Wall -Werror main.c pressure.c; ./a.out"), "2 1 25");
}
