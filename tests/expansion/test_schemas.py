import gc
import weakref

from nameguess.expansion.schemas import _without_collection


def test_a_worker_keeps_no_garbage_of_a_finished_schema():
    def work(_):
        def cycle():
            return cycle

        return weakref.ref(cycle)

    try:
        assert _without_collection(work, caller=-1, schema=[])() is None
    finally:
        gc.unfreeze()
