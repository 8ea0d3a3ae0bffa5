//! Finds a program by name, in a hash table that the compiler builds.

use super::Program;

/// A power of two, and well above the number of names.
const SLOTS: usize = 8192;
const EMPTY: (u8, u8) = (u8::MAX, 0);

pub(crate) struct Index {
    families: &'static [&'static [Program]],
    /// The position of a family, and of a program in it.
    slots: [(u8, u8); SLOTS],
}

impl Index {
    pub(crate) const fn new(families: &'static [&'static [Program]]) -> Self {
        let (mut slots, mut family) = ([EMPTY; SLOTS], 0);
        while family < families.len() {
            assert!(families[family].len() <= 256, "split this family of programs in two");
            let mut row = 0;
            while row < families[family].len() {
                let mut names = families[family][row].names.as_bytes();
                while !names.is_empty() {
                    let (mut slot, length) = hash(names);
                    while length > 0 && slots[slot].0 != EMPTY.0 {
                        slot = (slot + 1) % SLOTS;
                    }
                    if length > 0 {
                        slots[slot] = (family as u8, row as u8);
                    }
                    names = names.split_at(if length > 0 { length } else { 1 }).1;
                }
                row += 1;
            }
            family += 1;
        }
        Index { families, slots }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&'static Program> {
        let slots = self.slots.iter().cycle().skip(hash(name.as_bytes()).0);
        (slots.take_while(|slot| **slot != EMPTY))
            .map(|&(family, row)| &self.families[usize::from(family)][usize::from(row)])
            .find(|program| program.names.split_ascii_whitespace().any(|own| own == name))
    }
}

/// The slot and the length of the first name in `names`, by FNV-1a.
const fn hash(names: &[u8]) -> (usize, usize) {
    let (mut hash, mut length) = (0x811C_9DC5_u32, 0);
    while length < names.len() && names[length] > b' ' {
        hash = (hash ^ names[length] as u32).wrapping_mul(0x0100_0193);
        length += 1;
    }
    (hash as usize % SLOTS, length)
}
