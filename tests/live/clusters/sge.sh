#!/bin/bash
# A one-node Grid Engine test cluster (Debian's Son of Grid Engine 8.1.9). Run as root.
#
#   sge.sh up DIR           create the cluster in DIR if it is new, then start it
#   sge.sh exec DIR CMD...  run CMD inside the cluster; as root, or as $SGE_USER from that user's home
#   sge.sh down DIR         delete every job and stop the daemons; DIR is kept
#
# The node is called node01 and has its own network (loopback only), host name, mounts and pids.
# Its own pids matter: sge_execd charges and kills every process it can see that carries a job's
# supplementary group id, including those of a second test cluster on the same machine.
#   DIR/cell/common/{accounting,reporting}   the job records
#   DIR/spool/execd/node01/messages          why a job was killed
#   DIR/home/userNN, DIR/scratch, DIR/localscratch   seen as /home/userNN, /scratch, /localscratch
# Queues all.q and test.q (32 slots each; all.q fills first; test.q has h_rt 1 hour), PEs shared (one node),
# mpi (tight, one record per task) and mpisum (tight, one summed record), consumable gpu (4 per node).
# Users user01-04 (chem), user05-08 (genomics), user09-12 (physics); one project per group.
#
#   SGE_USER=user01 sge.sh exec DIR qsub -b y -l h_data=1G,h_rt=60 sleep 5
set -euo pipefail

export SGE_ROOT=/var/lib/gridengine SGE_CELL=default
LIB=/usr/lib/gridengine
SHARE=/usr/share/gridengine
SPOOL=/var/spool/gridengine
CELL=$SGE_ROOT/$SGE_CELL
SAFE_PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
LABS=(chem genomics physics)
SELF=$(readlink -f "$0")

die() { echo "sge.sh: $*" >&2; exit 1; }
users() { seq -f 'user%02g' 1 12; }

# retry SECONDS CMD...: true as soon as CMD succeeds.
retry() {
    local end=$((SECONDS + $1)); shift
    until "$@" >/dev/null 2>&1; do
        [ "$SECONDS" -lt "$end" ] || return 1
        sleep 0.3
    done
}

install_packages() {
    local p missing=()
    for p in gridengine-master gridengine-exec gridengine-client iproute2 netbase procps; do
        dpkg-query -W -f '${Status}' "$p" 2>/dev/null | grep -q 'ok installed' || missing+=("$p")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    # The packages must not configure or start a cluster of their own on the host.
    echo 'gridengine-common shared/gridengineconfig boolean false' | debconf-set-selections
    if [ ! -e /usr/sbin/policy-rc.d ]; then
        printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
        chmod +x /usr/sbin/policy-rc.d
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
    fi
    apt-get -o DPkg::Lock::Timeout=300 update -qq
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq \
        --no-install-recommends "${missing[@]}"
}

create_users() {
    local u g i=0
    for u in $(users); do
        g=${LABS[i / 4]}; i=$((i + 1))
        getent group "$g" >/dev/null || groupadd "$g"
        id "$u" >/dev/null 2>&1 || useradd -m -g "$g" -s /bin/bash "$u"
        [ -d "/home/$u" ] || install -d -o "$u" -g "$g" "/home/$u"
        install -d -o "$u" -g "$(id -gn "$u")" "$DIR/home/$u"
    done
}

# The holder is the node's pid 1 and keeps the namespaces alive. Its start time is stored
# beside its pid so that a reused pid is never mistaken for it.
started() { awk '$3 != "Z" {print $22}' "/proc/$1/stat" 2>/dev/null; }
holder() {
    local pid since
    [ -s "$DIR/holder.pid" ] && read -r pid since <"$DIR/holder.pid" &&
        [ "$(started "$pid")" = "$since" ] && echo "$pid"
}
inside() { nsenter -t "$(holder)" -n -u -m -p "$@"; }
gone() { [ -z "$(started "$1")" ]; }

# stop PIDFILE: end the daemon it names. The pid is the node's own, so the signal is sent from inside.
stop() {
    local pid
    pid=$(cat "$1" 2>/dev/null) || return 0
    inside sh -c "kill $pid" 2>/dev/null || return 0
    retry 20 inside test ! -e "/proc/$pid" || true
}

create_cell() {
    mkdir -p $CELL/common $SPOOL/qmaster/job_scripts $SPOOL/execd
    echo node01 >$CELL/common/act_qmaster
    sed -e 's|^spooling_method.*|spooling_method classic|' -e 's|^spooling_lib.*|spooling_lib libspoolc|' \
        -e "s|^spooling_params.*|spooling_params $CELL/common;$SPOOL/qmaster|" \
        -e 's|^admin_user.*|admin_user none|' -e 's|^ignore_fqdn.*|ignore_fqdn true|' -e '/^Version/d' \
        $SHARE/default-bootstrap >$CELL/common/bootstrap
    sed -e 's|^mailer.*|mailer /bin/true|' -e 's|^administrator_mail.*|administrator_mail none|' \
        -e 's|^loglevel.*|loglevel log_info|' -e 's|^load_report_time.*|load_report_time 00:00:05|' \
        -e 's|^reporting_params.*|reporting_params accounting=true reporting=true flush_time=00:00:01 joblog=true sharelog=00:00:00|' \
        $SHARE/default-configuration >$SPOOL/global.conf
    $LIB/spoolinit classic libspoolc "$CELL/common;$SPOOL/qmaster" init
    $LIB/spooldefaults configuration $SPOOL/global.conf
    $LIB/spooldefaults complexes $SHARE/util/resources/centry
    $LIB/spooldefaults usersets $SHARE/util/resources/usersets
    $LIB/spooldefaults managers root
}

configure() {
    local f=$SPOOL/object.conf spec name rule tight summary g
    qconf -as node01
    { qconf -sc; echo 'gpu gpu INT <= YES YES 0 0'; } >$f
    qconf -Mc $f
    printf '%s\n' 'hostname node01' 'load_scaling NONE' 'complex_values gpu=4' 'user_lists NONE' \
        'xuser_lists NONE' 'projects NONE' 'xprojects NONE' 'usage_scaling NONE' 'report_variables NONE' >$f
    qconf -Ae $f
    qconf -ssconf | sed -e 's|^schedule_interval.*|schedule_interval 0:0:2|' \
        -e 's|^flush_submit_sec.*|flush_submit_sec 1|' -e 's|^flush_finish_sec.*|flush_finish_sec 1|' \
        -e 's|^job_load_adjustments.*|job_load_adjustments NONE|' \
        -e 's|^queue_sort_method.*|queue_sort_method seqno|' >$f
    qconf -Msconf $f
    for g in "${LABS[@]}"; do
        printf '%s\n' "name $g" 'oticket 0' 'fshare 0' 'acl NONE' 'xacl NONE' >$f
        qconf -Aprj $f
    done
    # shellcheck disable=SC2016 # these are Grid Engine's variables
    for spec in 'shared $pe_slots FALSE FALSE' 'mpi $fill_up TRUE FALSE' 'mpisum $fill_up TRUE TRUE'; do
        read -r name rule tight summary <<<"$spec"
        printf '%s\n' "pe_name $name" 'slots 999' 'user_lists NONE' 'xuser_lists NONE' 'start_proc_args NONE' \
            'stop_proc_args NONE' "allocation_rule $rule" "control_slaves $tight" 'job_is_first_task FALSE' \
            'urgency_slots min' "accounting_summary $summary" 'qsort_args NONE' >$f
        qconf -Ap $f
    done
    for spec in 'all.q 0 INFINITY' 'test.q 10 1:00:00'; do
        # shellcheck disable=SC2086
        set -- $spec
        qconf -sq | sed -e "s|^qname.*|qname $1|" -e 's|^hostlist.*|hostlist node01|' -e "s|^seq_no.*|seq_no $2|" \
            -e 's|^load_thresholds.*|load_thresholds NONE|' -e 's|^pe_list.*|pe_list shared mpi mpisum|' \
            -e 's|^slots.*|slots 32|' -e 's|^shell  *.*|shell /bin/bash|' -e 's|^tmpdir.*|tmpdir /localscratch|' \
            -e "s|^h_rt.*|h_rt $3|" >$f
        qconf -Aq $f
    done
}

queues_ready() { [ "$(qselect | wc -l)" = 2 ] && ! qselect -qs u; }
no_jobs() { [ -z "$(inside qstat -u '*')" ]; }

# Runs inside the new namespaces.
boot() {
    local u
    ip link set lo up
    hostname node01
    mount --bind "$DIR/hosts" /etc/hosts
    mount --bind "$DIR/cell" $CELL
    mount --bind "$DIR/spool" $SPOOL
    for u in $(users); do mount --bind "$DIR/home/$u" "/home/$u"; done
    mount --bind "$DIR/localscratch" /localscratch
    mount --bind "$DIR/scratch" /scratch
    [ -e $SPOOL/configured ] || create_cell
    sge_qmaster
    retry 30 qconf -sh || die "sge_qmaster did not start"
    [ -e $SPOOL/configured ] || { configure; touch $SPOOL/configured; }
    sge_execd
    retry 60 queues_ready || die "sge_execd did not start"
}

up() {
    if holder >/dev/null; then echo "already up"; return; fi
    install_packages
    mkdir -p "$DIR"/{cell,spool} $CELL $SPOOL
    install -d -m 1777 "$DIR/scratch" "$DIR/localscratch"
    mkdir -p /scratch /localscratch
    create_users
    # Grid Engine insists that the address a client comes from resolves back to the node's name.
    echo '127.0.0.1 node01 localhost' >"$DIR/hosts"
    (cd / && exec setsid unshare -n -u -m -p -f --mount-proc --propagation private \
        bash -c 'while :; do sleep 3600 & wait; done') </dev/null >/dev/null 2>&1 &
    local pid parent=$!
    retry 5 pgrep -x -P "$parent" bash || die "cannot create namespaces"
    pid=$(pgrep -x -P "$parent" bash)
    echo "$pid $(started "$pid")" >"$DIR/holder.pid"
    if ! inside env -i PATH=$SAFE_PATH INSIDE_NODE01=1 bash "$SELF" boot "$DIR" </dev/null >"$DIR/up.log" 2>&1; then
        tail "$DIR/up.log" >&2
        down
        die "start failed; see $DIR/up.log"
    fi
    echo "up: records in $DIR/cell/common"
}

down() {
    local pid
    pid=$(holder) || { echo "not running"; return; }
    if inside qconf -sh >/dev/null 2>&1; then
        inside qdel -u '*' >/dev/null 2>&1 || true
        retry 30 no_jobs || echo "sge.sh: some jobs did not end" >&2
    fi
    stop "$DIR/spool/execd/node01/execd.pid"
    stop "$DIR/spool/qmaster/qmaster.pid"
    kill -9 "$pid"
    retry 10 gone "$pid" || die "the node did not stop"
    rm -f "$DIR/holder.pid"
    echo down
}

[ $# -ge 2 ] || die "usage: sge.sh up DIR | exec DIR CMD... | down DIR"
[ "$(id -u)" = 0 ] || die "must run as root"
verb=$1 DIR=$(readlink -m "$2")
shift 2
case $verb in
up | down) $verb ;;
boot)
    [ "${INSIDE_NODE01:-}" = 1 ] || die "use 'up'"
    boot ;;
exec)
    pid=$(holder) || die "not running"
    [ $# -gt 0 ] || die "exec needs a command"
    if [ -n "${SGE_USER:-}" ]; then
        exec nsenter -t "$pid" -n -u -m -p setpriv --reuid "$SGE_USER" --regid "$(id -g "$SGE_USER")" --init-groups \
            env -i -C "/home/$SGE_USER" PATH=$SAFE_PATH LANG=C.UTF-8 TZ=UTC HOME="/home/$SGE_USER" \
            USER="$SGE_USER" LOGNAME="$SGE_USER" SGE_ROOT=$SGE_ROOT SGE_CELL=$SGE_CELL "$@"
    fi
    exec nsenter -t "$pid" -n -u -m -p env -C "$PWD" "$@" ;;
*) die "unknown command: $verb" ;;
esac
