"""Run, Stop and progress, above a view that follows the work while there is any."""

from collections import Counter
from collections.abc import Callable, Sequence

import streamlit as st

from gmdash.datasets.download import bytes_to_download
from gmdash.engine.client import Client
from gmdash.engine.device import unused_gpu
from gmdash.engine.engine import Engine
from gmdash.engine.job import Job, duration
from gmdash.runs.grouping import lacking
from gmdash.runs.run import Run
from gmdash.runs.scoring import Score, f1
from gmdash.runs.task import Task
from gmdash.runs.task_list import TaskList
from gmdash.store.found import Found
from gmdash.studies.unlearned import SIGN, unlearned_note
from gmdash.ui.navigation import PAGES
from gmdash.ui.server import deciders, service
from gmdash.ui.widgets.frame import explained, literal, store_trouble
from gmdash.ui.widgets.link import Link
from gmdash.ui.widgets.verify import agreement, origins, time_for, verify

POLL_SECONDS, WATCHERS = 0.5, 2  # so many visitors can be served at that pace


def live(
    link: Link,
    tasks: Sequence[Task],
    label: str,
    view: Callable[[Found, bool], None],
    watched: Sequence[Task] = (),
    score: Score | None = None,
) -> None:
    """`view` gets the results so far, and whether more are on their way.

    The page only looks: the work is the engine's, and goes on whatever the page does. Run
    computes the `watched` tasks even if the atlas has their scores, so that their curves grow.
    It also computes again the runs that were stored without the `score`.
    """
    client, tasks = service.client(), TaskList.of(tasks)

    def draw() -> None:
        waiting = client.waiting(tasks)
        results = client.results(tasks)
        with st.container(gap="xsmall"):
            scored = results.with_score(score.name) if score else results
            old = lacking(scored.missing, results, score.name) if score else []
            _bar(client, link, label, scored, waiting, watched, old)
        view(results, bool(waiting))

    polled(draw)


def polled(draw: Callable[[], None]) -> None:
    """Draw it again and again while this visitor has work."""
    client = service.client()
    if polling := pace_for(client):
        # Streamlit fades what a slow redraw has not reached. During a run that would flicker.
        st.html('<style>body [data-stale="true"] { opacity: 1; }</style>')

    @st.fragment(run_every=polling)
    def follow() -> None:
        pace = pace_for(client)
        if pace != polling and not (pace and polling and polling / 2 <= pace <= 2 * polling):
            st.rerun()
        with explained():
            draw()

    follow()


def start(link: Link, tasks: Sequence[Task], label: str, fresh: Sequence[Task] = ()) -> None:
    client = service.client()
    client.submit(tasks, label, (link.page, link.published), fresh)
    client.store.note_score(client.visitor, tasks, link.published.get("score", [f1.name])[-1])


def start_in_place_of_last(link: Link, tasks: Sequence[Task], label: str) -> None:
    """For a view that follows its controls unasked: only their latest position is computed."""
    client, key = service.client(), f"{link.page}:job"
    last: Job | None = st.session_state.get(key)
    if last is None or list(last.tasks.values()) != list(tasks):
        st.session_state[key] = client.submit(tasks, label, (link.page, link.published))
        if last:
            client.engine.stop(last)


def placeholder(running: bool) -> str:
    """What a chart says while it has no data."""
    return "Waiting for the first result" if running else "Press Run"


def pace_for(client: Client) -> float | None:
    """How often to look, if at all. The more visitors watch, the less often each does."""
    working = any(job.active for job in client.jobs) or deciders.active(client)
    if not (client.engine.starting or working):
        return None
    return POLL_SECONDS * max(1, len(client.engine.queue()) // WATCHERS)


def _bar(
    client: Client,
    link: Link,
    label: str,
    results: Found,
    waiting: set[str],
    watched: Sequence[Task],
    old: Sequence[Task],
) -> None:
    # A grid has tens of thousands of tasks, so nothing here goes through them all.
    tasks, causes, missing = results.tasks, results.failures, results.missing
    keys, shipped = tasks.by_key.keys(), results.shipped_count
    local = [tasks.by_key[key] for key in results.own]
    own = [
        j
        for j in client.jobs
        if j.tasks.keys() == keys or (j.label == label and keys >= j.tasks.keys())
    ]
    fresh = [task for task in watched if (result := results.get(task.key)) and result.shipped]
    fresh += old
    again = not (missing or fresh or waiting)
    if again:
        fresh = local
    # The jobs that work for this view, or else those that work for others.
    everything = [job for job in client.jobs if job.active]
    shared = [job for job in everything if not waiting.isdisjoint(job.tasks)]
    active = sorted(shared or everything, key=own.__contains__)
    deciding = [own for own in deciders.active(client) if own.job in active]

    def stop() -> None:
        for decider in deciding:  # its next look may have begun since this was drawn
            decider.stop()
        for job in active:
            client.engine.stop(job)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Run again" if again and fresh else "Run",
            key="run",
            type="secondary" if again else "primary",
            icon=":material/replay:" if again and fresh else ":material/play_arrow:",
            help="Compute this machine's results anew." if again else "Compute what is missing.",
            disabled=waiting >= {task.key for task in (*missing, *fresh)},
            on_click=start,
            args=(link, tasks, label, fresh),
            width=124,
        )
        st.button(
            "Stop",
            key="stop",
            icon=":material/stop:",
            help="Stop the work in progress. Finished runs stay.",
            disabled=not active,
            on_click=stop,
        )
        if active:
            share, text = client.engine.progress(active[-1])
            if active[-1] in (decider.job for decider in deciding):
                text = f"Deciding: {text}"
            elif active[-1] not in own:
                here = active[-1].origin in (None, (link.page, link.published))
                text = f"{'Further down' if here else 'With other settings (see Recent)'}: {text}"
        else:
            share = 1 - len(missing) / len(tasks)
            text = _rest(client, tasks, missing, own[-1] if own else None)
            if verified := agreement(client, local, results):
                text = f"{text.removesuffix('.')}. {verified}"
        with st.container(key="progress"):
            st.progress(share, text)
        if shipped:
            verify(client, results, lambda chosen: start(link, chosen, label, chosen))
        _recent(client, link)

    idle = results.unlearned
    notes = [
        literal(label),
        _device(client.engine),
        origins(shipped, len(local) - len(causes)),
    ]
    notes += [f"{SIGN} {len(idle):,} did not learn"] * bool(idle)
    atlas = "The atlas is the results that ship with gmdash. Verify computes them again here."
    helps = [atlas * bool(shipped), literal(unlearned_note(idle, results)) if idle else ""]
    st.caption(" · ".join(filter(None, notes)), help="\n\n".join(filter(None, helps)) or None)
    store_trouble()
    if own and own[-1].error:
        st.error(literal(own[-1].error), icon=":material/error:")
    # A recomputation that failed leaves the earlier result in place, and only its job knows.
    causes |= own[-1].failures if own else {}
    if causes:
        failures = Counter((_named(tasks.by_key[key]), why) for key, why in causes.items())
        lines = (
            f"{count:,} failed ({name}): {why}" for (name, why), count in failures.most_common(5)
        )
        st.error("  \n".join(map(literal, lines)), icon=":material/error:")


def _named(task: Task) -> str:
    return (
        f"{task.method.title} on {task.source.title}"
        if isinstance(task, Run)
        else task.source.title
    )


def _rest(client: Client, tasks: Sequence[Task], missing: Sequence[Task], last: Job | None) -> str:
    """The progress line while nothing runs."""
    done = len(tasks) - len(missing)
    if not missing:
        took = ""
        if last and last.state == "done" and len(last.tasks) == done:
            took = f" in {duration(last.seconds)}"
        return f"All {done:,} done{took}" if done > 1 else f"Done{took}"
    text = f"{done:,} of {len(tasks):,} done"
    if last and last.state == "stopped":
        return f"Stopped with {text}. Run goes on from here."
    if time := time_for(client, missing):
        text += f". For the rest: {time}"
    files = [
        file for dataset in {task.source.dataset for task in missing} for file in dataset.files
    ]
    if size := bytes_to_download(list(dict.fromkeys(files))):
        return f"{text}. Run first downloads {max(size / 1e6, 0.1):.1f} MB."
    return text


def _device(engine: Engine) -> str:
    if not engine.provenance:
        return "getting ready to train" if engine.starting else ""
    if engine.provenance["device"] == "cuda":
        return f"trains on the GPU ({literal(engine.provenance['hardware'])}, {engine.pool.label})"
    local = engine.pool.shares_memory
    why = ": install a PyTorch with CUDA to use the GPU" * bool(local and unused_gpu())
    if fault := engine.provenance.get("gpu_fault"):
        why = f". {literal(fault)}"
    return f"trains on the CPU ({engine.pool.label}){why}"


def _recent(client: Client, link: Link) -> None:
    """The way back to earlier work, after the controls have moved on."""
    with st.popover("Recent", icon=":material/history:", help="Go back to earlier settings."):
        from_pages = [job for job in client.jobs if job.origin]
        if not from_pages:
            st.caption("Nothing has been run since the server started.")
        for job in reversed(from_pages):
            page, query = job.origin
            text = literal(f"{page}: {job.label} ({job.state})")
            if st.button(text, key=f"recent-{id(job)}", type="tertiary", wrap=True):
                Link.of(page).replace(query)
                if page != link.page:
                    st.switch_page(PAGES[page][0])
                st.rerun()
