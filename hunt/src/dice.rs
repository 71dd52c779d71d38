//! Seeded choices.

/// Integers at which arithmetic, shifts and comparisons change behaviour.
const BOUNDARIES: [u32; 14] = [
    0,
    1,
    31,
    32,
    255,
    256,
    0xffff,
    0x10000,
    0x7fff_fffe,
    0x7fff_ffff,
    0x8000_0000,
    0x8000_0001,
    0xffff_fffe,
    0xffff_ffff,
];

/// SplitMix64: a seed gives the same program on every platform.
pub struct Dice(pub u64);

impl Dice {
    /// Any 32 bits.
    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
    }

    /// A number from zero up to `end`, which is excluded.
    pub fn below(&mut self, end: u32) -> u32 {
        self.word() % end
    }

    /// True in so many of a hundred throws.
    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    /// One of the choices, of which there must be some.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// One of the choices, if there is any.
    pub fn any<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    /// One of the choices, if there is any, with the later ones more likely.
    pub fn recent<T: Copy>(&mut self, choices: impl Iterator<Item = T>) -> Option<T> {
        let choices: Vec<_> = choices.collect();
        let count = choices.len() as u32;
        (count > 0).then(|| choices[self.below(count).max(self.below(count)) as usize])
    }

    /// One of the choices, each as likely as its weight.
    pub fn weighted<T: Copy>(&mut self, choices: &[(u32, T)]) -> T {
        let mut left = self.below(choices.iter().map(|choice| choice.0).sum());
        for &(weight, choice) in choices {
            if left < weight {
                return choice;
            }
            left -= weight;
        }
        unreachable!("the number is below the sum of the weights")
    }

    /// A small, negative, boundary or arbitrary integer.
    pub fn integer(&mut self) -> u32 {
        match self.below(10) {
            0..=3 => self.below(9),
            4 => self.below(9).wrapping_neg(),
            5 => 1 << self.below(32),
            6 | 7 => self.pick(&BOUNDARIES),
            _ => self.word(),
        }
    }
}
