"""Loading and scoring of runs together with their qrels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from desktop_screener.core.errors import FileError
from desktop_screener.evaluation.metrics.scores import IncludePositions, Scores, compute_scores
from desktop_screener.evaluation.metrics.trec import Qrels, Run, read_qrels, read_run
from desktop_screener.util.progress import ProgressCallback, ignore_progress

_MAX_LISTED_TOPICS = 10


@dataclass(frozen=True, kw_only=True)
class RunSet:
    """Runs and their qrels. With `clef`, they are scored as by CLEF TAR's official script."""

    runs: Sequence[Run]
    qrels: Qrels
    qrels_path: Path
    # The topics that have includes and occur in every run, so that the runs' means are comparable.
    topics: Sequence[str]
    clef: bool

    def select_topic(self, topic: str | None) -> str:
        """Return `topic` if it is one of `topics`. It may be omitted if there is only one."""
        if not topic and len(self.topics) == 1:
            return self.topics[0]
        if topic is None or topic not in self.topics:
            raise FileError(self.qrels_path, f"choose the review with --topic: {', '.join(self.topics)}.")
        return topic

    def score_run(
        self, run: Run, extra_recalls: Sequence[Fraction], fractions: Sequence[Fraction]
    ) -> dict[str, Scores]:
        """Return the result of `compute_scores` for each topic of `run`."""
        scores_by_topic = {}
        for topic in self.topics:
            includes = locate_includes(run.rankings[topic], self.qrels[topic], clef=self.clef)
            scores_by_topic[topic] = compute_scores(includes, extra_recalls, fractions, clef=self.clef)
        return scores_by_topic

    def iterate_warnings(self, run: Run) -> Iterator[str]:
        """Yield a message for each type of mismatch between `run` and the qrels."""
        if skipped_topics := sorted((run.rankings.keys() | self.qrels.keys()) - set(self.topics)):
            names = ", ".join(skipped_topics[:_MAX_LISTED_TOPICS])
            if len(skipped_topics) > _MAX_LISTED_TOPICS:
                names += ", …"
            yield f"topics left out, as they have no includes or are not in every file: {names}."
        id_sets = [(set(run.rankings[topic]), set(self.qrels[topic])) for topic in self.topics]
        if unjudged_count := sum(len(ranked_ids - judged_ids) for ranked_ids, judged_ids in id_sets):
            yield f"records that are not in the qrels, and count as excludes: {unjudged_count:,}."
        if unranked_count := sum(len(judged_ids - ranked_ids) for ranked_ids, judged_ids in id_sets):
            yield f"records of the qrels that it does not rank: {unranked_count:,}."


def load_runs(
    run_paths: Sequence[Path],
    qrels_path: Path,
    progress: ProgressCallback = ignore_progress,
    *,
    clef: bool = False,
) -> RunSet:
    """Read runs and qrels. Raise `FileError` if they share no topic that has an include."""
    runs = [read_run(path, progress, keep_file_order=clef) for path in run_paths]
    qrels = read_qrels(qrels_path, progress)
    topics = [topic for topic, judgments in qrels.items() if any(judgments.values())]
    for run in runs:
        topics = [topic for topic in topics if topic in run.rankings]
        if not topics:
            condition = "" if run is runs[0] else " and is in the runs before it"
            raise FileError(run.path, f"none of its topics has an include in the qrels{condition}.")
    return RunSet(runs=runs, qrels=qrels, qrels_path=qrels_path, topics=topics, clef=clef)


def locate_includes(
    ranking: Sequence[str], judgments: Mapping[str, bool], *, clef: bool = False
) -> IncludePositions:
    """Return the positions of the includes in `ranking`. Unjudged records count as excludes."""
    return IncludePositions(
        positions=[position for position, record_id in enumerate(ranking, 1) if judgments.get(record_id)],
        record_count=max(len(judgments), len(ranking)) if clef else len(judgments.keys() | ranking),
        include_count=sum(judgments.values()),
    )
