"""Regression: SVR is given the width of its tube, and NuSVR finds one."""

import matplotlib.pyplot as plt
import numpy as np

from svmcore import SVR, NuSVR
from svmcore.plot import regression_tube

generator = np.random.default_rng(0)
X = generator.uniform(-4, 4, (120, 1))
y = np.sinc(X[:, 0]) + generator.normal(0, 0.08, len(X))

models = {
    "SVR, epsilon = 0.05": SVR(C=10, gamma=1, epsilon=0.05),
    "SVR, epsilon = 0.25": SVR(C=10, gamma=1, epsilon=0.25),
    "NuSVR, nu = 0.15": NuSVR(C=10, gamma=1, nu=0.15),
}
figure, axes = plt.subplots(1, 3, figsize=(11, 3.5), sharey=True, layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    model.fit(X, y)
    print(f"{name}: R^2 {model.score(X, y):.3f}, {len(model.support_)} support vectors")
    regression_tube(model, X, y, ax=ax)
    ax.set_title(name)
plt.show()
