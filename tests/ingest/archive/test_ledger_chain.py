import json
import shutil
from datetime import UTC, datetime
from itertools import count

import pytest
from django.core.management import call_command
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.archive import ledger, ledger_chain, ledger_files
from ingest.archive.ledger import EntryKind
from ingest.archive.ledger_chain import accept_breaks, audit
from portal.operations.ledger_copy import join_chains, merge_ledger_file

pytestmark = pytest.mark.django_db
numbers = count()


def entry():
    return {"kind": "test", "key": str(next(numbers)), "revision": 1, "by": "", "state": {}}


def line_of(values):
    text = json.dumps(values).encode()
    return b"%b %b\n" % (ledger_files.checksum(text), text)


def write(entries=1):
    ledger_files.append(entry() for _ in range(entries))


def write_unchained(home, month, entries):
    """Write as release 1 did."""
    (home / ledger_files.FOLDER).mkdir(parents=True, exist_ok=True)
    path = home / ledger_files.FOLDER / f"{month}.ledger"
    path.write_bytes(b"".join(line_of({"version": 1, **entry()}) for _ in range(entries)))
    return path


def faults():
    return [(finding.fault, finding.place.line) for finding in audit().findings]


def merge(source, target, backup):
    join_chains(backup)
    for path in ledger_files.paths(source):
        merge_ledger_file(path, target / ledger_files.FOLDER / path.name)


@pytest.fixture
def set_month(monkeypatch):
    return lambda month: monkeypatch.setattr(timezone, "now", lambda: datetime(2031, month, 1, tzinfo=UTC))


def edited(line):
    return line_of(ledger_files.parse(line) | {"by": "somebody"})


def forged_after(line):
    return line_of({"version": 2, **entry(), "previous": [ledger_files.hash_of(line)]})


def without_chain_entries(lines):
    return [line for line in lines if b'"chain"' not in line]


def tamperings(lines):
    for at, line in enumerate(lines):
        before, after = lines[:at], lines[at + 1 :]
        yield [*before, *after]
        yield [*before, edited(line), *after]
        yield [*before, line[:-1] + ledger_files.TORN, *after]
        yield [*before, line, line, *after]
        yield [*before, line, line_of({"version": 1, **entry()}), *after]
        yield [*before, forged_after(lines[at - 1]), line, *after]
        for to in range(at):
            yield [*before[:to], line, *before[to:], *after]


def test_every_edit_removal_insertion_and_move_is_found_also_in_an_earlier_releases_lines(home, set_month, monkeypatch):
    monkeypatch.setattr(ledger_files, "HASHES_IN_AN_ENTRY", 2)
    set_month(1)
    path = write_unchained(home, "2031-01", 5)
    unchained = path.read_bytes()
    assert faults() == []
    write(3)
    assert path.read_bytes().startswith(unchained) and faults() == []
    lines = list(ledger_files.lines(path))
    for changed in tamperings(lines):
        path.write_bytes(b"".join(changed))
        # An entry that only names earlier lines may come before those that it does not name.
        is_same = sorted(changed) == sorted(lines) and without_chain_entries(changed) == without_chain_entries(lines)
        assert faults() or is_same


def test_a_finding_names_its_line_once_in_doctor_and_verify(home, capsys):
    write(5)
    [path] = ledger_files.paths()
    a, b, c, d, e = ledger_files.lines(path)
    for lines, expected in (
        ([a, b, d, e], ("missing", 3)),
        ([a, b, c, d], ("cut", 4)),
        ([a, b, forged_after(b), c, d, e], ("stray", 3)),
        ([a, b, c.replace(b"test", b"tesT"), d, e], ("damaged", 3)),
        ([a, c, b, d, e], ("moved", 3)),
    ):
        path.write_bytes(b"".join(lines))
        assert faults() == [expected]
    assert not ledger_chain.check().ok and f"{path.name}:3: The line is out of its order" in ledger_chain.check().detail
    with pytest.raises(SystemExit):
        call_command("verify", "--json")
    [damaged] = json.loads(capsys.readouterr().out)["damaged"]
    assert (damaged["file"], damaged["offset"]) == (f"archive/ledger/{path.name}", len(a + c))


def test_new_months_a_clock_set_back_and_crashes_break_nothing_but_a_lost_month_does(home, set_month):
    for month in (1, 2, 1, 4, 3):
        set_month(month)
        write(2)
        stale = (home / ledger_files.LAST_WRITTEN).read_bytes()
        with ledger_files.paths()[-1].open("ab") as stream:
            stream.write(line_of({"version": 2, **entry(), "previous": []})[: -1 if month % 2 else 20])
        assert faults() == []
        write(2)
        (home / ledger_files.LAST_WRITTEN).write_bytes(stale if month % 2 else b"")
    (home / ledger_files.FOLDER / "2031-05.ledger").touch()
    write()
    assert faults() == []
    assert [path.stem for path in ledger_files.paths()] == ["2031-01", "2031-02", "2031-04", "2031-05"]
    ledger_files.paths()[1].unlink()
    assert set(faults()) == {("missing", 1)}


def test_appending_reads_only_the_last_line(monkeypatch):
    write(300)
    parsed, parse = [], ledger_files.parse
    monkeypatch.setattr(ledger_files, "parse", lambda line: parsed.append(line) or parse(line))
    write()
    assert len(parsed) == 1


@given(st.lists(st.tuples(st.sampled_from([0, 1, 50, 4094, 4095, 4096, 20_000]), st.booleans()), max_size=6))
def test_lines_are_the_same_read_backwards(tmp_path, pieces):
    (path := tmp_path / "lines").write_bytes(b"".join(b"\r" * size + b"\n" * ended for size, ended in pieces))
    assert list(ledger_files.lines_backwards([path])) == list(ledger_files.lines(path))[::-1]


def test_repair_neither_breaks_the_chain_nor_hides_a_loss_until_it_is_accepted(home):
    for key in "abc":
        ledger.write(EntryKind.API_KEY, {key: None})
    ledger.repair()
    assert ledger_chain.check().ok
    [path] = ledger_files.paths()
    path.write_bytes(next(ledger_files.lines(path)))
    call_command("reconcile")
    assert faults() == [("missing", 2)] and not ledger_chain.check().optional
    call_command("reconcile", "--accept-losses")
    assert faults() == [] and accept_breaks() == 0
    assert ledger_chain.check().optional and f"{timezone.now():%Y-%m-%d}" in ledger_chain.check().detail
    path.write_bytes(b"".join(list(ledger_files.lines(path))[1:]))
    assert faults() == [("missing", 1)]


def test_a_chain_that_was_written_anew_lacks_the_stamped_head(home):
    write(2)
    ledger_files.append([entry() | {"kind": "timestamp", "state": {"head": ledger_files.head()}}])
    assert faults() == []
    entries = [old | {"previous": [], "by": "somebody"} for old in ledger_files.entries()]
    shutil.rmtree(home / ledger_files.FOLDER)
    (home / ledger_files.LAST_WRITTEN).unlink()
    ledger_files.append(entries)
    assert faults() == [("missing", 3)]


def test_a_backup_does_not_make_an_edited_line_part_of_the_chain(home, tmp_path):
    write(3)
    merge(home, tmp_path, tmp_path)
    [path], [copy] = ledger_files.paths(), ledger_files.paths(tmp_path)
    a, b, c = ledger_files.lines(path)
    path.write_bytes(a + edited(b) + c)
    merge(home, tmp_path, tmp_path)
    shutil.copy(copy, path)
    write()
    assert faults() == [("stray", 3)]


STEPS = st.sampled_from(["write", "write", "month", "cut", "damage", "wipe", "forget", "restore", "back up"])


@settings(max_examples=50)
@given(st.integers(0, 3), st.lists(STEPS, max_size=10))
def test_whatever_the_home_lost_a_restore_leaves_a_whole_chain(home, tmp_path, set_month, monkeypatch, old, steps):
    """Each loss comes after a backup, so that no line is gone for good."""
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    for folder in (home, tmp_path):
        shutil.rmtree(folder / "archive", ignore_errors=True)
    (home / ledger_files.LAST_WRITTEN).unlink(missing_ok=True)
    set_month(month := 1)
    write_unchained(home, "2031-01", old)
    for step in [*steps, "restore"]:
        if step in ("cut", "damage", "wipe", "back up"):
            merge(home, tmp_path, tmp_path)
        path = next(reversed(ledger_files.paths()), None)
        if step == "write":
            write(2)
        elif step == "month":
            set_month(month := month + 1)
        elif step == "restore":
            merge(tmp_path, home, tmp_path)
            assert faults() == []
        elif step == "forget":
            (home / ledger_files.LAST_WRITTEN).unlink(missing_ok=True)
        elif step == "wipe":
            shutil.rmtree(home / "archive", ignore_errors=True)
        elif step == "cut" and path:
            path.write_bytes(b"".join(list(ledger_files.lines(path))[:-1]))
        elif step == "damage" and path:
            path.write_bytes(path.read_bytes().replace(b"test", b"tesT", 1))
    write()
    assert faults() == []
