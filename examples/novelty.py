"""Novelty detection: learn the shape of normal data, and flag new points outside it."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_moons

from svmcore import OneClassSVM
from svmcore.plot import decision_boundary

normal, _ = make_moons(600, noise=0.08, random_state=0)
X, X_new = normal[:400], normal[400:]
strays = np.random.default_rng(0).uniform((-1.5, -1), (2.5, 1.5), (40, 2))

model = OneClassSVM(nu=0.05, gamma=4).fit(X)
print(f"Flagged {(model.predict(X_new) == -1).mean():.0%} of new normal points")
print(f"Flagged {(model.predict(strays) == -1).mean():.0%} of points scattered at random")

plot = decision_boundary(model, np.vstack([X, strays]))
plot.ax.set_title("OneClassSVM: orange points are flagged as novel")
plt.show()
