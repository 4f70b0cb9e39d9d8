//! How fast a run has been going lately, which decides nothing in it.

/// Epochs fade from the mean over about this many seconds, so that it follows a change of algorithm.
const MEMORY_SECONDS: f64 = 3.0;
/// Less training than this is too little to judge by.
const LEAST_SECONDS: f64 = 0.2;

/// Fading sums of the epochs and of the time that they took.
#[derive(Clone, Copy, Default)]
pub struct Speed {
    epochs: f64,
    seconds: f64,
}

impl Speed {
    pub fn note_epoch(&mut self, seconds: f64) {
        let kept = MEMORY_SECONDS / (MEMORY_SECONDS + seconds);
        self.epochs = self.epochs * kept + 1.0;
        self.seconds = self.seconds * kept + seconds;
    }

    pub fn seconds_per_epoch(self) -> Option<f64> {
        (self.seconds >= LEAST_SECONDS).then(|| self.seconds / self.epochs)
    }
}
