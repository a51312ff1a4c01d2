#!/bin/bash
# Debian's packages, then the prebuilt Jasmin and EasyCrypt. The variables are the Dockerfile's arguments.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

install_packages() {
    apt-get install --yes --quiet --no-install-recommends "$@"
}

# Prints PACKAGE=VERSION. The repository's version may add a revision, as in 2026.03.2-1.
choose() {
    local package=$1 wanted=$2 offered version
    mapfile -t offered < <(apt-cache madison "$package" | awk '{ print $3 }')
    for version in "${offered[@]}"; do
        if [[ $version == "$wanted" || $version == "$wanted"[-+~]* ]]; then
            echo "$package=$version"
            return
        fi
    done
    echo "$TOOLCHAIN_REPOSITORY has no $package $wanted. It offers: ${offered[*]:-nothing}." >&2
    [[ $IF_VERSION_MISSING == newest && ${#offered[@]} -gt 0 ]] || return 1
    echo "Taking ${offered[0]}. The course check will tell whether it suits." >&2
    echo "$package=${offered[0]}"
}

# Prints the three packages of one set: all as asked for, or else all of the newest. Jasmin's library is
# always of the compiler's release.
matched_set() {
    local version release jasmin easycrypt
    if jasmin=$(jasmin_pair "$JASMIN_VERSION") &&
        easycrypt=$(IF_VERSION_MISSING=fail choose easycrypt "$EASYCRYPT_VERSION"); then
        echo "$jasmin $easycrypt"
        return
    fi
    [[ $IF_VERSION_MISSING == newest ]] || return 1
    for version in $(apt-cache madison jasmin-compiler | awk '{ print $3 }'); do
        release=${version%%[-+]*}
        if jasmin=$(jasmin_pair "$release"); then
            easycrypt=$(choose easycrypt "that is known to suit Jasmin $release") || return 1
            echo "$jasmin $easycrypt"
            return
        fi
    done
    return 1
}

jasmin_pair() {
    local IF_VERSION_MISSING=fail compiler theories
    compiler=$(choose jasmin-compiler "$1") && theories=$(choose libjasmin-easycrypt "$1") &&
        echo "$compiler $theories"
}

install_toolchain() {
    local keyring=/usr/share/keyrings/jazzlab-toolchain.gpg chosen packages model
    install_packages curl gpg
    curl --fail --silent --show-error --location "$TOOLCHAIN_KEY" | gpg --dearmor > "$keyring"
    echo "deb [signed-by=$keyring] $TOOLCHAIN_REPOSITORY trixie main" > /etc/apt/sources.list.d/toolchain.list
    apt-get update --quiet --error-on=any
    chosen=$(matched_set)
    read -r -a packages <<< "$chosen"
    install_packages "${packages[@]}" why3 z3 cvc5

    # JazzLab looks for Jasmin's theories beside jasminc, wherever the package chose to put them.
    if [[ ! -e /usr/lib/easycrypt/jasmin ]]; then
        model=$(dpkg --listfiles libjasmin-easycrypt | grep '/JModel_x86\.ec$')
        mkdir -p /usr/lib/easycrypt
        ln -s "$(dirname "$model")" /usr/lib/easycrypt/jasmin
    fi
}

if [[ $IF_VERSION_MISSING != newest && $IF_VERSION_MISSING != fail ]]; then
    echo "IF_VERSION_MISSING must be newest or fail, not '$IF_VERSION_MISSING'." >&2
    exit 1
fi
apt-get update --quiet
install_packages bubblewrap ca-certificates gcc libc6-dev libsodium-dev libssl-dev llvm-19 openssl python3 \
    binutils-arm-none-eabi binutils-riscv64-unknown-elf \
    python3-venv tini
if [[ -n $TOOLCHAIN_REPOSITORY ]]; then
    install_toolchain
fi
apt-get clean
rm -rf /var/lib/apt/lists/*
