"""Downloads for a paper. Each file is made at the click."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st

from gmdash.papers.latex import joined_floats, varying_records
from gmdash.papers.protocol import Protocol
from gmdash.runs.run import Run

_ICON = ":material/download:"
_KINDS = {".csv": "text/csv", ".tex": "application/x-tex", ".bib": "application/x-bibtex"}


def download(
    label: str, name: str, content: Callable[[], str], help: str, disabled: bool = False
) -> None:
    kind, key = _KINDS[PurePath(name).suffix], "download-" + label.split()[0].lower()
    st.download_button(
        label, content, name, kind, key, help, "ignore", icon=_ICON, disabled=disabled
    )


def table_for_a_paper(
    name: str,
    caption: str,
    rows: Callable[[], Sequence[Mapping[str, Any]]],
    runs: Sequence[Run] = (),
) -> None:
    """One button for a further table. The protocol of the `runs` joins its caption."""

    def floats() -> list[str]:
        protocol = Protocol.of(runs)
        return varying_records(f"{caption} {protocol.line}" if protocol.rows else caption, rows())

    floats_button(name, floats)


def floats_button(name: str, floats: Callable[[], Sequence[str]], what: str = "Table") -> None:
    def content() -> str:
        return joined_floats(floats())

    file, help = f"gmdash-{name}.tex", "This table, for a paper. It needs booktabs."
    st.download_button(
        f"{what} as LaTeX",
        content,
        file,
        _KINDS[".tex"],
        f"latex-{name}",
        help,
        "ignore",
        icon=_ICON,
    )


def for_a_paper(
    name: str,
    floats: Callable[[], Sequence[str]],
    protocol: Callable[[], Protocol],
    disabled: bool = False,
) -> None:
    """Three buttons, for a horizontal container. `name` is that of their files."""
    help = "These results as tables for a paper, with the best in bold. They need booktabs."
    download("LaTeX", f"{name}.tex", lambda: joined_floats(floats()), help, disabled)
    help = "How they were made, as a paragraph of LaTeX with its citations."
    download("Protocol", f"{name}-protocol.tex", lambda: protocol().latex, help, disabled)
    help = "The references of their methods, backbones, mechanisms and datasets."
    download("BibTeX", f"{name}.bib", lambda: protocol().bibtex, help, disabled)
