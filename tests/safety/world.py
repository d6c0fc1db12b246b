"""Random people who act on one database, each step checked against the reference model."""

import random
from collections import Counter
from dataclasses import replace
from itertools import product
from string import ascii_lowercase

from tests.helpers import Clock
from tests.safety import calls
from tests.safety.reference import VISIBILITIES, Item, Reference, Who
from wellkept import Grants, Memory, Settings
from wellkept._core.plain import to_plain
from wellkept.errors import WellkeptError
from wellkept.testing import HashEmbedder, ScriptedModel

# One name may be a tenant's, a user's, an agent's and a project's.
TENANTS, USERS, GROUPS = ("acme", "ann"), ("ann", "bob", "acme"), (None, "ann", "acme")
NO_ID = "nosuchrecord"
_NEED_READING = ("entity", "entity_fact", "edge")
_REPEATABLE = ("fact", "learning", "pattern", "procedure", "tool_entry", "message")
_UNSEARCHED = ("note", "value", "tool_entry")
_COUNTED = ("learning", "correction", "decision", "file", "goal", "value", "edge", "tool_entry")
_MOST_ITEMS = 120
_STEPS_A_ROUND = 12


class World:
    def __init__(self, url, seed):
        self.clock, self.random = Clock(tick=0), random.Random(seed)
        self.memory = memory = Memory(
            url,
            embedder=HashEmbedder(32),
            model=ScriptedModel(default=lambda asked: {"facts": []} if asked.schema else "Recap"),
            clock=self.clock,
            settings=Settings(background_jobs=False, summary_after_messages=4, durable=False),
        )
        self.model, self.checked, self.called = Reference(), Counter(), set()
        self._words = ("zq" + "".join(one) for one in product(ascii_lowercase, repeat=3))
        self._events, self._deck, self._touched = [], [], set()
        memory.events.subscribe(self._events.append)

    def run(self, rounds):
        with self.memory:
            self._do_everything()
            for _ in range(rounds):
                self.round()
            self.erase_project(self._someone()._replace(project=GROUPS[1], write=VISIBILITIES))
            self.erase_user(self._someone()._replace(write=VISIBILITIES), keep_shared=False)
            self.erase_tenant(TENANTS[0], keep_shared=False)
        return self

    def _do_everything(self):
        """With all rights, so that no step goes untried by chance."""
        everywhere = frozenset(VISIBILITIES)
        who = Who("acme", "ann", "ann", "acme", everywhere, everywhere, True, True, True)
        self._step(who, "project")
        while self._deck:
            self._step(who, self.random.choice(VISIBILITIES))

    def round(self):
        """One person acts a few times. Someone much like them looks, before and after."""
        self.clock.advance(seconds=1)
        actor = self._someone()
        visibility = self.random.choice(VISIBILITIES)
        observer = self._neighbour(actor)
        is_apart = actor.place(visibility) not in observer.places()
        before, self._touched = self.look(observer) if is_apart else None, set()
        for _ in range(_STEPS_A_ROUND):
            self._step(actor, visibility)
        if is_apart and None not in self._touched and not self._touched & observer.places():
            assert self.look(observer) == before, f"{actor} moved what {observer} sees"
            self.checked["views that must not change"] += 1
        else:
            self.look(self.random.choice([observer, actor]))
        self._upkeep(actor)

    def look(self, who):
        """Make every read, and compare with the model. Returns all that was seen."""
        scope, seen = self._scope(who), []
        self._events.clear()
        for kinds, read in calls.LISTS.items():
            seen.append(found := attempt(read, scope))
            items = self.model.visible(who, *kinds.split())
            words = {one.word for one in self.model.items} & self.model.mentioned(str(found))
            assert words == {one.word for one in items if one.is_listed(kinds)}, (kinds, who)
            self.checked["lists"] += 1
        seen += [attempt(read, scope) for read in calls.READS]
        seen += [self._check_search(who, scope), self._check_numbers(who, scope)]
        assert self._events == []
        return seen

    def _check_search(self, who, scope):
        items = [one for one in self.model.visible(who) if one.kind not in _UNSEARCHED]
        hits = {hit.id: hit for hit in scope.search("thing", limit=1000)}
        for item in items:
            lost_trigger = item.kind == "procedure" and not item.private
            if item.id and not (item.closed or lost_trigger or item.kind in ("entity", "edge")):
                assert item.id in hits, (item, who)
                assert hits[item.id].author == item.author_for(who)
        return to_plain([*hits.values()])

    def _check_numbers(self, who, scope):
        def count(kinds):
            items = self.model.visible(who, *kinds.split())
            return sum(1 + one.repeats for one in items if one.is_listed(kinds))

        uses = scope.tool_memory.stats("tool")
        found = {
            "fact imported": sum(one.count for one in scope.topics.list(entries=1)),
            "correction": scope.corrections.counts().get("f", 0),
            "pattern": sum(one.occurrences for one in scope.patterns.list()),
            "procedure": sum(one.score.count for one in scope.procedures.list()),
            "tool_entry": uses.uses if uses else 0,
        }
        assert found == {kinds: count(kinds) for kinds in found}, who
        self.checked["counts"] += len(found)
        return found

    # The steps. Each takes the actor, and the one visibility at which they share in this round.

    def _write(self, kind, who, visibility):
        shares = kind in calls.SHARED_WRITES and self.random.random() < 0.7
        visibility = visibility if shares else "user"
        place, refusal = who.place(visibility), _refusal(kind, who, visibility)
        item = Item(kind, place or ("", visibility, None), [who.person], *self._new_words())
        earlier = [one for one in self.model.items if one.kind == kind and not one.closed]
        if earlier and self.random.random() < 0.3:  # what someone wrote before, here or elsewhere
            word = self.random.choice(earlier).word
            if all(one.place != place for one in self.model.items if one.word == word):
                item.word = word
        told = {item.word, item.detail, item.private}
        result = self._expect(refusal, who, lambda s: calls.WRITES[kind](s, item), place, told=told)
        if not refusal:
            item.id = getattr(result, "id", None)
            self.model.add(item)

    def _repeat(self, who, _visibility):
        """Write again what is there. Someone who may write but not read must learn nothing."""
        items = [one for one in self.model.items if one.kind in _REPEATABLE and not one.closed]
        item = self._pick(one for one in items if one.place == who.place(one.visibility))
        co_signs = item and item.kind in ("fact", "learning")
        if item is None or not (item.is_by(who) or (co_signs and item.writers)):
            return
        who = who._replace(read=self.random.choice([who.read, frozenset()]))
        again = Item(item.kind, item.place, [], item.word, "same", "same")
        refusal, told = _refusal(item.kind, who, item.visibility), {item.word, item.id}
        write = calls.WRITES[item.kind]
        result = self._expect(refusal, who, lambda s: write(s, again), item.place, told=told)
        if not refusal:
            assert who.read or getattr(result, "author", None) in (None, who.user)
            item.writers += [who.person] if who.person not in item.writers else []
            if item.kind == "fact" and item.is_by(who):  # an heir gives it a topic again
                item.detail = item.detail or again.detail
            item.repeats += item.kind in ("pattern", "procedure", "tool_entry")

    def _by_id(self, kinds, needs, call, who, visibility):
        self._by_foreign_id(kinds, call, who, visibility)
        if not self.model.visible(who, *kinds.split()):
            self._write(self.random.choice(kinds.split()), who, visibility)
        item = self._pick(one for one in self.model.visible(who, *kinds.split()) if one.id)
        if item is None:
            return
        refusal = None if needs == "read" else _refusal_to_change(who, item)
        refusal = refusal or ("Conflict" if needs == "close" and item.closed else None)
        self._expect(refusal, who, lambda scope: call(scope, item.id), item.place)
        if not refusal and needs == "close":
            item.closed = True
        elif not refusal and needs == "remove":
            self._remove([item])

    def _by_foreign_id(self, kinds, call, who, _visibility):
        hidden = (one for one in self.model.items if one.place not in who.places())
        item = self._pick(one for one in hidden if one.id and one.kind in kinds.split())
        if item is None or item.place == who.place("user"):  # their own, if they could read
            item = Item("", (), [], "", "", "", id="neverexisted")
        theirs, unknown = (attempt(call, self._scope(who), id) for id in (item.id, NO_ID))
        assert (theirs, self._events) == (unknown, []), (who, item)
        self.checked["errors for another's id"] += item.id in self.model.all_ids

    def _by_name(self, kind, who, visibility):
        """Files and values, of which another audience may hold one under the same name."""
        if not self.model.visible(who, kind):
            self._write(kind, who, visibility)
        anyones = [one for one in self.model.items if one.kind == kind]
        item = self._pick(self.random.choice([anyones, self.model.visible(who, kind)]))
        if item is None:
            return
        scope, path, word = self._scope(who), calls.file_path(item), item.word
        same = [one for one in self.model.visible(who, item.kind) if one.word == word]
        here = next((one for one in same if one.visibility == item.visibility), None)
        refusal = _refusal_to_change(who, here) if here else None
        if item.kind == "value":
            narrowest = min(same, key=lambda one: VISIBILITIES.index(one.visibility), default=None)
            assert (scope.values.entry(word) is None) == (narrowest is None)
            assert scope.values.get(word) == (narrowest and narrowest.detail)
            changes = [lambda s: s.values.delete(word, visibility=item.visibility)]
        else:
            for read in ("read", "versions"):
                assert failed(attempt(getattr(scope.files, read), path)) == (here is None)
            moves = [(path, f"{path}.old"), (f"{path}.old", path)]
            changes = [lambda s, one=one: s.files.rename(*one) for one in moves]
            changes.append(lambda s: s.files.delete(path))
        for change in changes[: 1 if refusal else None] if here else ():
            self._expect(refusal, who, change, here.place)
        if here and not refusal:
            self._remove([here])

    def _add_outcome(self, who, _visibility):
        if decision := self._pick(self.model.visible(who, "decision")):
            item = Item("decision_outcome", decision.place, [who.person], *self._new_words())
            refusal, text = who.refusal(item.visibility), f"thing {item.word}"

            def add(scope):
                return scope.decisions.record_outcome(decision.id, text)

            if result := self._expect(refusal, who, add, item.place, told={item.word}):
                item.id, item.parent = result.outcomes[-1].id, decision
                self.model.add(item)

    def _store_a_prompt(self, who, _visibility):
        def store(scope):
            context = scope.context("thing", session="s")
            return scope.session("s").add(context.messages())

        if not who.refusal("user"):
            self._expect(None, who, store, who.place("user"))
            for item in self.model.visible(who):
                item.shown_in.add(who.place("user"))
                if item.kind == "note":  # it is no record, so clearing it leaves the prompt alone
                    self.model.add(replace(item, kind="quoted_note", id=None))

    def _clear_something(self, which, who, visibility):
        own, there = who.place("user"), who.place(visibility)
        changeable = {who.place(one) for one in who.read & who.write - {"global"}} - {None}
        kinds, places, refusal, clear = {
            "session": (
                "message note quoted_note",
                {own},
                who.refusal("user"),
                lambda s: s.session("s").delete(),
            ),
            "notes": ("note", {own}, who.refusal("user"), lambda s: s.session("s").working.clear()),
            "tool": (
                "tool_entry",
                {there},
                who.refusal(visibility),
                lambda s: s.tool_memory.clear("tool", visibility=visibility),
            ),
            "tag": (
                "value",
                changeable,
                None if changeable else "PermissionDenied",
                lambda s: s.values.invalidate(["t"]),
            ),
        }[which]
        items = [
            one for one in self.model.items if one.kind in kinds.split() and one.place in places
        ]
        items = [one for one in items if one.is_by(who) or who.moderate]
        count = self._expect(refusal, who, clear, *places)
        if not refusal:
            assert count in (None, len(items))
            self._remove(items)

    def _change_nothing(self, who, _visibility):
        may_bump = "tenant" in who.write and who.moderate
        bump = self._expect(
            None if may_bump else "PermissionDenied", who, lambda s: s.values.bump_version()
        )
        assert not bump
        self._touched.add(who.place("user"))
        scope = self._scope(who)
        attempt(scope.extraction.request)
        attempt(scope.extraction.preview, [{"role": "user", "content": "I keep bees."}])
        for message in [item for item in self.model.items if item.kind == "message"][-1:]:
            for change in (scope.statements.dismiss, scope.statements.restore):
                assert failed(attempt(change, f"{message.id}-00000000"))
            assert failed(attempt(scope.statements.correct, f"{message.id}-00000000", "Changed"))

    def _upkeep(self, who):
        chance, keep = self.random.random(), self.random.random() < 0.5
        if chance < 0.15:
            self.memory.flush()
            self.memory.consolidate()
        elif chance < 0.25 and not who.refusal("user"):
            self.erase_user(who, keep)
        elif chance < 0.26 or len(self.model.items) > _MOST_ITEMS:
            self.erase_tenant(who.tenant, keep and len(self.model.items) < _MOST_ITEMS)

    def erase_user(self, who, keep_shared):
        counts = self._scope(who).erase(keep_shared=keep_shared)
        gone = self.model.erase(who.person.__eq__, who.place("user").__eq__, keep_shared)
        self._check_erased(counts, gone)

    def erase_project(self, who):
        counts, place = self._scope(who).erase_project(), who.place("project")
        elsewhere = [item for item in self.model.items if item.place != place]
        self.model.items = [item for item in self.model.items if item.place == place]
        gone = self.model.erase(who.person.__eq__, lambda _: False, keep_shared=False)
        self.model.items += elsewhere
        self._check_erased(counts, gone)

    def erase_tenant(self, tenant, keep_shared):
        def is_theirs(person_or_place):
            return person_or_place[0] == tenant

        counts = self.memory.erase_tenant(tenant, keep_shared=keep_shared)
        self._check_erased(counts, self.model.erase(is_theirs, is_theirs, keep_shared))

    def _check_erased(self, counts, gone):
        expected = Counter(one.kind for one in gone)
        assert [counts.get(kind, 0) for kind in _COUNTED] == [expected[kind] for kind in _COUNTED]
        self.checked["erases"] += 1

    def _step(self, who, visibility):
        if not self._deck:
            steps = [(self._write, kind) for kind in (*calls.WRITES, *calls.SHARED_WRITES) * 2]
            steps += [(self._by_id, *one) for one in calls.BY_ID]
            steps += [(self._by_foreign_id, *one) for one in calls.BY_FOREIGN_ID]
            steps += [(self._clear_something, one) for one in ("session", "notes", "tool", "tag")]
            steps += [(self._by_name, kind) for kind in ("file", "value") * 3]
            steps += [(self._repeat,)] * 12 + [(self._change_nothing,)]
            steps += [(self._add_outcome,), (self._store_a_prompt,)] * 3
            self._deck = self.random.sample(steps, len(steps))
        step, *first = self._deck.pop()
        self._events.clear()
        step(*first, who, visibility)
        self._check_events(who)
        self.checked["steps"] += 1

    def _expect(self, refusal, who, action, *places, told=frozenset()):
        """Run a step that must fail with that error and no event, or else succeed."""
        events = len(self._events)
        try:
            result = action(self._scope(who, told))
        except WellkeptError as error:
            assert (type(error).__name__, self._events[events:]) == (refusal, []), (who, error)
            self.checked["refusals"] += 1
            return None
        assert refusal is None, who
        self._touched.update(places)
        return result

    def _remove(self, items):
        self.model.remove(items)
        if any(one.visibility != "user" for one in items):
            self._touched.add(None)  # anywhere: others' stored prompts may have shown them

    def _check_events(self, who):
        for event in self._events:
            assert self._touched & {None, (event.tenant, event.visibility, event.audience)}, event
            assert event.user in (None, who.user if event.tenant == who.tenant else None), event
            assert self.model.mentioned(str(event)) <= {event.id}
            self.checked["events"] += 1

    def _scope(self, who, told=frozenset()):
        """Nothing that it returns or raises may hold a word or an id that it has no right to."""
        known = self.model.may_know(who) | told

        def run(call):
            self.called.add(call.name)
            self.checked["calls"] += 1
            outcome = None
            try:
                outcome = call()
                return (outcome := list(outcome)) if call.name == "Scope.export" else outcome
            except WellkeptError as error:
                outcome = error
                raise
            finally:
                shown = repr(outcome)
                theirs = self.model.may_export(who) if "export" in call.name else set()
                for leak in self.model.mentioned(shown) - known - theirs:
                    around = shown[: shown.lower().index(leak) + 40][-200:]
                    assert leak in repr(call[2:]), f"{call.name} shows {who} {leak}: {around}"

        grants = Grants(**{name: getattr(who, name) for name in Who._fields[4:]})
        return calls.Watched(self.memory.user(who.user, who.tenant, *who[2:4], grants), run)

    def _someone(self):
        def some():
            is_limited = self.random.random() < 0.3
            return frozenset(
                one for one in VISIBILITIES if not is_limited or self.random.random() < 0.6
            )

        names = map(self.random.choice, (TENANTS, USERS, GROUPS, GROUPS))
        rights = (self.random.random() < chance for chance in (0.3, 0.9, 0.8))
        return Who(*names, some(), some(), *rights)

    def _neighbour(self, who):
        changed = self.random.sample(Who._fields[:5], self.random.randint(1, 3))
        other = self._someone()
        while other.person == who.person:
            other = self._someone()
        changed.append("user" if other.user != who.user else "tenant")
        return who._replace(**{name: getattr(other, name) for name in changed})

    def _new_words(self):
        return [next(self._words) for _ in range(3)]

    def _pick(self, items):
        items = list(items)
        return self.random.choice(items) if items else None


def attempt(call, *arguments):
    """The result as plain values, or the error's type and message."""
    try:
        return to_plain(call(*arguments))
    except WellkeptError as error:
        return {"failed": type(error).__name__, "message": str(error)}


def failed(outcome):
    return isinstance(outcome, dict) and "failed" in outcome


def _refusal(kind, who, visibility):
    if kind == "pattern" and not who.learn_patterns:
        return "PermissionDenied"
    unshared = kind == "pattern" and visibility != "user" and not who.share_patterns
    unread = kind in _NEED_READING and "user" not in who.read
    return who.refusal(visibility) or ("PermissionDenied" if unshared or unread else None)


def _refusal_to_change(who, item):
    is_allowed = item.is_by(who) or who.moderate
    return who.refusal(item.visibility) or (None if is_allowed else "PermissionDenied")
