//! Services, containers, clusters, clouds and frameworks.

use crate::table::prelude::*;

pub(super) const PROGRAMS: &[Program] = &[
    program("systemctl").rules(&[on("stop|disable", Destroy(Loss::Service))]),
    program("service").rules(&[on("* stop", Destroy(Loss::Service))]),
    program("crontab").rules(&[on("-r", Destroy(Loss::CronJobs))]),
    program("userdel").rules(&[on("", Destroy(Loss::System))]),
    program("iptables").rules(&[on("-F", Destroy(Loss::System))]),
    program("docker").rules(&[
        on("volume rm|prune", Destroy(Loss::Volume)),
        on("... down|prune -v|--volumes", Destroy(Loss::Volume)),
        on("rm", Destroy(Loss::AllContainers)).fed_by("docker ps"),
        on("exec *", Exec(Container)),
        on("compose exec *", Exec(Container)),
    ]),
    program("kubectl")
        .rules(&[on("delete namespace", Destroy(Loss::Cluster)), on("exec *", Exec(Container))]),
    program("helm").rules(&[on("uninstall", Destroy(Loss::Cluster))]),
    program("terraform pulumi").single_dash().rules(&[
        on("destroy", Destroy(Loss::Cloud)),
        on("apply -auto-approve", Destroy(Loss::UnattendedApply)),
    ]),
    program("aws gcloud az vultr-cli")
        .rules(&[on("... rm|delete|delete-* !--dryrun", Destroy(Loss::Cloud))]),
    program("gh").rules(&[on("repo delete", Destroy(Loss::Repository))]),
    program("mysql").options("-e=").rules(&[on("-e", Sql(Value("-e"), SqlDialect::MySql))]),
    program("mongosh").options("--eval=").rules(&[on("", Code(Value("--eval"), Language::Mongo))]),
    program("dropdb").rules(&[on("", Destroy(Loss::SqlDrop))]),
    program("redis-cli").rules(&[on("FLUSHALL|FLUSHDB", Destroy(Loss::Data))]),
    program("prisma supabase drizzle-kit").rules(&[
        on("... push --accept-data-loss|--force-reset|--force", Destroy(Loss::Data)),
        on("migrate|db reset", Destroy(Loss::Data)),
    ]),
    program("rails artisan").local().rules(&[
        on("db:drop|migrate:fresh", Destroy(Loss::Data)),
        on("tinker", Code(Value("--execute"), Language::Php)),
    ]),
];
