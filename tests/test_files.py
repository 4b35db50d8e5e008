import pytest

from derive import files


def test_any_bytes_come_back(tmp_path):
    path = tmp_path / "a.md"
    path.write_bytes(raw := b"\xef\xbb\xbfcaf\xe9\r\n\xce\xbc\rend")
    files.write_all({path: files.read(path)})
    assert path.read_bytes() == raw


def test_failure_leaves_every_file_whole_and_no_litter(tmp_path):
    kept = tmp_path / "kept"
    kept.write_text("old")
    with pytest.raises(OSError):
        files.write_all({kept: "new", kept / "impossible": "x"})
    assert kept.read_text() == "old"
    assert list(tmp_path.iterdir()) == [kept]


def test_link_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    files.write_all({link: "new"})
    assert link.is_symlink() and real.read_text() == "new"
    assert real.stat().st_mode & 0o777 == 0o640
