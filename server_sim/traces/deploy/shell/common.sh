stop() {
    echo "Stopped: $*" >&2
    exit 1
}

warn() {
    echo "Note: $*"
}

need_root() {
    [ "$(id -u)" = 0 ] || stop "Save this script as a file, and run it with: sudo bash FILE"
    export LC_ALL=C
    set -E
    trap '[ "$BASH_SUBSHELL" != 1 ] || stop "This command failed: $BASH_COMMAND"' ERR
}

# Changes are only collected at first. carry_out shows them, asks, and then makes them.
begin() {
    need_root
    [ ! -e "$saved" ] || stop "A rule is in force already. Run the Undo script first."
    commands=() ways_back=()
    staged=$(mktemp -d)
    trap 'rm -rf "$staged"' EXIT
    : >"$staged/plan"
}

# change COMMAND WAY_BACK [HOW_TO_SHOW_IT]
change() {
    commands+=("$1") ways_back+=("$2")
    [ "$1" = : ] || printf '%s\n\n' "${3:-Run: $1}" >>"$staged/plan"
}

# write_file PATH CONTENT. Undo brings back the file that was there, and removes new folders.
write_file() {
    local path=$1 new=$staged/${#commands[@]} copy=$saved/file-${#commands[@]}
    local sums folder=${1%/*} way_back="rm -f $1" command="install -D -m 644 $new $1"
    printf '%s\n' "$2" >"$new"
    if [ -e "$path" ] || [ -L "$path" ]; then
        command="cp -a $path $copy && install -m $(stat -Lc %a "$path" 2>/dev/null || echo 644) $new $path"
        way_back="if [ -e $copy ] || [ -L $copy ]; then mv $copy $path; fi"
    fi
    # What someone has written since, as an upgrade does, must not be lost.
    sums=$({ md5sum "$new" "$path" 2>/dev/null || true; } | cut -c -32 | paste -sd '|')
    way_back="[ ! -e $path ] || md5sum $path | grep -qE '^($sums)' || { echo $path has been changed since Apply.; exit 1; }; $way_back"
    while [ ! -d "$folder" ]; do
        way_back+="; rmdir $folder 2>/dev/null || true"
        folder=${folder%/*}
    done
    change "$command" "$way_back" "$(difference "$path" "$new")"
}

difference() {
    echo "Write $1:"
    diff -N -U0 "$1" "$2" | sed -n '3,$s/^\([-+]\)/    \1 /p' || true
}

carry_out() {
    local answer="" step
    [ "${#commands[@]}" != 0 ] || stop "This is in force already, so there is nothing to change."
    printf '\nThis is what will change:\n\n%s\n\n' "$(cat "$staged/plan")"
    if [ "${1:-}" != --yes ]; then
        printf 'Make these changes? [y/N] '
        { read -r answer </dev/tty; } 2>/dev/null || echo
        [[ $answer == [yY]* ]] || stop "Nothing was changed. With --yes, the script does not ask."
    fi
    (umask 077 && mkdir -p "${saved%/*}" && mkdir "$saved")
    for step in "${!commands[@]}"; do
        # The way back is on disk before the change is made, in case the script is killed.
        printf '%s\n' "${ways_back[step]}" >"$saved/step-$((1000 + step))"
        if ! bash -ec "${commands[step]}"; then
            take_back
            stop "This command failed, so every change was taken back: ${commands[step]}"
        fi
    done
    echo "Done. The earlier state is saved in $saved. Now run the Verify script."
}

# Runs the saved steps, the last first. If one fails, running it again goes on from that step.
take_back() {
    local step
    for step in $(find "$saved" -name 'step-*' | sort -r); do
        bash -e "$step" || stop "The step in $step failed. Remove the cause, or do its work by hand" \
            "and delete that file. Then run Undo again."
        rm "$step"
    done
    rm -r "$saved"
    rmdir "${saved%/*}" 2>/dev/null || true
}

undo() {
    need_root
    [ -d "$saved" ] || stop "Apply has saved nothing in $saved, so there is nothing to undo."
    take_back
    echo "Done. The settings are as they were before Apply."
}

# judge WHAT_WAS_MEASURED COMMAND... The check passes if the command succeeds.
judge() {
    if "${@:2}"; then
        echo "PASS: $1"
    else
        echo "FAIL: $1"
        has_failed=yes
    fi
}

is_between() {
    awk -v low="$1" -v value="$2" -v high="$3" 'BEGIN { exit !(low <= value && value <= high) }'
}

conclude() {
    [ -z "${has_failed:-}" ] || stop "The rule does not work as it was replayed."
}
