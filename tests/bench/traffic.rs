//! The spread of the guards' times over a file of real commands. The commands are data: none is run.

use std::fs;
use std::path::Path;

use gatehouse_tests::payload;
use serde_json::Value;

use crate::measure::{Race, Runner, percentile};
use crate::workloads::{GUARDS, installed};

const ROUNDS: usize = 5;

pub(crate) fn run(file: &Path) {
    let scratch = installed();
    let mut ratios = GUARDS.map(|_| Vec::new());
    for line in fs::read_to_string(file).expect("the commands").lines() {
        let case: Value = serde_json::from_str(line).expect("a JSON line");
        let command = case["command"]
            .as_str()
            .expect("a command")
            .replace("/home/dev", &scratch.home.to_string_lossy());
        let runners =
            [Runner::empty()].into_iter().chain(GUARDS.map(|guard| Runner::hook(guard, &[])));
        let medians =
            Race::new(&scratch, runners).payload(&payload::bash(&command)).medians(ROUNDS, ROUNDS);
        for (ratios, median) in ratios.iter_mut().zip(&medians[1..]) {
            ratios.push(median / medians[0]);
        }
    }
    println!(
        "\n## {} commands\n\n| Program | Median ratio | 90th | 99th | Worst |\n|---|--:|--:|--:|--:|",
        ratios[0].len()
    );
    for (guard, ratios) in GUARDS.into_iter().zip(ratios) {
        let cells =
            [50, 90, 99, 100].map(|percent| format!("{:.2}", percentile(ratios.clone(), percent)));
        println!("| {guard} | {} |", cells.join(" | "));
    }
}
