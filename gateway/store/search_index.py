"""The terms of each handoff or memory: FTS5 on SQLite, an array under GIN on PostgreSQL. Ranking is done outside."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, TableClause, Text, bindparam, column, delete, insert, table
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from handoff.gateway.store.sql import Query, Transaction

INDEX = table("handoff_terms", column("rowid", BigInteger), column("terms"))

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
    text = compiler.process(element.clauses, **options)
    return text if compiler.dialect.name == "sqlite" else f"string_to_array({text}, ' ')"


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
    text = " ".join(terms)
    for mark, letter in _AS_LETTERS:
        text = text.replace(mark, letter)
    return text


_ADD = Query(lambda: insert(INDEX).values(rowid=bindparam("seq"), terms=terms_in("encoded")))
_REMOVE = Query(lambda: delete(INDEX).where(INDEX.c.rowid == bindparam("seq")))


def add(tx: Transaction, seq: int, encoded: str) -> None:
    tx.run(_ADD, seq=seq, encoded=encoded)


def remove(tx: Transaction, seq: int) -> None:
    tx.run(_REMOVE, seq=seq)
