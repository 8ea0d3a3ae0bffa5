//! Scratch projects for black-box tests of the built hooks.
