"""ftrace_page, mostly in a browser."""

import html
import re
import shlex
import sqlite3

import pytest
from selenium.webdriver import Keys
from support import FIXTURES, connect, fixture_bytes, one, opened, rows
from support.generate import line, switch

APP, HOG = 20, 30
NAMES = {0: "swapper/0", APP: "app", HOG: "hog"}
RECORDING = FIXTURES / "linux-6.12/tgid.txt"
LIMIT = 10_000_000


def event(tid, ms, text):
    return line(tid, 0, round(1000 * ms), text, NAMES[tid])


def hand_over(ms, tid, state, following):
    return event(tid, ms, switch(tid, state, following, NAMES[tid], NAMES[following]))


def mark(ms, text):
    return event(APP, ms, f"tracing_mark_write: {text}")


def story():
    """In one frame, app stalls in reclaim for 400 ms, sleeps until hog wakes it, and waits 100 ms for the CPU."""
    return "".join(
        [
            hand_over(10_000, 0, "R", APP),
            mark(10_050, f"C|{APP}|queue|1234"),
            mark(10_100, f"B|{APP}|frame"),
            event(APP, 10_200, "mm_vmscan_direct_reclaim_begin: order=0 gfp_flags=GFP_USER"),
            event(APP, 10_200, "<stack trace>\n => try_to_free_pages\n => handle_mm_fault"),
            event(APP, 10_600, "mm_vmscan_direct_reclaim_end: nr_reclaimed=32"),
            hand_over(10_700, APP, "S", HOG),
            event(HOG, 10_900, f"sched_waking: comm=app pid={APP} prio=120 target_cpu=000"),
            hand_over(11_000, HOG, "S", APP),
            mark(11_100, "E"),
            hand_over(12_000, APP, "S", 0),
        ]
    )


@pytest.fixture
def db(tmp_path):
    return opened(tmp_path, story())


def test_it_opens_on_the_findings_and_the_facts(reader):
    db = connect(RECORDING)
    reader.open(db)
    found = rows(db, "SELECT kind, summary FROM findings")
    assert found[0][1] in reader.text("#findings") and found[-1][1] not in reader.text("#findings")
    reader.press("Show ")
    shown = reader.text("#findings")
    assert found and all(kind in shown.lower() and summary in shown for kind, summary in found)
    events = sum(not text.startswith("#") for text in RECORDING.read_text().splitlines())
    assert f"Events {events:,}" in reader.text("#facts") and "can be trusted" in reader.text("#trust")
    assert {"CPU 3", "Render-1 [ui]", "GPU and fences", "frames drawn"} <= set(reader.tracks())
    assert "Reclaim" in reader.text("#legend") and "Fence wait" in reader.text("#legend")


def test_a_finding_is_chosen_by_keyboard_and_its_query_is_copied(reader, db):
    reader.open(db)
    reader.type(Keys.TAB, Keys.ENTER)
    start, end = reader.interval()
    assert 10 <= start < 10.2 and 10.6 < end < 11
    assert reader.tracks()[:3] == ["1. Reclaim", "app", "↳ why"]
    assert "in reclaim" in reader.hover(reader.place("↳ why", 10.4))

    reader.press("Copy the query")
    reader.find("#search").send_keys(Keys.CONTROL, "v")
    pasted = reader.find("#search").get_property("value")
    assert pasted.split() == one(db, "SELECT query FROM findings WHERE rank = 1").split()


def test_a_finding_is_chosen_in_the_overview(reader, db):
    reader.open(db)
    pin = reader.place("app", 10.4)[0], round(reader.find("#overview").rect["y"]) + 8
    assert reader.hover(pin).startswith("1. Reclaim")
    reader.choose(pin)
    assert reader.tracks()[0] == "1. Reclaim"


def test_the_wheel_dragging_and_keys_move_the_view(reader, db):
    reader.open(db)
    place = reader.place("app", 10.5)
    reader.turn_wheel(place, -400)
    start, end = reader.interval()
    assert end - start < 1 and reader.place("app", 10.5) == pytest.approx(place, abs=3)

    reader.drag(place, -200)
    assert reader.place("app", 10.5)[0] == pytest.approx(place[0] - 200, abs=4)
    assert not reader.text("#details"), "a drag is no click"

    for key, moves in ("d", (1, 1)), ("a", (-1, -1)), ("w", (1, -1)), ("s", (-1, 1)):
        before = reader.interval()
        reader.type(key)
        assert all((new - old) * move > 0 for new, old, move in zip(reader.interval(), before, moves)), key
    reader.press("Whole trace")
    assert reader.interval() == (10, 12)


def test_hovering_gives_exact_figures(reader, db):
    reader.open(db)
    assert reader.hover(reader.place("CPU 0", 10.8)) == "hog 300 ms (300,000,000 ns) at 10.700000000 s"
    assert reader.hover(reader.place("app", 10.95)) == "Runnable 100 ms (100,000,000 ns) at 10.900000000 s"
    assert reader.hover(reader.place("queue", 11)) == "queue 1,234 at 10.050000000 s"


def test_a_slice_shows_where_its_time_went_who_woke_it_and_its_stack(reader, db):
    reader.open(db)
    frame = reader.choose(reader.place("app", 10.15, level=1))
    assert frame.startswith("frame") and "Woken by hog 30" in frame
    assert "in reclaim (direct) 400 ms 40%" in frame and "waiting for a CPU behind hog 100 ms 10%" in frame
    assert "try_to_free_pages handle_mm_fault" in reader.choose(reader.place("app", 10.4, level=2))

    assert "Woken by hog 30" in reader.choose(reader.place("app", 10.8))
    reader.press("hog 30")
    assert reader.text("#details h3") == "Running" and "Thread hog 30" in reader.text("#details")
    reader.type(Keys.ESCAPE)
    assert not reader.text("#details")


def test_the_search_finds_threads_and_slices(reader, db):
    reader.open(db)
    reader.type("/", "HOG")
    assert "hog" in reader.tracks() and "app" not in reader.tracks()
    reader.type(Keys.BACKSPACE * 3, "fram", Keys.ENTER)
    assert reader.text("#details h3") == "frame" and reader.interval() == pytest.approx((10, 12), abs=0.5)
    reader.type("x")
    assert reader.text("#matches") == "Nothing matches." and not reader.tracks()


def test_the_address_brings_the_view_back(reader, db):
    reader.open(db)
    reader.press("1. Reclaim")
    reader.type("d")
    reader.choose(reader.place("app", 10.4, level=2))
    before = reader.interval(), reader.tracks(), reader.text("#details")
    reader.visit(reader.address())
    assert (reader.interval(), reader.tracks(), reader.text("#details")) == before

    reader.visit(reader.file.as_uri() + "#from=x&to=-1&finding=99&track=no&row=9&flame=%3Cb%3E")
    assert reader.interval() == (10, 12)


def test_a_deep_track_opens(reader, tmp_path):
    begins = [mark(1000 + depth, f"B|{APP}|level {depth}") for depth in range(12)]
    reader.open(opened(tmp_path, "".join([hand_over(999, 0, "R", APP), *begins, *[mark(2000, "E")] * 12])))
    reader.find("#labels [aria-expanded=false]").click()
    assert reader.hover(reader.place("app", 1.5, level=8)).startswith("level 7")


def test_the_flame_graph_zooms(reader):
    db = connect(FIXTURES / "linux-7.2-perf-data/perf.data.zst")
    process, share = rows(
        db,
        """SELECT process_name, 100.0 * sum(period) / (SELECT sum(period) FROM samples) FROM samples
           WHERE process_name NOT NULL GROUP BY process_name ORDER BY 2 DESC""",
    )[0]
    reader.open(db)
    reader.press("Flame graph")
    bar, whole = f"#frames [aria-label='{process}, {share:.1f}%']", reader.find("#frames").rect["width"]
    assert reader.find(bar).rect["width"] == pytest.approx(whole * share / 100, abs=1) and share < 99
    reader.find(bar).click()
    assert reader.find(bar).rect["width"] == pytest.approx(whole, abs=1)
    reader.press("all")
    assert reader.find(bar).rect["width"] < whole - 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_schemes_at_a_phones_width(reader, db, scheme):
    reader.open(db, 390, 800, scheme)
    red, *_ = re.findall(r"\d+", reader.find("body").value_of_css_property("background-color"))
    assert (int(red) < 50) == (scheme == "dark")
    reader.press("1. Reclaim")
    assert reader.browser.execute_script("return document.documentElement.scrollWidth") <= 390
    reader.press("See the timeline")
    assert reader.browser.execute_script("return scrollY") > 0


def test_reclaim_differs_by_more_than_colour(reader, db):
    reader.open(db)
    frame, reclaim = (reader.colours(reader.place("app", 10.55, level)) for level in (1, 2))
    assert len(frame) == 1 < len(reclaim)


@pytest.mark.parametrize(
    "text", ["</script><img src=x>", "<!--<script>", "{{page.css}} {{data}}", "__proto__", '\\" \u2028 &lt;']
)
def test_trace_text_stays_text(reader, tmp_path, text):
    reader.open(
        opened(tmp_path, story().replace("frame", text).replace("queue", text).replace("app", text[:15]))
    )
    assert text in reader.tracks() and text[:15] in reader.find("#findings").get_property("textContent")
    reader.press("1. Reclaim")
    reader.choose(reader.place(text[:15], 10.15, level=1))
    assert reader.find("#details h3").get_property("textContent") == text
    assert reader.browser.execute_script("return [document.scripts.length, document.images.length]") == [2, 0]


def test_bytes_that_are_not_utf8_and_huge_counters(reader, tmp_path):
    db = opened(tmp_path, story().encode().replace(b"frame", b"fr\xff\x01me").replace(b"1234", b"1e999"))
    assert one(db, "SELECT ftrace_page()").startswith("<!doctype html>")
    reader.open(db)
    assert reader.choose(reader.place("app", 10.15, level=1)).startswith("fr")


def test_the_policy_stops_a_request(reader, db):
    reader.open(db)
    attempt = """
        document.onsecuritypolicyviolation = (violation) => arguments[0](violation.effectiveDirective);
        fetch("data:,x").catch(() => {});"""
    assert reader.browser.execute_async_script(attempt) == "connect-src"
    reader.settle()
    assert all("Content Security Policy" in entry["message"] for entry in reader.browser.get_log("browser"))


def test_it_works_in_a_notebooks_frame(reader, db):
    reader.open(db)
    page = html.escape(reader.file.read_text())
    reader.file.write_text(
        f'<iframe sandbox="allow-scripts" width="1200" height="800" srcdoc="{page}"></iframe>'
    )
    reader.visit(reader.file.as_uri())
    reader.browser.switch_to.frame(0)
    reader.press("1. Reclaim")
    assert reader.tracks()[0] == "1. Reclaim"


def test_an_empty_trace_says_so(reader, tmp_path):
    reader.open(opened(tmp_path, "# tracer: nop\n"))
    assert "This trace is empty" in reader.text("body") and not reader.text("#main")


def test_lost_events_are_not_trusted(reader):
    reader.open(connect(FIXTURES / "lossy/overwritten.txt.zst"))
    kept, written = re.search(
        rb"entries-written: (\d+)/(\d+)", fixture_bytes("lossy/overwritten.txt.zst")
    ).groups()
    assert f"Take care. {int(written) - int(kept):,} events lost" in reader.text("#trust")


@pytest.mark.parametrize(
    ("name", "search", "detail"),
    [
        ("cookbook/frames.pftrace", "janky", "layer"),
        ("cookbook/gpu.txt", "compositor", "queue_dur"),
        ("tracers/counter-clock.txt.zst", "e", "ticks"),
    ],
)
def test_other_kinds_of_row(reader, name, search, detail):
    reader.open(connect(FIXTURES / name))
    reader.type("/", search, Keys.ENTER)
    assert detail in reader.text("#details")


def test_a_long_trace_keeps_its_spikes_and_gives_the_command_for_the_rest(reader, tmp_path):
    steps = [(20_000 + 2 * i, 1.9 if i == 250_123 else 0.5) for i in range(320_000)]
    text = "".join(mark(ms, f"B|{APP}|step") + mark(ms + length, "E") for ms, length in steps)
    reader.open(opened(tmp_path, story() + text))
    assert reader.file.stat().st_size <= LIMIT

    reader.press("1. Reclaim")
    assert not reader.text("#left-out"), "a finding has all its detail"
    reader.type("/", "step", Keys.ENTER)
    assert "Start 520.246000000 s Duration 1.9 ms" in reader.text("#details")
    assert "detail was left out" in reader.text("#left-out")

    command, part, *_ = shlex.split(reader.text("#left-out code"))
    assert command == "ftrace-report"
    [(count, longest)] = rows(connect(part), "SELECT count(*), max(dur) FROM thread_slices")
    assert count < 10 and longest == 1_900_000


@pytest.mark.parametrize(
    "events",
    [
        lambda i: line(100 + i, 0, i, switch(100 + i, "S", 101 + i)),
        lambda i: line(1, 0, i, f"tracing_mark_write: C|1|counter {i}|{i}"),
    ],
    ids=["threads", "counters"],
)
def test_very_many_tracks_stay_within_the_limit(reader, tmp_path, events):
    reader.open(opened(tmp_path, "".join(map(events, range(1, 100_000)))))
    assert reader.file.stat().st_size <= LIMIT and "left out" in reader.text("#left-out")


def test_long_names_stay_within_the_limit(tmp_path):
    text = "".join(line(1, 0, i, f"tracing_mark_write: I|1|{i}{'<' * 190}") for i in range(1, 20_000))
    assert one(opened(tmp_path, text), "SELECT length(CAST(ftrace_page() AS BLOB))") <= LIMIT


def test_the_trace_is_named_or_current():
    db = connect()
    assert one(db, "SELECT ftrace_page(NULL)") is None
    for call, message in ("ftrace_page()", "no trace was named"), ("ftrace_page('none')", "No such file"):
        with pytest.raises(sqlite3.Error, match=message):
            one(db, f"SELECT {call}")
    assert one(db, "SELECT ftrace_page(?)", str(RECORDING)) == one(connect(RECORDING), "SELECT ftrace_page()")


def test_a_confined_connection_gets_no_page_of_another_directory():
    db = connect()
    one(db, "SELECT ftrace_confine(?)", str(FIXTURES / "cookbook"))
    assert str(FIXTURES) not in one(db, "SELECT ftrace_page('gpu.txt')")
    with pytest.raises(sqlite3.Error):
        one(db, "SELECT ftrace_page('../linux-6.12/tgid.txt')")
