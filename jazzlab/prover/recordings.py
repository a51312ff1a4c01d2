"""Answers that a real EasyCrypt gave, kept for machines that have none.

Every entry is filed under a digest of all that it depends on, so a stale one is simply never found, and
any number of files can be read as one.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from jazzlab import host, resources
from jazzlab.errors import JazzLabError
from jazzlab.prover.errors import NotChecked
from jazzlab.prover.replies import Fault, Reply
from jazzlab.prover.steps import Request
from jazzlab.prover.theories import Model
from jazzlab.settings import how_to_get

FORMAT = 1
FOLDER = "recordings"
RECORD_TO = "JAZZLAB_RECORD_TO"
"""The variable through which `jazzlab record` tells a kernel where to write."""


@dataclass(frozen=True)
class Entry:
    sentence: str
    """Stored to make the file readable. Entries are looked up by key."""
    reply: Reply
    by: str


@dataclass
class Recording:
    entries: dict[str, Entry] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Recording:
        hint = "Write it again with `jazzlab record`, or delete it."
        try:
            data = json.loads(host.read_text(path))
            if data["format"] != FORMAT:
                raise JazzLabError(f"{path} has format {data['format']!r}, not {FORMAT}", hint=hint)
            entries = {key: _read_entry(entry, data["by"]) for key, entry in data["sentences"].items()}
            models = {
                key: Model(model["theory"], key, dict(model["files"]), model["by"], recorded=True)
                for key, model in data["models"].items()
            }
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise JazzLabError(f"{path} is not a readable recording ({error!r})", hint=hint) from None
        return cls(entries, models)

    def write(self, path: Path) -> None:
        data = {
            "format": FORMAT,
            "generated": "by `jazzlab record`; do not edit",
            "by": next((entry.by for entry in self.entries.values()), ""),
            "sentences": {key: _write_entry(entry) for key, entry in self.entries.items()},
            "models": {
                key: {"theory": model.theory, "by": model.by, "files": dict(sorted(model.files.items()))}
                for key, model in self.models.items()
            },
        }
        host.write_file(path, json.dumps(data, indent=1) + "\n")

    def differences(self, fresh: Recording) -> list[str]:
        """Lists where a new recording differs from this one, apart from the versions of the tools."""
        found = []
        for key, entry in fresh.entries.items():
            if key not in self.entries:
                found.append(f"not recorded: {entry.sentence}")
            elif self.entries[key].reply != entry.reply:
                found.append(f"answered differently: {entry.sentence}")
        found += [
            f"no longer used: {old.sentence}" for key, old in self.entries.items() if key not in fresh.entries
        ]
        for key, model in (self.models | fresh.models).items():
            if key not in self.models or key not in fresh.models or not _same_model(self.models[key], model):
                found.append(f"extracted differently: {model.theory}")
        return found


def _same_model(old: Model, new: Model) -> bool:
    """Each version of `jasmin2ec` words the array theories in its own way. They hold none of the code."""
    if old.by == new.by:
        return old.files == new.files
    own = f"{old.theory}.ec"
    return old.files.keys() == new.files.keys() and old.files[own] == new.files[own]


def _write_entry(entry: Entry) -> dict[str, Any]:
    reply = entry.reply
    data = {
        "sentence": entry.sentence,
        "output": reply.output,
        "fault": reply.fault and [reply.fault.message, *reply.fault.first, *reply.fault.last],
        "mode": reply.mode != "check" and reply.mode,
        "axioms": reply.axioms,
    }
    return {name: value for name, value in data.items() if value}


def _read_entry(data: dict[str, Any], by: str) -> Entry:
    fault = None
    if "fault" in data:
        message, first, first_offset, last, last_offset = data["fault"]
        fault = Fault(message, (first, first_offset), (last, last_offset))
    reply = Reply(data.get("output", ""), fault, data.get("mode", "check"), tuple(data.get("axioms", ())))
    return Entry(data["sentence"], reply, by)


class RecordedProver:
    """Replays the recordings beside a notebook, and the course's."""

    recorded = True

    def __init__(self, folder: Path) -> None:
        self._folders = dict.fromkeys([resources.NOTEBOOKS / FOLDER, folder / FOLDER])
        self._unreadable: list[str] = []
        self.by = "EasyCrypt"

    @cached_property
    def recording(self) -> Recording:
        merged = Recording()
        for path in (file for folder in self._folders for file in sorted(folder.glob("*.json"))):
            try:
                one = Recording.read(path)
            except JazzLabError as error:  # One bad file must not stop the lessons that do not need it.
                self._unreadable.append(error.message)
            else:
                merged.entries |= one.entries
                merged.models |= one.models
        return merged

    def answer(self, request: Request) -> Reply:
        if entry := self.recording.entries.get(request.key):
            self.by = entry.by
            return entry.reply
        if request.sentence.is_query and (reply := self._earlier_answer(request)):
            return reply
        message = "not checked: EasyCrypt is not available, and no recording has this sentence at this point"
        hint = " ".join([how_to_get("easycrypt"), *(f"Also, {problem}." for problem in self._unreadable)])
        raise NotChecked(message, request.sentence.span, hint=hint)

    def _earlier_answer(self, query: Request) -> Reply | None:
        """The recorded answer to a query at an earlier step, for a `print` cell that is run again later."""
        step = query.after
        while step:
            step = step.request.after
            entry = self.recording.entries.get(Request.of(step, query.sentence).key)
            if entry:
                note = "+ as answered at an earlier point of this notebook\n"
                return replace(entry.reply, output=note + entry.reply.output)
        return None

    def close(self) -> None:
        pass
