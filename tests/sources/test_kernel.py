"""The compiled kernel gives what Python alone does."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from paths import ROOT

import octavo
from octavo.sources.pdf import native
from octavo.util import kernel
from octavo.util.trees import Trees

pytestmark = pytest.mark.skipif(not (kernel.compiled or os.environ.get("CI")), reason="the kernel is not compiled")

NUMBERS = st.floats(-4, 4)
TREES = st.recursive(NUMBERS, lambda inner: st.tuples(st.integers(0, 1), NUMBERS, inner, inner).map(list))
VALUES = st.one_of(st.floats(), st.booleans(), st.integers(-4, 4), NUMBERS.map(np.float64))


def both_ways(function):
    assert kernel.compiled
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernel, "compiled", None)
        in_python = function()
    return function(), in_python


def test_documents_are_the_same(example_path):
    def pages():
        paths = [example_path, *sorted((ROOT / "tests/data/traits").glob("*.pdf"))]
        documents = (octavo.parse(path, workers=0, reader="text") for path in paths)
        return [replace(page, timings={}) for document in documents for page in document.pages]

    compiled, in_python = both_ways(pages)
    assert len(compiled) > 30
    assert compiled == in_python


@given(st.lists(TREES), VALUES, VALUES)
def test_trees_score_the_same(trees, one, other):
    compiled, in_python = both_ways(lambda: Trees(["a", "b"], 0.5, trees).score({"a": one, "b": other}))
    assert compiled == in_python


def test_a_getters_error_status_stays_negative():
    assert [each.tolist() for each in both_ways(lambda: native.ask(native.path_length, [0, 0]))] == [[-1, -1]] * 2


@pytest.mark.parametrize("arguments", [(), ([0],), (range(3),), ([0, "a"],), ((0, 0),), (0,) * 7])
def test_arguments_that_do_not_fit_the_results_are_refused(arguments):
    with pytest.raises(TypeError):
        kernel.compiled.call_each(native.path_length.entry, "i", arguments, np.empty(2, np.int64))


@pytest.mark.parametrize("trees", [[[0, 0.5, 1.0]], [[0, 0.5, 1.0, "leaf"]]])
def test_what_is_no_list_of_trees_is_refused(trees):
    with pytest.raises(TypeError):
        kernel.compiled.pack_trees(trees)


def test_a_row_that_lacks_a_feature_is_refused():
    with pytest.raises(IndexError):
        kernel.compiled.add_leaves(kernel.compiled.pack_trees([[1, 0.5, 1.0, 2.0]]), [0.0], 0.0)
