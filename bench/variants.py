"""Everything beside plain RBF SVC and SVR, on a narrow data set, a sparse one and a wide one."""

from dataclasses import replace

from bench.contest import Contest, peers
from bench.datasets import Dataset
from bench.optimality import kernel_matrix
from bench.options import Options
from bench.workloads import WORKLOADS, Workload

NARROW = WORKLOADS["magic"]
WIDE = WORKLOADS["fashion-binary"].head(8_000)
MIXED = WORKLOADS["a9a"].head(12_000)


def precomputed(workload: Workload) -> Workload:
    def as_kernel(data: Dataset) -> Dataset:
        gamma = workload.parameters["gamma"]
        return data._replace(X=kernel_matrix(data.X, data.X, "rbf", gamma)).head(None, 1)

    return workload.head(8_000).then(as_kernel).variant("precomputed", kernel="precomputed")


def variants_of(workload: Workload) -> list[Workload]:
    return [
        workload.variant("NuSVC", "NuSVC", C=None, nu=0.35),
        workload.variant("OneClassSVM", "OneClassSVM", C=None, nu=0.2),
        workload.variant("poly", kernel="poly", coef0=1, C=1),
        workload.variant("sigmoid", kernel="sigmoid", gamma=workload.parameters["gamma"] / 10),
        precomputed(workload),
        workload.variant("probability", probability=True, random_state=0),
        replace(workload.variant("sample_weight"), weighted=True),
        workload.variant("tol=1e-6", tol=1e-6),
    ]


def run(options: Options) -> None:
    workloads = [
        *variants_of(NARROW),
        *variants_of(MIXED),
        *variants_of(WIDE),
        WORKLOADS["california"].variant("NuSVR", "NuSVR", epsilon=None),
        MIXED.variant("NuSVR", "NuSVR"),
        *(
            WORKLOADS[name].variant("cache=4000", cache_size=4000)
            for name in ("fashion-binary", "covtype-50k")
        ),
    ]
    Contest(options, peers()).play(options.chosen(workloads))
