# What tools/demo, tools/test, tools/package and tools/lint share. Source it; it sets `root` and `cache`.
#
#   STARBTE_CMAKE_FLAGS   more arguments for cmake, separated by spaces
#   STARPU_ARCHIVE        a StarPU source archive; see tools/setup/starpu
# shellcheck shell=bash disable=SC2034 # the scripts that source this file use its variables

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${STARBTE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/starbte}

build_packages=(
    build-essential cmake ninja-build pkg-config xz-utils
    libopenmpi-dev openmpi-bin libhwloc-dev libyaml-dev libjansson-dev libhypre-dev
    zlib1g-dev libhdf5-dev
)
example_packages=(
    gmsh python3-numpy python3-matplotlib python3-cffi python3-meshio python3-h5py python3-netcdf4 python3-scipy
)
test_packages=(
    "${example_packages[@]}" libcmocka-dev libmuparser-dev python3-pytest python3-yaml python3-mpi4py python3-venv
)
lint_packages=(clang-format clang-tidy shellcheck git python3-venv)

say() {
    echo "==> $*" >&2
}

# Prints the comment at the top of the running script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

# answer_unknown ARGUMENT: ends the script with its usage, which is an error unless help was asked for.
answer_unknown() {
    if [[ $1 == -h || $1 == --help ]]; then
        usage
        exit 0
    fi
    echo "Unknown argument '$1'." >&2
    usage >&2
    exit 2
}

# install_packages NAME...: installs those that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This system has no apt. Make sure that it has its equivalents of these Debian packages: $*"
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            say "There is no sudo here. Have root run: apt-get install ${missing[*]}"
            return 1
        fi
        as_root=(sudo)
    fi
    say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# configure FOLDER [CMAKE_ARGUMENT]...
configure() {
    local folder=$1 starpu user_flags
    local flags=("${@:2}")
    # A distribution's own StarPU has small limits: Debian 13's drives 32 cores and no GPU.
    starpu=$(pkg-config --silence-errors --variable=prefix starpu-1.4) || true
    if [[ -n ${STARPU_ARCHIVE:-} || ${starpu:-/usr} == /usr ]]; then
        starpu=$("$root/tools/setup/starpu")
        flags+=(-DCMAKE_PREFIX_PATH="$starpu")
    fi
    # A folder that is already configured cannot change its generator.
    if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
        flags+=(-GNinja)
    fi
    read -ra user_flags <<<"${STARBTE_CMAKE_FLAGS:-}"

    say "Building StarBTE in $folder"
    cmake -S "$root" -B "$folder" --log-level=WARNING "${flags[@]}" "${user_flags[@]}"
}

# build FOLDER [CMAKE_ARGUMENT]...: leaves the program at FOLDER/bin/starbte.
build() {
    configure "$@"
    cmake --build "$1" --parallel "$(nproc)"
}

# Leaves the program that runs on SimGrid at build-simgrid/bin/starbte.
build_simulator() {
    local folder=$root/build-simgrid starpu
    starpu=$("$root/tools/setup/starpu" simgrid)
    if [[ ! -e $folder/CMakeCache.txt ]]; then
        say "Building StarBTE in $folder"
        PKG_CONFIG_PATH=$starpu/lib/pkgconfig:${PKG_CONFIG_PATH:-} cmake -S "$root" -B "$folder" \
            --log-level=WARNING -DSTARBTE_HDF5=OFF -DCMAKE_PREFIX_PATH="$starpu"
    fi
    cmake --build "$folder" --parallel "$(nproc)" --target starbte_command
}
