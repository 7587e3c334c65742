# shellcheck shell=bash
# Slurm dumps of awkward shapes, all in November 2026.

# shape NAME COUNT: prints a dump.
#   plain     200 users with three workloads each       steps     one job with COUNT steps
#   distinct  every job is a workload of its own        wide      jobs on 4,000 scattered nodes
#   array     one array of COUNT tasks, with id 1000    scrontab  COUNT runs of one id
#   bad       rows that are all rejected
shape() {
    awk -v shape="$1" -v count="$2" '
    function clock(s) { return sprintf("%d:%02d:%02d", s / 3600, s % 3600 / 60, s % 60) }
    function letters(n,    word) {
        for (n += 8000; n; n = int(n / 20)) word = word sprintf("%c", 103 + n % 20)
        return word
    }
    function step(id, start, wall, cores, cpu, rss) {
        printf "%s||||COMPLETED|%d|%d|%d|%d||1|%s||%s|%dM|n0|step|\n", id, start, start,
            start + wall, wall, cores, clock(cpu), rss
    }
    function job(id, user, submit, start, wall, nodes, cores, mem, load, hosts, name) {
        printf "%s|u%d|g%d|shared|COMPLETED|%d|%d|%d|%d|%s|%d|%s|%dM|%s||%s|%s|/scratch/u%d\n", id,
            user, user % 40, submit, start, start + wall, wall, clock(limit), nodes, cores, mem,
            clock(wall * cores * load), hosts, name, user
        step(id ".batch", start, wall, cores, wall * cores * load, peak)
    }
    BEGIN {
        srand(1)
        print "JobID|User|Group|Partition|State|Submit|Start|End|ElapsedRaw|Timelimit|NNodes|" \
            "AllocCPUS|ReqMem|TotalCPU|MaxRSS|NodeList|JobName|WorkDir"
        first = 1793491200; span = 29 * 86400; limit = 21600; peak = 900
        if (shape == "steps") job(1000, 1, first, first, span, 1, 64, 256000, 0.5, "n0", "farm")
        for (i = 0; i < count; i++) {
            start = first + int(span * i / count); submit = start - int(rand() * 3000)
            user = int(rand() * 200); load = user % 10 ? 0.9 : 0.1
            wall = 600 + int(rand() * 14000); host = "n" int(rand() * 500)
            if (shape == "plain" || shape == "bad") {
                cores = 4 ^ int(rand() * 3); peak = 2800 * cores * load
                job(1000 + i, user, submit, start, wall, 1, shape == "bad" ? "many" : cores,
                    4000 * cores, load, host, letters(cores))
            } else if (shape == "distinct") {
                limit = 15000 + 60 * (i % 5003)
                job(1000 + i, user, submit, start, wall, 1, 2 + i % 31, 30000 + i, load, host, letters(i))
            } else if (shape == "array") {
                job("1000_" i, 1, first - 500, start, 30 + wall % 200, 1, 1, 4000, 0.9, host, "sweep")
            } else if (shape == "scrontab") {
                job(1000, 1, start - 5, start, 2 + wall % 9, 1, 1, 4000, 0.5, host, "tick")
            } else if (shape == "steps") {
                step("1000." i, start, 12, 1, 10, 100 + i % 50)
            } else if (shape == "wide") {
                hosts = "n[0"
                for (node = 1; node < 4000; node++) hosts = hosts "," (2 * node + int(rand() * 2))
                job(1000 + i, user, submit, start, wall, 4000, 128000, 64000, 0.9, hosts "]", "mpi")
            }
        }
    }'
}
