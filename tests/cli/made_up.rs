//! Seeded tables whose right answers are known.

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Dice {
    seed: u64,
    thrown: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed, thrown: 0 }
    }

    /// Between 0 and 1, and never either.
    pub fn uniform(&mut self) -> f64 {
        self.thrown += 1;
        ((xxh3_64_with_seed(&self.thrown.to_le_bytes(), self.seed) >> 12) as f64 + 0.5)
            / 2f64.powi(52)
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    pub fn normals<const N: usize>(&mut self) -> [f64; N] {
        std::array::from_fn(|_| self.normal())
    }
}

/// A header, and a line for each row's number from 0.
pub fn table(header: &str, rows: usize, line: impl FnMut(usize) -> String) -> String {
    (0..rows).map(line).fold(format!("{header}\n"), |table, line| table + &line + "\n")
}

/// Three inputs, and a target that `target` makes of them and of a fourth draw.
pub fn regression(seed: u64, rows: usize, target: impl Fn([f64; 4]) -> f64) -> String {
    let mut dice = Dice::new(seed);
    table("a,b,c,y", rows, |_| {
        let draws @ [a, b, c, _] = dice.normals();
        format!("{a:.4},{b:.4},{c:.4},{:.5}", target(draws))
    })
}

/// 40 subjects, each with two traits and a score that has nothing to do with them.
pub fn grouped_noise(seed: u64, column: &str, label: impl Fn(usize) -> String) -> String {
    let mut dice = Dice::new(seed);
    let subjects: Vec<[f64; 3]> = (0..40).map(|_| dice.normals()).collect();
    table(&format!("{column},a,b,c,y"), 240, |row| {
        let [a, b, y] = subjects[row / 6];
        let [c, noise] = dice.normals();
        format!("{},{a:.3},{b:.3},{c:.3},{:.3}", label(row / 6), y + 0.02 * noise)
    })
}

/// 40 settings, each met five times but for a little jitter, with an unrelated response.
pub fn clustered_noise(seed: u64) -> String {
    let mut dice = Dice::new(seed);
    let settings: Vec<[f64; 4]> = (0..40).map(|_| dice.normals()).collect();
    table("a,b,c,y", 200, |row| {
        settings[row % 40].map(|value| format!("{:.3}", value + 0.01 * dice.normal())).join(",")
    })
}

/// Four drifts that have nothing to do with one another, and no column of times.
pub fn undated_drifts(seed: u64) -> String {
    let mut dice = Dice::new(seed);
    let mut drifts = [0.0; 4];
    table("a,b,c,y", 400, |_| {
        drifts = drifts.map(|value| 0.99 * value + dice.normal());
        drifts.map(|value| format!("{value:.3}")).join(",")
    })
}

/// 40 settings, each measured five times, with a response that has nothing to do with them.
pub fn copied_noise(seed: u64) -> String {
    let mut dice = Dice::new(seed);
    let settings: Vec<[f64; 3]> = (0..40).map(|_| dice.normals()).collect();
    table("a,b,y", 200, |row| {
        let [a, b, y] = settings[row % 40];
        format!("{a:.3},{b:.3},{:.3}", y + 0.02 * dice.normal())
    })
}

/// Four unrelated columns by day. With a `memory` of 1 they are random walks.
pub fn dated_noise(seed: u64, memory: f64) -> String {
    let mut dice = Dice::new(seed);
    let mut values = [0.0; 4];
    table("date,a,b,c,y", 300, |row| {
        values.iter_mut().for_each(|value| *value = memory * *value + dice.normal());
        let [a, b, c, y] = values;
        format!("2024-{:02}-{:02},{a:.3},{b:.3},{c:.3},{y:.3}", 1 + row / 25, 1 + row % 25)
    })
}
