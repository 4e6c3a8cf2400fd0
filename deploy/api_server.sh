#!/usr/bin/env bash
# Airflow's own login manager reads its passwords from a file.
set -euo pipefail

umask 077
printf '{"admin": "%s"}\n' "$AIRFLOW_UI_PASSWORD" > "$AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE"
exec airflow api-server
