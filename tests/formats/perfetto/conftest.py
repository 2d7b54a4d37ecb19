"""The pytest fixtures of the Perfetto tests."""

import pytest
from support import connect


@pytest.fixture
def load(tmp_path):
    def loaded(*packets):
        path = tmp_path / f"trace{len(list(tmp_path.iterdir()))}"
        path.write_bytes(b"".join(packets))
        return connect(path)

    return loaded
