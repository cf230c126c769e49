"""Statements are written in SQLAlchemy Core, compiled once for each database, and run straight on the driver."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any, TypeVar, cast

from sqlalchemy import ClauseElement, ColumnElement, Dialect, bindparam, column, false, insert, table, update
from sqlalchemy.sql.compiler import SQLCompiler
from sqlmodel import SQLModel

from handoff.gateway.store.tables import table_of

Row = TypeVar("Row", bound=SQLModel)


class Query:
    """A statement with named parameters. It is built on first use, which keeps start-up quick."""

    def __init__(self, build: Callable[[], ClauseElement]) -> None:
        self._build = build
        self._compiled: dict[str, tuple[str, dict[str, Any], bool]] = {}

    def compiled(self, dialect: Dialect) -> tuple[str, dict[str, Any], bool]:
        """Its SQL, the constants in it, and whether it writes."""
        if dialect.name not in self._compiled:
            statement = self._build()
            compiled = cast(SQLCompiler, statement.compile(dialect=dialect))
            constants = {name: bind.value for bind, name in compiled.bind_names.items() if not bind.required}
            # SQLite plans a statement anew each time that a bare parameter is bound as its limit.
            sql = compiled.string.replace(" LIMIT :", " LIMIT 0 + :")
            self._compiled[dialect.name] = (sql, constants, statement.is_dml)
        return self._compiled[dialect.name]


def cached_query(build: Callable[..., ClauseElement]) -> Callable[..., Query]:
    """Cache what a function builds. For a statement whose shape depends on the request: one `Query` for each shape."""
    return lru_cache(maxsize=256)(lambda *shape: Query(lambda: build(*shape)))


def any_of(value: ColumnElement[Any], name: str, count: int) -> ColumnElement[bool]:
    """`IN` with a fixed number of parameters, which `spread` fills."""
    return value.in_([bindparam(f"{name}{index}") for index in range(count)]) if count else false()


def spread(name: str, values: Iterable[Any]) -> dict[str, Any]:
    return {f"{name}{index}": value for index, value in enumerate(values)}


class Transaction:
    """Runs compiled queries. Rows come back as namespaces typed as their table's class: building the real one costs
    more than the query."""

    def __init__(self, cursor: Any, dialect: Dialect, now: int) -> None:
        self.now = now
        self.statements_written = 0
        self._cursor = cursor
        self._dialect = dialect

    def run(self, query: Query, parameters: Mapping[str, Any] | None = None, /, **named: Any) -> Any:
        sql, constants, writes = query.compiled(self._dialect)
        self.statements_written += writes
        values = parameters or named
        return self._cursor.execute(sql, {**constants, **values} if constants else values)

    def tuples(self, query: Query, /, **parameters: Any) -> list[tuple[Any, ...]]:
        return cast(list[tuple[Any, ...]], self.run(query, parameters).fetchall())

    def value(self, query: Query, /, **parameters: Any) -> Any:
        found = self.tuples(query, **parameters)
        return found[0][0] if found else None

    def rows(self, row_type: type[Row], query: Query, /, **parameters: Any) -> list[Row]:
        """Return the rows that a query finds for a query that selects a whole table."""
        return [as_row(row_type, values) for values in self.tuples(query, **parameters)]

    def row(self, row_type: type[Row], query: Query, /, **parameters: Any) -> Row | None:
        return next(iter(self.rows(row_type, query, **parameters)), None)

    def insert(self, row_type: type[Row], row: Row) -> None:
        given = {name: value for name, value in vars(row).items() if value is not None}  # Binding a None is slow.
        self.run(_insert(row_type, tuple(given)), given)

    def update(self, row_type: type[Row], row: Row, /, **changes: Any) -> None:
        """Change the stored row and the one in hand."""
        changed = tuple(name for name, value in changes.items() if getattr(row, name) != value)
        vars(row).update(changes)
        if changed:
            key = {f"key_{part.name}": getattr(row, part.name) for part in table_of(row_type).primary_key}
            self.run(_update(row_type, changed), changes | key)


def new_row(row_type: type[Row], /, **values: Any) -> Row:
    """Return a row to insert. Columns that are not named are NULL."""
    return cast(Row, SimpleNamespace(**(_blank(row_type) | values)))


def as_row(row_type: type[Row], values: tuple[Any, ...]) -> Row:
    row = SimpleNamespace()
    vars(row).update(zip(_blank(row_type), values, strict=True))
    return cast(Row, row)


@cache
def _blank(row_type: type[SQLModel]) -> dict[str, None]:
    return dict.fromkeys(map(str, table_of(row_type).columns.keys()))


@lru_cache(maxsize=512)
def _insert(row_type: type[SQLModel], names: tuple[str, ...]) -> Query:
    bare = table(str(row_type.__tablename__), *map(column, names))  # Without the defaults that an ORM would add.
    return Query(lambda: insert(bare).values({name: bindparam(name) for name in names}))


@lru_cache(maxsize=512)
def _update(row_type: type[SQLModel], names: tuple[str, ...]) -> Query:
    target = table_of(row_type)
    same_row = [key == bindparam(f"key_{key.name}") for key in target.primary_key]
    return Query(lambda: update(target).where(*same_row).values({name: bindparam(name) for name in names}))
