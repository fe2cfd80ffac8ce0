"""The `simulate` and `simulate-lists` commands."""

import csv
import random
from xml.etree import ElementTree

import numpy as np
import pytest

from desktop_screener.core.settings import ModelName, RuleName, Settings
from desktop_screener.evaluation.impact.orders import simulate_models_on_file
from desktop_screener.evaluation.simulation.trial import Trial
from tests.helpers.commands import invoke_command, invoke_failing_command, invoke_json, invoke_successfully
from tests.helpers.evaluation import write_lines
from tests.helpers.support import make_rows, run_cli_json

WORDS = [
    prefix + suffix for prefix in ("ba", "ke", "lo", "mu", "ri") for suffix in ("dak", "nit", "sol", "vum")
]
KNOWN_OPTIONS = ("--known", 12, "--known", 1, "--known", 12)


def generate_rows(count=150):
    """Return rows of which every sixth is an include. Most includes and a few excludes mention otters."""
    rng = random.Random(0)
    rows = []
    for row_number in range(1, count + 1):
        is_include = row_number % 6 == 0
        title_words = rng.choices(WORDS, k=4)
        abstract_words = rng.choices(WORDS, k=12)
        if rng.random() < (0.9 if is_include else 0.05):
            abstract_words.append("otters")
        rows.append(
            {
                "title": " ".join(title_words),
                "abstract": " ".join(abstract_words),
                "label_included": int(is_include),
            }
        )
    return rows


@pytest.fixture
def write_dataset(tmp_path):
    def write_rows(rows):
        path = tmp_path / "review.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return path

    return write_rows


@pytest.fixture
def simulate_rows(write_dataset):
    def get_screened_rows(rows, *options):
        return [rows[row_number - 1] for row_number in simulate_trial(write_dataset(rows), *options)["order"]]

    return get_screened_rows


def simulate_trial(*arguments):
    [trial] = invoke_json("simulate", *arguments)["trials"]
    return trial


def test_simulate_screens_every_row_once_including_empty_rows(write_dataset):
    rows = [*generate_rows(), {"title": "", "abstract": "", "label_included": 0}]
    assert sorted(simulate_trial(write_dataset(rows), *KNOWN_OPTIONS)["order"]) == list(range(1, 152))


def test_simulate_starts_with_known_rows(write_dataset):
    assert simulate_trial(write_dataset(generate_rows(30)), *KNOWN_OPTIONS)["order"][:2] == [12, 1]


def test_simulate_ranks_includes_early(write_dataset):
    assert simulate_trial(write_dataset(generate_rows()), *KNOWN_OPTIONS)["loss"] < 0.25


@pytest.mark.parametrize("rule", RuleName)
def test_simulate_stops_at_first_advice_to_stop(write_dataset, rule):
    rows = generate_rows()
    result = simulate_trial(write_dataset(rows), *KNOWN_OPTIONS, "--target", 80)
    labels = np.array([rows[row_number - 1]["label_included"] for row_number in result["order"]], bool)
    trial = Trial(labels, known_count=2)
    settings = Settings(target_percent=80, rule=rule)
    expected = next(count for count in range(2, 151) if trial.compute_advice(count, settings).can_stop)
    assert result["stops"][rule] == expected


@pytest.mark.parametrize("model", ["default", "swift"])
def test_simulate_ignores_file_order(simulate_rows, model):
    rows = generate_rows()
    expected = simulate_rows(rows, "--model", model)
    random.Random(1).shuffle(rows)
    assert simulate_rows(rows, "--model", model) == expected


@pytest.mark.parametrize("model", ["default", "swift"])
def test_simulate_ignores_labels_of_unscreened_records(simulate_rows, model):
    rows = generate_rows()
    original_order = simulate_rows(rows, "--model", model)
    for row in original_order[45:]:
        row["label_included"] ^= 1
    new_order = simulate_rows(rows, "--model", model)
    assert new_order[:46] == original_order[:46]
    assert new_order != original_order


def test_simulate_parallel_trial_is_reproducible_from_its_seed(write_dataset):
    path = write_dataset(generate_rows(60))
    # A subprocess, so that the workers are spawned from the real entry point.
    first, second = run_cli_json("simulate", path, "--trials", 2, "--seed", 7)["trials"]
    assert first["order"] != second["order"]
    assert second["order"] == simulate_trial(path, "--seed", second["seed"])["order"]


def test_simulate_reads_labels_from_named_column(write_dataset):
    rows = [row | {"first pass": "yes" if index < 7 else "no"} for index, row in enumerate(generate_rows(30))]
    assert invoke_json("simulate", write_dataset(rows), "--label", "first pass")["includes"] == 7


def test_simulate_ranks_by_question_first(simulate_rows):
    assert "otters" in simulate_rows(generate_rows(60), "--question", "Otters")[0]["abstract"]


def test_simulate_ranking_wss_equals_theoretical_wss(write_dataset):
    trial = simulate_trial(write_dataset(generate_rows(30)))
    assert trial["ranking"]["wss_95"] == pytest.approx(trial["measures"]["default"]["theoretical_wss"])


def test_simulate_prints_table_for_ris_file_with_decisions(tmp_path):
    lines = []
    for row in generate_rows(60):
        note = "ASReview_relevant" if row["label_included"] else "ASReview_irrelevant"
        lines += ["TY  - JOUR", f"TI  - {row['abstract']}", f"N1  - {note}", "ER  - "]
    output = invoke_command("simulate", write_lines(tmp_path / "screened.ris", *lines)).stdout.splitlines()
    assert output[0].startswith("Records: 60. Includes: 10.")
    assert [line.split()[0] for line in output[2:6]] == ["Rule", *RuleName]


def test_simulate_plot_draws_true_recall_and_two_estimates(write_dataset, tmp_path):
    invoke_command("simulate", write_dataset(generate_rows()), "--plot", tmp_path / "recall.svg")
    svg = ElementTree.parse(tmp_path / "recall.svg").getroot()
    assert "True recall" in "".join(svg.itertext())
    assert sum(len(line.get("points").split()) > 50 for line in svg.findall("{*}polyline")) == 3


@pytest.mark.parametrize(
    ("label", "options", "message"),
    [
        ("", [], "review.csv: row 3 has no label"),
        ("perhaps", [], "review.csv: row 3: “perhaps” is no decision"),
        (0, ["--label", "verdict"], "review.csv: it has no column “verdict”"),
        (0, ["--known", 0], "review.csv: there is no row 0"),
        (0, ["--plot", "recall.png"], "recall.png: the chart is SVG"),
    ],
)
def test_simulate_rejects_invalid_input_with_one_message(write_dataset, label, options, message):
    rows = generate_rows(12)
    rows[2]["label_included"] = label
    [error] = invoke_failing_command("simulate", write_dataset(rows), *options).splitlines()
    assert message in error


def test_simulate_rejects_dataset_without_includes(write_dataset):
    error = invoke_failing_command("simulate", write_dataset(generate_rows(5)))
    assert "no record is labelled as an include" in error


def test_simulate_lists_rejects_dataset_with_few_includes(write_dataset):
    error = invoke_failing_command("simulate-lists", write_dataset(generate_rows(60)))
    assert "review.csv: lists need at least 20" in error


@pytest.mark.parametrize(
    "options",
    [
        pytest.param("--length 500 --length 5000 --rate 2", id="longer list"),
        pytest.param("--length 5000 --rate 2 --rate 20", id="higher include rate"),
        pytest.param("--length 5000 --rate 2 --lookback 8 --lookback 2", id="shorter lookback"),
    ],
)
def test_simulate_lists_swift_cost_decreases(write_dataset, options):
    path = write_dataset(generate_rows(600))
    first, second = invoke_json("simulate-lists", path, "--trials", 8, *options.split())["lists"]
    assert second["cost"] < first["cost"]


@pytest.fixture
def two_stage_path(tmp_path):
    """Return a table in which every fifth record is an include, and every tenth a final one."""
    path = tmp_path / "two_stage.csv"
    lines = [
        f"{row['title']},{row['abstract']},{int(number % 5 == 0)},{int(number % 10 == 0)}"
        for number, row in enumerate(make_rows(300), 1)
    ]
    path.write_text("\n".join(["title,abstract,first,final", *lines]))
    return path


def test_simulate_final_label_changes_recall_but_not_default_stop(two_stage_path):
    plain = invoke_json("simulate", two_stage_path, "--label", "first")
    judged = invoke_json("simulate", two_stage_path, "--label", "first", "--final-label", "final")
    [plain_trial], [judged_trial] = plain["trials"], judged["trials"]
    assert (judged["includes"], judged["final_includes"]) == (60, 30)
    assert judged_trial["order"] == plain_trial["order"]
    assert judged_trial["stops"].pop("full_text_check") <= 300
    assert judged_trial["stops"] == plain_trial["stops"]


def test_simulate_single_stage_stops_later_and_offers_no_check(two_stage_path):
    # Includes that resemble excludes keep the include rate above zero, where the two models differ.
    lines = two_stage_path.read_text().splitlines()
    lines[7::60] = [line.removesuffix("0,0") + "1,0" for line in lines[7::60]]
    two_stage_path.write_text("\n".join(lines))
    arguments = ("simulate", two_stage_path, "--label", "first", "--final-label", "final")
    stops = invoke_json(*arguments, "--single-stage")["trials"][0]["stops"]
    assert "full_text_check" not in stops
    assert stops["default"] > invoke_json(*arguments)["trials"][0]["stops"]["default"]


def test_simulate_warns_of_swapped_label_columns(two_stage_path):
    result = invoke_command("simulate", two_stage_path, "--label", "final", "--final-label", "first")
    assert result.exit_code == 0
    assert "has 60 includes, and --label only 30" in result.stderr


def test_simulate_without_stage_option_explains_recall(two_stage_path):
    arguments = ("simulate", two_stage_path, "--label", "first")
    assert "Give --final-label" in invoke_successfully(*arguments)
    assert "Give --final-label" not in invoke_successfully(*arguments, "--single-stage")


def test_evaluate_page_file_simulation_matches_single_stage_command(two_stage_path):
    [order] = simulate_models_on_file(
        two_stage_path, Settings(), [ModelName.DEFAULT], label_column="first", option_name="--label"
    )
    [trial] = invoke_json("simulate", two_stage_path, "--label", "first", "--single-stage")["trials"]
    assert order.stops == trial["stops"]
