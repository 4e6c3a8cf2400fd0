# An external Postgres with pgvector, in place of the embedded one:
#
#   export POSTGRES_PASSWORD=...
#   docker compose up --detach --wait
#   export REVIEWAGG_DATABASE_URL=postgresql://reviewagg:$POSTGRES_PASSWORD@127.0.0.1:5432/reviewagg
services:
  postgres:
    image: pgvector/pgvector:pg16
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: reviewagg
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=reviewagg]
      interval: 5s
      retries: 20

volumes:
  postgres:
