//! The use of one column.

/// What a column is to the net.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// `named` inputs were asked for, and are kept where others would be left out.
    Input {
        named: bool,
    },
    Target,
    LeftOut(Reason),
}

/// Why a column is left out. Notes list the reasons in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Ignored,
    NotNamed,
    Split,
    Group,
    Record,
    Clock,
    Empty,
    MostlyEmpty,
    Constant,
    Serial,
    Date,
    Text,
    NotNumeric,
    Sibling,
}

impl Reason {
    /// Whether it needs a note: the user did not ask for it, and no other note tells of it.
    pub(super) fn is_worth_telling(self) -> bool {
        !matches!(self, Self::Ignored | Self::NotNamed | Self::Split | Self::Clock | Self::Group)
    }

    /// Whether such a column might have told something of the target.
    pub(super) fn may_lose_information(self) -> bool {
        matches!(self, Self::MostlyEmpty | Self::Text | Self::NotNumeric | Self::Sibling)
    }

    /// The reason in words, to follow the column's name.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Ignored => "as asked",
            Self::NotNamed => "not among the inputs named",
            Self::Split => "gives the split",
            Self::Group => "rows that share a value are held out together",
            Self::Record => "tells one record from another",
            Self::Clock => "gives the time order",
            Self::Empty => "empty",
            Self::MostlyEmpty => "mostly empty",
            Self::Constant => "the same in every training row",
            Self::Serial => "row numbers or IDs",
            Self::Date => "dates or times",
            Self::Text => "names or free text",
            Self::NotNumeric => "an autoencoder takes only numbers",
            Self::Sibling => "named like the target, so probably another result",
        }
    }
}
