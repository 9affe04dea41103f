"""Options that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from typer import Option

from gmdash.errors import InputError
from gmdash.experiments.overrides import Overrides, S


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class Device(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


DatasetOption = Annotated[str, Option("--dataset", help="A dataset; see gmdash list.")]
FormatOption = Annotated[Format, Option("--format", help="How to print the result.")]
DeviceOption = Annotated[Device, Option("--device", help="auto is CUDA if present, else the CPU.")]
WorkersOption = Annotated[int | None, Option("--workers", min=1, max=256, help="Worker processes.")]
SchedulerOption = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Compute on this Dask cluster.")
]
SeedsOption = Annotated[
    int, Option("--seeds", min=1, max=10_000, help="How many seeds to repeat with.")
]
FreshOption = Annotated[bool, Option("--fresh", help="Ignore stored and shipped results.")]
ComponentOption = Annotated[
    bool, Option("--largest-component", help="Keep only the largest connected component.")
]
PresetOption = Annotated[
    list[str] | None, Option("--preset", help="A bundle of settings; see gmdash list.")
]
SetOption = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a setting; gmdash list shows them all."),
]


def single(overrides: Overrides, owner: type[S]) -> S:
    """For commands that take no grid."""
    variants: Sequence[S] = overrides.variants(owner)
    if len(variants) > 1:
        raise InputError("This command takes one value for each setting.")
    return variants[0]


def check_device(device: Device, scheduler: str | None = None) -> None:
    """Refuse a GPU that is not there, even if every result is stored. A cluster has its own."""
    if device is Device.cuda and scheduler is None:
        from gmdash.training.tensors import choose_device

        choose_device(device)
