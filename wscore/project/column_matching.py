"""Which columns of a new file are columns that a project has already."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from wscore.corpus.cells import unique_names
from wscore.corpus.classes import class_key
from wscore.corpus.columns import Columns

_ROLES = ("text", "label", "split")


def merged_roles(first: Columns, second: Columns, taken: Sequence[str]) -> Columns:
    """The roles of `first`, and of `second` where it has none, under names that are not `taken`."""
    label, split = (
        mine or (other and unique_names([other], taken=taken)[0])
        for mine, other in ((first.label, second.label), (first.split, second.split))
    )
    unknown = tuple(dict.fromkeys((first.unknown or ()) + (second.unknown or ())))
    return replace(
        first,
        label=label,
        split=split,
        minus_one_is_class=first.minus_one_is_class or second.minus_one_is_class,
        separator=first.separator or second.separator,
        order=first.order or second.order,
        unknown=None if first.unknown is second.unknown is None else unknown,
        renamed=tuple(dict([*second.renamed, *first.renamed]).items()),
    )


def renamed_like(table: pa.Table, own: Columns, wanted: Columns, like: pa.Table) -> pa.Table:
    """The table with its columns named for their `wanted` roles, and else spelled as in `like`."""
    pairs = ((getattr(own, role), getattr(wanted, role)) for role in _ROLES)
    roles = {old: new for old, new in pairs if old and new}
    spelling = {class_key(name): name for name in like.column_names}
    others = [name for name in table.column_names if name not in roles]
    respelled = [
        name if name in like.column_names else spelling.get(class_key(name), name)
        for name in others
    ]
    names = roles | dict(zip(others, unique_names(respelled, taken=wanted.names), strict=True))
    return table.rename_columns([names[name] for name in table.column_names])
