"""Replays each fuzz target's corpus, which holds its seeds and all that it ever found."""

import pytest
from support import BUILD, FIXTURES, ROOT, run


@pytest.mark.parametrize("corpus", sorted((ROOT / "tests/fuzz/corpus").iterdir()), ids=lambda path: path.name)
def test_corpus(corpus):
    inputs = sorted(corpus.iterdir())
    if corpus.name == "families":
        inputs += sorted((FIXTURES / "families").iterdir())
    ran = run([BUILD / f"replay_{corpus.name}", *inputs])
    assert ran.returncode == 0, ran.stdout[-200:] + ran.stderr
    assert len(ran.stdout.splitlines()) == len(inputs) > 0
