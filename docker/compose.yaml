# One user: KILN_TOKEN=... docker compose -f docker/compose.yaml up
name: kiln
services:
  lab:
    image: kiln
    build: { context: .., dockerfile: docker/Dockerfile }
    init: true
    environment:
      KILN_TOKEN: ${KILN_TOKEN:?set KILN_TOKEN to a secret of your own}
    ports: ["127.0.0.1:8888:8888"]
    volumes: ["data:/data"]
volumes:
  data:
