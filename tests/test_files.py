from pathlib import Path

import pytest

from flyleg_envs.files import atomic, write_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    write_text("new/table.csv", "old")
    with pytest.raises(KeyboardInterrupt), atomic("new/table.csv") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [(x.name, x.read_text()) for x in Path("new").iterdir()] == [("table.csv", "old")]
    with pytest.raises(ValueError, match="is a folder"):
        write_text("new", "text")
