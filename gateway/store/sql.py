"""Statements are written in SQLAlchemy Core, compiled once for each database, and run straight on the driver."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar, cast

from pydantic_core import to_json
from sqlalchemy import ClauseElement, ColumnElement, Dialect, bindparam, column, false, insert, table, update
from sqlalchemy.sql.compiler import SQLCompiler
from sqlmodel import SQLModel

from handoff.gateway.store.tables import table_of

Row = TypeVar("Row", bound=SQLModel)

_INSERT_ALL = "INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, %s)"


class Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    words: frozenset[str]
    """Among them are the names of all the tables that it uses."""
    only_reads: bool
    changes: str | None
    """The table that it changes, if that is all that it does."""


class Query:
    """A statement with named parameters. It is built on first use, which keeps start-up quick.

    A write batch asks a `cached` one once for each set of parameters, until it changes one of the query's tables.
    """

    def __init__(self, build: Callable[[], ClauseElement], *, cached: bool = False) -> None:
        self._build, self.cached = build, cached
        self._compiled: dict[str, Compiled] = {}

    def compiled(self, dialect: Dialect) -> Compiled:
        if dialect.name not in self._compiled:
            statement = self._build()
            compiled = cast(SQLCompiler, statement.compile(dialect=dialect))
            constants = {name: bind.value for bind, name in compiled.bind_names.items() if not bind.required}
            # SQLite plans a statement anew each time that a bare parameter is bound as its limit.
            sql = compiled.string.replace(" LIMIT :", " LIMIT 0 + :")
            words = frozenset(re.findall(r"\w+", sql))
            only_reads = not statement.is_dml and sql.lstrip("( ").startswith(("SELECT", "WITH"))
            target = getattr(statement, "table", None) if statement.is_dml and "RETURNING" not in words else None
            changes = None if target is None else str(target.name)
            self._compiled[dialect.name] = Compiled(sql, constants, words, only_reads, changes)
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
        self.is_embedded = dialect.name == "sqlite"
        self._cursor = cursor
        self._dialect = dialect

    def run(self, query: Query, parameters: Mapping[str, Any] | None = None, /, **named: Any) -> Any:
        sql, constants, *_ = query.compiled(self._dialect)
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


class WriteTransaction(Transaction):
    """A transaction that saves round trips. Changes for a database server are held back, and sent in one message when
    a query needs them or at `flush`. So a change that the server refuses may fail a later statement."""

    def __init__(self, cursor: Any, dialect: Dialect, now: int) -> None:
        super().__init__(cursor, dialect, now)
        self.changes_made = 0
        self._held: list[tuple[str, Mapping[str, Any] | list[dict[str, Any]]]] = []
        self._held_tables: set[str] = set()
        self._new_rows: dict[str, list[dict[str, Any]]] = {}
        """Each table's held rows that another may still join."""
        self._results: dict[Query, dict[tuple[Any, ...], list[tuple[Any, ...]]]] = {}

    def run(self, query: Query, parameters: Mapping[str, Any] | None = None, /, **named: Any) -> Any:
        """Run a statement. One that only changes a table gives no cursor."""
        sql, constants, words, only_reads, changes = query.compiled(self._dialect)
        if not only_reads:
            self._changing(changes)
        if changes and not self.is_embedded:
            self._new_rows = {name: rows for name, rows in self._new_rows.items() if name not in words}
            self._held.append((sql, {**constants, **(parameters or named)}))
            self._held_tables.add(changes)
            return None
        if self._held and not (only_reads and self._held_tables.isdisjoint(words)):
            self.flush()
        return super().run(query, parameters or named)

    def tuples(self, query: Query, /, **parameters: Any) -> list[tuple[Any, ...]]:
        if not query.cached:
            return super().tuples(query, **parameters)
        if (found := self._results.get(query, {}).get(key := tuple(parameters.items()))) is None:
            found = self._results.setdefault(query, {})[key] = super().tuples(query, **parameters)
        return found

    def remember(self, query: Query, rows: list[tuple[Any, ...]]) -> None:
        """Take the result of a cached query without parameters, which was fetched some other way."""
        self._results[query] = {(): rows}

    def insert(self, row_type: type[Row], row: Row) -> None:
        target = table_of(row_type)
        if self.is_embedded or target.foreign_keys:  # Joining earlier rows could put it before its parent.
            return super().insert(row_type, row)
        self._changing(name := str(target.name))
        if name not in self._new_rows:
            self._new_rows[name] = []
            self._held.append((_INSERT_ALL.format(table=name), self._new_rows[name]))
            self._held_tables.add(name)
        self._new_rows[name].append({column: value for column, value in vars(row).items() if value is not None})
        return None

    def flush(self, *then: str) -> None:
        """Send the changes that were held back, and `then` these statements."""
        held, self._held, self._held_tables, self._new_rows = self._held, [], set(), {}
        statements = []
        if held:
            from psycopg import ClientCursor

            # One message, unlike a pipeline, cannot leave the server waiting for a frozen process with the lock held.
            bind = ClientCursor(self._cursor.connection).mogrify
            statements = [bind(sql, [to_json(each).decode()] if isinstance(each, list) else each) for sql, each in held]
        if statements or then:
            self._cursor.execute(";\n".join([*statements, *then]), **{} if self.is_embedded else {"prepare": False})

    def _changing(self, name: str | None) -> None:
        self.changes_made += 1
        for query in [each for each in self._results if not name or name in each.compiled(self._dialect).words]:
            del self._results[query]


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
