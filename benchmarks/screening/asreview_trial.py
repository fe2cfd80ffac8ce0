"""Run one trial of ASReview 3's default model: asreview_trial.py REVIEW.csv OUTPUT.npz KNOWN_ROW...

ASReview requires an older rispy than the product does, so this script runs in a separate environment.
"""

import argparse

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle
from asreview.models.models import get_ai_config


def run_trial(review_path, output_path, known_rows, label_column):
    """Screen the review to its end, starting from `known_rows`, and save the order to `output_path`."""
    records = pd.read_csv(review_path, keep_default_na=False)
    labels = records[label_column].to_numpy()
    cycle = ActiveLearningCycle.from_meta(get_ai_config("elas_u4")["value"])
    features = cycle.transform(records[["title", "abstract"]])
    order = np.array(known_rows, int)
    while len(order) < len(labels):
        unscreened_rows = np.setdiff1d(np.arange(len(labels)), order)
        cycle.fit(features[order], labels[order])
        # After the last include, the order of the remaining records changes no metric.
        batch_size = max(1, len(order) // 100) if labels[unscreened_rows].any() else len(unscreened_rows)
        ranked_rows = unscreened_rows[cycle.rank(features[unscreened_rows])]
        order = np.append(order, ranked_rows[:batch_size])
    np.savez(output_path, order=order, labels=labels[order].astype(bool), known=len(known_rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("review_path")
    parser.add_argument("output_path")
    parser.add_argument("known_rows", nargs="+", type=int)
    parser.add_argument("--label", dest="label_column", default="label_included")
    run_trial(**vars(parser.parse_args()))
