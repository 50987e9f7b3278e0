# Sourced from the repository's root. Puts programs on PATH, installing those that are missing
# from conda-forge into .tools/.

tools=$PWD/.tools
PATH=$tools/redis/bin:$tools/jdk/bin:$tools/maven/bin:$PATH
PATH=$tools/python/bin:$tools/go/bin:$tools/node/bin:$PATH

# Where cargo leaves a profile's binaries.
binaries_of() {
    (cd "${CARGO_TARGET_DIR:-target}/$1" && pwd)
}

# install_tool DIRECTORY PACKAGE [FLAG...]
install_tool() {
    local directory=$1 package=$2 installer
    shift 2
    if ! installer=$(type -P micromamba || type -P mamba || type -P conda); then
        echo "error: $package is missing; install it, or micromamba so that it can be fetched" >&2
        exit 2
    fi
    echo "Installing $package into .tools/$directory" >&2
    rm -rf "${tools:?}/$directory"
    "$installer" create --yes --quiet --prefix "$tools/$directory" \
        --override-channels --channel conda-forge "$@" "$package" >&2
    hash -r
}

need_redis() {
    if [[ $(redis-server --version 2>&1) != *" v=8.8."* ]] || ! type -P redis-cli >/dev/null; then
        install_tool redis redis-server=8.8
    fi
}

need_java() {
    if ! javac --release 17 --version >/dev/null 2>&1; then
        install_tool jdk openjdk=17
    fi
    if [[ -d $tools/jdk ]]; then
        export JAVA_HOME=$tools/jdk/lib/jvm
    fi
    if ! type -P mvn >/dev/null; then
        # Its one dependency is a JDK, and there is one by now.
        install_tool maven maven --no-deps
    fi
}

# need_python DIRECTORY: a virtual environment with that directory's requirements, in $venv.
need_python() {
    if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        install_tool python python=3.12
    fi
    venv=$tools/venv/$1
    if [[ ! -x $venv/bin/python ]]; then
        python3 -m venv --clear "$venv"
    fi
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$1/requirements.txt"
}

need_go() {
    # This fails if Go is older than the module asks for and cannot fetch a newer toolchain.
    if ! go -C tests/go list -m >/dev/null 2>&1; then
        install_tool go go-nocgo
    fi
}

# Sets $CHROMIUM, unless it is set. A missing one is installed with apt, which needs root.
need_chromium() {
    if [[ -z ${CHROMIUM:-} ]] && ! CHROMIUM=$(type -P chromium || type -P google-chrome); then
        if ! { apt-get update && apt-get install --yes --no-install-recommends chromium; } >&2; then
            echo "error: Chromium is missing; install it, or name its program in CHROMIUM" >&2
            exit 2
        fi
        CHROMIUM=$(type -P chromium)
    fi
    export CHROMIUM
}

need_node() {
    if ! node -e 'process.exit(Number(parseInt(process.versions.node) < 20))' 2>/dev/null ||
        ! type -P npm >/dev/null; then
        install_tool node nodejs=22
    fi
}
