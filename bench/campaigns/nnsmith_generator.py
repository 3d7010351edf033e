"""Prints the median CPU seconds that NNSmith takes to generate a graph of 10 operators."""

import statistics
import time

from nnsmith.abstract.op import FULL_OPERATOR_SETS
from nnsmith.graph_gen import model_gen

times = []
for seed in range(100):
    start = time.process_time()
    model_gen(opset=FULL_OPERATOR_SETS["core"], seed=seed, max_nodes=10).make_concrete()
    times.append(time.process_time() - start)
print(statistics.median(times))
