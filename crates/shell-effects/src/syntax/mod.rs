//! Shell text to our own syntax tree. Only this module sees the third-party parser.

mod tree;

pub(crate) use tree::*;
