import subprocess
import sys

import pytest

from desktop_screener.core.records import RecordText
from desktop_screener.core.screening_state import RankingRequest
from desktop_screener.core.settings import ModelName
from desktop_screener.ranking.ranker import Ranker
from tests.helpers.ranking import is_include, make_texts

parametrize_models = pytest.mark.parametrize("model", ModelName)
parametrize_degenerate_texts = pytest.mark.parametrize(
    "texts",
    [list(map(RecordText, titles)) for titles in (["a", "", "b"], ["same"] * 3, ["one", "two", "\ud800"])],
    ids=["single-letters", "identical", "lone-surrogate"],
)
MIXED_TEXT = RecordText(title="The Otter and the bridge", abstract="Pups on steel.")


def make_ranker(texts):
    return Ranker(range(len(texts)), lambda record_ids: [texts[record_id] for record_id in record_ids])


def make_labels(count):
    return {index: is_include(index) for index in range(count)}


def make_request(labels, model=ModelName.DEFAULT, *, inclusion_text="", **fields):
    return RankingRequest(revision=1, labels=labels, inclusion_text=inclusion_text, model=model, **fields)


def rank_texts(texts, request):
    return list(make_ranker(texts).rank(request).order)


def test_import_does_not_load_scipy_or_sklearn():
    script = "import sys, desktop_screener.ranking.ranker; print(*sys.modules)"
    module_names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"scipy", "sklearn"}.isdisjoint(module_names)


@parametrize_models
def test_rank_returns_every_unscreened_record_once(model):
    assert sorted(rank_texts(make_texts(100), make_request(make_labels(10), model))) == list(range(10, 100))


@parametrize_models
def test_rank_puts_includes_first(model):
    order = rank_texts(make_texts(100), make_request(make_labels(10), model))
    assert set(order[:18]) == set(range(10, 100, 5))


@parametrize_models
def test_rank_starts_from_inclusion_text(model):
    order = rank_texts(make_texts(50), make_request({}, model, inclusion_text="Where do otter pups live?"))
    assert set(order[:10]) == set(range(0, 50, 5))


@parametrize_models
def test_rank_is_empty_with_only_excludes(model):
    assert rank_texts(make_texts(50), make_request({1: False}, model)) == []


def test_rank_is_empty_when_all_records_are_decided():
    assert rank_texts(make_texts(10), make_request(make_labels(10))) == []


def test_rank_demotes_records_matching_exclusion_text():
    texts = make_texts(200)

    def sum_winter_positions(exclusion_text):
        request = make_request({}, inclusion_text="Otter habitat", exclusion_text=exclusion_text)
        order = rank_texts(texts, request)
        return sum(position for position, record_id in enumerate(order) if "winter" in texts[record_id].title)

    assert sum_winter_positions("winter") > 1.2 * sum_winter_positions("")


@parametrize_models
def test_rank_is_independent_of_file_order_including_ties(model):
    texts = make_texts(300) + [RecordText(letter * 5) for letter in "qxzjk"]

    def rank_permutation(permuted_texts):
        labels = {permuted_texts.index(texts[index]): is_include(index) for index in range(12)}
        order = rank_texts(permuted_texts, make_request(labels, model))
        return [permuted_texts[record_id] for record_id in order]

    assert rank_permutation(texts) == rank_permutation(texts[::-1])


@pytest.mark.parametrize(
    "text",
    [RecordText("Otter habitats"), RecordText("Выдры", "Мы считали выдр в реках.")],
    ids=["title-only", "unseen-script"],
)
def test_rank_puts_record_with_few_known_words_before_excludes(text):
    order = rank_texts([*make_texts(100), text], make_request(make_labels(30)))
    assert set(order[:15]) == {*range(30, 100, 5), 100}


@pytest.mark.parametrize("sentence", ["Мы изучали трещины в стали. ", "Wir untersuchten Risse im Stahl. "])
def test_rank_interleaves_minority_language_after_exclude(sentence):
    texts = make_texts(180) + [RecordText(str(number), sentence * 12) for number in range(20)]
    order = rank_texts(texts, make_request(make_labels(9) | {180: False}))
    assert 8 <= sum(record_id >= 180 for record_id in order[:90]) <= 10


@pytest.mark.parametrize(("prefix_length", "min_count", "max_count"), [(350, 0, 0), (635, 23, 26)])
def test_rank_interleaves_title_only_records_after_lag(prefix_length, min_count, max_count):
    texts = make_texts(900) + [RecordText(f"Bridge paint fatigue {number}") for number in range(100)]
    order = rank_texts(texts, make_request(make_labels(5) | dict.fromkeys(range(900, 910), False)))
    assert min_count <= sum(record_id >= 900 for record_id in order[:prefix_length]) <= max_count


def test_rank_learns_from_script_without_spaces():
    titles = [
        "运动改善老年人睡眠",
        "桥梁钢材疲劳裂纹",
        "钢材裂纹的检测",
        "太极拳与老年人睡眠质量",
        "桥梁的涂装",
    ]
    assert rank_texts(list(map(RecordText, titles)), make_request({0: True, 1: False}))[0] == 3


def test_rank_with_swift_trains_on_complete_batches():
    ranker = make_ranker(make_texts(200))

    def rank_common_records(decision_count):
        order = ranker.rank(make_request(make_labels(decision_count), ModelName.SWIFT)).order
        return [record_id for record_id in order if record_id >= 60]

    assert rank_common_records(30) == rank_common_records(59) != rank_common_records(60)


def test_rank_follows_change_of_model():
    texts = make_texts(100)
    ranker = make_ranker(texts)
    ranker.rank(make_request(make_labels(10)))
    swift_request = make_request(make_labels(10), ModelName.SWIFT)
    assert list(ranker.rank(swift_request).order) == rank_texts(texts, swift_request)


@parametrize_models
def test_rank_is_empty_when_all_texts_are_empty(model):
    assert rank_texts([RecordText("")] * 3, make_request(make_labels(2), model)) == []


@parametrize_models
@parametrize_degenerate_texts
def test_rank_accepts_degenerate_texts(model, texts):
    assert rank_texts(texts, make_request(make_labels(2), model)) == [2]


@parametrize_models
@parametrize_degenerate_texts
def test_find_suspect_excludes_accepts_degenerate_texts(model, texts):
    assert make_ranker(texts).find_suspect_excludes(make_request(make_labels(2), model), 5) == [1]


@parametrize_models
def test_find_suspect_excludes_is_empty_when_all_texts_are_empty(model):
    assert (
        make_ranker([RecordText("")] * 3).find_suspect_excludes(make_request(make_labels(2), model), 5) == []
    )


@parametrize_models
def test_find_suspect_excludes_returns_mislabeled_includes(model):
    request = make_request(make_labels(100) | {35: False, 70: False}, model)
    assert set(make_ranker(make_texts(100)).find_suspect_excludes(request, 2)) == {35, 70}


@parametrize_models
@pytest.mark.parametrize("labels", [{0: True}, {1: False}], ids=["no-exclude", "no-include"])
def test_find_suspect_excludes_is_empty_with_one_class(model, labels):
    assert make_ranker(make_texts(100)).find_suspect_excludes(make_request(labels, model), 2) == []


def test_find_suspect_excludes_uses_inclusion_text_without_includes():
    request = make_request(dict.fromkeys(range(1, 10), False), inclusion_text="Otter pups")
    assert make_ranker(make_texts(100)).find_suspect_excludes(request, 1) == [5]


@parametrize_models
@pytest.mark.parametrize("limit", [2, 9])
def test_get_top_terms_returns_only_content_words_that_raise_score(model, limit):
    terms = make_ranker(make_texts(100)).get_top_terms(
        make_request(make_labels(60), model), MIXED_TEXT, limit
    )
    assert sorted(terms) == ["otter", "pups"]


def test_get_top_terms_truncates_to_limit():
    ranker = make_ranker(make_texts(100))
    request = make_request(make_labels(60))
    assert ranker.get_top_terms(request, MIXED_TEXT, 1) == ranker.get_top_terms(request, MIXED_TEXT, 2)[:1]


@parametrize_models
def test_get_top_terms_is_empty_without_decisions(model):
    assert make_ranker(make_texts(100)).get_top_terms(make_request({}, model), MIXED_TEXT, 2) == []


@parametrize_models
@pytest.mark.parametrize("title", ["", "b", "\ud800"], ids=["empty", "single-letter", "lone-surrogate"])
def test_get_top_terms_is_empty_without_content_words(model, title):
    request = make_request(make_labels(10), model)
    assert make_ranker(make_texts(20)).get_top_terms(request, RecordText(title), 5) == []


def test_suggest_terms_separates_includes_from_excludes():
    include_terms, exclude_terms = make_ranker(make_texts(100)).suggest_terms(
        make_request(make_labels(100)), 4
    )
    assert set(" ".join(include_terms).split()) == {"otter", "habitat", "survey", "pups", "rivers"}
    assert set(" ".join(exclude_terms).split()) == {"bridge", "paint", "fatigue", "cracks", "steel"}


@parametrize_degenerate_texts
def test_suggest_terms_is_empty_for_degenerate_texts(texts):
    assert make_ranker(texts).suggest_terms(make_request(make_labels(3)), 5) == ([], [])
