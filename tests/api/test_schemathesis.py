import subprocess
import sys

from moviesite.accounts.tokens import make_token
from moviesite.api.urls import description


def test_schemathesis_finds_no_fault(transactional_db, live_server, club, settings, tmp_path):
    settings.WRITES_PER_MINUTE = 100_000
    header = f"Authorization: Bearer {make_token(club.crime_fans[0], 'schemathesis')}"
    options = ["--checks=all", "--phases=examples,fuzzing", "--max-examples=15", "--seed=1", "--header", header]

    result = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/v1/openapi.json", *options],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert result.returncode == 0, result.stdout + result.stderr
    assert f"Tested: {sum(map(len, description()['paths'].values()))}\n" in result.stdout
