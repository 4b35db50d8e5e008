import pytest

from derive.check import document_model


@pytest.fixture
def read(tmp_path):
    def model(text):
        (path := tmp_path / "note.md").write_text(text)
        return document_model(path)

    return model
