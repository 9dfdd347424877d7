"""The live classifier and the network beside the reference.

Run as `python -m benchmarks.classifiers [DATA]`.
"""

import time

import numpy as np
import pandas as pd

from benchmarks.corpora import Task, data_folder, load_task
from wscore.downstream.auc import roc_auc
from wscore.downstream.features import Features
from wscore.downstream.linear import train_classifier
from wscore.downstream.network import embed, network_scores
from wscore.models.label_model import LabelModel


def measure(task: Task) -> dict[str, float]:
    """Test ROC-AUC from the default model's labels and from gold ones, and the time to get it."""
    votes, result = task.votes, {}
    train = np.arange(task.index.n_rows) < votes.n_rows
    features = Features(task.index, train)
    embedding = embed(features)
    learners = {
        "live": lambda *labels: train_classifier(features, *labels).scores(features, ~train),
        "network": lambda *labels: network_scores(embedding, train, *labels, ~train),
    }
    weak = LabelModel().fit(votes).predict_proba(votes), votes.covered
    gold = np.eye(votes.n_classes)[task.gold], np.ones(votes.n_rows, bool)
    for name, learn in learners.items():
        result[f"{name}_gold"] = roc_auc(learn(*gold), task.test_gold).value
        start = time.process_time()
        result[name] = roc_auc(learn(*weak), task.test_gold).value
        result[f"{name}_seconds"] = time.process_time() - start
    result["reference_gold"] = task.reference.auc(*gold)
    return result | {"reference": task.reference.auc(*weak)}


if __name__ == "__main__":
    folder = data_folder(__doc__)
    rows = {name: measure(load_task(folder, name)) for name in ("imdb", "youtube", "sms", "trec")}
    print(pd.DataFrame(rows).T.round(3).to_string())
