# JupyterHub on one server, with a container and a volume for each student. See docs/hosting.md.
name: jazzlab

services:
  hub:
    build: .
    restart: unless-stopped
    environment:
      JAZZLAB_ADMIN: ${JAZZLAB_ADMIN:?set it to the lecturer's user name}
      JAZZLAB_IMAGE: ${JAZZLAB_IMAGE:-jazzlab:latest}
      JAZZLAB_CPUS: ${JAZZLAB_CPUS:-1}
      JAZZLAB_MEMORY: ${JAZZLAB_MEMORY:-2G}
      JAZZLAB_MOST_SERVERS: ${JAZZLAB_MOST_SERVERS:-200}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      # The hub starts the students' containers, so it is as powerful as root on this server.
      - /var/run/docker.sock:/var/run/docker.sock
      - hub:/data

  # Starts only with `--profile public`, so that the lecturer can sign up before anyone else can.
  https:
    image: caddy:2
    profiles: [public]
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${JAZZLAB_DOMAIN:-localhost}", --to, "hub:8000"]
    ports:
      - 80:80
      - 443:443
    volumes:
      - certificates:/data

volumes:
  hub:
  certificates:

networks:
  default:
    name: jazzlab
