import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Func, IntegerField, Model, QuerySet

from annotate.db.prepared.reading import reader_for
from annotate.db.prepared.running import rows_from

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

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> QuerySet[Any, R]:
        return self._build(*args, **kwargs)

    def all(self, *args: P.args, **kwargs: P.kwargs) -> list[R]:
        return self._run(QuerySet.all, args, **kwargs)

    def first(self, *args: P.args, **kwargs: P.kwargs) -> R | None:
        return next(iter(self._run(_first, args, **kwargs)), None)

    def exists(self, *args: P.args, **kwargs: P.kwargs) -> bool:
        return bool(self._run(_any, args, **kwargs))

    def count(self, *args: P.args, **kwargs: P.kwargs) -> int:
        return int(self._run(counting, args, **kwargs)[0])

    def _run(self, shape: Callable[[Rows], Rows], args: Sequence[Any]) -> list[Any]:
        # `__class__` sees through the lazy user of a request, and `type` does not.
        kinds = [arg.__class__ for arg in args]
        # Each thread has its own connection, and a statement ends with the one that made it.
        made: dict[Any, _Statement] = vars(connections[DEFAULT_DB_ALIAS]).setdefault("prepared", {})
        if (statement := made.get(key := (self, shape, *kinds))) is None:
            stand_ins = [_stand_in(kind, place) for place, kind in enumerate(kinds)]
            statement = made[key] = _Statement(shape(self._build(*stand_ins)), stand_ins)
        return statement.run(args)


def _first(rows: Rows) -> Rows:
    return (rows if rows.ordered else rows.order_by("pk"))[:1]


def _any(rows: Rows) -> Rows:
    return rows.order_by().values_list("pk")[:1]


def counting(rows: Rows, field: str = "pk") -> Rows:
    """Not `Count`, which would group by each row."""
    count = Func(field, function="COUNT", output_field=IntegerField())
    return rows.order_by().values_list(count, flat=True)


class _Statement:
    def __init__(self, rows: Any, stand_ins: Sequence[Any]) -> None:
        compiler = rows.query.get_compiler(rows.db)
        sql, values = compiler.as_sql()
        self._connection = compiler.connection
        marks = [self._as_value(stand_in) for stand_in in stand_ins]
        if not all(mark in values for mark in marks):
            raise TypeError("A prepared query must use each of its arguments as it is.")
        # With a constant as a parameter, SQLite plans the query afresh at each run wherever a
        # partial index might fit, and PostgreSQL cannot keep a plan that uses one.
        written = ["%s" if value in marks else _literal(value) for value in values]
        self._sql = sql.replace("%%", "%%%%") % tuple(written)
        self._values = [v for v, text in zip(values, written, strict=True) if text == "%s"]
        self._places = {n: marks.index(v) for n, v in enumerate(self._values) if v in marks}
        # What a related manager's rows know without asking, such as `assignment.reviewer`.
        self._owners = {
            field: marks.index(pk)
            for field, owners in rows._known_related_objects.items()
            for pk in owners
            if rows._fields is None
        }
        self._read = reader_for(rows, compiler)

    def run(self, args: Sequence[Any]) -> list[Any]:
        values = list(self._values)
        for place, argument in self._places.items():
            values[place] = self._as_value(args[argument])
        found = [self._read(row) for row in rows_from(self._connection, self._sql, values)]
        for field, argument in self._owners.items():
            for row in found:
                field.set_cached_value(row, args[argument])
        return found

    def _as_value(self, argument: Any) -> Any:
        if isinstance(argument, Model):
            return argument.pk
        if isinstance(argument, datetime):
            return self._connection.ops.adapt_datetimefield_value(argument)
        if isinstance(argument, date):
            return self._connection.ops.adapt_datefield_value(argument)
        return argument


def _literal(constant: Any) -> str:
    """Only the plainest are written out, so nothing needs escaping. They come from our own code."""
    if isinstance(constant, str) and re.fullmatch("[a-z_]*", constant):
        return f"'{constant}'"
    return str(constant) if type(constant) is int and constant >= 0 else "%s"


def _stand_in(kind: type, place: int) -> Any:
    number, time = _UNLIKELY + place, _UNLIKELY_TIME + timedelta(days=place)
    if issubclass(kind, Model):
        # Its other fields are deferred, so that reading one fails and is not taken for a constant.
        return kind.from_db(DEFAULT_DB_ALIAS, [kind._meta.pk.attname], [number])
    if kind not in (known := {int: number, str: f"#{number}", datetime: time, date: time.date()}):
        raise TypeError(f"A prepared query cannot take a {kind.__name__}.")
    return known[kind]
