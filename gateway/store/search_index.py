"""The terms of each handoff or memory: FTS5 on SQLite, an array under GIN on PostgreSQL. Ranking is done outside."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    TableClause,
    Text,
    bindparam,
    column,
    delete,
    insert,
    literal_column,
    select,
    table,
    text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from handoff.gateway.store.sql import Query, Transaction, cached_query

INDEX = table("handoff_terms", column("rowid", BigInteger), column("terms"))
PLACES = 64
"""The ids that a handoff has for its rows in the index. Most use only the first."""
HANDOFF_SEQ = INDEX.c.rowid.op(">>")(literal_column("6"))

# To FTS5, ASCII punctuation is syntax and its full-width twin is a letter. Terms never hold the twins.
_AS_LETTERS = [(mark, chr(ord(mark) + 0xFEE0)) for mark in "+#./_-^@"]


class _Terms(FunctionElement[str]):
    inherit_cache = True


class _HasAll(FunctionElement[Any]):
    inherit_cache = True
    array_operator = "@>"


class _HasAny(_HasAll):
    inherit_cache = True
    array_operator = "&&"


@compiles(_Terms)
def _compile_terms(element: _Terms, compiler: SQLCompiler, **options: Any) -> str:
    terms = compiler.process(element.clauses, **options)
    return terms if compiler.dialect.name == "sqlite" else f"string_to_array({terms}, ' ')"


@compiles(_HasAll)
def _compile_has_all(element: _HasAll, compiler: SQLCompiler, **options: Any) -> str:
    stored, wanted = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name != "sqlite":
        return f"{stored} {element.array_operator} {wanted}"
    wanted = f"replace({wanted}, ' ', ' OR ')" if isinstance(element, _HasAny) else wanted
    return f"{stored.partition('.')[0]} MATCH {wanted}"


def terms_in(parameter: str) -> ColumnElement[str]:
    """The parameter's value comes from `encode`."""
    return _Terms(bindparam(parameter, type_=Text))


def has_all(parameter: str, index: TableClause = INDEX) -> ColumnElement[Any]:
    return _HasAll(index.c.terms, terms_in(parameter))


def has_any(parameter: str, index: TableClause = INDEX) -> ColumnElement[Any]:
    return _HasAny(index.c.terms, terms_in(parameter))


def encode(terms: Iterable[str]) -> str:
    encoded = " ".join(terms)
    for mark, letter in _AS_LETTERS:
        encoded = encoded.replace(mark, letter)
    return encoded


_ADD = Query(lambda: insert(INDEX).values(rowid=bindparam("id"), terms=terms_in("encoded")))
_STORED = Query(lambda: select(INDEX).where(INDEX.c.rowid.between(bindparam("first"), bindparam("last"))))


@cached_query
def _remove(index: TableClause) -> Any:
    return delete(index).where(index.c.rowid.between(bindparam("first"), bindparam("last")))


@cached_query
def _flush(name: str) -> Any:
    return text(f"INSERT INTO {name} ({name}) VALUES ('flush')")


def ids_of(seq: int) -> range:
    return range(seq * PLACES, (seq + 1) * PLACES)


def stored(tx: Transaction, ids: range) -> dict[int, str]:
    """Return the encoded terms of each row that exists."""
    found = tx.tuples(_STORED, first=ids[0], last=ids[-1])
    return {row_id: terms if isinstance(terms, str) else " ".join(terms) for row_id, terms in found}


def add(tx: Transaction, row_id: int, encoded: str) -> None:
    tx.run(_ADD, id=row_id, encoded=encoded)


def remove(tx: Transaction, *spans: range, index: TableClause = INDEX) -> None:
    for ids in spans:
        tx.run(_remove(index), first=ids[0], last=ids[-1])
    # With `detail=none` and `secure-delete`, FTS5 loses the rows that follow one which is removed and added again,
    # unless the removal is written out first.
    if tx.is_embedded:
        tx.run(_flush(index.name))
