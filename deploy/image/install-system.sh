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

install_toolchain() {
    local keyring=/usr/share/keyrings/jazzlab-toolchain.gpg jasmin theories easycrypt model
    install_packages curl gpg
    curl --fail --silent --show-error --location "$TOOLCHAIN_KEY" | gpg --dearmor > "$keyring"
    echo "deb [signed-by=$keyring] $TOOLCHAIN_REPOSITORY trixie main" > /etc/apt/sources.list.d/toolchain.list
    apt-get update --quiet --error-on=any
    jasmin=$(choose jasmin-compiler "$JASMIN_VERSION")
    theories=$(choose libjasmin-easycrypt "$JASMIN_VERSION")
    easycrypt=$(choose easycrypt "$EASYCRYPT_VERSION")
    install_packages "$jasmin" "$theories" "$easycrypt" why3 z3 cvc5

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
install_packages ca-certificates gcc libc6-dev libsodium-dev libssl-dev openssl python3 python3-venv tini
if [[ -n $TOOLCHAIN_REPOSITORY ]]; then
    install_toolchain
fi
apt-get clean
rm -rf /var/lib/apt/lists/*
