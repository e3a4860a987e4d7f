import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import octavo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def example_path():
    return ROOT / "examples" / "ferry-report.pdf"


@pytest.fixture(scope="session")
def example(example_path):
    return octavo.parse(example_path)


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in an empty folder."""

    def run(*arguments, **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OCTAVO_")}
        command = [sys.executable, "-m", "octavo", *map(str, arguments)]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment | variables, capture_output=True, encoding="utf-8", timeout=120
        )
        assert "Traceback" not in result.stderr
        return result

    return run
