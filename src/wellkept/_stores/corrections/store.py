"""Corrections: a person's fixes to an agent's output, recalled when the case comes again."""

import builtins
import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from wellkept._core import blocks, checks
from wellkept._core.checks import Checks
from wellkept._core.frozen import FrozenDict
from wellkept._core.records import DEFAULT_IMPORTANCE, Audience, Record, Visibility
from wellkept._language.text import fingerprint
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept._stores.base import Store
from wellkept._stores.corrections.correction import (
    CORRECTION,
    Correction,
    CorrectionOrigin,
    CorrectionPayload,
    PrivateInput,
    RegressionCase,
    flattened,
    origin_label,
    to_correction,
)
from wellkept._stores.corrections.overruling import rejection_labels, retire_contradicted
from wellkept._stores.corrections.recalling import recall
from wellkept._stores.forgetting import revise
from wellkept._stores.mentions import name_labels
from wellkept._stores.paging import newest_first, oldest_first, page
from wellkept._stores.wording import checked_name, optional_words, own_json
from wellkept.errors import InvalidInput

_IMPORTANCE_FROM_A_PERSON = 0.9


class Corrections(Store):
    """`input`, `original` and `corrected` are texts or any other JSON."""

    _store = "corrections"
    _origin: ClassVar[CorrectionOrigin] = "person"

    def record(
        self,
        *,
        input: Any,
        field: str,
        original: Any,
        corrected: Any,
        reason: str | None = None,
        entity_key: str | None = None,
        visibility: Visibility | None = None,
    ) -> Correction:
        """Store a person's fix, for the scope's agent if it has one. Only they see the input."""
        access = self._access
        fields = self._fields(input, field, original, corrected, reason, entity_key)
        if visibility is None:
            visibility = "user" if access.agent is None else "agent"
        with access.write(visibility, also=self._overruled_in) as writer:
            record = writer.create("correction", **fields)
            self._retire_contradicted(writer, record)
            return to_correction(access, record)

    def update(
        self,
        id: str,
        *,
        field: str | None = None,
        original: Any = None,
        corrected: Any = None,
        reason: str | None = None,
        entity_key: str | None = None,
    ) -> Correction:
        """Change the parts that are not `None`. An empty `reason` or `entity_key` removes it.

        It keeps its id. A model's correction counts as a person's from then on.
        """

        def change(writer: Writer, record: Record) -> Record:
            old = CORRECTION.read(record)
            fields = self._fields(
                old.private.input,
                record.state if field is None else field,
                old.original if original is None else original,
                old.corrected if corrected is None else corrected,
                old.reason if reason is None else reason or None,
                old.entity_key if entity_key is None else entity_key or None,
            )
            changed = writer.update(record, **fields)
            self._retire_contradicted(writer, changed)
            return changed

        revised = revise(self._access, "correction", id, change, also=self._overruled_in)
        return to_correction(self._access, revised)

    def get(self, id: str) -> Correction:
        """One correction."""
        return to_correction(self._access, self._access.get("correction", id))

    def list(
        self,
        *,
        field: str | None = None,
        entity_key: str | None = None,
        visibility: Visibility | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[Correction]:
        """The corrections, the last recorded first."""
        filters = self._matching(field, entity_key) | newest_first("recorded_at", limit, offset)
        return self._results(self._access.find("correction", visibility, **filters))

    def recall(
        self, input: Any, *, entity_key: str | None = None, limit: int = 10, offset: int = 0
    ) -> builtins.list[Correction]:
        """The corrections of the same entity or of a similar input. People's come first."""
        text = input if isinstance(input, str) else flattened(self._check.json(input, "input"))
        most = checks.count(limit, "limit") + checks.count(offset, "offset")
        text = blocks.strip(self._check.query(text, "input"))
        key = checked_entity_key(self._check, entity_key)
        return self._results(recall(self._access, text, key, most, relevant_only=True)[offset:])

    def counts(
        self, *, by: Literal["field", "entity"] = "field", limit: int | None = None, offset: int = 0
    ) -> Mapping[str, int]:
        """How many corrections each field or entity has, the most corrected first."""
        access = self._access
        by_field = checks.choice(by, "by", ("field", "entity")) == "field"
        with access.snapshot():
            counts = access.tally("correction", "state" if by_field else "parent")
            names = sorted(filter(None, counts), key=lambda name: (-counts[name], name))
            names = page(names, limit, offset)
            if by_field:
                return FrozenDict({name: counts[name] for name in names})
            return FrozenDict(
                (str(CORRECTION.read(first).entity_key), counts[name])
                for name in names
                for first in access.find("correction", parent=name, order="recorded_at", limit=1)
            )

    def regression_cases(
        self,
        *,
        field: str | None = None,
        entity_key: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[RegressionCase]:
        """The user's own corrections as test cases, oldest first. Others' inputs are private."""
        filters = self._matching(field, entity_key) | oldest_first("recorded_at", limit, offset)
        own = filters | Filters(author=self._access.author, label=origin_label("person"))
        return [
            RegressionCase(
                id=correction.id,
                input=correction.input,
                field=correction.field,
                expected=correction.corrected,
                rejected=correction.original,
                reason=correction.reason,
                entity_key=correction.entity_key,
            )
            for correction in self._results(self._access.find("correction", **own))
        ]

    @property
    def _overruled_in(self) -> Sequence[Audience]:
        """A person's fix also retires the extracted learnings that it contradicts, in these."""
        retires = self._origin == "person" and "user" in self._access.grants.write
        return self._access.private if retires and self._access.runtime.enabled("learnings") else ()

    def _retire_contradicted(self, writer: Writer, correction: Record) -> None:
        audiences = self._overruled_in
        # One that stays in a project must not change what holds outside it.
        for audience in [writer.audience] if audiences and writer.audience.project else audiences:
            retire_contradicted(self._access, writer.on(audience), correction)

    def _fields(
        self,
        input: Any,
        field: str,
        original: Any,
        corrected: Any,
        reason: str | None,
        entity_key: str | None,
    ) -> Fields:
        check, origin = self._check, self._origin
        by_person = origin == "person"
        given = own_json(check, input, "input")
        searched = check.text(flattened(given), "input")
        name, key = checked_name(check, field, "field"), checked_entity_key(check, entity_key)
        wrong = own_json(check, original, "original")
        right = own_json(check, corrected, "corrected")
        if json.dumps(wrong, sort_keys=True) == json.dumps(right, sort_keys=True):
            raise InvalidInput("corrected is the same as original, so nothing was corrected.")
        payload = CorrectionPayload(
            original=wrong,
            corrected=right,
            entity_key=key,
            origin=origin,
            reason=optional_words(check, reason, "reason"),
            private=PrivateInput(given),
        )
        labels = [origin_label(origin), *name_labels(payload.entity_names)]
        labels += rejection_labels(wrong) if by_person else ()
        return {
            "text": payload.to_text(name),
            "hidden_text": searched,
            "payload": payload,
            "state": name,
            "parent": key and fingerprint(key),
            "labels": tuple(dict.fromkeys(labels)),
            "importance": _IMPORTANCE_FROM_A_PERSON if by_person else DEFAULT_IMPORTANCE,
            "searchable": True,
        }

    def _matching(self, field: object, entity_key: object) -> Filters:
        key = checked_entity_key(self._check, entity_key)
        state = None if field is None else checked_name(self._check, field, "field")
        return {"state": state, "parent": key and fingerprint(key)}

    def _results(self, records: builtins.list[Record]) -> builtins.list[Correction]:
        return [to_correction(self._access, record) for record in records]


class ModelCorrections(Corrections):
    """What a model's tool records. It ranks below a person's, and retires no learning."""

    _origin = "model"


def checked_entity_key(check: Checks, key: object) -> str | None:
    return None if key is None else checked_name(check, key, "entity_key")
