import pytest

from moviesite.imports.histories import read_history


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as an upload, which is stored under a name of the site's choosing."""

    def read(content, name="history.csv", **answers):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_history(path, name, **answers)

    return read
