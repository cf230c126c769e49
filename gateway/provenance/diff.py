"""What changed between two packets, by field and by item."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import inheritance, records, storage
from handoff.gateway.handoffs.api import Inherited, InheritedItem
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.provenance import history
from handoff.gateway.provenance.api import DIFF, Diff, Difference, DiffRequest, Side

_INHERITED = ("constraints", "decisions", "rejected", "open_questions")
_NAMING_KEYS = ("text", "path", "command", "check", "ref")


@handles(DIFF)
def diff(call: Call, request: DiffRequest) -> Diff:
    row = other = records.find(call, request.handoff_id, request)
    version, earlier = request.to_version or row.version, request.from_version
    after = history.packet_at(call, row, version, "to_version")
    if request.against:
        other = records.find(call, request.against, request)
    elif not (earlier := earlier or next(history.readable_versions(call, row, version - 1), None)):
        forerunner = row.predecessor_id or row.retry_of_id
        if not (forerunner and (found := records.matches(call, forerunner, request))):
            raise InvalidInput(
                f"against: nothing that you can read comes before version {version} of {row.code}. "
                "Name another handoff.",
                field="against",
            )
        other = found[0]
    earlier = earlier or other.version
    before = history.packet_at(call, other, earlier, "from_version")
    for read in {other.id: other, row.id: row}.values():
        call.record_read("read", read)
    call.about(row)
    holding = (
        inheritance.inherited(call, row, version, after, list(storage.chain_messages(call, row).values()))
        or Inherited()
    )
    changes, inherited = _apart_from_inherited(differences(before, after), holding)
    return Diff(
        before=Side(handoff_id=other.id, code=other.code, project_id=other.project_id, version=earlier),
        after=Side(handoff_id=row.id, code=row.code, project_id=row.project_id, version=version),
        changes=changes,
        inherited=inherited,
    )


def _apart_from_inherited(
    found: Iterator[Difference], holding: Inherited
) -> tuple[list[Difference], dict[str, list[InheritedItem]]]:
    """A rule that a later packet does not repeat has not been removed."""
    items = {(kind, inheritance.wording(item.text)): item for kind in _INHERITED for item in getattr(holding, kind)}
    changes, inherited = [], dict[str, list[InheritedItem]]()
    for each in found:
        if each.change == "removed" and (item := items.get((each.field, inheritance.wording(each.item or "")))):
            inherited.setdefault(each.field, []).append(item)
        else:
            changes.append(each)
    return changes, inherited


def differences(before: Packet, after: Packet) -> Iterator[Difference]:
    olds, news = before.model_dump(exclude_none=True), after.model_dump(exclude_none=True)
    for field in Packet.model_fields:
        old, new = olds.get(field), news.get(field)
        if isinstance(old or new, list | dict):
            yield from _of_items(field, _items(old or []), _items(new or []))
        elif (old or None) != (new or None):
            change = "changed" if old and new else "added" if new else "removed"
            yield Difference(field=field, change=change, before=old, after=new)  # type: ignore[arg-type]


def _items(value: list[Any] | dict[str, Any]) -> dict[tuple[str, int], Any]:
    """By what names each, and which repeat of that name it is."""
    if isinstance(value, dict):
        return {(key, 1): value[key] for key in sorted(value)}
    repeats: Counter[str] = Counter()
    items = {}
    for item in value:
        name = next((item[key] for key in _NAMING_KEYS if key in item), str(item)) if isinstance(item, dict) else item
        repeats[name] += 1
        items[name, repeats[name]] = item
    return items


def _of_items(field: str, old: dict[tuple[str, int], Any], new: dict[tuple[str, int], Any]) -> Iterator[Difference]:
    for key, item in old.items():
        if key not in new:
            yield Difference(field=field, change="removed", item=key[0], before=item)
    for key, item in new.items():
        if key not in old:
            yield Difference(field=field, change="added", item=key[0], after=item)
        elif item != old[key]:
            yield Difference(field=field, change="changed", item=key[0], before=old[key], after=item)
    was: list[Any] = [key[0] for key in old if key in new]
    now: list[Any] = [key[0] for key in new if key in old]
    if was != now:
        yield Difference(field=field, change="reordered", before=was, after=now)
