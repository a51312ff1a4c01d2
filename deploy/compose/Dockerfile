# The hub alone. Its version is that of requirements.lock, which the students' image uses.
# NativeAuthenticator 1.3 cannot log anyone in on JupyterHub 6.
ARG BASE_IMAGE=debian:trixie-slim
FROM ${BASE_IMAGE}

# Debian drops the old version of a package when it is patched, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update --quiet \
    && apt-get install --yes --quiet --no-install-recommends \
        ca-certificates node-configurable-http-proxy python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/hub/bin:${PATH}
RUN python3 -m venv /opt/hub \
    && pip install --no-cache-dir jupyterhub==5.5.4 dockerspawner==14.0.0 \
        jupyterhub-idle-culler==2.0.0 jupyterhub-nativeauthenticator==1.3.0

COPY jupyterhub_config.py /etc/jupyterhub/
WORKDIR /data
CMD ["jupyterhub", "--config", "/etc/jupyterhub/jupyterhub_config.py"]
