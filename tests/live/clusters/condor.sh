#!/bin/bash
# A real one-node HTCondor pool for tests. Needs root on an amd64 Debian host.
#
#   condor.sh up DIR           install (first time only) and start the pool
#   condor.sh exec DIR CMD...  run CMD as root on the pool's node, for example
#                              exec DIR runuser -u user01 -- condor_submit a.sub
#   condor.sh down DIR         stop it; DIR keeps the software and the history
#
# The node is called node01. It has its own network (loopback only), host name
# and mounts. There DIR is /srv/condor and DIR/tmp is /tmp, so job records do not
# depend on where DIR is. Records: DIR/spool/history*, DIR/spool/epoch_history*,
# DIR/perjob/. Extra settings go in DIR/config.d/. cgroups are not used: usage
# comes from polling the job's processes.
#
# conda-forge's HTCondor has the client tools but no daemons, so Debian's package
# is unpacked into DIR/sw with its own C library. Nothing is installed on the
# host. CONDOR_SUITE picks the release: trixie (23.9, default) or forky (25.x).
set -euo pipefail

SUITE=${CONDOR_SUITE:-trixie}
TOP=/srv/condor
LIBS=usr/lib/x86_64-linux-gnu

die() { echo "condor.sh: $*" >&2; exit 1; }

make_users() {
    local groups=(chem genomics physics) i u g
    for i in $(seq 1 12); do
        u=$(printf 'user%02d' "$i")
        g=${groups[(i - 1) / 4]}
        getent group "$g" >/dev/null || groupadd "$g"
        getent passwd "$u" >/dev/null || useradd -m -g "$g" -s /bin/bash "$u"
    done
    for i in /scratch /localscratch; do
        [ -d "$i" ] || install -d -m 1777 "$i"
    done
}

install_condor() {
    [ ! -e "$DIR/sw/.complete" ] || return 0
    local a=$DIR/apt sw=$DIR/sw mirror f
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk '$1 ~ /\/debian\/$/ && !seen++ { print $1 }')
    [ -n "$mirror" ] || die "apt has no Debian source"
    rm -rf "$a" "$sw"
    mkdir -p "$a/lists/partial" "$a/cache/archives/partial" "$a/none" "$sw"
    : >"$a/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $SUITE main" >"$a/sources.list"
    local apt=(apt-get -qq -y -o "Dir::Etc::sourcelist=$a/sources.list" -o "Dir::Etc::sourceparts=$a/none"
        -o "Dir::State::lists=$a/lists" -o "Dir::State::status=$a/status" -o "Dir::Cache=$a/cache"
        -o "Dir::State::extended_states=$a/extended" -o APT::Sandbox::User=root -o Debug::NoLocking=1)
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends condor patchelf
    for f in "$a"/cache/archives/{condor_,patchelf_,lib}*.deb; do
        case ${f##*/} in libperl* | libpython* | libjs* | *-perl_*) continue ;; esac
        dpkg -x "$f" "$sw"
    done
    for f in "$sw"/usr/bin/{condor,classad}_* "$sw"/usr/sbin/condor_* "$sw"/usr/libexec/condor/*; do
        [[ -f $f && ! -L $f && $(head -c4 "$f" | tr -d '\0') == $'\x7fELF' ]] || continue
        local patchelf=("$sw/$LIBS/ld-linux-x86-64.so.2" --library-path "$sw/$LIBS" "$sw/usr/bin/patchelf")
        "${patchelf[@]}" --print-interpreter "$f" >/dev/null 2>&1 || continue
        "${patchelf[@]}" --force-rpath --set-rpath "$TOP/sw/$LIBS:$TOP/sw/usr/lib:$TOP/sw/usr/lib/condor" "$f"
        "${patchelf[@]}" --set-interpreter "$TOP/sw/$LIBS/ld-linux-x86-64.so.2" "$f"
    done
    # Only HTCondor's own commands go on the PATH.
    find "$sw/usr/bin" "$sw/usr/sbin" -mindepth 1 ! -name 'condor_*' ! -name 'classad_*' -delete
    rm -rf "$a"
    touch "$sw/.complete"
}

write_config() {
    local ids
    ids=$(id -u daemon).$(id -g daemon)
    install -d -m 755 "$DIR/config.d"
    install -d -m 1777 "$DIR/tmp"
    install -d -m 755 -o daemon -g daemon "$DIR"/{log,lock,run,spool,execute,perjob}
    # Tests read it from the start, and the schedd could not add to one that root had made.
    [ -e "$DIR/spool/history" ] || install -m 644 -o daemon -g daemon /dev/null "$DIR/spool/history"
    printf '127.0.0.1 node01.cluster.test node01 localhost\n' >"$DIR/hosts"
    cat >"$DIR/condor_config" <<END
CONDOR_IDS = $ids
RELEASE_DIR = $TOP/sw/usr
LOCAL_DIR = $TOP
END
    cat >>"$DIR/condor_config" <<'END'
LIBEXEC = $(RELEASE_DIR)/libexec/condor
LIB = $(RELEASE_DIR)/lib/condor
ETC = $(LOCAL_DIR)
LOG = $(LOCAL_DIR)/log
LOCK = $(LOCAL_DIR)/lock
RUN = $(LOCAL_DIR)/run
SPOOL = $(LOCAL_DIR)/spool
EXECUTE = $(LOCAL_DIR)/execute
LOCAL_CONFIG_FILE =
LOCAL_CONFIG_DIR = $(LOCAL_DIR)/config.d
SEC_PASSWORD_DIRECTORY = $(LOCAL_DIR)/passwords.d
SEC_TOKEN_SYSTEM_DIRECTORY = $(LOCAL_DIR)/tokens.d
DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD

# Loopback only; peers are identified through the file system.
CONDOR_HOST = 127.0.0.1
NETWORK_INTERFACE = 127.0.0.1
NETWORK_HOSTNAME = node01.cluster.test
BIND_ALL_INTERFACES = false
ENABLE_IPV6 = false
USE_SHARED_PORT = false
UID_DOMAIN = cluster.test
FILESYSTEM_DOMAIN = cluster.test
TRUST_UID_DOMAIN = true
SEC_DEFAULT_AUTHENTICATION = REQUIRED
SEC_DEFAULT_AUTHENTICATION_METHODS = FS
SEC_CLIENT_AUTHENTICATION_METHODS = FS
SEC_READ_AUTHENTICATION_METHODS = FS
COLLECTOR_BOOTSTRAP_SSL_CERTIFICATE = false
ALLOW_READ = *
ALLOW_WRITE = *
ALLOW_DAEMON = condor@* daemon@* root@*
ALLOW_NEGOTIATOR = $(ALLOW_DAEMON)
ALLOW_ADMINISTRATOR = $(ALLOW_DAEMON)

# Leave the host alone: no cgroups, sysctls, keyrings, mail or device probes.
BASE_CGROUP =
CREATE_CGROUP_WITHOUT_ROOT = false
CGROUP_ALL_DAEMONS = false
ENABLE_KERNEL_TUNING = false
DISCARD_SESSION_KEYRING_ON_STARTUP = false
STARTD_ENFORCE_DISK_LIMITS = false
MOUNT_UNDER_SCRATCH =
CONDOR_DEVELOPERS = NONE
CONDOR_DEVELOPERS_COLLECTOR = NONE
MAIL = /bin/true
SENDMAIL = /bin/true
PREEN =
DOCKER =
SINGULARITY =
JAVA =
use feature : GPUs
GPU_DISCOVERY_EXTRA = -extra -simulate:2,4
STARTD_CRON_JOBLIST =
ENABLE_URL_TRANSFERS = false
RUNBENCHMARKS = false

# One partitionable slot that claims far more than the host has.
NUM_CPUS = 32
MEMORY = 131072
NUM_SLOTS = 1
NUM_SLOTS_TYPE_1 = 1
SLOT_TYPE_1 = 100%
SLOT_TYPE_1_PARTITIONABLE = true

# Short intervals, so that jobs of a few seconds get their usage recorded.
UPDATE_INTERVAL = 5
POLLING_INTERVAL = 2
NEGOTIATOR_INTERVAL = 3
NEGOTIATOR_CYCLE_DELAY = 1
NEGOTIATOR_MIN_INTERVAL = 1
SCHEDD_INTERVAL = 3
SCHEDD_MIN_INTERVAL = 1
PERIODIC_EXPR_INTERVAL = 2
STARTER_INITIAL_UPDATE_INTERVAL = 2
STARTER_UPDATE_INTERVAL = 2
SHADOW_QUEUE_UPDATE_INTERVAL = 2
PID_SNAPSHOT_INTERVAL = 1
PROCD_MAX_SNAPSHOT_INTERVAL = 1
DAGMAN_USER_LOG_SCAN_INTERVAL = 1

use POLICY : Hold_If_Memory_Exceeded

# A site's own time limit, as at CERN.
SYSTEM_PERIODIC_REMOVE = JobStatus == 2 && time() - JobCurrentStartDate > MaxRuntime

# For the parallel universe.
DedicatedScheduler = "DedicatedScheduler@$(FULL_HOSTNAME)"
STARTD_ATTRS = $(STARTD_ATTRS) DedicatedScheduler
UNUSED_CLAIM_TIMEOUT = 5

HISTORY = $(SPOOL)/history
MAX_HISTORY_LOG = 400000
MAX_HISTORY_ROTATIONS = 100
JOB_EPOCH_HISTORY = $(SPOOL)/epoch_history
PER_JOB_HISTORY_DIR = $(LOCAL_DIR)/perjob
END
}

# Prints the master's pid if it is still the process that "up" started.
master_pid() {
    local pid started
    [ -s "$DIR/master.pid" ] && read -r pid started <"$DIR/master.pid" || return 1
    [ "$(awk '$3 != "Z" { print $22 }' "/proc/$pid/stat" 2>/dev/null)" = "$started" ] && echo "$pid"
}

NODE_ENV=(env -i "PATH=$TOP/sw/usr/bin:$TOP/sw/usr/sbin:/usr/bin:/usr/sbin:/bin:/sbin"
    "CONDOR_CONFIG=$TOP/condor_config" LANG=C.UTF-8 TZ=UTC)

on_node() {
    local pid
    pid=$(master_pid) || die "the pool is not up"
    nsenter -t "$pid" -n -u -m "${NODE_ENV[@]}" "$@"
}

up() {
    if master_pid >/dev/null; then die "already up"; fi
    chmod 755 "$DIR"
    make_users
    install_condor
    write_config
    # shellcheck disable=SC2016
    setsid unshare -n -u -m --propagation private "${NODE_ENV[@]}" sh -ec '
        echo $$ "$(cut -d" " -f22 /proc/$$/stat)" >"$1/master.pid"
        ip link set lo up
        hostname node01
        cd "$1"
        mount -t tmpfs -o mode=755 tmpfs /srv
        mkdir "$2"
        mount --no-canonicalize --bind . "$2"
        mount --bind "$2/hosts" /etc/hosts
        mount --bind "$2/tmp" /tmp
        cd /
        exec condor_master -f' node "$DIR" "$TOP" </dev/null >"$DIR/master.out" 2>&1 &
    for _ in $(seq 60); do
        sleep 1
        master_pid >/dev/null || die "the master exited: see $DIR/master.out and $DIR/log"
        if [ -n "$(on_node condor_status -af Name 2>/dev/null)" ] && on_node condor_q -allusers >/dev/null 2>&1; then
            on_node condor_version
            return
        fi
    done
    down
    die "the pool did not come up: see $DIR/log"
}

down() {
    local pid
    pid=$(master_pid) || return 0
    # SIGQUIT is a fast shutdown: the master stops its daemons and their jobs.
    kill -QUIT "$pid"
    for _ in $(seq 120); do
        master_pid >/dev/null || { rm -f "$DIR/master.pid"; return 0; }
        sleep 0.5
    done
    die "the master (pid $pid) is still running"
}

[ $# -ge 2 ] || die "usage: up DIR | exec DIR CMD... | down DIR"
[ "$(id -u)" = 0 ] || die "run as root"
verb=$1
DIR=$(realpath -m "$2")
shift 2
case $verb in
up) mkdir -p "$DIR" && up ;;
exec) [ $# -ge 1 ] || die "exec needs a command"; on_node "$@" ;;
down) down ;;
*) die "unknown command: $verb" ;;
esac
