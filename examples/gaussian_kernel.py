"""The Gaussian (RBF) kernel as gamma varies, with calibrated probabilities."""

import matplotlib.pyplot as plt
from matplotlib.colors import LinearSegmentedColormap
from sklearn.datasets import make_moons
from sklearn.inspection import DecisionBoundaryDisplay

from svmcore import SVC
from svmcore.plot import decision_boundary

X, y = make_moons(2200, noise=0.25, random_state=0)
X, y, X_test, y_test = X[:200], y[:200], X[200:], y[200:]

colours = LinearSegmentedColormap.from_list("classes", ["tab:blue", "white", "tab:orange"])
figure, axes = plt.subplots(2, 3, figsize=(11, 6.4), sharex=True, sharey=True, layout="constrained")
for (top, bottom), gamma in zip(axes.T, [0.1, 2, 40], strict=True):
    model = SVC(C=3, gamma=gamma, probability=True, random_state=0).fit(X, y)
    title = f"gamma = {gamma:g}: test accuracy {model.score(X_test, y_test):.1%}"
    print(f"{title}, {len(model.support_)} support vectors")
    shading = DecisionBoundaryDisplay.from_estimator(
        model,
        X,
        response_method="predict_proba",
        plot_method="pcolormesh",
        cmap=colours,
        grid_resolution=200,
        vmin=0,
        vmax=1,
        ax=bottom,
    )
    decision_boundary(model, X, y, ax=top).ax.set_title(title)
figure.colorbar(shading.surface_, ax=axes[1], label="probability of the orange class")
plt.show()
