import pytest

from benchmarks.screening.groups import compare_programs
from benchmarks.screening.trials import REVIEWS_DIRECTORY

REVIEW_PATH = REVIEWS_DIRECTORY / "cohen_urinary_incontinence.csv"


@pytest.mark.skipif(not REVIEW_PATH.exists(), reason="The public reviews are not available.")
def test_compare_programs_uses_recorded_two_stage_results(tmp_path):
    comparison = compare_programs(REVIEW_PATH, tmp_path, peer_python=None, is_two_stage=True)
    assert comparison.group_titles == ["Two-stage"]
    assert comparison.peer_wss == pytest.approx((0.4546 + 0.4454 + 0.4515) / 3)
    # The WSS@95 of the title and abstract includes, rather than the final ones, is below this bound.
    assert comparison.wss > 0.4
