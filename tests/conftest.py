import gc


def pytest_collection_finish():
    """As the command line does: terms are many and acyclic, so collecting often is waste."""
    gc.freeze()
    gc.set_threshold(100_000)
