# need_systemd VERSION CONTROLLER...
need_systemd() {
    local version controller
    [ -d /run/systemd/system ] || stop "This machine does not run systemd."
    version=$(systemctl --version | awk 'NR == 1 { print $2 + 0 }')
    [ "$version" -ge "$1" ] || stop "This rule needs systemd $1, and this machine has $version."
    [ -e /sys/fs/cgroup/cgroup.controllers ] ||
        stop "This rule needs cgroup v2. Boot with systemd.unified_cgroup_hierarchy=1."
    for controller in "${@:2}"; do
        grep -qw "$controller" /sys/fs/cgroup/cgroup.controllers ||
            stop "This kernel has no $controller controller for cgroup v2."
    done
    grep -qs '^[^#]*pam_systemd' /etc/pam.d/* ||
        stop "No login uses pam_systemd, so users have no slices. Install it first."
}

first_uid() {
    awk '$1 == "UID_MIN" { uid = $2 } END { print uid ? uid : 1000 }' /etc/login.defs
}

# Prints the services that run people's processes outside their user slices.
services_with_users() {
    ps -e -ww -o uid=,cgroup= | awk -v first="$(first_uid)" '
        $1 >= first && ($1 < 60000 || $1 > 65535) && $2 ~ /^0::\/./ && $2 !~ /^0::\/user\.slice\// {
            split($2, path, "/"); print path[3] ? path[3] : path[2]
        }' | sort -u
}

# A rule for slices misses such processes. It can also give one login as much as all of them.
check_where_users_run() {
    local service
    for service in rstudio-server.service jupyterhub.service; do
        if systemctl --quiet is-active "$service" && [[ " $services " != *" $service "* ]]; then
            stop "$service runs its sessions outside user slices, so this could make the server" \
                "less fair. Use the script for RStudio Server or for JupyterHub, and name" \
                "$service in its line that starts with services=."
        fi
    done
    for service in $(services_with_users); do
        case $service in
        jupyter-*) stop "$service is outside its user's slice. First add the JupyterHub lines to" \
            "jupyterhub_config.py, and restart the hub and the users' servers." ;;
        *) [[ " $services " == *" $service "* ]] ||
            warn "Users have processes in $service, which this rule does not reach." ;;
        esac
    done
}

# A limit that was chosen for another size of server is not the rule that was replayed.
check_size() {
    local threads cores
    threads=$(lscpu -p=CPU | grep -vc '^#')
    cores=$(lscpu -p=SOCKET,CORE | grep -v '^#' | sort -u | wc -l)
    [ "$1" = "$threads" ] || [ "$1" = "$cores" ] ||
        stop "The rule was chosen for $1 cores, but this machine has $cores cores and $threads" \
            "threads. Replay the log with the right number."
}

check_users() {
    local user
    [ $# != 0 ] || stop "Put the heavy users' logins in the line that starts with heavy_users=."
    for user in "$@"; do
        id -u "$user" >/dev/null 2>&1 || stop "This machine has no user called $user."
    done
}

# Prints the cgroup of each user who is logged in, and is not exempt.
limited_cgroups() {
    local cgroup user
    for cgroup in /sys/fs/cgroup/user.slice/user-*.slice; do
        for user in $exempt_users; do
            [[ $cgroup != */user-$(id -u "$user").slice ]] || continue 2
        done
        [ ! -d "$cgroup" ] || echo "$cgroup"
    done
}

owner_of() {
    id -nu "$(basename "$1" | tr -dc 0-9)" 2>/dev/null || basename "$1"
}

# MemoryMax holds at once, and the kernel would kill a running job to meet it.
check_memory_in_use() {
    local cgroup megabytes
    for cgroup in $(limited_cgroups); do
        megabytes=$(cat "$cgroup/memory.stat" "$cgroup/memory.swap.current" 2>/dev/null | awk '
            /^(anon|shmem) / || NF == 1 { bytes += $NF } END { print int(bytes / 2^20) }' || true)
        [ "$megabytes" -lt "$1" ] ||
            stop "$(owner_of "$cgroup") uses $megabytes MB now, so a cap of $1 MB would kill a" \
                "job of theirs. Try again when it has ended."
    done
    if [ -n "$(swapon --noheadings)" ] && [ ! -e /sys/fs/cgroup/user.slice/memory.swap.max ]; then
        stop "This kernel does not count swap, so a job could escape into it. Boot with swapaccount=1."
    fi
}

check_threads_in_use() {
    local cgroup threads
    for cgroup in $(limited_cgroups); do
        threads=$(cat "$cgroup/pids.current")
        [ "$threads" -lt "$1" ] ||
            stop "$(owner_of "$cgroup") has $threads threads now, and could not even log in" \
                "with a cap of $1. Try again when they have fewer."
    done
}

# Prints the drop-ins for users' slices in which the administrator has set one of these keys.
own_settings() {
    grep -lsE "^($1)=" /{etc,run}/systemd/system{,.control}/user-*.slice.d/*.conf |
        grep -v /50-server-commons.conf || true
}

# set_for_slice SLICE LINE...
set_for_slice() {
    write_file "/etc/systemd/system/$1.d/50-server-commons.conf" "$(printf '%s\n' '[Slice]' "${@:2}")"
}

limit_every_user() {
    local user file line
    for line in "$@"; do
        for file in $(own_settings "${line%%=*}"); do
            warn "$file sets ${line%%=*} too. The file whose name sorts last wins."
        done
    done
    set_for_slice user-.slice "$@"
    for user in $exempt_users; do
        id -u "$user" >/dev/null 2>&1 || stop "This machine has no user called $user."
        set_for_slice "user-$(id -u "$user").slice" "# Hides the limits for all users from $user."
    done
}

note_fair_share() {
    if grep -qsw cpu /sys/fs/cgroup/user.slice/cgroup.subtree_control; then
        warn "Logins share the cores per user here already, as is the default from systemd 252."
    fi
}

# Nice counts only within one group of the cpu controller, so all users are put in one.
# That group also takes them out of the kernel's autogroups.
force_nice() {
    local user files lines=""
    files=$(own_settings 'CPUQuota|CPUWeight' | xargs)
    [ -z "$files" ] || stop "Forced nice would switch off the limits in: $files"
    grep -qs '^[^#]*pam_limits' /etc/pam.d/* || stop "No login uses pam_limits, which sets nice."
    if grep -qsw cpu /sys/fs/cgroup/user.slice/cgroup.subtree_control; then
        warn "Logins share the cores per user here now. This rule replaces that."
    fi
    set_for_slice user.slice CPUWeight=100 DisableControllers=cpu
    # systemd cannot do that while a user's own systemd has the controller on, further down.
    files=$(grep -rlw cpu --include=cgroup.subtree_control /sys/fs/cgroup/user.slice |
        awk -F / '{ print NF, $0 }' | sort -n | cut -d' ' -f2- || true)
    change "$(for_each_cgroup -cpu "$(tac <<<"$files")")" "$(for_each_cgroup +cpu "$files")" \
        "Switch the cpu controller off for those who are logged in."
    for user in $heavy_users; do lines+="$user - priority $1"$'\n'; done
    write_file /etc/security/limits.d/50-server-commons.conf "${lines%$'\n'}"
}

# Prints a command that writes $1 to each of the files $2. A session may end in the meantime.
for_each_cgroup() {
    printf 'while read -r file; do { echo %s >"$file"; } 2>/dev/null || true; done <<<%q' "$1" "$2"
}

# open_cpus RESERVED OF_ALL. Prints the CPUs that heavy users may use. Cores are reserved whole,
# since a hyperthread is slowed by the other one on its core.
open_cpus() {
    lscpu -p=CPU,SOCKET,CORE | awk -F, -v reserved="$1" -v all="$2" '
        !/^#/ { if (!(($2, $3) in number)) number[$2, $3] = ++cores; core[++n] = number[$2, $3]; cpu[n] = $1 }
        END {
            open = int(cores * (all - reserved) / all)
            for (i = 1; i <= n; i++) if (core[i] <= open) printf "%s%s", found++ ? "," : "", cpu[i]
        }'
}

reserve_cores() {
    local user cpus
    cpus=$(open_cpus "$1" "$2")
    [ -n "$cpus" ] || stop "Reserving whole cores would leave the heavy users none."
    for user in $heavy_users; do
        set_for_slice "user-$(id -u "$user").slice" "AllowedCPUs=$cpus"
        # With the setting merely gone, some kernels leave running jobs on the fewer CPUs.
        change : "{ echo >/sys/fs/cgroup/user.slice/user-$(id -u "$user").slice/cpuset.cpus; } 2>/dev/null || true"
    done
}

# A small service moves each session into its user's slice, so nothing has to be restarted.
move_sessions() {
    local service limits program=/usr/local/sbin/server-commons-sessions
    for service in $services; do
        systemctl --quiet is-active "$service" ||
            stop "$service is not running. If it has another name here, put that after services=."
        limits=$(systemctl show "$service" -p MemoryMax,CPUQuotaPerSecUSec,IPAddressDeny,DevicePolicy |
            grep -vE '=(infinity|auto|)$' | xargs || true)
        [ -z "$limits" ] || stop "Sessions would escape what you have set for $service: $limits"
    done
    write_file $program "$(declare -f first_uid keep_moving_sessions move_sessions_back)"$'\n"$@"'
    write_file /etc/systemd/system/server-commons-sessions.service "[Unit]
Description=Put the sessions of $services into their users' slices
[Service]
ExecStart=/bin/bash $program keep_moving_sessions $services
ExecStopPost=/bin/bash $program move_sessions_back $services
Restart=always
[Install]
WantedBy=multi-user.target"
    change "systemctl --quiet enable --now server-commons-sessions" \
        "systemctl --quiet disable --now server-commons-sessions"
}

keep_moving_sessions() {
    local service cgroup own pid uid first
    first=$(first_uid)
    while sleep 2; do
        for service in "$@"; do
            cgroup=$(systemctl show "$service" -p ControlGroup --value)
            own=$(systemctl show "$service" -p User --value)
            [ -n "$cgroup" ] || continue
            while read -r pid; do
                uid=$(awk '/^Uid:/ { print $2 }' "/proc/$pid/status" 2>/dev/null) || continue
                [[ $uid -ge $first && $uid != "$(id -u "${own:-root}")" ]] || continue
                busctl --quiet call org.freedesktop.systemd1 /org/freedesktop/systemd1 \
                    org.freedesktop.systemd1.Manager StartTransientUnit 'ssa(sv)a(sa(sv))' \
                    "moved-from-${service%.*}-$pid.scope" fail 3 PIDs au 1 "$pid" \
                    Slice s "user-$uid.slice" CollectMode s inactive-or-failed 0
            done <"/sys/fs/cgroup$cgroup/cgroup.procs"
        done
    done
}

move_sessions_back() {
    local service cgroup pid
    for service in "$@"; do
        cgroup=$(systemctl show "$service" -p ControlGroup --value)
        [ -n "$cgroup" ] || continue
        cat /sys/fs/cgroup/user.slice/*/"moved-from-${service%.*}"-*.scope/cgroup.procs 2>/dev/null |
            while read -r pid; do echo "$pid" >"/sys/fs/cgroup$cgroup/cgroup.procs" || true; done
    done
}

# Sets $one and $other to the users who were named, or else to two who have nothing running.
choose_users() {
    local user users=("$@")
    for user in $(getent passwd | awk -F: -v first="$(first_uid)" '
        $3 >= first && $3 != 65534 && $7 !~ /(nologin|false)$/ { print $1 }'); do
        [ "${#users[@]}" -lt 2 ] || break
        [[ " $exempt_users ${heavy_users:-} $* " != *" $user "* ]] || continue
        # The user's own systemd stays for a while after a login.
        [ "$(pgrep -cu "$user")" != "$(pgrep -cxu "$user" 'systemd|.sd-pam.')" ] || users+=("$user")
    done
    [ "${#users[@]}" -ge 2 ] || stop "Name two users who have nothing running: sudo bash FILE ann bo"
    one=${users[0]} other=${users[1]}
    echo "Measuring as $one and $other, for some seconds."
}

# as_user USER SCRIPT. Runs it in a new login, with the same PAM settings as ssh.
as_user() {
    local login=login
    [ ! -e /etc/pam.d/sshd ] || login=sshd
    systemd-run --quiet --pipe --wait --collect --uid="$1" -p PAMName=$login /bin/bash -s <<<"$2"
}

# start_loops USER WORKERS [CPU]. Prints their process numbers. They end by themselves in 2 minutes.
start_loops() {
    # The whole login keeps to the CPU: what a user runs elsewhere takes a part of their weight.
    head -n "$2" < <(as_user "$1" "${3:+taskset -pc $3 \$\$ >/dev/null}
        for _ in \$(seq $2); do while ((SECONDS < 120)); do :; done >/dev/null & echo \$!; done; wait" 2>/dev/null)
}

# cores_of PROCESSES... Prints the cores that each list of processes gets in five seconds, and ends them.
cores_of() {
    local wait list
    for wait in 1 5; do
        sleep $wait
        # shellcheck disable=SC2046,SC2086  # Each list has several numbers.
        for list in "$@"; do echo next; cat $(printf '/proc/%s/stat ' $list); done | cat /proc/uptime -
    done | awk -v ticks="$(getconf CLK_TCK)" '
        NF == 2 { sign = started++ ? 1 : -1; seconds += sign * $1; list = 0 }
        NF == 1 { list++ }
        NF > 2 { used[list] += sign * ($14 + $15) }
        END { for (i = 1; i <= list; i++) printf "%.2f\n", used[i] / ticks / seconds }'
    xargs kill <<<"$*"
}

# measure_share USER PERCENT. Three workers of USER compete with one of $other, on one core.
measure_share() {
    local share
    share=$(cores_of "$(start_loops "$1" 3 0)" "$(start_loops "$other" 1 0)" | xargs |
        awk '{ printf "%.0f", $1 + $2 ? 100 * $1 / ($1 + $2) : -99 }')
    judge "With three workers against one, $1 got $share% of the CPU time. The replay gives $2%." \
        is_between $(($2 - 5)) "$share" $(($2 + 5))
}

measure_core_cap() {
    local cores
    cores=$(cores_of "$(start_loops "$one" $(($1 + $1 / 4 + 1)))")
    if is_between 0 "$cores" "$(($1 * 85))e-2"; then
        stop "$one got only $cores cores, so the cap of $1 was not reached. Try when the server is quieter."
    fi
    judge "With more workers than the cap, $one got $cores cores. The cap is $1." \
        is_between 0 "$cores" "$(($1 * 105))e-2"
}

measure_memory_cap() {
    local more=$(($1 + $1 / 10)) outcome
    if [ "$(awk '/^MemAvailable/ { print int($2 / 1024) }' /proc/meminfo)" -lt $((more * 3 / 2)) ]; then
        stop "Too little memory is free to try $more MB without harming others. Try again later."
    fi
    outcome=$(as_user "$one" "head -c ${more}M /dev/zero | tail >/dev/null && echo allowed" 2>/dev/null || true)
    judge "A process of $one that took $more MB was ${outcome:-killed}. The cap is $1 MB." [ -z "$outcome" ]
    judge "A process of $one that takes half the cap must run." \
        as_user "$one" "head -c $(($1 / 2))M /dev/zero | tail >/dev/null"
}

measure_thread_cap() {
    local most
    as_user "$one" "timeout 15 bash -c 'for _ in \$(seq $(($1 + 20))); do sleep 15 & done; wait'" 2>/dev/null &
    most=$(while kill -0 $! 2>/dev/null; do pgrep -cw -u "$one" || true; sleep 1; done | sort -n | tail -1)
    judge "$one tried to start $(($1 + 20)) processes, and had $most at most. The cap is $1." \
        is_between $(($1 - 10)) "$most" "$1"
}

measure_reservation() {
    local user open got all every="taskset -c 0-$(($(nproc --all) - 1)) nproc"
    open=$(open_cpus "$1" "$2" | tr , '\n' | grep -c .)
    all=$(as_user "$other" "$every")
    for user in $heavy_users; do
        got=$(as_user "$user" "$every")
        judge "$user can run on $got CPUs, and $other on $all. Heavy users should have $open." \
            [ "$got" = "$open" -a "$all" -gt "$open" ]
    done
}

measure_where_users_run() {
    local service missed=""
    sleep 3
    for service in $(services_with_users); do
        if [[ " $services rstudio-server.service jupyterhub.service " == *" $service "* || $service == jupyter-* ]]; then
            missed+=" $service"
        else
            warn "Users have processes in $service, which this rule does not reach."
        fi
    done
    judge "RStudio and JupyterHub sessions outside their users' slices:${missed:- none}." [ -z "$missed" ]
}
