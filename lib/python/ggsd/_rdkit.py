"""RDKit's molecules. They go in and out as SMILES, so that atoms and bonds are named in C alone."""

import csv
import io
from collections.abc import Sequence
from typing import Any


def to_table(molecules: Sequence[Any]) -> str:
    """CSV, with a column for each of the molecules' properties."""
    from rdkit import Chem

    rows = [{**each.GetPropsAsDict(), "smiles": Chem.MolToSmiles(each)} for each in molecules]
    names = dict.fromkeys(["smiles", *(name for row in rows for name in row)])
    table = io.StringIO()
    writer = csv.DictWriter(
        table,
        [name for name in names if name.lower() != "smiles" or name == "smiles"],
        extrasaction="ignore",
    )
    writer.writeheader()
    writer.writerows(rows)
    return table.getvalue()


def from_smiles(smiles: str, class_name: str | None, properties: dict[str, float]) -> Any:
    from rdkit import Chem

    molecule = Chem.MolFromSmiles(smiles)
    if molecule is not None:
        if class_name is not None:
            molecule.SetProp("class", class_name)
        for name, value in properties.items():
            molecule.SetDoubleProp(name, value)
    return molecule
