"""Classification, novelty detection and regression side by side. Give a path to save it."""

import sys

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_moons

from svmcore import SVC, SVR, OneClassSVM
from svmcore.plot import decision_boundary, regression_tube

generator = np.random.default_rng(0)
figure, axes = plt.subplots(1, 3, figsize=(11, 3.7), layout="constrained")

arms, radii = np.arange(210) % 3, generator.uniform(0.15, 1, 210)
angles = 2 * np.pi * arms / 3 + 3.5 * radii + generator.normal(0, 0.22, 210)
X = radii[:, np.newaxis] * np.column_stack([np.cos(angles), np.sin(angles)])
decision_boundary(SVC(C=20, gamma=3).fit(X, arms), X, arms, ax=axes[0])

X, _ = make_moons(220, noise=0.08, random_state=0)
strays = generator.uniform((-1.3, -0.9), (2.3, 1.4), (20, 2))
decision_boundary(OneClassSVM(nu=0.05, gamma=3).fit(X), np.vstack([X, strays]), ax=axes[1])

X = generator.uniform(-4, 4, (120, 1))
y = np.sinc(X[:, 0]) + generator.normal(0, 0.07, len(X))
regression_tube(SVR(C=10, gamma=1, epsilon=0.12).fit(X, y), X, y, ax=axes[2])

for ax, title in zip(axes, ["SVC", "OneClassSVM", "SVR"], strict=True):
    ax.set(title=title, xticks=[], yticks=[])
if len(sys.argv) > 1:
    figure.savefig(sys.argv[1], dpi=90)
else:
    plt.show()
