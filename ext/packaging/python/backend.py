"""Builds the wheel, for pip or from the command line. It needs no other package, so it works offline."""

from __future__ import annotations

import base64
import hashlib
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent / "sqlite_ftrace"
ROOT = PACKAGE.parents[3]

METADATA = """\
Metadata-Version: 2.1
Name: sqlite-ftrace
Version: {version}
Summary: The SQLite extension for Linux kernel traces
Requires-Python: >=3.9
Classifier: Typing :: Typed
"""

ENTRY_POINTS = """\
[console_scripts]
ftrace-export = sqlite_ftrace.export:main
ftrace-report = sqlite_ftrace.report:main

[datasette]
ftrace = sqlite_ftrace.datasette_plugin
"""


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    """For pip, which installs where it builds. So this wheel uses the system's libraries."""
    jobs = [] if "MAKEFLAGS" in os.environ else [f"-j{os.cpu_count() or 1}"]
    if subprocess.run(["make", *jobs, "ftrace.so"], cwd=ROOT, close_fds=False).returncode:
        sys.exit("The extension did not build. `make deps`, in a checkout, installs what it needs.")
    return write_wheel(wheel_directory, ROOT / "ftrace.so")


def write_wheel(wheel_directory: str, extension: Path, *licences: Path) -> str:
    """`licences` are those of the libraries that were linked into the extension, or lie beside it."""
    version = (ROOT / "ext/version.h").read_text().split('"')[1]
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
    info = f"sqlite_ftrace-{version}.dist-info"
    sources = [
        *sorted(PACKAGE.glob("*.py")),
        PACKAGE / "py.typed",
        extension,
        *extension.parent.glob("ftrace-lib*"),
    ]
    files = {f"{PACKAGE.name}/{path.name}": path.read_bytes() for path in sources}
    files |= {f"{info}/licenses/{path.parent.name}/{path.name}": path.read_bytes() for path in licences}
    files[f"{info}/METADATA"] = METADATA.format(version=version).encode()
    files[f"{info}/entry_points.txt"] = ENTRY_POINTS.encode()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: ftrace\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    record = "".join(record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel_name = f"sqlite_ftrace-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel_name), "w") as wheel:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)
    return wheel_name


if __name__ == "__main__":
    print(Path(sys.argv[1], write_wheel(sys.argv[1], *map(Path, sys.argv[2:]))))
