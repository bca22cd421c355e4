from tests.support.labs import lab_store

__all__ = ["lab_store"]
