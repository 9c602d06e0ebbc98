import matplotlib
import matplotlib.pyplot as plt
import pytest

from pymoo_gmdh import GMDHNetwork
from pymoo_gmdh.problems import synthetic_clay


@pytest.fixture(autouse=True)
def settings_are_left_alone():
    before = dict(matplotlib.rcParams)
    yield
    plt.close("all")
    assert dict(matplotlib.rcParams) == before


@pytest.fixture(scope="session")
def clay():
    table = synthetic_clay()
    return table.drop(columns="Su"), table["Su"]


@pytest.fixture(scope="session")
def network(clay):
    return GMDHNetwork.fit("abeecddd", *clay)
