"""The base of every table, and the column and index shapes that they share."""

from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Index, Integer, TextClause, text
from sqlmodel import Field, SQLModel

# SQLite makes only an INTEGER primary key its row id, and that is 64 bits wide already.
_BIG = BigInteger().with_variant(Integer(), "sqlite")


class Stored(SQLModel):
    """The base of every table. Only the table is used. Building a validator and an ORM mapper too would slow the start
    of every command."""

    model_config = {"defer_build": True}
    __mapper_cls__ = staticmethod(lambda *mapped, **options: None)


def big(default: Any = ...) -> Any:
    return Field(default, sa_type=_BIG)


def numbered_by_the_log() -> Any:
    return Field(primary_key=True, sa_type=_BIG, sa_column_kwargs={"autoincrement": False})


def partial_index(name: str, *columns: str | ColumnElement[Any], where: TextClause) -> Index:
    """Declare an index on some of a table's rows. Migrations make it partial on both databases. Saying so here for
    PostgreSQL would import that whole dialect."""
    return Index(name, *columns, sqlite_where=where)


def sparse_index(name: str, *columns: str) -> Index:
    return partial_index(name, *columns, where=text(f"{columns[0]} IS NOT NULL"))
