"""gmdash serve"""

from pathlib import Path
from typing import Annotated

from typer import Option

import gmdash
from gmdash.cli import options
from gmdash.cli.options import Device
from gmdash.experiments.waiting import check_device


def _script() -> Path:
    """app.py, from inside the wheel or from the checkout. Its .streamlit/ lies beside it."""
    package = Path(gmdash.__file__).parent
    packaged = package / "_app" / "app.py"
    return packaged if packaged.exists() else package.parent / "app.py"


def serve(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="[default: the first free one from 8501]")
    ] = None,
    browser: Annotated[bool, Option(help="Open a browser, where there is a screen.")] = True,
    device: options.DeviceOption = Device.auto,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    plugin: options.PluginOption = None,
) -> None:
    """Open the dashboard. It listens on this machine only."""
    from streamlit.web.cli import main as streamlit

    from gmdash.ui import service

    options.add_plugins(plugin)
    check_device(device, scheduler)
    flags = [f"--server.port={port}"] if port else []
    if not browser:
        flags.append("--server.headless=true")
    with service.engine(workers, device.value, scheduler):
        streamlit(["run", str(_script()), *flags], prog_name="streamlit")
