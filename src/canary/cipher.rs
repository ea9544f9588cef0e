//! The ciphers that need no key. They are applied to the canary, which is cheaper than undoing
//! each of them on every text.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cipher {
    /// Tools disagree on whether digits move with the letters, and how far.
    Shift {
        letters: u8,
        digits: u8,
    },
    Atbash {
        digits: bool,
    },
    Rot47,
    /// Adds to the code of every character.
    Codes(i8),
}

impl Cipher {
    pub const ROT13: Self = Self::Shift { letters: 13, digits: 0 };

    /// Those that keep letters letters and digits digits.
    pub fn all() -> impl Iterator<Item = Self> {
        let caesar = (1..26).flat_map(|letters| {
            // A shift back by 26 - n moves the letters as n does, but not the digits.
            [0, letters % 10, (letters + 4) % 10].map(|digits| Self::Shift { letters, digits })
        });
        let rot5 = [0, 13].map(|letters| Self::Shift { letters, digits: 5 });
        let atbash = [false, true].map(|digits| Self::Atbash { digits });
        rot5.into_iter().chain(caesar).chain(atbash)
    }

    /// Those that turn some letters and digits into signs.
    pub fn over_signs() -> impl Iterator<Item = Self> {
        [Self::Rot47].into_iter().chain([1, 2, 3, 4, 5, -1, -2, -3].map(Self::Codes))
    }

    pub fn inverse(self) -> Self {
        match self {
            Self::Shift { letters, digits } => {
                Self::Shift { letters: (26 - letters) % 26, digits: (10 - digits) % 10 }
            }
            Self::Codes(step) => Self::Codes(-step),
            Self::Atbash { .. } | Self::Rot47 => self,
        }
    }

    #[inline]
    pub fn apply(self, c: char) -> char {
        if let Self::Codes(step) = self {
            return char::from_u32((c as u32).wrapping_add_signed(step.into())).unwrap_or(c);
        }
        let (first, size) = match c {
            '!'..='~' if self == Self::Rot47 => (b'!', 94),
            'a'..='z' => (b'a', 26),
            'A'..='Z' => (b'A', 26),
            '0'..='9' => (b'0', 10),
            _ => return c,
        };
        let place = c as u8 - first;
        let moved = match self {
            Self::Shift { digits, .. } if c.is_ascii_digit() => place + digits,
            Self::Shift { letters, .. } => place + letters,
            Self::Atbash { digits: false } if c.is_ascii_digit() => place,
            Self::Atbash { .. } => size - 1 - place,
            Self::Rot47 | Self::Codes(_) => place + 47,
        };
        char::from(first + moved % size)
    }
}

impl fmt::Display for Cipher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ROT13 => write!(f, "ROT13"),
            Self::Shift { letters: 0, digits } => write!(f, "digits shifted by {digits}"),
            Self::Shift { letters, digits: 0 } => write!(f, "letters shifted by {letters}"),
            Self::Shift { letters, digits } => {
                write!(f, "letters shifted by {letters} and digits by {digits}")
            }
            Self::Atbash { .. } => write!(f, "Atbash"),
            Self::Codes(step) => write!(f, "character codes shifted by {step}"),
            Self::Rot47 => write!(f, "ROT47"),
        }
    }
}
