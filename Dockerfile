# JazzLab with the official Jasmin and EasyCrypt, and llvm-mca. docs/hosting.md explains the arguments.
# Binder reads binder/Dockerfile, which must be a real file. A test keeps the two the same.

ARG BASE_IMAGE=debian:trixie-slim
FROM ${BASE_IMAGE}

# An empty TOOLCHAIN_REPOSITORY leaves the official tools out.
ARG TOOLCHAIN_REPOSITORY=https://repo.formosa-crypto.org/debian
ARG TOOLCHAIN_KEY=https://formosa-crypto.org/formosa-archive-keyring.pgp
ARG JASMIN_VERSION=2026.03.2
ARG EASYCRYPT_VERSION=2026.06
ARG IF_VERSION_MISSING=newest
COPY deploy/image/install-system.sh /opt/build/
RUN bash /opt/build/install-system.sh

# Outside the home folder, which a volume hides, and not configured in /etc/jupyter, which Binder hides.
ENV PATH=/opt/jazzlab/bin:${PATH} LANG=C.UTF-8 SHELL=/bin/bash
COPY . /opt/build/source
RUN bash /opt/build/source/deploy/image/install-jazzlab.sh

ARG NB_USER=jovyan
ARG NB_UID=1000
RUN useradd --no-log-init --create-home --shell /bin/bash --uid "${NB_UID}" "${NB_USER}"
ENV USER=${NB_USER} HOME=/home/${NB_USER}
USER ${NB_UID}
WORKDIR ${HOME}

# Tools that do not suit the course fail the build here, and not a lesson later.
ARG COURSE_CHECK=all
RUN bash /opt/build/source/deploy/image/check-course.sh

EXPOSE 8888
ENTRYPOINT ["tini", "-s", "--", "jazzlab-entrypoint"]
CMD ["jupyter", "lab", "--ip=0.0.0.0", "--no-browser"]
