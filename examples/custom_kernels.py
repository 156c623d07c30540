"""A precomputed kernel matrix, and a kernel on strings."""

from collections import Counter

import numpy as np
from sklearn.datasets import load_digits
from sklearn.metrics.pairwise import chi2_kernel
from sklearn.model_selection import train_test_split

from svmcore import SVC

# Precomputed: fit takes the training rows against themselves, and predict new rows against them.
X, X_test, y, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
model = SVC(kernel="precomputed", C=10).fit(chi2_kernel(X, gamma=0.01), y)
accuracy = model.score(chi2_kernel(X_test, X, gamma=0.01), y_test)
print(f"Digits, chi-squared kernel: accuracy {accuracy:.1%}")


# A callable gets two collections of samples, of any kind, and compares each with each.
def spectrum_kernel(first, second, length=5):
    """How many substrings of that length two strings share."""

    def spectrum(text):
        return Counter(text[start : start + length] for start in range(len(text) - length + 1))

    rows, columns = [spectrum(text) for text in first], [spectrum(text) for text in second]
    return [[sum(a[part] * b[part] for part in a.keys() & b) for b in columns] for a in rows]


def sequence(generator, motif):
    letters = "".join(generator.choice(list("ACGT"), 30 - len(motif)))
    place = generator.integers(len(letters))
    return letters[:place] + motif + letters[place:]


generator = np.random.default_rng(0)
kinds = ["promoter", "random"] * 100
texts = [sequence(generator, "TATAAAAG" if kind == "promoter" else "") for kind in kinds]
model = SVC(kernel=spectrum_kernel).fit(texts[:120], kinds[:120])
print(f"DNA strings, spectrum kernel: accuracy {model.score(texts[120:], kinds[120:]):.1%}")
for text, kind in zip(texts[-2:], model.predict(texts[-2:]), strict=True):
    print(f"  {text}: {kind}")
