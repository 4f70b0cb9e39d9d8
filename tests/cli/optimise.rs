//! `nntop optimise`, on surfaces whose optima are known.

use crate::made_up::{Dice, table};
use crate::support::{Sandbox, column, numbers};

/// `yield` peaks at 12 where a is 1, b is −0.5, n is 3 and the kind is `y`. `cost` is a + 2b + n.
fn trained() -> Sandbox {
    let mut dice = Dice::new(1);
    let rows = table("dose a (mg),b,n,kind,yield,cost", 500, |_| {
        let [a, b] = [(); 2].map(|()| 4.0 * dice.uniform() - 2.0);
        let n = (6.0 * dice.uniform()).floor();
        let kind = (3.0 * dice.uniform()) as usize;
        let height = 10.0 + [0.0, 2.0, 1.0][kind]
            - (a - 1.0).powi(2)
            - (b + 0.5).powi(2)
            - 0.3 * (n - 3.2).powi(2);
        format!(
            "{a:.4},{b:.4},{n},{},{:.4},{:.4}",
            ["x", "y", "z"][kind],
            height + 0.02 * dice.normal(),
            a + 2.0 * b + n
        )
    });
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", rows);
    sandbox.ok("train t.csv --target yield,cost --hidden 10 --algorithm lm --epochs 60 --out run");
    sandbox
}

fn assert_first(found: &str, expected: &[(&str, f64)]) {
    for &(name, value) in expected {
        assert!(
            (numbers(found, name)[0] - value).abs() < 0.15,
            "{name} is not {value} in\n{found}"
        );
    }
}

#[test]
fn it_finds_the_known_optimum_under_each_kind_of_condition() {
    let sandbox = trained();
    let optimise = |flags: &str| sandbox.ok(&format!("optimise run {flags}"));
    let free = optimise("--maximise yield");
    assert_first(&free, &[("dose a (mg)", 1.0), ("b", -0.5), ("yield", 12.0), ("unfamiliar", 0.0)]);
    assert_eq!((column(&free, "n")[0], column(&free, "kind")[0]), ("3", "y"));
    assert!(numbers(&free, "yield").is_sorted_by(|a, b| a >= b));
    assert_eq!(free, sandbox.ok("optimize run --maximize YIELD"));
    let nearest = numbers(&free, "nearest_line")[0] as usize;
    assert_eq!(
        numbers(&sandbox.read("t.csv"), "yield")[nearest - 2],
        numbers(&free, "nearest_yield")[0]
    );

    let held = optimise("--maximise yield --fix n=1 --bound kind=x,z --bound dose=-2..0");
    assert_first(&held, &[("dose a (mg)", 0.0), ("b", -0.5), ("n", 1.0), ("yield", 8.55)]);
    let mixed = optimise("--maximise yield --where dose+b=-0.5");
    assert_first(&mixed, &[("dose a (mg)", 0.5), ("b", -1.0)]);
    assert!((numbers(&mixed, "dose a (mg)")[0] + numbers(&mixed, "b")[0] + 0.5).abs() < 1e-6);
    let cheap = optimise("--maximise yield --where cost<=0.5 --fix n=3");
    assert_first(&cheap, &[("dose a (mg)", 0.5), ("b", -1.5)]);
    assert!(numbers(&cheap, "cost").iter().all(|&cost| cost <= 0.5));
    assert_first(&optimise("--aim yield=7"), &[("yield", 7.0)]);
    assert!(sandbox.run("optimise run --aim yield=70").err.contains("does not reach 70"));

    let front = optimise("--maximise yield --minimise cost");
    let [yields, costs] = ["yield", "cost"].map(|name| numbers(&front, name));
    assert!(yields.len() >= 6 && yields[0] > 11.8 && costs[costs.len() - 1] < -4.0, "{front}");
    assert!([yields, costs].iter().all(|all| all.is_sorted_by(|a, b| a > b)));

    std::fs::copy(sandbox.path("run/model.ron"), sandbox.path("bare.ron")).unwrap();
    assert_first(
        &sandbox.ok("optimise bare.ron --maximise yield"),
        &[("dose a (mg)", 1.0), ("n", 3.0)],
    );

    let suggested = optimise("--maximise yield --suggest 5 --where b<=0");
    let mut places = Vec::from_iter(
        numbers(&suggested, "b").into_iter().zip(numbers(&suggested, "dose a (mg)")),
    );
    assert!(places.iter().all(|&(b, _)| b <= 0.0) && numbers(&suggested, "yield")[0] > 11.5);
    places.dedup();
    assert_eq!(places.len(), 5);

    let refusals = [
        ("--maximise yeild", "did you mean `yield`"),
        ("--maximise yield --fix c=1", "no input `c`"),
        ("--maximise yield --fix kind=w", "`w`"),
        ("--maximise yield --where b+n>=50", "satisfies `b+n>=50`"),
        ("--maximise yield --where b+n", "put <=, >= or ="),
        ("--maximise yield --where kind<=1", "is a category"),
        ("--maximise yield --bound b=3..1", "lower end first"),
        ("--maximise yield --fix b=40", "--beyond"),
        ("--fix b=1", "give one goal"),
    ];
    for (flags, message) in refusals {
        let refusal = sandbox.refused(&format!("optimise run {flags}"));
        assert!(refusal.contains(message), "{flags}: {refusal}");
    }
}

#[test]
fn it_leaves_the_data_only_when_told_to_and_then_says_so() {
    let mut dice = Dice::new(2);
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        table("a,b,y,side", 200, |_| {
            let a = dice.uniform();
            let b = a + 0.03 * dice.normal();
            format!(
                "{a:.4},{b:.4},{:.4},{}",
                2.0 * a - b + 0.01 * dice.normal(),
                if a + 0.1 * dice.normal() > 0.7 { "good" } else { "poor" }
            )
        }),
    );
    sandbox.ok("train t.csv --target y --inputs a,b --hidden 0 --out run");
    let within = sandbox.ok("optimise run --maximise y");
    assert!((0.95..1.2).contains(&numbers(&within, "y")[0]), "{within}");
    let beyond = sandbox.run("optimise run --maximise y --beyond --top 1");
    assert!(beyond.err.contains("Beyond the data") && numbers(&beyond.out, "y")[0] > 1.8);
    let forced = sandbox.run("optimise run --maximise y --beyond --fix b=0 --bound a=0.9..1");
    assert!(forced.err.contains("Beyond the data") && numbers(&forced.out, "unfamiliar")[0] == 1.0);

    sandbox.ok("train t.csv --target side --inputs a,b --hidden 2 --out classes");
    assert!(numbers(&sandbox.ok("optimise classes --maximise good"), "p(good)")[0] > 0.9);
    sandbox.ok("train t.csv --target y --inputs a --lags 2 --epochs 1 --out series");
    assert!(sandbox.refused("optimise series --maximise y").contains("nntop forecast"));
}

#[test]
fn the_round_levels_of_a_designed_experiment_take_fractions() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        table("ph,hours,y", 27, |row| {
            let [ph, hours] = [row % 3 + 6, row / 3 % 3 + 1].map(|level| level as f64);
            format!(
                "{ph},{hours},{:.3}",
                9.0 - (ph - 7.4).powi(2) - (hours - 1.7).powi(2) + 0.001 * (row / 9) as f64
            )
        }),
    );
    sandbox.ok("auto t.csv --task regression --split none --recipes quadratic --out run");
    assert_first(&sandbox.ok("optimise run --maximise y"), &[("ph", 7.4), ("hours", 1.7)]);
    assert_eq!(column(&sandbox.ok("optimise run --maximise y --whole ph"), "ph")[0], "7");
}

#[test]
fn suggestions_close_in_on_a_minimum() {
    let sandbox = Sandbox::new();
    let bowl = |a: f64, b: f64| (a - 0.3).powi(2) + (2.0 * (b - 0.6)).sin().powi(2);
    let line = |a, b| format!("{a},{b},{}", bowl(a, b));
    let mut dice = Dice::new(1);
    let mut tried = table("a,b,y", 10, |_| line(dice.uniform(), dice.uniform()));
    for round in 0..4 {
        sandbox.write("t.csv", &tried);
        sandbox.ok(&format!("train t.csv --target y --split none --epochs 20 --out run{round}"));
        let flags = "--minimise y --suggest 3 --bound a=0..1 --bound b=0..1";
        let next = sandbox.ok(&format!("optimise run{round} {flags}"));
        for (a, b) in numbers(&next, "a").into_iter().zip(numbers(&next, "b")) {
            tried += &(line(a, b) + "\n");
        }
    }
    assert!(numbers(&tried, "y").iter().any(|&y| y < 1e-4), "{tried}");
}
