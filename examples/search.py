"""Choose C and gamma by cross-validation, and look at the whole grid."""

import matplotlib.pyplot as plt
from sklearn.datasets import make_moons

from svmcore import SVCCV
from svmcore.plot import decision_boundary, search_scores

X, y = make_moons(2400, noise=0.3, random_state=0)
X, y, X_test, y_test = X[:400], y[:400], X[400:], y[400:]

search = SVCCV().fit(X, y)
best = "C = {C:.3g}, gamma = {gamma:.3g}".format(**search.best_params_)
print(f"{best}: test accuracy {search.score(X_test, y_test):.1%}")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.3), layout="constrained")
search_scores(search, ax=left)
decision_boundary(search, X, y, ax=right)
left.set_title("Cross-validated accuracy")
right.set_title(best)
plt.show()
