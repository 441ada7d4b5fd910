# shellcheck shell=bash
# A Debian with nothing but its base packages, in a folder. Needs root.

# hnd_in_debian ROOT COMMAND: runs it in ROOT's /handlebench, with none of this shell's settings.
# The mounts are private, so they end with the command.
hnd_in_debian() {
    # shellcheck disable=SC2016 # expanded by the inner shell
    unshare --mount sh -ec '
        for folder in proc dev sys; do mount --rbind "/$folder" "$1/$folder"; done
        exec chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin sh -ec "cd /handlebench; $2"
    ' sh "$@"
}

# hnd_new_debian SUITE ROOT CHECKOUT: makes ROOT anew, with a clone of the checkout's last commit.
hnd_new_debian() {
    if (($(id -u) != 0)); then
        echo "debootstrap and chroot need root" >&2
        return 1
    fi
    rm -rf --one-file-system "$2"
    debootstrap --variant=minbase "$1" "$2"
    git clone --quiet "file://$3" "$2/handlebench"
}
