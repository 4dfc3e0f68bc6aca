"""An atlas on disk: NumPy's `.npz`, with a JSON header and no pickles."""

import json
import zipfile
from typing import Any

import numpy as np

from jaxot._version import __version__
from jaxot.base.errors import JaxotError
from jaxot.base.files import PathLike, replacing
from jaxot.model.hierarchy import Hierarchies
from jaxot.model.parts import Candidate, Evidence, Tableau
from jaxot.model.system import System
from jaxot.questions.atlases.atlas import Atlas, least_success
from jaxot.questions.atlases.findings import SetScores

FORMAT, VERSION = "jaxot atlas", 1
_ALWAYS, _IF_KEPT = ("learnable", "mean", "by_target"), ("success", "tokens_to_halt", "learns")


def save_atlas(atlas: Atlas, path: PathLike) -> None:
    """Write the atlas with its system, so that the file needs nothing else."""
    header = {
        "format": FORMAT,
        "version": VERSION,
        "jaxot": __version__,
        "system": _system_to_json(atlas.system),
        **{
            name: getattr(atlas, name)
            for name in ("options", "complete", "targets", "error", "setting")
        },
        "sets": atlas.sets.sets if atlas.sets else None,
    }
    arrays: dict[str, Any] = {name: getattr(atlas, name) for name in _ALWAYS + _IF_KEPT}
    arrays |= {"ranks": atlas.hierarchies.ranks, "sets": atlas.sets and atlas.sets.success}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with replacing(path) as file:
        np.savez(file, **{name: array for name, array in arrays.items() if array is not None})


def open_atlas(path: PathLike) -> Atlas:
    """Read what `save_atlas` wrote."""
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:  # noqa: PTH123
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != FORMAT:
                raise KeyError("format")
            if header["version"] > VERSION:
                raise JaxotError(
                    f"{path} has format version {header['version']}, and this jaxot reads up to "
                    f"{VERSION}. Upgrade jaxot."
                )
            system = _system_from_json(header["system"])
            targets = tuple(header["targets"])
            least = least_success(header["options"], header["error"])
            sets = header["sets"]
            values: dict[str, Any] = {name: arrays[name] for name in _ALWAYS}
            values |= {name: arrays.get(name) for name in _IF_KEPT}
            return Atlas(
                system,
                header["options"],
                Hierarchies(system.constraints, arrays["ranks"]),
                header["complete"],
                targets,
                header["error"],
                sets=SetScores(tuple(sets), targets, arrays["sets"], least) if sets else None,
                setting=tuple(header.get("setting", ())),
                **values,
            )
    except OSError as error:
        raise JaxotError(f"Cannot read {path}: {error.strerror}.") from None
    except JaxotError:
        raise
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile):
        raise JaxotError(f"{path} is not an atlas saved by jaxot, or it is damaged.") from None


def _system_to_json(system: System) -> dict[str, Any]:
    columns = system.labels, system.marks.tolist(), system.overt, system.frequencies.tolist()
    rows, weights = list(zip(*columns, strict=True)), system.weights.tolist()
    return {
        "name": system.name,
        "constraints": system.constraints,
        "full_names": system.full_names,
        "faithfulness": system.faithfulness,
        "fixed": system.fixed_pairs,
        "languages": {name: str(ranking) for name, ranking in system.languages.items()},
        "evidence": system.evidence.name,
        "tableaux": [
            (base, [rows[row] for row in system.rows(t)], weights[t])
            for t, base in enumerate(system.inputs)
        ],
    }


def _system_from_json(fields: dict[str, Any]) -> System:
    tableaux = [
        Tableau(base, [Candidate(*row) for row in rows], weight)
        for base, rows, weight in fields["tableaux"]
    ]
    return System(**fields | {"tableaux": tableaux, "evidence": Evidence[fields["evidence"]]})
