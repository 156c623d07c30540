"""Hard against soft margin as C varies, and the optimality conditions read from the model."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_blobs

from svmcore import SVC
from svmcore.plot import decision_boundary

X, labels = make_blobs(60, centers=[(-1.5, -1), (1.5, 1)], cluster_std=0.85, random_state=4)
y = 2 * labels - 1

figure, axes = plt.subplots(1, 3, figsize=(11, 3.7), sharey=True, layout="constrained")
for ax, C in zip(axes, [np.inf, 0.3, 0.02], strict=True):
    model = SVC(kernel="linear", C=C, tol=1e-8).fit(X, y)
    w, b = model.coef_[0], model.intercept_[0]
    width = 2 / np.linalg.norm(w)  # also model.margin_[0]
    distances = (X @ w + b) / np.linalg.norm(w)  # to the hyperplane, positive on the side of +1
    margins = y * model.decision_function(X)  # 1 on the dashed lines
    hinge = np.maximum(0, 1 - margins)
    alpha = np.zeros(len(X))
    alpha[model.support_] = abs(model.dual_coef_[0])

    print(f"C = {C:g}: margin width {width:.3f}, hinge loss {hinge.sum():.3f}")
    print(f"  KKT gap {model.kkt_gap_[0]:.1e}, sum(alpha y) = {alpha @ y:.1e}")
    conditions = {
        "alpha = 0,     so y f(x) >= 1": alpha == 0,
        "0 < alpha < C, so y f(x)  = 1": (alpha > 0) & (alpha < C),
        "alpha = C,     so y f(x) <= 1": alpha == C,
    }
    for condition, rows in conditions.items():
        if rows.any():
            found = f"from {margins[rows].min():.3f} to {margins[rows].max():.3f}"
            print(f"  {condition}: {rows.sum():2} points, {found}")
    print("  nearest points:  row  distance  hinge  alpha")
    for row in abs(distances).argsort()[:4]:
        print(f"{row:22}{distances[row]:10.3f}{hinge[row]:7.3f}{alpha[row]:7.3f}")

    decision_boundary(model, X, y, ax=ax)
    name = "Hard margin" if np.isinf(C) else f"Soft margin, C = {C:g}"
    ax.set_title(f"{name}\nwidth {width:.2f}, hinge loss {hinge.sum():.2f}")
plt.show()
