#!/usr/bin/env bash
# Sets up both databases, or upgrades them. It runs at every start, as the administrator.
set -euo pipefail

reviewagg migrate
airflow db migrate
airflow pools import "$AIRFLOW__CORE__DAGS_FOLDER/pools.json"
airflow pools set default_pool 3 "What the CPU worker runs at once, besides syncs and models"
airflow pools set gpu "$GPU_SLOTS" "One for each worker on the gpu queue"
if airflow connections get reviewagg_admin >/dev/null 2>&1; then
  airflow connections delete reviewagg_admin
fi
airflow connections add reviewagg_admin --conn-uri "$REVIEWAGG_DATABASE_URL" >/dev/null
