import re

from tests.support import until


def notices(app):
    return (
        " ".join(warning.value for warning in app.warning).replace("\\", "").replace("\u2060", "")
    )


def run_to_the_end(app, engine):
    app.button(key="run").click().run()
    until(lambda: not engine.jobs[-1].active)
    return app.run()


def control(widgets, key):
    """A widget by its key, whatever count of replacements that has come to end in."""
    (found,) = (w for w in widgets if re.fullmatch(rf"{re.escape(key)}(:\d+)?", w.key))
    return found
