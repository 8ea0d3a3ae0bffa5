//! Any patch is read without a panic, and its hunks are placed inside the patched text.

#![no_main]

use hook_core::patch::{self, Operation};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (text, patched) = input.split_once("*** End Patch").unwrap_or((input, input));
    patch::unified_lines(text);
    for file in patch::parse(text).unwrap_or_default() {
        if let Operation::Update { hunks, .. } = file.operation {
            for lines in patch::locate(&hunks, patched).unwrap_or_default() {
                assert!(lines.start <= lines.end && lines.end <= patched.lines().count());
            }
        }
    }
});
