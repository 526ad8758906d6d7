import gzip
import hashlib
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import receiptx
from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.files.fetching import document_bytes
from receiptx.reading.files.unpacking import members_of, unpack
from tests.einvoices import UBL
from tests.mails import invoice, mail, tarred, zipped

BILLS = {"b.pdf": invoice("K-2"), "März/a.pdf": invoice("K-1")}
PACKED = {
    "stored": zipped(BILLS, zipfile.ZIP_STORED),
    "deflated": zipped(BILLS),
    **{f"tar.{how}": tarred(BILLS, how) for how in ("", "gz", "bz2", "xz")},
}


def members(data, name="file"):
    return {each.path: each.error or each.data for each in members_of(unpack(data, name))}


@pytest.mark.parametrize("kind", PACKED)
def test_an_archive_gives_its_files_in_order(kind):
    assert list(members(PACKED[kind]).items()) == list(BILLS.items())


def test_each_member_gets_a_record_with_its_own_hash_and_can_be_fetched(tmp_path):
    (path := tmp_path / "month.zip").write_bytes(zipped({"in.tgz": PACKED["tar.gz"], "c": b""}))
    *good, empty = receiptx.ocr(path, jobs=1)
    assert [record["member"] for record in good] == ["in.tgz/b.pdf", "in.tgz/März/a.pdf"]
    assert (empty["member"], empty["error"]) == ("c", "the file is empty")
    for record, content in zip(good, BILLS.values(), strict=True):
        assert (record["source"], document_bytes(record)) == (str(path), content)
        assert record["sha256"] == hashlib.sha256(content).hexdigest()
    path.write_bytes(zipped({"in.tgz": tarred({"b.pdf": b"other"})}))
    with pytest.raises(DocumentError, match="changed"):
        document_bytes(good[0])
    with pytest.raises(DocumentError, match="cannot be unpacked"):
        document_bytes(good[1])


def test_names_are_unique_and_stay_within_and_clutter_is_passed_over():
    names = ["a.pdf", "a.pdf", "../../a.pdf", "in\\b.pdf", "__MACOSX/._a.pdf", "in/", "a.json"]
    found = members(zipped([(name, b"x") for name in names]))
    assert list(found) == ["a.pdf", "a (2).pdf", "a (3).pdf", "in/b.pdf"]
    assert members(gzip.compress(b"x"), "in/a.pdf.gz") == {"a.pdf": b"x"}


def test_truth_stands_beside_a_member_or_beside_the_file(tmp_path):
    xml = UBL.encode()
    (tmp_path / "a.zip").write_bytes(
        zipped({"1.xml": xml, "1.json": '{"grossamount": 1}', "2.xml": xml, "3.xml": xml})
    )
    (tmp_path / "a.json").write_text('[{"member": "2.xml", "grossamount": 2}, {"netamount": 9}]')
    (tmp_path / "b.zip").write_bytes(zipped({"4.xml": xml}))
    (tmp_path / "b.json").write_text('{"grossamount": 4}')
    messages = []
    records = receiptx.ocr(tmp_path, jobs=1, warn=messages.append)
    totals = [record.get("truth", {}).get("grossamount") for record in records]
    assert totals == ["1.00", "2.00", None, "4.00"]
    assert len(messages) == 1
    assert "must name a 'member'" in messages[0]


def flagged_as_encrypted(data):
    flags = data.index(b"PK\x01\x02") + 8
    return data[:flags] + b"\x01" + data[flags + 1 :]


def test_a_member_that_cannot_be_unpacked_costs_only_itself():
    stored = PACKED["stored"]
    for data, cause in [
        (stored.replace(b"%PDF-", b"%PDX-", 1), "damaged"),
        (flagged_as_encrypted(stored), "encrypted"),
    ]:
        first, second = members(data).values()
        assert cause in first
        assert second == BILLS["März/a.pdf"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (PACKED["stored"][:-40], "damaged ZIP"),
        (PACKED["tar."][: 512 + -(-len(BILLS["b.pdf"]) // 512) * 512], "damaged tar"),
        (PACKED["tar.gz"][:-40], "damaged gzip"),
        (zipped({}), "holds no document"),
        (zipped({"[Content_Types].xml": "<a/>", "word/logo.png": "x"}), "office document"),
        (b"Rar!\x1a\x07\0" + BILLS["b.pdf"], "RAR"),
        (zipped({str(n): "" for n in range(10_001)}), "10,000 members"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_cannot_be_opened_is_one_error(data, cause):
    assert list(members(data)) == [""]
    assert cause in members(data)[""]


@pytest.mark.parametrize("pack", [zipped, lambda files: tarred(files, "gz")])
def test_the_unpacked_size_is_counted_over_all_levels(monkeypatch, pack):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.Limit(250_000, "unpacked bytes"))
    found = members(zipped({name: pack({"x": bytes(100_000)}) for name in "abcdef"}))
    assert list(found) == ["a/x", "b/x", ""]
    assert "250,000 unpacked bytes" in found[""]


def test_nesting_ends_at_its_limit():
    data = b"x"
    for _ in range(limits.NESTING.most):
        data = zipped({"a": data})
    assert list(members(data).values()) == [b"x"]
    (error,) = members(zipped({"a": data})).values()
    assert "within each other" in error


@given(st.sampled_from([*PACKED.values(), bytes(mail(attached=BILLS))]), st.data())
def test_no_damage_crashes_the_unpacking_or_leaves_nothing(whole, data):
    place = data.draw(st.integers(0, len(whole)))
    rest = data.draw(st.sampled_from([b"", whole[place + 1 :]]))
    assert members(whole[:place] + data.draw(st.binary(max_size=2)) + rest)
