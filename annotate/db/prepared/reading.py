"""Turning a query's rows into what its query set would give, with the layout worked out once."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model
from django.db.models.base import ModelState
from django.db.models.query import FlatValuesListIterable, ModelIterable, ValuesListIterable

Reader = Callable[[Sequence[Any]], Any]


def reader_for(rows: Any, compiler: Any) -> Reader:
    """The compiler has made its SQL already."""
    columns, connection = [column for column, *_ in compiler.select], compiler.connection
    conversions = [
        (place, convert, column)
        for place, (converters, column) in compiler.get_converters(columns).items()
        for convert in converters
    ]
    shape = _shape_of(rows, compiler)

    def read(row: Sequence[Any]) -> Any:
        values = list(row[: len(columns)])
        for place, convert, column in conversions:
            values[place] = convert(values[place], column, connection)
        return shape(values)

    return read


def _shape_of(rows: Any, compiler: Any) -> Reader:
    if rows._iterable_class is FlatValuesListIterable:
        return lambda values: values[0]
    if rows._iterable_class is ValuesListIterable:
        return tuple
    if rows._iterable_class is ModelIterable and not rows._prefetch_related_lookups:
        return _model_reader(compiler.klass_info, compiler.select, compiler.annotation_col_map)
    raise TypeError("A prepared query gives models, with no prefetch, or rows of `values_list`.")


def _model_reader(
    layout: dict[str, Any], select: Sequence[Any], annotations: dict[str, int]
) -> Reader:
    """Rows are made as unpickling makes them. No model here has an `__init__` of its own."""
    model: type[Model] = layout["model"]
    places = {select[place][0].target.attname: place for place in layout["select_fields"]}
    places |= annotations
    pk = places[model._meta.pk.attname]
    related = [
        (_model_reader(other, select, {}), other["local_setter"], other["remote_setter"])
        for other in layout.get("related_klass_infos", ())
    ]

    def read(values: Sequence[Any]) -> Model | None:
        if values[pk] is None:
            return None
        row = model.__new__(model)
        vars(row).update({name: values[place] for name, place in places.items()})
        row._state = state = ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        for read_other, set_other, set_own in related:
            set_other(row, other := read_other(values))
            if other is not None:
                set_own(other, row)
        return row

    return read
