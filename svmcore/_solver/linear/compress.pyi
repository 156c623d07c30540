from svmcore._runtime.team import Team
from svmcore._runtime.types import Features

def compressed(X: Features, team: Team) -> Features: ...
