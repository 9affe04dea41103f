"""What happens before a page's script runs: the server opens, and a browser gets its HTML."""

import gc
import threading
import time
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gmdash.caching import collector_paused
from gmdash.papers import ferrini
from gmdash.papers.table import run_list
from gmdash.store.atlas import shipped
from gmdash.ui.navigation import PAGES
from gmdash.ui.server import visitor

FIRST_PAGE_SECONDS = 8  # left to the page that the browser opens on

# Untold, Streamlit's front end first looks for its server under the page's own path, and fails.
_WHERE = "<script>window.__streamlit = {BACKEND_BASE_URL: new URL('.', location).href}</script>"


@asynccontextmanager
async def opening(_: object) -> AsyncIterator[None]:
    address, port = st.get_option("server.address"), st.get_option("server.port")
    everywhere = address in ("0.0.0.0", "::")
    host = "localhost" if everywhere else f"[{address}]" if ":" in address else address
    url = f"http://{host}:{port}"
    others = f", and to others at port {port} of this machine's address" * everywhere
    print(f"gmdash is open at {url}{others}. Ctrl-C stops it.", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    threading.Thread(target=_read_ahead, daemon=True).start()
    yield


def _read_ahead() -> None:
    """Reading the AUC grid takes a second, which its first visitor need not wait for."""
    time.sleep(FIRST_PAGE_SECONDS)
    with collector_paused():
        grid = ferrini.auc_grid()
        grid.read(shipped().among(run_list(grid)).results)
        gc.freeze()  # or each full collection would visit every run, while all pages wait


class PageMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        index = Path(st.__file__).parent / "static" / "index.html"
        self.html = index.read_text("utf-8").replace("<head>", f"<head>{_WHERE}", 1)
        base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
        self.paths = {f"{base}/{name}" for name in ("", *PAGES)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = self.app
        if scope.get("method") == "GET" and scope["path"] in self.paths:
            answer = page = HTMLResponse(self.html, headers={"Cache-Control": "no-store"})
            request = Request(scope)
            # Lax, because a link from a course's site must find the cookie and not replace it.
            page.set_cookie(
                visitor.COOKIE,
                visitor.token(request.cookies),
                visitor.DAYS * 86400,
                secure=request.url.is_secure,
                httponly=True,
                samesite="lax",
            )
        await answer(scope, receive, send)
