# It takes the place of the systemd unit, behind the same proxy. `.env`, beside this file, links to /etc/moviesite.env.
services:
  moviesite:
    build: { context: .., dockerfile: deploy/Dockerfile }
    env_file: [{ path: .env, required: false }]
    environment:
      MOVIESITE_URL: ${MOVIESITE_URL:?Set it to the address that members open}
      MOVIESITE_DATA_DIR: /data
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
volumes:
  data:
