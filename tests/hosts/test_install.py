"""make install, the Debian package and the static library."""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import STALLS, VERSION, example, make, output
from support import ROOT

BARE_LOAD = """sqlite3 :memory: '.load ftrace' "SELECT count(*), ftrace_version() FROM reclaim_stalls('trace.txt')" """


def on_a_scratch_system(script):
    """Runs a script as root where changes to the system's folders are private, and are thrown away."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("this system allows no private mounts")
    overlays = """
        mkdir layers && mount -t tmpfs none layers
        for folder in usr etc var; do
            mkdir layers/$folder layers/$folder.work
            mount -t overlay -o userxattr,lowerdir=/$folder,upperdir=layers/$folder,workdir=layers/$folder.work none /$folder
        done
        rm -f /usr/lib/ftrace.so /usr/local/lib/ftrace.so
    """
    return output(["unshare", "-rm", "sh", "-ec", overlays + script])


@pytest.mark.parametrize("prefix", ["", "PREFIX=/usr/local"])
def test_a_bare_load_works_between_install_and_uninstall(prefix):
    printed = on_a_scratch_system(f"""
        make -s -C '{ROOT}' install {prefix}
        {BARE_LOAD}
        ftrace-export trace.txt trace.db
        ftrace-report trace.txt -o trace.html >&2
        make -s -C '{ROOT}' uninstall {prefix}
        {BARE_LOAD} || echo gone
        find layers/usr -name '*ftrace*' '(' -type f -o -type l ')'
    """)
    assert printed.split() == [f"{STALLS}|{VERSION}", "gone"]
    assert Path("trace.db").exists() and Path("trace.html").exists()


def test_destdir_gets_everything(tmp_path):
    where = [f"DESTDIR={tmp_path}/a stage", "PREFIX=/opt/x"]
    make("install", *where)
    output(["a stage/opt/x/bin/ftrace-export", "trace.txt", "trace.db"])
    make("uninstall", *where)
    assert all(path.is_dir() for path in Path("a stage").rglob("*"))


def test_the_debian_package(tmp_path):
    make("deb", f"DIST={tmp_path}")
    [package] = tmp_path.glob(f"sqlite-ftrace_{VERSION}_*.deb")
    needs = {need.split()[0] for need in output(["dpkg-deb", "-f", package, "Depends"]).split(",")}
    assert needs == {"libc6", "zlib1g", "libzstd1", "libarchive13", "libdw1", "libelf1", "sqlite3", "python3"}
    printed = on_a_scratch_system(f"dpkg -i '{package}' >&2; {BARE_LOAD}; ftrace-report --version")
    assert printed == f"{STALLS}|{VERSION}\nftrace-report {VERSION}\n"


def test_the_static_library(tmp_path):
    make("static", f"DIST={tmp_path}/build/dist")
    Path("stalls.c").write_text(example("install.md", "c"))
    output(example("install.md", "sh", "libftrace.a"))
    assert output(["./a.out"]) == f"{STALLS}\n"
    assert not re.search(r"\b(elf_begin|dwarf_|cplus_demangle)", output("nm build/dist/libftrace.a"))
    exported = output("nm --defined-only --extern-only --just-symbols build/dist/libftrace.a")
    assert exported.split() == ["sqlite3_ftrace_init"]

    profile = ROOT / "fixtures/linux-6.1-profile/before.data.zst"
    query = f"SELECT message FROM import_errors('{profile}')"
    Path("stalls.c").write_text(re.sub("SELECT .*'\\)", query, example("install.md", "c")))
    output(example("install.md", "sh", "libftrace.a"))
    assert "has no elfutils" in output(["./a.out"])
