//! Programs that format, partition or wipe disks.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("mkfs mkfs.*").rules(&[on("", Destroy(Loss::Disk)).eg("mkfs.ext4 /dev/sda1")]),
    program("fdisk cfdisk").rules(&[on("-l|--list", Reads), on("", Destroy(Loss::Disk))]),
];
