//! Sizes past which data is refused before it costs time or memory. Some lie well above real use,
//! and the others follow the memory that this process may have.

use std::sync::LazyLock;

use rustix::process::{Resource, getrlimit};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::DataError;
use crate::text::{byte_size, printable, thousands};

/// The most that is accepted of something, with the way out for more.
pub struct Limit {
    pub most: usize,
    unit: &'static str,
    way_out: &'static str,
}

impl Limit {
    const fn new(most: usize, unit: &'static str, way_out: &'static str) -> Self {
        Self { most, unit, way_out }
    }

    /// Refuses a `count` above the limit, and names the `place` where it was met.
    pub fn check(&self, count: usize, place: impl FnOnce() -> String) -> Result<(), DataError> {
        if count <= self.most {
            return Ok(());
        }
        Err(DataError::Limit {
            place: printable(&place()),
            limit: format!("{} {}", thousands(self.most as u64), self.unit),
            way_out: self.way_out.into(),
        })
    }
}

/// As much of something as there is memory for.
pub struct MemoryLimit {
    pub bytes_each: usize,
}

impl MemoryLimit {
    pub fn most(&self) -> usize {
        MEMORY.for_data().max(SURELY_FITS) / self.bytes_each
    }

    /// Refuses a `count` that will not fit, and says what it would need.
    pub fn check(&self, count: usize, place: impl FnOnce() -> String) -> Result<(), DataError> {
        match count.saturating_mul(self.bytes_each) {
            bytes if fits(bytes) => Ok(()),
            bytes => check_memory(bytes, &place()),
        }
    }
}

/// The system is not even asked about so few bytes.
pub const SURELY_FITS: usize = 32_000_000;

/// Addresses that a thread sets aside for its matrix products, of which `ulimit -v` counts every one.
const THREAD_ADDRESSES: usize = 70_000_000;
/// No more threads than this are sure to do such a product.
const BUSY_THREADS: usize = 4;

/// The bytes that this process may have, and how many of them are not for data.
#[derive(Clone, Copy)]
struct Memory {
    limit: usize,
    overhead: usize,
}

impl Memory {
    fn for_data(self) -> usize {
        self.limit.saturating_sub(self.overhead)
    }
}

/// The tightest of the machine's memory, a cgroup's limit and `ulimit -v`.
static MEMORY: LazyLock<Memory> = LazyLock::new(|| {
    let unlimited = Memory { limit: usize::MAX, overhead: 0 };
    let Ok(mut system) = System::new() else { return unlimited };
    system.refresh_memory();
    let id = sysinfo::get_current_pid().ok();
    let its_memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(id.as_slice()), false, its_memory);
    let process = id.and_then(|id| system.process(id));
    let of_cgroup = process.and_then(|process| Some(process.cgroup_limits()?.total_memory));
    let threads = BUSY_THREADS.min(rayon::current_num_threads() + 1);
    let mapped = process.map_or(0, |process| process.virtual_memory() as usize);
    let limits = [
        (Some(system.total_memory()), 0),
        (of_cgroup, 0),
        (getrlimit(Resource::As).current, mapped + threads * THREAD_ADDRESSES),
    ];
    let known = limits.into_iter().filter_map(|(limit, overhead)| {
        Some(Memory { limit: limit.filter(|&bytes| bytes > 0)?.try_into().ok()?, overhead })
    });
    known.min_by_key(|memory| memory.for_data()).unwrap_or(unlimited)
});

fn fits(bytes: usize) -> bool {
    bytes <= SURELY_FITS || bytes <= MEMORY.for_data()
}

/// Refuses work on the data at `place` that needs more `bytes` than this process may have.
pub fn check_memory(bytes: usize, place: &str) -> Result<(), DataError> {
    if fits(bytes) {
        return Ok(());
    }
    let [needed, usable] = [bytes.saturating_add(MEMORY.overhead), MEMORY.limit].map(byte_size);
    let problem = format!("it needs {needed} of memory or more, and this process may use {usable}");
    Err(DataError::content(place, problem, format!("allow it more, or {USE_A_SAMPLE}")))
}

const USE_A_SAMPLE: &str = "use a sample of the rows";
const CHECK_IT_IS_A_TABLE: &str = "check that this is a table, with a line for each row";

pub const FILE: MemoryLimit = MemoryLimit { bytes_each: 1 };
/// A value is held in the table and again as a net's input, and its row has some bookkeeping.
pub const CELLS: MemoryLimit = MemoryLimit { bytes_each: 20 };
/// Lines are counted in 32 bits.
pub const ROWS: Limit = Limit::new(2_000_000_000, "rows", USE_A_SAMPLE);
pub const LINE: Limit = Limit::new(4_000_000, "bytes in a line", CHECK_IT_IS_A_TABLE);
pub const CELL: Limit = Limit::new(100_000, "bytes in a cell", CHECK_IT_IS_A_TABLE);
pub const COLUMNS: Limit =
    Limit::new(20_000, "columns", "if each column is an example, add --transpose");
pub const LABELS: Limit = Limit::new(
    1_000,
    "categories or classes",
    "choose other columns with --target and --inputs, or another --task",
);
pub const MANY_LABELS: Limit = Limit::new(200_000, "labels", "--ignore the column");
pub const FEATURES: Limit =
    Limit::new(50_000, "inputs to the net", "use fewer --inputs or fewer --lags");
pub const PCA_FEATURES: Limit = Limit::new(2_000, "inputs to --pca", "use fewer --inputs");
pub const FORECAST: Limit = Limit::new(1_000_000, "steps", "ask for fewer --steps");
pub const FORMULA_LENGTH: Limit = Limit::new(2_000, "characters", "write it shorter");
pub const FORMULA_NESTING: Limit = Limit::new(100, "levels of nesting", "write it flatter");
pub const FORMULA_POINTS: Limit = Limit::new(2_000_000, "points", "take a larger step");

pub const UNPACKED_CELLS: Limit = Limit::new(
    10_000_000,
    "cells in an xls or ods file, the empty ones between included",
    "delete any cell that lies far from the rest, or save the sheet as xlsx or CSV",
);

pub const UNPACKED_TEXT: Limit = Limit::new(
    250_000_000,
    "bytes of long texts in a workbook",
    "delete the columns of long texts, or save the sheet as CSV",
);

/// The largest size of a number. Sums of squares of such numbers are still finite.
pub const LARGEST: f64 = 1e100;
