"""Lists the members of events that Perfetto rewrites, from a kernel's source:

    python3 list_rewritten_members.py LINUX | clang-format >rewritten_members.c

Perfetto rewrites a member of an event by its C type, and then leaves the type out of the file.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

# What that source lacks: Android's events, older members, and those that Perfetto itself treats as pointers.
FURTHER = [
    ("sched_blocked_reason", "caller", "FUNCTION"),
    ("funcgraph_", "func", "FUNCTION"),
    ("print", "ip", "NOTHING"),
    ("workqueue_", "workqueue", "NOTHING"),
]

MACRO = re.compile(r"^(TRACE_EVENT\w*|DECLARE_EVENT_CLASS\w*|DEFINE_EVENT\w*)\s*\(", re.M)


def arguments(text: str, start: int) -> list[str]:
    """Those of the call whose bracket ends before `start`."""
    found, depth = [], 0
    for token in re.compile(r'"(?:\\.|[^"\\])*"|\'.\'|[(){},]', re.S).finditer(text, start):
        if depth == 0 and token[0] in ",)":
            found.append(text[start : token.start()].strip())
            start = token.end()
            if token[0] == ")":
                break
        depth += (token[0] in "({") - (token[0] in ")}")
    return found


def printed_as_functions(definition: str) -> set[str]:
    call = re.search(r"TP_printk\s*\(", definition)
    text, *values = (call and arguments(definition, call.end())) or [""]
    formats = re.findall(r"%[-+#0-9.]*\*|%p\w*|%", text.replace("%%", ""))
    formats = [each for one in formats for each in [one] * (1 + one.endswith("*"))]
    functions = [value for value, style in zip(values, formats) if style in ("%ps", "%pS", "%pf", "%pF")]
    return set(re.findall(r"__entry->(\w+)", " ".join(functions)))


def members_of(definition: str) -> dict[str, str]:
    members, functions = {}, printed_as_functions(definition)
    for kind, name in re.findall(r"__field(?:_struct)?\s*\(\s*([^,()]+?)\s*,\s*(\w+)\s*\)", definition):
        pointer = "FUNCTION" if name in functions else "NOTHING"
        members[name] = pointer if re.match(r"void\s*\*", kind) else "DEVICE" if kind == "dev_t" else "ITSELF"
    # Of an array whose size varies, only its offset is kept.
    arrays = r"__(?:bitmask\s*\(|cpumask\s*\(|dynamic_array\s*\(\s*(?!\s*char\s*,)[^,()]+,)\s*(\w+)"
    return members | dict.fromkeys(re.findall(arrays, definition), "NOTHING")


def events_in(text: str) -> dict[str, dict[str, str]]:
    classes, events = {}, {}
    for macro in MACRO.finditer(text):
        name, *rest = arguments(text, macro.end()) or [""]
        if not macro[1].startswith("DEFINE"):
            classes[name] = members_of(",".join(rest))
        if macro[1].startswith("TRACE"):
            events[name] = classes[name]
    # An event of a class is often defined by a macro of its own, which takes the event's name first.
    of_macros = dict(re.findall(r"^#define\s+(\w+)\(\w+.*\\\n\s*DEFINE_EVENT\w*\(\s*(\w+)", text, re.M))
    uses = re.findall(r"^DEFINE_EVENT\w*\s*\(\s*(\w+)\s*,\s*(\w+)\s*,", text, re.M)
    uses += [(of_macros.get(macro), name) for macro, name in re.findall(r"^(\w+)\((\w+)", text, re.M)]
    return events | {name: classes[owner] for owner, name in uses if owner in classes and name != "name"}


def shortest_start(event: str, rivals: list[str]) -> str:
    """Whole words, so that a subsystem's newer events are covered too. A final $ stands for the name's end."""
    starts = [event[: word.end()] for word in re.finditer("_", event)] + [event, event + "$"]
    return next((s for s in starts if not any((rival + "$").startswith(s) for rival in rivals)), "")


def main(linux: Path) -> None:
    meanings: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for header in linux.rglob("*.h"):
        text = header.read_text(errors="replace") if "trace" in str(header.relative_to(linux)) else ""
        for event, members in events_in(re.sub(r"/\*.*?\*/", "", text, flags=re.S)).items():
            for member, meaning in members.items():
                meanings[member].add((event, meaning))
    rows: dict[tuple[str, str], set[str]] = defaultdict(set)
    for start, member, meaning in FURTHER:
        rows[meaning, member].add(start)
    for member, uses in meanings.items():
        for event, meaning in (use for use in uses if use[1] != "ITSELF"):
            rows[meaning, member].add(shortest_start(event, [e for e, other in uses if other != meaning]))
    version = ".".join(re.findall(r"^(?:VERSION|PATCHLEVEL) = (\d+)", (linux / "Makefile").read_text(), re.M))
    print(f"/* Written by list_rewritten_members.py from Linux {version}. */")
    print(
        '#include "parsers/formats/perfetto/event_kinds.h"\n\nconst struct rewritten_member rewritten_members[] = {'
    )
    alike = defaultdict(list)
    for (meaning, member), starts in sorted(rows.items()):
        alike[meaning, " ".join(sorted(starts - {""}))].append(member)
    for (meaning, events), members in sorted(alike.items()):
        if events:
            print(f'    {{MEANS_{meaning}, "{events}", "{" ".join(members)}"}},')
    print("    {0},\n};")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
