import os

import pytest

from receiptx.system.replacing import replacing


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode_and_a_link_stays_a_link(tmp_path, mode):
    (target := tmp_path / "page.html").write_text("old")
    target.chmod(mode)
    (link := tmp_path / "link").symlink_to(target)
    with replacing(link) as file:
        file.write(b"new")
        assert os.fstat(file.fileno()).st_mode & 0o077 == 0
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", mode)
    assert link.is_symlink()


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    (target := tmp_path / "page.html").write_text("old")
    with pytest.raises(KeyError), replacing(target) as file:
        file.write(b"half")
        raise KeyError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_new_file_gets_the_usual_mode_even_under_the_longest_name(tmp_path):
    (usual := tmp_path / "usual").touch()
    with replacing(new := tmp_path / ("n" * 255)):
        pass
    assert new.stat().st_mode == usual.stat().st_mode
