import numpy as np
import pytest

from tcmlib.experiments import Runner
from tcmlib.experiments._engine.units import Unit
from tcmlib.experiments.offline import OfflineStudy
from tests.experiments.units import exit_once, fail_on

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two worker processes whose cache folder is not the client's."""
    folder = tmp_path_factory.mktemp("workers")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=folder,
        env={"TCMLIB_CACHE": str(folder / "cache")},
    ) as cluster:
        yield cluster
    assert not (folder / "cache").exists()


def test_every_way_of_running_gives_the_same_bits(cluster):
    def p_values(**options):
        runner = Runner(cache=False, **options)
        study = OfflineStudy("sonar", n_repeats=2, runner=runner)
        return [study.result("sonar", measure).p for measure in ("knn", "ldc")]

    alone = p_values()
    np.testing.assert_array_equal(p_values(n_jobs=2), alone)
    np.testing.assert_array_equal(p_values(scheduler=cluster.scheduler_address), alone)


def test_a_measure_from_a_module_that_no_worker_has(cluster, helped_measure):
    def p_values(**options):
        study = OfflineStudy("heart", ("mine", measure), n_repeats=1, runner=Runner(**options))
        return study.result("heart", "mine").p

    measure, _ = helped_measure
    on_cluster = p_values(cache=False, scheduler=cluster.scheduler_address)
    np.testing.assert_array_equal(on_cluster, p_values(cache=False))


def test_a_units_error_reaches_the_user(cluster):
    with pytest.raises(ValueError, match="cannot do 1"):
        Runner(scheduler=cluster.scheduler_address).run({1: Unit(fail_on, value=1, bad=1)})


def test_a_worker_lost_midway_loses_no_result(cluster, cache, tmp_path):
    marker = tmp_path / "lost"
    units = {v: Unit(exit_once, value=v, fatal=15, marker=str(marker)) for v in range(40)}
    results = Runner(scheduler=cluster.scheduler_address).run(units)
    assert marker.exists()
    np.testing.assert_array_equal([results[v]["root"] for v in units], np.sqrt(np.arange(40)))
    assert len(list(cache.rglob("*.npz"))) == 40
