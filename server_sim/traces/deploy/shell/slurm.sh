# Prints a setting of the running controller.
setting() {
    scontrol show config | awk -F ' *= ' -v key="$1" '$1 == key { print $2 }'
}

# of_partition NAME KEY
of_partition() {
    scontrol -a -o show partition "$1" | tr ' ' '\n' | sed -n "s/^$2=//p" || true
}

# Prints the names in a list with commas. An empty list stands for all partitions.
partitions_in() {
    if [ -n "$1" ]; then
        echo "${1//,/ }"
    else
        scontrol -a -o show partition | sed 's/^PartitionName=\([^ ]*\).*/\1/' | xargs
    fi
}

listed() {
    sacctmgr --noheader --parsable2 show "$@"
}

need_slurm() {
    scontrol ping 2>/dev/null | grep -q 'is UP' || stop "No Slurm controller answers here."
    cluster=$(setting ClusterName)
    echo "This is the cluster $cluster, with $(scontrol --version)."
}

need_controller() {
    systemctl --quiet is-active slurmctld || stop "Run this on the machine that runs slurmctld."
    conf=$(setting SLURM_CONF)
    [[ $conf =~ ^[-_./a-zA-Z0-9]+$ && -w $conf ]] || stop "$conf cannot be written."
    ! grep -q '#server-commons' "$conf" || stop "$conf has lines of an earlier rule. Undo it first."
    cp "$conf" "$staged/slurm.conf"
}

need_accounting() {
    [[ $(setting AccountingStorageType) == *slurmdbd ]] && listed cluster >/dev/null ||
        stop "This rule needs accounting with slurmdbd, and it is not running."
}

# replace_line PATTERN SED_COMMAND [LINE_TO_ADD]. The old line stays as a comment, for Undo.
replace_line() {
    local file=$staged/slurm.conf number line
    number=$(grep -niE "^[^#]*$1" "$file" | cut -d: -f1 | xargs || true)
    if [ -z "$number" ]; then
        [ -n "${3:-}" ] || stop "$conf has no line that matches $1. Is it in an included file?"
        [ -z "$(tail -c1 "$file")" ] || echo >>"$file"
        echo "$3 #server-commons" >>"$file"
        return
    fi
    line=$(sed -n "${number%% *}p" "$file")
    [[ $number != *" "* && $line != *\\ ]] ||
        stop "$conf has $1 on several lines, so it cannot be changed safely."
    {
        head -n $((number - 1)) "$file"
        [[ $line == *'#server-commons' ]] || printf '#server-commons-was %s\n' "$line"
        printf '%s #server-commons\n' "$(sed -E "s/\s*#.*//; $2" <<<"$line")"
        tail -n +$((number + 1)) "$file"
    } >"$file.new"
    mv "$file.new" "$file"
}

# configure KEY VALUE
configure() {
    local file
    [ "$(setting "$1")" != "$2" ] || return 0
    while read -r file; do
        [[ $file == /* ]] || file=${conf%/*}/$file
        # shellcheck disable=SC2086  # An Include may have a wildcard.
        ! grep -qisE "^[^#]*\b$1\s*=" ${file//%c/$cluster} ||
            stop "$1 is set in $file, which this script does not edit. Set it to $2 there first."
    done < <(awk 'tolower($1) == "include" { print $2 }' "$conf")
    replace_line "\b$1\s*=" "s|\b$1\s*=\s*\S*|$1=$2|I" "$1=$2"
}

# Undo takes out only the marked lines, so your later edits stay.
write_configuration() {
    local restart="systemctl restart slurmctld; for _ in \$(seq 30); do sleep 1"
    restart+="; scontrol ping | grep -q 'is UP' && exit; done; exit 1"
    local closed
    cmp -s "$conf" "$staged/slurm.conf" && return
    # A restart gives each partition what slurm.conf says, and would open one that you have closed.
    closed="scontrol -a -o show partition | grep -E ' State=[^U]' | cut -d' ' -f1 | while read -r name"
    closed+="; do grep -qiE \"^[^#]*\$name\\s[^#]*State=\" $conf || echo \$name; done | xargs"
    [ -z "$(bash -c "$closed")" ] || stop "A restart would open: $(bash -c "$closed"). Try again when it is up."
    warn "The restart forgets changes to partitions that you have made with scontrol update."
    warn "If nodes have their own copy of slurm.conf, or a tool manages it, give them the same lines."
    change "cp -a $conf $saved/; cat $staged/slurm.conf >$conf; $restart" \
        "[ -z \"\$($closed)\" ] || { echo A restart would open a partition that is closed.; exit 1; }
            sed -i --follow-symlinks '/ #server-commons\$/d; s/^#server-commons-was //' $conf
            systemctl reset-failed slurmctld; $restart" \
        "$(difference "$conf" "$staged/slurm.conf")"$'\n'"Restart slurmctld. Running jobs go on."
}

# Prints who has had jobs in the last 30 days, or has some now, and is unknown to accounting.
users_with_no_association() {
    comm -23 \
        <({ sacct -a -X -n -P -M "$cluster" -S now-30days -o User && squeue -a -h -o %u; } | sort -u) \
        <(listed association cluster="$cluster" format=User | sort -u) | xargs
}

need_associations() {
    local users
    users=$(users_with_no_association)
    [ -z "$users" ] || stop "These users have no association on $cluster: $users." \
        "Add them first, with: sacctmgr add user NAME account=ACCOUNT cluster=$cluster"
}

# Prints a line for each limit that is set. The first two columns tell whose it is.
limits_of() {
    sacctmgr --parsable2 show "$@" | awk -F '|' -v kind="$1" '
        NR == 1 { split($0, name); next }
        { for (i = 3; i <= NF; i++) if ($i != "") print "    " kind, $1 ($2 ? " " $2 : "") ":", name[i] "=" $i }'
}

# Limits do nothing until they are enforced. What is enforced already, such as safe, is kept.
enforce_limits() {
    local now limits=GrpJobs,GrpSubmit,GrpTRES,GrpTRESMins,GrpWall,MaxJobs,MaxSubmit,MaxTRES,MaxWall
    now=$(setting AccountingStorageEnforce)
    [[ $now != *limits* ]] || return 0
    need_associations
    limits_of association cluster="$cluster" format="Account,User,$limits" >"$staged/limits"
    limits_of qos format="Name,Flags,$limits,MaxTRESPU" >>"$staged/limits"
    [ ! -s "$staged/limits" ] ||
        warn "These limits are not enforced today, and will be too:"$'\n'"$(cat "$staged/limits")"
    [ "$now" = none ] && now=limits || now+=,limits
    configure AccountingStorageEnforce "$now"
}

use_backfilling() {
    configure SchedulerType sched/backfill
}

# Fair share must outweigh a job's age and size. The weights that favour someone on purpose stay.
use_fair_share() {
    local key weight=$((10 * ($(setting PriorityWeightAge) + 0 + $(setting PriorityWeightJobSize) + 0)))
    need_associations
    [ "$weight" -ge 10000 ] || weight=10000
    [ "$weight" -le 1000000000 ] || weight=1000000000
    configure PriorityType priority/multifactor
    [ $(($(setting PriorityWeightFairShare) + 0)) -ge $weight ] || configure PriorityWeightFairShare $weight
    for key in PriorityWeightQOS PriorityWeightPartition PriorityWeightAssoc; do
        [ $(($(setting $key) + 0)) -lt $weight ] || warn "$key is as large, and will often decide."
    done
}

# amount TRES LIST. Prints one amount from a list such as cpu=4,mem=2G. Memory is in MB.
amount() {
    tr , '\n' <<<"$2" | awk -F = -v tres="$1" '
        $1 == tres { power = index("MGTP", substr($2, length($2))); printf "%.0f\n", $2 * 1024 ^ (power ? power - 1 : 0) }'
}

# Sets $qos to the QOS of these partitions, and gives them one if they have none. A partition's
# QOS holds on top of each job's own, so no user's QOS and no pending job has to change.
use_qos_of() {
    local partition others
    qos=$(for partition in $1; do of_partition "$partition" QoS; done | sort -u | xargs)
    [ -n "$qos" ] || stop "$cluster has no partition called $1."
    [[ $qos != *" "* ]] || stop "The partitions have different QOSes ($qos), so one limit cannot" \
        "cover them all. Replay them as separate partitions."
    if [ "$qos" != N/A ]; then
        others=$(scontrol -a -o show partition | grep -c " QoS=$qos ")
        [ "$others" = "$(wc -w <<<"$1")" ] || stop "Other partitions use the QOS $qos too."
        ! is_for_jobs "$qos" || [ "$others" = "$(partitions_in '' | wc -w)" ] ||
            stop "Jobs use the QOS $qos in other partitions too, and would get the limit there."
        [ "$(listed cluster | wc -l)" = 1 ] || warn "Other clusters that use $qos get the limit too."
        if [[ $(listed qos "$qos" format=Flags) != *DenyOnLimit* && " ${denying:-} " != *" $qos "* ]]; then
            change_qos Flags+=DenyOnLimit Flags-=DenyOnLimit
            denying+=" $qos"
        fi
        return
    fi
    qos=$(tr '[:upper:]' '[:lower:]' <<<"commons-$cluster-${2:-all}")
    ! grep -q " QOS=$qos " "$staged/slurm.conf" || return 0
    [ -z "$(listed qos "$qos")" ] || stop "There is a QOS called $qos already."
    change "sacctmgr -iQ add qos $qos Flags=DenyOnLimit" \
        "[ -z \"\$(sacctmgr -nP show qos $qos)\" ] || sacctmgr -iQ delete qos $qos"
    for partition in $1; do
        replace_line "\bPartitionName=$partition(\s|\$)" "s|\$| QOS=$qos|"
    done
}

# sacctmgr fails if there is nothing to modify, which is no fault when a step is taken back twice.
change_qos() {
    change "sacctmgr -iQ modify qos $qos set $1" \
        "said=\$(sacctmgr -i modify qos $qos set $2 2>&1) || [[ \$said == *'Nothing modified'* ]]"
}

# limit_each_user PARTITIONS TRES AMOUNT. The limit is for those partitions together.
limit_each_user() {
    local partitions name limits now jobs
    partitions=$(partitions_in "$1")
    [[ ,$(setting AccountingStorageTRES), == *,$2,* ]] || stop "Add $2 to AccountingStorageTRES first."
    [[ $2 != mem || $(setting SelectTypeParameters) == *MEMORY* ]] ||
        stop "This cluster does not schedule memory, so a limit on it would do nothing."
    jobs=$(squeue -a -h -t PD -p "${partitions// /,}" -O JobID:40,tres-alloc:300 | while read -r name limits; do
        now=$(amount "$2" "$limits")
        [ "${now:-0}" -le "$3" ] || echo "$name"
    done | xargs)
    [ -z "$jobs" ] || stop "These pending jobs ask for more than $2=$3, and would never start: $jobs"
    use_qos_of "$partitions" "${1%%,*}"
    # A partition's limit overrides that of a job's QOS, even a tighter one.
    while IFS='|' read -r name limits; do
        now=$(amount "$2" "$limits")
        if [ -n "$now" ] && [ "$now" -le "$3" ] && { [ "$name" = "$qos" ] || is_for_jobs "$name"; }; then
            stop "The QOS $name limits each user to $2=$now already, and this would lift that."
        fi
    done < <(listed qos format=Name,MaxTRESPU)
    now=$(amount "$2" "$(listed qos "$qos" format=MaxTRESPU)")
    change_qos "MaxTRESPerUser=$2=$3" "MaxTRESPerUser=$2=${now:--1}"
}

is_for_jobs() {
    [[ $'\n'$(listed association cluster="$cluster" format=QOS | tr , '\n')$'\n' == *$'\n'$1$'\n'* ]]
}

# Prints the minutes in a time such as 2-12:00:00 or 30:00, and nothing for UNLIMITED.
minutes() {
    awk -F '[-:]' '/^[0-9]/ { print $(NF - 1) + (NF > 2 ? 60 * $(NF - 2) : 0) + (NF > 3 ? 1440 * $1 : 0) }' <<<"$1"
}

# limit_time PARTITION MINUTES
limit_time() {
    local partitions name time now jobs
    partitions=$(partitions_in "$1")
    jobs=$(squeue -a -h -t PD -p "${partitions// /,}" -o '%i %l' | while read -r name time; do
        now=$(minutes "$time")
        [ "${now:-$(($2 + 1))}" -le "$2" ] || echo "$name"
    done | xargs)
    [ -z "$jobs" ] || stop "These pending jobs ask for more than $2 minutes, and would never start: $jobs"
    for name in $partitions; do
        now=$(minutes "$(of_partition "$name" DefaultTime)")
        [ "${now:-0}" -le "$2" ] || stop "Lower the DefaultTime of $name to $2 minutes first."
    done
    use_qos_of "$partitions" "${1%%,*}"
    while IFS='|' read -r name time; do
        now=$(minutes "$time")
        if [ -n "$now" ] && [ "$now" -le "$2" ] && { [ "$name" = "$qos" ] || is_for_jobs "$name"; }; then
            stop "The QOS $name limits jobs to $time already, and this would lift that."
        fi
    done < <(listed qos format=Name,MaxWall)
    while IFS='|' read -r name time; do
        now=$(minutes "$time")
        [ "${now:-$2}" -ge "$2" ] || stop "The account $name has a limit of $time, and this would lift that."
    done < <(listed association cluster="$cluster" format=Account,MaxWall)
    now=$(listed qos "$qos" format=MaxWall)
    change_qos "MaxWall=$2" "MaxWall=${now:--1}"
}

# Prints users by how much they have used of late, the least first. The line starts with that use.
users_by_use() {
    sshare -a -n -P -M "$cluster" -o RawUsage,User | awk -F '|' '$2 != "" && $2 != "root" { print $1, $2 }' | sort -n
}

# refusal PARTITION OPTION... Asks Slurm about a job without submitting it.
refusal() {
    local user=${tester:-$(users_by_use | awk 'END { print $2 }')} said
    said=$(cd / && runuser -u "$user" -- sbatch --test-only ${1:+-p "$1"} "${@:2}" --wrap true 2>&1) ||
        paste -sd ' ' <<<"${said//sbatch: error: /}"
}

# measure_limit PARTITION OPTION_AT_THE_LIMIT OPTION_ABOVE_IT
measure_limit() {
    local at above
    # Just after a restart, the nodes may not have reported their GPUs yet.
    for _ in $(seq 12); do
        at=$(refusal "$1" "$2")
        [[ $at == *"node configuration"* ]] || break
        sleep 10
    done
    above=$(refusal "$1" "$3")
    judge "A job with $2 is ${at:+refused: }${at:-accepted}." [ -z "$at" ]
    judge "A job with $3 is ${above:+refused: }${above:-accepted}." grep -q QOSMax <<<"$above"
}

# Submits a job that cannot start before tomorrow, reads its priority, and cancels it.
priority_of() {
    local job
    job=$(cd / && runuser -u "$1" -- sbatch --parsable --begin=now+1day -t 1 -o /dev/null --wrap true)
    squeue -h -o %Q -j "${job%%;*}"
    scancel "${job%%;*}"
}

measure_fair_share() {
    local least most light heavy first second
    read -r least light most heavy < <(users_by_use | sed -n '1p; $p' | xargs)
    [ "${most:-0}" -gt "${least:-0}" ] || stop "Slurm has counted no use yet. Try again when jobs have run."
    first=$(priority_of "$heavy") second=$(priority_of "$light")
    judge "A job of $light, who has used least, gets priority $second. One of $heavy gets $first." \
        [ "$second" -gt "$first" ]
}

measure_backfilling() {
    local jobs
    judge "The controller runs $(setting SchedulerType)." [ "$(setting SchedulerType)" = sched/backfill ]
    jobs=$(sdiag | awk '/Total backfilled jobs \(since last slurm start\)/ { print $NF }')
    echo "Jobs that were backfilled since the controller started: ${jobs:-0}."
}
