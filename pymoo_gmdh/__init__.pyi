from .eda import GMDHEDA as GMDHEDA
from .eda import ClassicGMDHEDA as ClassicGMDHEDA
from .estimator import GMDHRegressor as GMDHRegressor
from .network import GMDHNetwork as GMDHNetwork
from .robust import GMDHNSGA2 as GMDHNSGA2
from .robust import GMDHProblem as GMDHProblem
from .robust import RobustGMDHProblem as RobustGMDHProblem
from .robust import select_robust as select_robust
