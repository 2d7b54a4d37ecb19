"""Runs each program built from tests/unit/test_*.c."""

import pytest
from support import BUILD, ROOT, run


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("test_*.c")))
def test_program(name, tmp_path):
    ran = run([BUILD / "tests/unit" / name], env={"TMPDIR": str(tmp_path)}, timeout=900)
    assert ran.returncode == 0, ran.stderr
