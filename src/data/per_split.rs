//! The three uses of rows, and a value for each.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One of the three sets of rows, from the most used in training to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SplitId {
    Train,
    Validation,
    Test,
}

/// A value for each split. By default it is a figure, which a split without rows lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PerSplit<T = Option<f64>> {
    pub train: T,
    pub validation: T,
    pub test: T,
}

impl SplitId {
    pub const ALL: [Self; 3] = [Self::Train, Self::Validation, Self::Test];

    /// As files name it.
    pub fn key(self) -> &'static str {
        PerSplit::new("train", "validation", "test")[self]
    }

    /// As in "the training rows".
    pub fn word(self) -> &'static str {
        PerSplit::new("training", "validation", "test")[self]
    }
}

impl<T> PerSplit<T> {
    pub const fn new(train: T, validation: T, test: T) -> Self {
        Self { train, validation, test }
    }

    pub fn from_fn(value: impl FnMut(SplitId) -> T) -> Self {
        SplitId::ALL.map(value).into()
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> PerSplit<U> {
        [self.train, self.validation, self.test].map(change).into()
    }

    /// In the order of [`SplitId::ALL`].
    pub fn each_ref(&self) -> [&T; 3] {
        [&self.train, &self.validation, &self.test]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (SplitId, &T)> {
        SplitId::ALL.into_iter().zip(self.each_ref())
    }

    /// The split that is least used in training among those that have rows.
    pub fn most_held_out(&self, has_rows: impl Fn(&T) -> bool) -> SplitId {
        self.iter().rfind(|(_, value)| has_rows(value)).map_or(SplitId::Train, |(split, _)| split)
    }
}

impl PerSplit {
    /// Of losses, the one that chooses the best epoch.
    pub fn deciding(self) -> Option<f64> {
        self.validation.or(self.train)
    }
}

impl<T> From<[T; 3]> for PerSplit<T> {
    fn from([train, validation, test]: [T; 3]) -> Self {
        Self { train, validation, test }
    }
}

impl<T> Index<SplitId> for PerSplit<T> {
    type Output = T;

    fn index(&self, split: SplitId) -> &T {
        self.each_ref()[split as usize]
    }
}

impl<T> IndexMut<SplitId> for PerSplit<T> {
    fn index_mut(&mut self, split: SplitId) -> &mut T {
        [&mut self.train, &mut self.validation, &mut self.test][split as usize]
    }
}

/// Every format stores it as a tuple.
impl<T: Serialize> Serialize for PerSplit<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.each_ref().serialize(out)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for PerSplit<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        <[T; 3]>::deserialize(input).map(Self::from)
    }
}
