#!/bin/sh
# Usage: install-deps.sh SET... Installs what is missing of the sets build, test, lint, fuzz, bench,
# live and browser.
set -eu

apt_packages() {
    case $1 in
    build) echo gcc libc6-dev make pkg-config libglib2.0-dev libsqlite3-dev libarchive-dev \
        zlib1g-dev libjansson-dev libgmime-3.0-dev gnuplot-nox fonts-dejavu-core tzdata ;;
    test) echo libcmocka-dev sqlite3 jq msmtp bzip2 xz-utils zstd zip libxml2-utils procps ;;
    lint) echo clang-format clang-tidy shellcheck ;;
    fuzz) echo clang libclang-rt-dev ;;
    bench) echo time ;;
    live) echo snakemake ;;
    browser) echo chromium chromium-driver python3-selenium poppler-utils ;;
    esac
}

dnf_packages() {
    case $1 in
    build) echo gcc make pkgconf-pkg-config glib2-devel sqlite-devel libarchive-devel zlib-devel \
        jansson-devel gmime30-devel gnuplot dejavu-sans-fonts tzdata diffutils findutils ;;
    test) echo libcmocka-devel sqlite jq msmtp bzip2 xz zstd zip tar libxml2 procps-ng ;;
    lint) echo clang-tools-extra ShellCheck ;;
    fuzz) echo clang compiler-rt ;;
    bench) echo time ;;
    live) echo snakemake ;;
    browser) echo chromium chromedriver python3-selenium poppler-utils ;;
    esac
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

apt_has() {
    # Any gnuplot will do, and its Debian flavours conflict with each other.
    if [ "$1" = gnuplot-nox ] && command -v gnuplot >/dev/null; then return 0; fi
    dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'
}

dnf_has() {
    rpm -q --whatprovides "$1" >/dev/null 2>&1
}

apt_install() {
    as_root apt-get update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

dnf_install() {
    as_root dnf install -y "$@" || {
        echo "On Rocky, Alma or RHEL, some of these are in EPEL and CRB (PowerTools):" >&2
        echo "    dnf install epel-release && crb enable" >&2
        return 1
    }
}

if command -v apt-get >/dev/null; then
    manager=apt
elif command -v dnf >/dev/null; then
    manager=dnf
else
    echo "Neither apt-get nor dnf is here. Install the like of: $(apt_packages build)" >&2
    exit 1
fi

missing=
for set in "$@"; do
    for package in $("${manager}_packages" "$set"); do
        "${manager}_has" "$package" || missing="$missing $package"
    done
done
# shellcheck disable=SC2086 # one word for each package
[ -z "$missing" ] || "${manager}_install" $missing
