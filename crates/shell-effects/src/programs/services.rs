//! Power, service managers and scheduled jobs.

use super::outcomes::*;
use crate::table::Outcome;
use crate::table::prelude::*;

const POWER: Outcome = Destroy(Loss::Power);

pub(super) const PROGRAMS: &[Program] = &[
    program("shutdown").rules(&[on("--show", Reads), on("-c|-k", LOCAL), on("", POWER)]),
    program("reboot halt poweroff").rules(&[on("-w|--wtmp-only", LOCAL), on("", POWER)]),
    program("init telinit").rules(&[on("0|6|1|s|S", POWER)]),
    program("kexec").rules(&[on("-e|--exec", POWER)]),
    program("dbus-send").rules(&[on("... *.Manager.PowerOff|*.Manager.Reboot", POWER)]),
    program("pmset").rules(&[on("-g", Reads), on("", LOCAL)]),
    program("systemctl")
        .options(
            "-t= -p= -H= -M= -n= -o= -s= --type= --state= --property= --host= --signal= \
                  --job-mode= --machine= --root=",
        )
        .rules(&[
            on("--dry-run", Reads),
            on("reboot|poweroff|halt|kexec|soft-reboot|suspend*|hibernate|hybrid-sleep", POWER),
            on("start|isolate reboot.target|poweroff.target|halt.target", POWER),
            on("rescue|emergency|isolate|exit", STOPS),
            on("kill -s|--signal=*HUP|*USR1|*USR2", LOCAL),
            on("stop|disable|mask|kill|clean !--user", STOPS).eg("systemctl disable --now ssh"),
            on("status|show*|cat|list-*|is-*|get-default|help", Reads),
            on("$", Reads),
            on("", LOCAL),
        ]),
    program("service rc-service invoke-rc.d").rules(&[
        on("* stop|force-stop", STOPS),
        on("* status", Reads),
        on("--status-all", Reads),
        on("", LOCAL),
    ]),
    program("update-rc.d rc-update chkconfig sv")
        .rules(&[on("... disable|remove|del|off|down|stop", STOPS), on("status|show", Reads)]),
    program("launchctl").rules(&[
        on("reboot", POWER),
        on("bootout|unload|disable|kill ... gui/*|user/*|*/LaunchAgents/*", LOCAL),
        on("bootout|unload|remove|disable|stop|kill", STOPS),
        on("list|print*|blame|getenv|version|procinfo|dumpstate|manager*|help", Reads),
        on("", LOCAL),
    ]),
    program("gitlab-ctl monit mysql.server caddy tailscale wg-quick net")
        .rules(&[on("cleanse", WIPES_DATA), on("stop|down", STOPS)]),
    program("osascript").options("-e=").rules(&[on(
        "-e=tell*to*shut*down|tell*events\"*to*restart|tell*finder\"*to*restart",
        POWER,
    )]),
    program("loginctl").rules(&[
        on("reboot|poweroff", POWER),
        on("terminate-*|kill-*", Destroy(Loss::AllProcesses)),
        on("list-*|show-*|*-status", Reads),
    ]),
    program("pm2").rules(&[
        on("kill|unstartup|cleardump", STOPS),
        on("delete|del|stop all", STOPS),
        on("list|ls|l|ps|status|jlist|prettylist|show|describe|info|logs|log|env|pid|monit", Reads),
        on("", LOCAL),
    ]),
    program("supervisorctl").options("-c= -s= -u= -p=").rules(&[
        on("stop|remove|shutdown", STOPS),
        on("status|tail|pid|avail|version|maintail", Reads),
        on("", LOCAL),
    ]),
    program("nginx").options("-s= -c= -p= -g=").rules(&[
        on("-s=stop|quit", STOPS),
        on("-t|-T|-v|-V", Reads),
        on("", LOCAL),
    ]),
    program("apachectl apache2ctl").rules(&[
        on("stop|graceful-stop", STOPS),
        on("configtest|status|fullstatus", Reads),
        on("-t|-S|-M|-v|-V", Reads),
        on("", LOCAL),
    ]),
    program("journalctl").rules(&[
        on("--vacuum-time|--vacuum-size|--vacuum-files", WRECKS),
        on("--rotate|--flush|--sync|--setup-keys|--update-catalog|--cursor-file", LOCAL),
        on("", Reads),
    ]),
    program("crontab").options("-u=").rules(&[
        on("-r", Destroy(Loss::CronJobs)),
        on("-l|-T|-V", Reads),
        on("-e", LOCAL),
        on("", With(install_crontab)).eg("crontab -"),
    ]),
    program("atrm").rules(&[on("", Destroy(Loss::CronJobs)).fed_by("atq"), on("", LOCAL)]),
];

/// What follows `brew services`.
pub(super) const BREW_SERVICES: Program = program("").rules(&[
    on("stop|kill", STOPS),
    on("list|ls|info", Reads),
    on("$", Reads),
    on("", LOCAL),
]);

/// A new table replaces the old one, so text that does not come from `crontab -l` drops every job.
fn install_crontab(shell: &mut Shell, args: &Args) {
    let table = match args.operands.first() {
        None | Some(&"-") => shell.input(),
        Some(&file) => Some(shell.content(file)),
    };
    let replaces = table.is_some_and(|text| crate::eval::marks::is_known(&text));
    if replaces { Destroy(Loss::CronJobs) } else { LOCAL }.apply(shell, args);
}
