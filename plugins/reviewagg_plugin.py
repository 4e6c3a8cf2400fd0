"""Adds a page to Airflow's UI with the last run of each venue's stages."""

from airflow.api_fastapi.core_api.security import get_user
from airflow.plugins_manager import AirflowPlugin
from fastapi import Depends, FastAPI
from fastapi.responses import HTMLResponse
from jinja2 import Template

from reviewagg.pipeline.tasks import run_command

_PAGE = Template(
    """<!doctype html><title>reviewagg</title>
<body style="margin: 2rem; background: white"><h1>reviewagg</h1><pre>{{ status }}</pre>""",
    autoescape=True,
)

# Airflow leaves a plugin's routes open to anyone unless the plugin itself asks for a login.
app = FastAPI(dependencies=[Depends(get_user)], openapi_url=None)


@app.get("/", response_class=HTMLResponse)
def status() -> str:
    return str(_PAGE.render(status=run_command("status")))


class ReviewaggPlugin(AirflowPlugin):
    name = "reviewagg"
    fastapi_apps = [{"app": app, "url_prefix": "/reviewagg", "name": name}]
    external_views = [
        {"name": name, "href": "/reviewagg/", "destination": "nav", "url_route": name}
    ]
