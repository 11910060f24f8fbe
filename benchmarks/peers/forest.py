"""A random forest on RDKit's Morgan counts."""

import numpy as np
from rdkit import Chem
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from sklearn.ensemble import RandomForestClassifier


def forest_scores(train: list[str], y: list[int], test: list[str], seed: int, threads: int) -> np.ndarray:
    """[test]: the probability of class 1, from SMILES."""
    morgan = GetMorganGenerator(radius=2, fpSize=2048)
    x = np.array([morgan.GetCountFingerprintAsNumPy(Chem.MolFromSmiles(text)) for text in train + test], np.float32)
    forest = RandomForestClassifier(200, class_weight="balanced", n_jobs=threads, random_state=seed)
    return forest.fit(x[: len(train)], y).predict_proba(x[len(train) :])[:, 1]
