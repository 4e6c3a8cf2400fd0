"""Writes the secrets that docker-compose.yaml needs to .env, and never replaces one."""

import base64
import secrets
import sys
from pathlib import Path

NAMES = (
    "POSTGRES_PASSWORD",
    "ADMIN_PASSWORD",
    "WRITER_PASSWORD",
    "ANALYST_PASSWORD",
    "AIRFLOW_DATABASE_PASSWORD",
    "AIRFLOW_UI_PASSWORD",
    "AIRFLOW_JWT_SECRET",
    "AIRFLOW_SECRET_KEY",
    "REDIS_PASSWORD",
)


def main(path: Path) -> None:
    made = {name: secrets.token_hex(32) for name in NAMES}
    made["AIRFLOW_FERNET_KEY"] = base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
    path.touch(mode=0o600)
    path.chmod(0o600)
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    present = {line.partition("=")[0].removeprefix("export ").strip() for line in lines}
    added = [f"{name}={value}" for name, value in made.items() if name not in present]
    path.write_text("\n".join([*lines, *added, ""]), encoding="utf-8")
    print(f"{len(added)} secrets added to {path}. Keep a copy of it with your backups.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else ".env"))
