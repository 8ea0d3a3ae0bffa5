//! Programs that format, partition or wipe disks, and that manage volumes and snapshots.

use super::outcomes::*;
use crate::eval::Follow;
use crate::table::prelude::*;
use crate::table::{Outcome, is_one_of};

const WIPES: Outcome = With(wipe);

pub(super) const PROGRAMS: &[Program] = &[
    program("mke2fs mkfs.ext2 mkfs.ext3 mkfs.ext4")
        .options("-b= -d= -E= -i= -I= -L= -m= -N= -O= -t= -T= -U=")
        .rules(&[on("-n|-V", Reads), on("", WIPES).eg("mkfs.ext4 /dev/sda1")]),
    program(
        "mkfs mkfs.* mkdosfs mkntfs mkexfatfs mkswap newfs newfs_apfs newfs_hfs newfs_msdos \
         newfs_exfat blkdiscard nwipe sg_format sg_sanitize",
    )
    .options("-t= -L= -n= -F= -U= -o= -l= --type= --label=")
    .rules(&[on("$ -V|-h", Reads), on("-N|--dry-run", Reads), on("", WIPES)]),
    program("fdisk cfdisk gdisk cgdisk gparted").rules(&[
        on("-l|-x|-s|-V|-h|--list|--list-details", Reads),
        on("", WIPES).eg("fdisk /dev/sda"),
    ]),
    program("sfdisk").rules(&[
        on("-l|-d|-J|-s|-F|-V|-n|--list|--dump|--json|--list-free|--verify|--no-act", Reads),
        on("", WIPES),
    ]),
    program("sgdisk").options("-b= -n= -d= -t= -c= -i= -l= -R= --backup=").rules(&[
        on("-P|--pretend", Reads),
        also("-b|--backup", saves("-b|--backup")),
        on("-Z|-z|-o|-d|-n|-N|-l|-R|-g|-m", WIPES),
        on("--zap|--zap-all|--clear|--delete|--new|--load-backup|--replicate", WIPES),
        on("-t|-c|-e|-G|--typecode|--change-name", LOCAL),
        on("-p|-v|-i|-b|-L|--print|--verify|--info|--backup", Reads),
    ]),
    program("parted").options("-a= --align=").rules(&[
        on("* !mklabel|mktable|mkpart|mkfs|rm|resize*|set|name|toggle|rescue ... print|p", Reads),
        on("-l|--list", Reads),
        on("", With(|shell, args| wipe_one(shell, args, args.operands.first()))),
    ]),
    program("wipefs").options("-o= -t= -O= --offset= --types= --output=").rules(&[
        on("-a|-o|--all|--offset !-n|--no-act", WIPES).eg("wipefs -af /dev/sdb"),
        on("", Reads),
    ]),
    program("badblocks").rules(&[on("-w", WIPES), on("-n|-o", LOCAL), on("", Reads)]),
    program("hdparm").rules(&[
        on("--security-erase|--security-erase-enhanced|--trim-sector-ranges|--write-sector", WIPES),
        on("--sanitize-block-erase|--sanitize-crypto-scramble|--make-bad-sector", WIPES),
        on("-i|-I|-t|-T|-C|-g", Reads),
    ]),
    program("nvme").rules(&[
        on("format|sanitize|delete-ns|write|write-zeroes", WIPES),
        on("list*|id-*|*-log|get-*|show-*|version", Reads),
    ]),
    program("cryptsetup").options("-d= -c= -s= --type= --key-file=").rules(&[
        on("luksFormat|erase|luksErase|luksHeaderRestore", WIPES),
        on("luksKillSlot|luksRemoveKey|reencrypt", WRECKS),
        on("status|luksDump|isLuks|luksUUID|benchmark", Reads),
        on("", LOCAL),
    ]),
    program("mdadm").rules(&[
        on("-C|--create|--zero-superblock", WIPES),
        on("-S|-f|-r|--stop|--fail|--remove", WRECKS),
        on("-D|-E|-Q|--detail|--examine|--query", Reads),
        on("", LOCAL),
    ]),
    program("lvremove vgremove lvreduce vgreduce")
        .rules(&[on("-t|--test", Reads), on("", WIPES_VOLUME)]),
    program("pvremove pvcreate").rules(&[on("-t|--test", Reads), on("", WIPES)]),
    program("lvresize")
        .options("-L= -l= --size= --extents=")
        .rules(&[on("-L|-l|--size|--extents=-*", WIPES_VOLUME), on("", LOCAL)]),
    program("lvm").in_order().rules(&[on("", Exec(Here))]),
    program("dmsetup")
        .rules(&[on("remove*|wipe_table", WIPES_VOLUME), on("ls|info|status|table", Reads)]),
    reads("lvs vgs pvs lvdisplay vgdisplay pvdisplay lvscan"),
    program("zfs").rules(&[
        on("destroy -n", Reads).eg("zfs destroy -nv tank/a"),
        on("destroy|rollback", WIPES_VOLUME),
        on("receive|recv -F", WIPES_VOLUME),
        on("list|get|diff|holds|send|version", Reads),
        on("", LOCAL),
    ]),
    program("zpool").rules(&[
        on("create -n", Reads),
        on("destroy|labelclear|create", WIPES),
        on("remove|detach", WIPES_VOLUME),
        on("list|status|get|iostat|history|version", Reads),
        on("", LOCAL),
    ]),
    program("btrfs").rules(&[
        on("su*|dev* del*|remove", WIPES_VOLUME).eg("btrfs subvolume delete /data"),
        on("check --repair|--init-extent-tree", WIPES_VOLUME),
        on("* list|show|df|du|usage|status|get|get-default", Reads),
        on("", LOCAL),
    ]),
    program("diskutil").rules(&[
        on(
            "... erase*|zero*|random*|secure*|partition*|reformat|split*|merge* *",
            Destroy(Loss::Disk),
        ),
        on("apfs|ap|APFS|cs|coreStorage|appleRAID delete*|erase*", Destroy(Loss::Disk)),
        on("list*|info*|activity|verify*", Reads),
        on("apfs|ap|cs list*", Reads),
        on("", LOCAL),
    ]),
    program("asr").rules(&[on("restore", Destroy(Loss::Disk))]),
    program("tmutil").rules(&[
        on("delete*|thinlocalsnapshots|disable|removedestination", WRECKS),
        on("list*|status|latestbackup|destinationinfo|isexcluded|compare|version", Reads),
        on("", LOCAL),
    ]),
    program("snapper timeshift").rules(&[
        on("delete|remove|rm|rollback|undochange", WIPES_VOLUME),
        on("--delete|--delete-all|--restore", WIPES_VOLUME),
        on("list*|ls|status|diff", Reads),
    ]),
    program("fsck fsck.* e2fsck xfs_repair resize2fs tune2fs growpart partprobe lvcreate lvextend")
        .rules(&[on("", LOCAL)]),
];

fn wipe(shell: &mut Shell, args: &Args) {
    let device = args.operands.iter().find(|word| word.starts_with("/dev/"));
    let image = || args.operands.iter().rfind(|word| !word.starts_with(char::is_numeric));
    wipe_one(shell, args, device.or_else(image));
}

/// The device may be an image, which is a file like any other if its name says so.
fn wipe_one(shell: &mut Shell, args: &Args, device: Option<&&str>) {
    let image = device.filter(|word| !word.starts_with("/dev/"));
    if let Some(image) = image.filter(|word| is_one_of("*.img|*.raw|*.ext4|*swapfile", word)) {
        return shell.write(image, WriteMode::Overwrite);
    }
    let file = image.map(|word| shell.target(word, Follow::Yes));
    shell.emit(Action::Destroy { loss: Loss::Disk, what: args.title(shell, 2), file });
}
