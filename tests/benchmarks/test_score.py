"""scripts/score, on made sets."""

import json
import re
import subprocess
import sys

import pytest
from paths import ROOT
from pdfs import Pdf
from scoring import cli
from scoring.held_out import is_held_out
from scoring.metrics import olmocr

DEVELOPMENT, HELD_OUT = ("apple-cash", "nike-cash"), ("ebay-cash",)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


@pytest.fixture
def sets(tmp_path):
    folder, names = tmp_path / "sets" / "statements", (*DEVELOPMENT, *HELD_OUT)
    cases = [{"doc": f"{name}.pdf", "check": "present", "text": f"Total of {name}"} for name in names]
    write(folder / "cases.jsonl", "\n".join(map(json.dumps, cases)))
    for name in names:
        pdf = Pdf()
        pdf.text(72, 300, f"Total of {name} for the year")
        (folder / f"{name}.pdf").write_bytes(pdf.bytes())
    return folder.parent


@pytest.fixture
def outputs(tmp_path):
    """Makes a folder of outputs in which the named documents are wrong."""

    def make(*wrong):
        folder = tmp_path / f"outputs-{len(list(tmp_path.iterdir()))}"
        for name in (*DEVELOPMENT, *HELD_OUT):
            text = "Nothing" if name in wrong else f"Total of {name}"
            write(folder / "statements" / f"{name}.md", text)
            page = {"timings": {"read": str(folder)}, "blocks": [{"text": text}]}  # no two runs take the same time
            write(folder / "statements" / f"{name}.json", json.dumps({"pages": [page]}))
        return folder

    return make


@pytest.fixture
def score(sets, outputs, tmp_path, monkeypatch, capsys):
    """Runs the command against a baseline in which only nike-cash is wrong."""

    def run(*arguments):
        status = cli.main([str(sets), *map(str, arguments)])
        return status, re.sub(" +", " ", "".join(capsys.readouterr()))

    monkeypatch.setattr(cli, "BASELINE", tmp_path / "baseline.json")
    assert run("statements", "--outputs", outputs("nike-cash"), "--update-baseline")[0] == 0
    return run


def test_each_part_is_printed_beside_its_baseline(score, outputs):
    status, printed = score("statements", "--outputs", outputs())
    assert status == 0
    assert "passed 1.000 (0.667) +0.333 1.000 (0.500) +0.500 1.000 (1.000)\n" in printed
    assert "better (1):\n nike-cash passed 0.000 -> 1.000" in printed


def test_a_drop_fails_until_it_is_accepted(score, outputs):
    arguments = ("statements", "--outputs", outputs(*DEVELOPMENT))
    status, printed = score(*arguments)
    assert status == 1
    assert "worse (1):\n apple-cash passed 1.000 -> 0.000" in printed
    assert score(*arguments, "--update-baseline")[0] == score(*arguments)[0] == 0


def test_a_gain_does_not_hide_a_drop_on_the_held_out_part(score, outputs):
    status, printed = score("statements", "--outputs", outputs(*HELD_OUT))
    assert status == 1
    assert printed.endswith("Dropped:\n statements:cases passed, held out: 1.000 -> 0.000\n")


def test_held_out_documents_are_never_named(score, outputs):
    _, printed = score("statements", "--outputs", outputs(*DEVELOPMENT, *HELD_OUT), "--failures", "--worst", 9)
    for text in (printed, score("statements", "--list-dev")[1], cli.BASELINE.read_text()):
        assert "apple-cash" in text
        assert "ebay" not in text
    assert '"text": "Total of apple-cash"' in printed


def test_the_development_part_is_compared_and_updated_alone(score, outputs):
    wrong = outputs(*HELD_OUT)
    assert score("statements", "--outputs", wrong, "--dev")[0] == 0
    score("statements", "--outputs", wrong, "--dev", "--update-baseline")
    assert "0.667 (1.000) -0.333 DROP 1.000 (1.000) 0.000 (1.000)" in score("statements", "--outputs", wrong)[1]


def test_a_missing_output_counts_as_empty(score, outputs):
    folder = outputs("nike-cash")
    (folder / "statements" / "apple-cash.md").unlink()
    status, printed = score("statements", "--outputs", folder)
    assert (status, "1 of the documents have no output" in printed) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["statements", "wide"], "wide: there is no folder"),
        (["statements", "--reader", "text"], "no earlier scores of these documents with --reader text"),
        (["statement"], "nothing is called 'statement'"),
        (["statements", "--against", "nowhere"], "cannot read the scores in nowhere"),
        (["statements", "--same-json", "nowhere"], "has no JSON to compare with"),
    ],
)
def test_what_cannot_be_measured_is_no_pass(score, outputs, arguments, message):
    status, printed = score(*arguments, "--outputs", outputs())
    assert (status, message in printed) == (2, True)


def test_a_set_that_has_lost_a_document_is_no_pass(score, outputs, sets):
    cases = sets / "statements" / "cases.jsonl"
    cases.write_text("\n".join(line for line in cases.read_text().splitlines() if "nike" not in line))
    status, printed = score("statements", "--outputs", outputs())
    assert (status, "1 of the documents with earlier scores are missing" in printed) == (2, True)


def test_a_missing_scorer_is_named(score, sets, tmp_path, monkeypatch):
    write(sets / "formulas" / "formulas.jsonl", json.dumps({"pdf": "1.pdf", "type": "math", "math": "x"}))
    write(sets / "formulas" / "1.pdf", "")
    write(tmp_path / "out" / "formulas" / "1.md", "$x$")
    monkeypatch.setitem(sys.modules, "olmocr.bench.tests", None)
    olmocr._loader.cache_clear()
    status, printed = score("formulas", "--outputs", tmp_path / "out")
    assert (status, "pip install '.[bench]'" in printed) == (2, True)


def test_json_that_differs_fails_with_the_first_place(score, outputs):
    assert score("statements", "--outputs", outputs(), "--same-json", outputs())[0] == 0
    status, printed = score("statements", "--outputs", outputs(), "--same-json", outputs("nike-cash"))
    assert status == 1
    assert "nike-cash .pages[0].blocks[0].text: 'Nothing' -> 'Total of nike-cash'" in printed


def test_the_script_converts_only_what_is_chosen(sets, tmp_path):
    out, earlier = tmp_path / "out", tmp_path / "earlier.json"
    write(earlier, "{}")
    command = [sys.executable, ROOT / "scripts" / "score", sets, "statements", "--quick", "--dev", "--workers", "0"]
    first = subprocess.run([*command, "--out", out, "--against", earlier], capture_output=True, text=True)
    assert first.returncode == 2, first.stderr
    assert sorted(path.name for path in out.glob("statements/*/*")) == [f"{name}.md" for name in DEVELOPMENT]

    (sets / "statements" / "nike-cash.pdf").write_bytes(b"damaged")  # its old output must not be scored
    second = subprocess.run([*command, "--out", out, "--against", out], capture_output=True, text=True)
    assert second.returncode == 1
    assert "passed, development: 1.000 -> 0.500" in second.stdout


def test_two_real_conversions_give_the_same_json(score, tmp_path):
    arguments = ("statements", "--workers", 0, "--same-json", tmp_path / "first")
    score(*arguments, "--out", tmp_path / "first")
    status, printed = score(*arguments)
    assert (status, "the JSON of 3 of 3 documents is the same" in printed) == (0, True)


def test_a_peer_is_scored_under_its_own_name_and_loses_only_the_document_that_it_fails_on(score, sets):
    (sets / "statements" / "apple-cash.pdf").write_bytes(b"damaged")
    status, printed = score("statements", "--reader", "liteparse", "--update-baseline")
    assert status == 0
    assert "passed 0.667 (none) 0.500 (none) 1.000 (none)" in printed
    assert sorted(json.loads(cli.BASELINE.read_text())) == ["auto statements:cases", "liteparse statements:cases"]


def test_a_publisher_stays_on_one_side():
    urls = ("https://site-{}.example/a.pdf", "http://www.site-{}.example/b/c.pdf")
    sides = [{is_held_out("olmocr", url, url.format(site)) for url in urls} for site in range(300)]
    assert 80 < sides.count({True}) < 120
    assert sides.count({True}) + sides.count({False}) == 300
