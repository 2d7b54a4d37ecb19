"""No include runs upwards."""

import re

from support import ROOT

# As in docs/architecture.md. A folder may use those before it.
LAYERS = """
    parsers/base parsers/model parsers/events parsers/families parsers/tracefmt parsers/input parsers/symbols
    parsers/formats parsers/order parsers/import
    ext/embedded ext/session ext/query ext/tables ext/tracepoints ext/primitives ext/reports ext/functions
    ext/compare ext/pictures ext/perfetto_views ext/page ext/packaging
""".split()


def test_a_folder_includes_only_those_below_it():
    upwards = [
        f"{file.relative_to(ROOT)} includes {folder}"
        for top in ("parsers", "ext")
        for file in (ROOT / top).glob("*/**/*.[ch]")
        for folder in re.findall(r'#include "((?:parsers|ext)/\w+)/', file.read_text())
        if LAYERS.index(folder) > LAYERS.index("/".join(file.relative_to(ROOT).parts[:2]))
    ]
    assert not upwards
