from nameguess.jobs.fingerprints import fingerprint
from nameguess.jobs.storage import write_json
from nameguess.training.pipeline.scoring import OUTCOMES, leads


def test_systems_that_differ_in_one_thing_are_compared_on_the_same_columns(tmp_path):
    scored = {}
    for system, right in {"rule + beam": 10, "rule + autobeam": 30, "rtdg + autobeam": 31, "default engine": 9}.items():
        write_json(tmp_path / system / OUTCOMES, [[f"t{i // 2}", i < right] for i in range(100)])
        scored[system, "city"] = fingerprint([tmp_path / system])
    gains = {(row["system"], row["over"]): row["gain"] for row in leads(scored)}
    assert [*gains] == [("rule + autobeam", "rule + beam"), ("rtdg + autobeam", "rule + autobeam")]
    assert gains["rtdg + autobeam", "rule + autobeam"].startswith("+1.0 points (95% interval +0.0 to")
