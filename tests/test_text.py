import pytest

from lull.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_short_text_is_read_in_each_encoding(encoding):
    texts = ["", "a", "ok", "½", "©", "café", "20°C", "ÄÖÜ", "¿Qué?", "5€", "it’s — “done”", "\x1b[31mred\x1b[0m"]
    assert [decode(text.encode(encoding)) for text in texts] == texts


def test_a_damaged_byte_costs_one_character():
    assert decode(b"caf\xe9 \x81") == "café \ufffd"
    assert decode("café".encode("utf-16")[:-1]) == "caf\ufffd"
