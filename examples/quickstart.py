"""svmcore.SVC beside scikit-learn's SVC: the same call and the same model, sooner."""

from time import perf_counter

import sklearn.svm
from sklearn.datasets import make_classification

import svmcore

X, y = make_classification(15_000, n_features=40, n_informative=20, flip_y=0.05, random_state=0)
X_train, y_train, X_test, y_test = X[:10_000], y[:10_000], X[10_000:], y[10_000:]
print(f"{len(X_train):,} training rows, {len(X_test):,} test rows, {X.shape[1]} features\n")
print(f"{'':14}{'fit':>9}{'predict':>11}{'accuracy':>10}{'support vectors':>17}")


def run(name, model):
    start = perf_counter()
    model.fit(X_train, y_train)
    fitted = perf_counter()
    predictions = model.predict(X_test)
    fit_time, predict_time = fitted - start, perf_counter() - fitted
    accuracy, n_vectors = (predictions == y_test).mean(), len(model.support_)
    print(f"{name:14}{fit_time:7.3f} s{predict_time:9.3f} s{accuracy:10.2%}{n_vectors:17,}")
    return predictions, fit_time, predict_time


model = svmcore.SVC(C=1)
ours, our_fit, our_predict = run("svmcore", model)
theirs, their_fit, their_predict = run("scikit-learn", sklearn.svm.SVC(C=1))

print(f"{'speed-up':14}{their_fit / our_fit:8.1f}x{their_predict / our_predict:10.1f}x\n")
print(f"Same prediction on {(ours == theirs).sum():,} of {len(ours):,} test rows.")
print(f"KKT gap {model.kkt_gap_[0]:.2g}, for tol={model.tol:g}.")
