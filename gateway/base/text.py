"""Shortening text: to a number of characters, or of UTF-8 bytes."""

ELLIPSIS = "…"


def shorten(text: str, length: int, mark: str = ELLIPSIS, *, keep_end: bool = False) -> str:
    """Return at most `length` characters, which end in the mark if the text was cut. `keep_end` cuts the middle."""
    if len(text) <= length:
        return text
    if keep_end:
        return f"{text[: length * 2 // 3]} {mark} {text[3 - length // 3 :]}"
    return text[: length - len(mark)].rstrip() + mark


def size(text: str) -> int:
    return len(text.encode())


def clip(text: str, room: int) -> str:
    """Return at most `room` bytes, ending in an ellipsis if cut, and at the end of a word if one is near."""
    if len(text) <= room and size(text) <= room:
        return text
    kept = text[:room].encode()[: room - size(ELLIPSIS)].decode(errors="ignore")
    space = max(kept.rfind(" "), kept.rfind("\n"))
    if space > max(len(kept) - 20, len(kept) * 2 // 3):
        kept = kept[:space].rstrip()
    return kept + ELLIPSIS
