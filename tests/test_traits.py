"""Small made documents, each with one trait that parsers often misread. The statements are model-labelled."""

import json
from functools import cache
from pathlib import Path

import pytest
from checks import CHECKS
from reading import read

import octavo

TRAITS = Path(__file__).parent / "data" / "traits"
CASES = [json.loads(line) for line in (TRAITS / "cases.jsonl").read_text("utf-8").splitlines()]


@cache
def reading_of(name):
    return read(octavo.parse(TRAITS / name).to_markdown())


@pytest.mark.parametrize("case", CASES, ids=[f"{Path(case['doc']).stem}: {case['why']}" for case in CASES])
def test_trait(case):
    arguments = {name: value for name, value in case.items() if name not in ("doc", "check", "page", "why")}
    assert CHECKS[case["check"]](reading_of(case["doc"]), **arguments)
