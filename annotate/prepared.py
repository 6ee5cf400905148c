"""Queries whose SQL is made once. Django takes ten times as long to make it as SQLite to run it.

For the queries of every page and every review, most of which run under the study's lock.
"""

import threading
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import connection
from django.db.models import Func, IntegerField, Model, QuerySet

P = ParamSpec("P")
R = TypeVar("R")
Rows = QuerySet[Any, Any]

_UNLIKELY = 2_013_265_921
_UNLIKELY_TIME = datetime(2777, 7, 7, 7, 7, 7, tzinfo=UTC)


class Prepared(Generic[P, R]):
    """Decorates a function that returns a query set. Calling it still does just that.

    The methods call it once, with stand-ins, and from then on put the real arguments into that SQL.
    So it may only pass its arguments to filters: it must not branch on them, compute with them, or
    read the clock. They are given by position, and are ints, strings, dates, times or saved rows.
    """

    def __init__(self, build: Callable[P, QuerySet[Any, R]]) -> None:
        self._build: Callable[..., QuerySet[Any, R]] = build
        self._of_thread = threading.local()  # as connections are

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> QuerySet[Any, R]:
        return self._build(*args, **kwargs)

    def all(self, *args: P.args, **kwargs: P.kwargs) -> list[R]:
        return self._run(_all, args, **kwargs)

    def first(self, *args: P.args, **kwargs: P.kwargs) -> R | None:
        return next(iter(self._run(_first, args, **kwargs)), None)

    def exists(self, *args: P.args, **kwargs: P.kwargs) -> bool:
        return bool(self._run(_any, args, **kwargs))

    def count(self, *args: P.args, **kwargs: P.kwargs) -> int:
        return int(self._run(_count, args, **kwargs)[0])

    def _run(self, shape: Callable[[Rows], Rows], args: Sequence[Any]) -> list[Any]:
        # `__class__` sees through the lazy user of a request, and `type` does not.
        kinds = tuple(arg.__class__ for arg in args)
        made: dict[Any, _Statement] = vars(self._of_thread).setdefault("made", {})
        statement = made.get((shape, kinds))
        if statement is None or not statement.is_for_this_connection():
            stand_ins = [_stand_in(kind, place) for place, kind in enumerate(kinds)]
            statement = made[shape, kinds] = _Statement(shape(self._build(*stand_ins)), stand_ins)
        return statement.run(args)


def _all(rows: Rows) -> Rows:
    return rows


def _first(rows: Rows) -> Rows:
    return (rows if rows.ordered else rows.order_by("pk"))[:1]


def _any(rows: Rows) -> Rows:
    return rows.order_by().values_list("pk")[:1]


def _count(rows: Rows) -> Rows:
    """Not `Count`, which would group by each row."""
    count = Func("pk", function="COUNT", output_field=IntegerField())
    return rows.order_by().values_list(count, flat=True)


class _Statement:
    """A query set that keeps its compiler. Rows are still read from the cursor by Django."""

    def __init__(self, rows: Any, stand_ins: Sequence[Any]) -> None:
        self._rows, self._compiler = rows, rows.query.get_compiler(rows.db)
        self._sql, self._values = self._compiler.as_sql()
        marks = [_as_value(stand_in) for stand_in in stand_ins]
        if not all(mark in self._values for mark in marks):
            raise TypeError("A prepared query must use each of its arguments as it is.")
        self._places = {n: marks.index(v) for n, v in enumerate(self._values) if v in marks}
        # What a related manager's rows know without asking, such as `assignment.reviewer`.
        self._owners = {
            field: marks.index(pk)
            for field, owners in rows._known_related_objects.items()
            for pk in owners
        }
        columns = [column for column, *_ in self._compiler.select]
        converters = self._compiler.get_converters(columns)
        self._compiler.get_converters = lambda _: converters
        rows.query.get_compiler = lambda *_, **__: self._compiler

    def is_for_this_connection(self) -> bool:
        return self._compiler.connection.ops is connection.ops

    def run(self, args: Sequence[Any]) -> list[Any]:
        values = list(self._values)
        for place, argument in self._places.items():
            values[place] = _as_value(args[argument])
        self._compiler.as_sql = lambda: (self._sql, tuple(values))
        rows = self._rows.all()
        rows._known_related_objects = {f: {args[n].pk: args[n]} for f, n in self._owners.items()}
        return list(rows)


def _stand_in(kind: type, place: int) -> Any:
    number, time = _UNLIKELY + place, _UNLIKELY_TIME + timedelta(days=place)
    if issubclass(kind, Model):
        # Its other fields are deferred, so that reading one fails and is not taken for a constant.
        return kind.from_db(connection.alias, [kind._meta.pk.attname], [number])
    if kind not in (known := {int: number, str: f"#{number}", datetime: time, date: time.date()}):
        raise TypeError(f"A prepared query cannot take a {kind.__name__}.")
    return known[kind]


def _as_value(argument: Any) -> Any:
    if isinstance(argument, Model):
        return argument.pk
    if isinstance(argument, datetime):
        return connection.ops.adapt_datetimefield_value(argument)
    if isinstance(argument, date):
        return connection.ops.adapt_datefield_value(argument)
    return argument
