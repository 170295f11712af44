# shellcheck shell=bash
# The set-up that examples/quickstart, tests/run and .ci/run share. Source it from the root of the
# source tree.

# Installs those of the named Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. These must be installed by other means: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        if [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) != *'ok installed'* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Installs what the library and the command need.
install_build_packages() {
    install_packages gcc libc6-dev meson ninja-build pkg-config libexpat1-dev libhdf5-dev \
        libjansson-dev liblapacke-dev libminizip-dev libopenblas-dev libplanarity-dev \
        libpthreadpool-dev libqhull-dev librandom123-dev libxxhash-dev zlib1g-dev
}

# configure DIRECTORY [MESON_OPTION...]
configure() {
    if [[ -f $1/build.ninja ]]; then
        meson setup --reconfigure "$@"
    else
        meson setup "$@"
    fi
}
