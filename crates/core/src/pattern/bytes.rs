//! Sets of bytes.

#[derive(Clone, Copy, Default)]
pub(super) struct ByteSet([u32; 8]);

pub(super) fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

pub(super) fn is_space(byte: &u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ')
}

impl ByteSet {
    pub(super) fn matching(test: fn(&u8) -> bool) -> Self {
        Self::of((0..=u8::MAX).filter(test))
    }

    pub(super) fn range(first: u8, last: u8) -> Self {
        Self::of(first..=last)
    }

    fn of(bytes: impl Iterator<Item = u8>) -> Self {
        let mut set = Self::default();
        for byte in bytes {
            set.0[usize::from(byte / 32)] |= 1 << (byte % 32);
        }
        set
    }

    /// The class that `[:name:]` stands for.
    pub(super) fn posix(name: &[u8]) -> Option<Self> {
        Some(Self::matching(match name {
            b"alnum" => u8::is_ascii_alphanumeric,
            b"alpha" => u8::is_ascii_alphabetic,
            b"ascii" => u8::is_ascii,
            b"blank" => |byte| matches!(byte, b' ' | b'\t'),
            b"cntrl" => u8::is_ascii_control,
            b"digit" => u8::is_ascii_digit,
            b"graph" => u8::is_ascii_graphic,
            b"lower" => u8::is_ascii_lowercase,
            b"print" => |byte| matches!(byte, b' '..=b'~'),
            b"punct" => u8::is_ascii_punctuation,
            b"space" => is_space,
            b"upper" => u8::is_ascii_uppercase,
            b"word" => is_word,
            b"xdigit" => u8::is_ascii_hexdigit,
            _ => return None,
        }))
    }

    pub(super) fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 32)] & (1 << (byte % 32)) != 0
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self(core::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    pub(super) fn negated_if(self, negate: bool) -> Self {
        Self(self.0.map(|bits| if negate { !bits } else { bits }))
    }

    pub(super) fn in_both_cases(self) -> Self {
        // Upper case is in word 2 and lower case in word 3, each at bits 1 to 26.
        let letters = (self.0[2] | self.0[3]) & 0x07ff_fffe;
        self.union(Self([0, 0, letters, letters, 0, 0, 0, 0]))
    }
}
