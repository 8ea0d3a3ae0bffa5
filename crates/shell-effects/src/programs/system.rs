//! Accounts, firewalls, the network, mounts, keys and other settings of the machine.

use super::outcomes::*;
use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("userdel deluser groupdel delgroup chpasswd").rules(&[on("", WRECKS)]),
    program("useradd adduser groupadd addgroup chsh").rules(&[on("", LOCAL)]),
    program("usermod").options("-G= -g= -s= -d= -c= -e= -p= -l= --groups=").rules(&[
        on("-L|-p|-e|--lock|--password|--expiredate", WRECKS),
        on("-G|--groups !-a|--append", WRECKS).eg("usermod -G docker dev"),
        on("", LOCAL),
    ]),
    program("passwd gpasswd").rules(&[
        on("-d|-l|--delete|--lock", WRECKS),
        on("-S|--status", Reads),
        on("", LOCAL),
    ]),
    program("dscl sysadminctl").single_dash().rules(&[
        on("-delete|-deleteUser", WRECKS),
        on("* delete", WRECKS),
        on("-read|-list|-search", Reads),
    ]),
    program("iptables ip6tables iptables-legacy iptables-nft ebtables")
        .options("-t= -A= -I= -D= -j= -p= -s= -d= -m= -i= -o=")
        .rules(&[
            on("-F|-X|--flush|--delete-chain", WRECKS),
            on("* DROP -P|--policy", WRECKS).eg("iptables -P INPUT DROP"),
            on("-L|-S|-C|-V|--list|--list-rules|--check !-Z", Reads),
            on("", LOCAL),
        ]),
    program("nft").rules(&[
        on("flush*", WRECKS),
        on("delete|destroy table|chain", WRECKS),
        on("list*|describe|monitor", Reads),
        on("", LOCAL),
    ]),
    program("ufw").rules(&[
        on("--dry-run", Reads),
        on("disable|reset", WRECKS),
        on("deny|reject 22|22/tcp|ssh|OpenSSH", WRECKS),
        on("status|show|version", Reads),
        on("app list|info", Reads),
        on("", LOCAL),
    ]),
    program("firewall-cmd").rules(&[
        on("--panic-on|--reset-to-defaults|--delete-zone", WRECKS),
        on("--state|--list-all|--list-ports|--list-services|--get-zones|--get-active-zones", Reads),
        on("", LOCAL),
    ]),
    program("pfctl").options("-s= -F= -f= -a=").rules(&[
        on("-d|-F", WRECKS),
        on("-s !-f|-e", Reads),
        on("", LOCAL),
    ]),
    program("setenforce").rules(&[on("0|Permissive|permissive", WRECKS), on("", LOCAL)]),
    program("csrutil").rules(&[on("disable", WRECKS), on("status", Reads)]),
    program("spctl").rules(&[on("--master-disable|--global-disable", WRECKS)]),
    program("ip").single_dash().options("-n= -f= -netns= -family=").rules(&[
        on("netns exec *", Exec(Here)),
        on("l|link set ... down", WRECKS).eg("ip link set eth0 down"),
        on("a|addr*|r|ro*|rule flush", WRECKS),
        on("l|link del|delete ... veth*|dummy*|tap*|tun*", LOCAL),
        on("l|link|a|addr*|r|ro* del|delete", WRECKS),
        on("* show|sh|s|list|ls|get", Reads),
        on("* $", Reads),
        on("", LOCAL),
    ]),
    program("ifconfig").rules(&[on("* down|destroy", WRECKS), on("* *", LOCAL), on("", Reads)]),
    program("ifdown").rules(&[on("", WRECKS)]),
    program("route").rules(&[
        on("flush|del|delete", WRECKS),
        on("add|change", LOCAL),
        on("", Reads),
    ]),
    program("nmcli").options("-f= -g=").rules(&[
        on("... off|delete|down|disconnect", WRECKS),
        on("... on|up|add|modify|connect|reload|edit|import|set", LOCAL),
        on("... show|status|list", Reads),
        on("* $", Reads),
    ]),
    program("mount").options("-t= -o=").rules(&[
        on("/ -o=*ro*", WRECKS),
        on("$ !-a|--all", Reads),
        on("", LOCAL),
    ]),
    program("umount").options("-t=").rules(&[
        on("-a|--all", WRECKS),
        on("/|/home|/boot*|/usr|/var", WRECKS),
        on("", LOCAL),
    ]),
    program("swapoff rmmod").rules(&[on("", WRECKS)]),
    program("sysctl").rules(&[
        on("-w|-p|--write|--load|--system", LOCAL),
        on("... *=*", LOCAL),
        on("", Reads),
    ]),
    program("hostnamectl timedatectl localectl resolvectl").rules(&[
        on("$", Reads),
        on("status|show|list-*|query", Reads),
        on("", LOCAL),
    ]),
    program("efibootmgr").rules(&[on("-B|--delete-bootnum", WRECKS), on("$ -v", Reads)]),
    program("defaults").single_dash().rules(&[
        on("delete * $ !-g", WRECKS).eg("defaults delete com.apple.dock"),
        on("read*|domains|find|help", Reads),
        on("", LOCAL),
    ]),
    program("security").rules(&[
        on("delete-*", WRECKS),
        on("*-keychain*|*-keychains -s", LOCAL),
        on("find-*|list-*|show-*|dump-*|verify-cert", Reads),
        on("", LOCAL),
    ]),
    program("gpg gpg2").options("-o= -r= -u= --output= --homedir= --recipient=").rules(&[
        on("--delete-secret-key|--delete-secret-keys|--delete-secret-and-public-key", WRECKS),
        on("--delete-secret-and-public-keys", WRECKS),
        on("-o|--output", saves("-o|--output")),
        on("-k|-K|-d|--list-keys|--list-secret-keys|--fingerprint|--verify|--decrypt", Reads),
        on("--export|--show-keys|--list-packets|--list-sigs|--card-status", Reads),
    ]),
    program("ssh-add").rules(&[on("-l|-L", Reads), on("", LOCAL)]),
    program("pass gopass").rules(&[on("rm|remove|delete", WRECKS), on("ls|list|find", Reads)]),
    program("secret-tool").rules(&[on("clear", WRECKS), on("lookup|search", Reads)]),
    program("ykman").rules(&[on("* reset", WRECKS), on("list|info", Reads)]),
];
