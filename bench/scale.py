"""svmcore alone, where the peers take hours: whole data sets, and features that nobody scaled."""

from bench import datasets
from bench.contest import Contest
from bench.options import Options
from bench.workloads import WORKLOADS, Workload, shuffled_covtype


def run(options: Options) -> None:
    fashion, covtype = WORKLOADS["fashion"].parameters, WORKLOADS["covtype-50k"].parameters
    linear = {"kernel": "linear"}
    workloads = [
        Workload("fashion/tenth", "fashion_mnist", datasets.pixels, fashion).head(6_000),
        Workload("fashion/all", "fashion_mnist", datasets.pixels, fashion),
        Workload("covtype/tenth", "covtype", shuffled_covtype, covtype).head(46_481),
        Workload("covtype/all", "covtype", shuffled_covtype, covtype),
        Workload("unscaled/magic", "magic", datasets.dense, linear),
        Workload("unscaled/california", "california_housing", datasets.dense, linear, "SVR"),
    ]
    Contest(options, [], runs=1).play(options.chosen(workloads))
