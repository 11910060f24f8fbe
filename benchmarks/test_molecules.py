"""From SMILES to test scores on BBBP's scaffold split, beside a forest on Morgan counts."""

import csv

import pytest
from rdkit import Chem, rdBase
from sklearn.metrics import roc_auc_score

from benchmarks.peers.forest import forest_scores
from gchgnn import GChgnnClassifier

SEEDS = 3


@pytest.fixture(scope="module")
def parts(data, quick):
    """The SMILES and labels of the training and the test part, without the records that RDKit rejects."""
    with (data / "molecules" / "BBBP.csv").open() as file, rdBase.BlockLogs():
        rows = [row for row in list(csv.DictReader(file))[:: 5 if quick else 1] if Chem.MolFromSmiles(row["smiles"])]
        chosen = [[row for row in rows if row["split"] == part] for part in ("train", "test")]
        yield [([row["smiles"] for row in part], [int(row["p_np"]) for row in part]) for part in chosen]


@pytest.mark.parametrize("form", ["gchgnn", "Morgan counts and a forest"])
def test_bbbp(form, measure, record, parts, quick, threads):
    (train, y), (test, truth) = parts
    areas = []

    def work():
        seed = len(areas)  # each round has its own
        if form == "gchgnn":
            model = GChgnnClassifier(device="cpu", epochs=2 if quick else None, random_state=seed)
            scores = model.fit(train, y).predict_proba(test)[:, 1]
        else:
            scores = forest_scores(train, y, test, seed, threads)
        areas.append(roc_auc_score(truth, scores))

    measure("BBBP", work, SEEDS, 0)
    record["areas"] = areas
