"""How two versions of a project differ, in words."""

from collections.abc import Iterator

from wscore.formats import listed
from wscore.project.project import Project
from wscore.project.settings import TITLES


def differences(then: Project, now: Project) -> Iterator[str]:
    """One plain line for each kind of change from `then` to `now`."""
    old, new = ({lf.id: lf for lf in project.lfs} for project in (then, now))
    edited = [lf.name for key, lf in new.items() if old.get(key, lf) != lf]
    turned_on, turned_off = (
        [
            f"{link.lf_j} / {link.lf_k} ({link.factor})"
            for link in one.dependencies
            if link not in other
        ]
        for one, other in ((now, set(then.dependencies)), (then, set(now.dependencies)))
    )
    settings = [
        f"{TITLES[name].lower()} = {setting_in_words(value)}"
        for name, value in vars(now.settings).items()
        if value != getattr(then.settings, name)
    ]
    for what, names in (
        ("Labeling functions added", [lf.name for key, lf in new.items() if key not in old]),
        ("Labeling functions deleted", [lf.name for key, lf in old.items() if key not in new]),
        ("Labeling functions edited", edited),
        ("Dependencies turned on", turned_on),
        ("Dependencies turned off", turned_off),
        ("Settings", settings),
    ):
        if names:
            yield f"{what}: {listed(names)}"
    if then.own_labels != now.own_labels:
        yield f"Your own labels: {len(then.own_labels):,} then, {len(now.own_labels):,} now"
    if then.classes != now.classes:
        yield f"Classes: {listed(then.classes)} then; {listed(now.classes)} now"
    if then.corpus != now.corpus:
        before, after = then.corpus.n_rows, now.corpus.n_rows
        rows = f": {before:,} rows then, {after:,} now" if before != after else ""
        yield f"The data or its columns changed{rows}"
    if then.name != now.name:
        yield f"Renamed from “{then.name}”"


def setting_in_words(value: object) -> str:
    """A setting's value, such as "on" or "not set"."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple) and value:
        return " / ".join(f"{name} {share:g}" for name, share in value)
    return "not set" if value in (None, "", ()) else str(value)
