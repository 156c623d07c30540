"""The tuning constants of the kernel models, with their reasons.

None of them changes which model is optimal, only how soon it is found. Costs are in cycles of one
AVX2 core, whatever the real machine, so that a fit takes the same steps on any thread count.
"""

# ---- Layout of the rows

# Rows looked at to judge sparsity, and the fewer of them whose median is the centre.
LAYOUT_SAMPLE_ROWS = 128
CENTRE_SAMPLE_ROWS = 15
# A compact entry loads a vector for each multiply-add, where a dense tile loads one for six.
COMPACT_ENTRY_COST = 2.0
COMPACT_ROW_OVERHEAD = 12
# Up to this many features, a panel of them all stays in cache and no index is worth building.
ALL_COMMON_FEATURES = 256
# A column set in this share of the rows costs the same in a panel as in the inverted index.
COMMON_SHARE = 1 / 16

# ---- Tiles

# Sources in a group, at float32: the tile should stay in L1 and the panels in L2. An inverted
# index is looked up once a group, so its groups are larger.
DENSE_GROUP = 512
COMPACT_GROUP = 128
INDEXED_GROUP = 2048
GROUP_BYTES = 192 * 1024
# Compact targets that pass over a panel while it is in cache.
COMPACT_TILE_ROWS = 24
# A thread's chunk of targets: enough rows to repay loading each group, and enough work to repay
# claiming it.
CHUNK_ROWS = 96
CHUNK_CYCLES = 6e4
# Sources packed at a time, which bounds the memory that a sweep needs.
SLAB_BYTES = 8 * 2**20

# ---- What a kernel value costs

FUNCTION_COST = 10  # exp or tanh and the weighted sum, in multiply-adds
STORED_VALUE_CYCLES = 4.0
CALLBACK_VALUE_CYCLES = 100.0
CALLBACK_BLOCK_ROWS = 512

# ---- Precision

# By item size: the half norm at which rounding moves an RBF value by about 1e-4, or 1e-10.
FAR_HALF_NORM = {4: 1024.0, 8: 2.0**20}
# Up to this much work (rows squared, times multiply-adds) float64 costs less than checking float32.
SMALL_PROBLEM_WORK = 3e6
# Beyond this size of a score's terms (C times a kernel value), float32 noise swamps the margin.
LARGEST_FLOAT32_TERM = 3e4
LARGEST_FAR_SHARE = 0.05
# The check starts with this many rows at each extreme, and trusts a score that is this many times
# the worst error seen away from it.
FIRST_CHECKED = 30
ERROR_MARGIN = 4.0

# ---- Rounds

ROUND_REDUCTION = 0.15
FINAL_REDUCTION = 0.8
SHRINK_DISTANCE = 0.3
LEAST_SHRINK = 0.2
FEWEST_NEWCOMERS = 64
NEWCOMER_BALANCE = 0.5
SCAN_CYCLES = 30
BLOCK_CYCLES = 2.0
KEPT_PER_CYCLE = 50
RENEWED_SHARE = 0.3
IDLE_SHARE = 0.15

# ---- Ill-conditioned blocks

PIVOT_PATIENCE = 0.25
EXACT_FINISH_FREE = 12
PASS_BYTES_A_THREAD = 5000
MAX_BASIS = 1536
STEPS_PER_VARIABLE = 200

# ---- Giving up

IDLE_ROUNDS = 50
FAILED_CHECKS = 4
UNBOUNDED_SCORE = 1e12

# ---- Many problems

PASSES_A_SOLVE = 0.2
CACHE_SHARES = 4
ROWS_PER_CACHED_ROW = 6
TYPICAL_SOURCES = 500
RUN_CYCLES = 2e6
BATCH_ROWS = 2**18
CALIBRATION_TOL = 0.02
LEAST_NU_MARGIN = 1e-7

# ---- Prediction

PREDICTION_BLOCK_VALUES = 2**20
PREDICTION_BLOCK_ROWS = 2**15
PREDICTION_ROUNDING = 2.0**-22
SMALL_PREDICTION_WORK = 1e6
WIDENED_VALUES = 2**15
URGE_NOISE = 1.0
URGE_CEILING = 0.15
OVERSHOOT = 0.8
WHOLE_PROBLEM = 160
WHOLE_REDUCTION = 1e-4
DEAR_REDUCTION = 0.05
DEAR_CYCLES = 8
RESTORE_PATIENCE = 16.0
CROWDED_URGE = 0.05
REFRESH_GAP = 20.0
HARMLESS_DOUBT = 0.5
