# Sourced from the repository's root. Puts programs on PATH, installing those that are missing
# from conda-forge into .tools/.

tools=$PWD/.tools
PATH=$tools/redis/bin:$tools/jdk/bin:$tools/maven/bin:$PATH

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
