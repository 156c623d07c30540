"""The constants of the kernel models.

Costs are in cycles of one AVX2 core, whatever the real machine, so that a fit takes the same steps
on any number of threads.
"""

# ---- Layout of the rows

# Rows looked at to judge sparsity, and the fewer of them whose median is the centre.
LAYOUT_SAMPLE_ROWS = 128
CENTRE_SAMPLE_ROWS = 15
# A compact entry loads a vector for each multiply-add, where a dense tile loads one for six.
# As the panel outgrows the processor's cache that cost rises, to twice as much at so many columns.
# It is counted no higher, since still emptier rows would take too much memory if held dense.
COMPACT_ENTRY_COST = 2.0
COMPACT_COLUMNS = 1400
COMPACT_ROW_OVERHEAD = 12
# Up to this many features, a panel of them all stays in cache and no index is worth building.
ALL_COMMON_FEATURES = 256
# A column set in this share of the rows costs the same in a panel as in the inverted index.
COMMON_SHARE = 1 / 12
# From this many dense features, the products outweigh the rest enough to repay a quantised copy.
QUANTISED_FEATURES = 100

# ---- Tiles

# Sources in a group, at float32: the tile should stay in L1 and the panels in L2. An inverted
# index is looked up once a group, so its groups are larger.
DENSE_GROUP = 512
COMPACT_GROUP = 256
INDEXED_GROUP = 1024
GROUP_BYTES = 192 * 1024
INDEXED_GROUP_BYTES = 2 * 2**20
# Compact targets that pass over a panel while it is in cache.
COMPACT_TILE_ROWS = 36
# A thread's chunk of targets: enough rows to repay loading each group, and enough work to repay
# claiming it.
CHUNK_ROWS = 96
CHUNK_CYCLES = 6e4
# Sources packed at a time, which bounds the memory that a sweep needs.
SLAB_BYTES = 8 * 2**20

# ---- What a kernel value costs

FUNCTION_COST = 10  # exp or tanh and the weighted sum, in multiply-adds
STORED_VALUE_CYCLES = 4.0  # a scattered read from memory
CALLBACK_VALUE_CYCLES = 100.0
CALLBACK_BLOCK_ROWS = 512  # a side: the call's overhead vanishes, and its temporaries stay small
# Above this, a cached value is worth more than the longer SMO passes that keeping it causes.
DEAR_CYCLES = 20.0

# ---- Precision

# By item size: the half norm at which rounding moves an RBF value by about 1e-4, or 1e-10. Rows
# beyond it take a scalar path, so with more than a few of them float64 is faster.
FAR_HALF_NORM = {4: 1024.0, 8: 2.0**20}
LARGEST_FAR_SHARE = 0.05
# Up to this much work (rows squared, times multiply-adds) float64 costs less than checking float32.
SMALL_PROBLEM_WORK = 3e6
# Beyond this size of a score's terms (C times a kernel value), float32 noise swamps the margin.
LARGEST_FLOAT32_TERM = 3e4
# The float64 check starts with this many rows at each extreme. The worst error among them is about
# 2.5 standard deviations, so this margin on it leaves 7.5.
FIRST_CHECKED = 30
ERROR_MARGIN = 3.0
# Where the coefficients are small, a few rows do, if none of them is off by this share of tol.
FEW_CHECKED = 6
NEGLIGIBLE_ERROR = 0.01
# Errors that would reach this share of tol are corrected once the gap is within this many tol, so
# that the last rounds do not converge on the wrong point.
HARMLESS_DOUBT = 0.4
REFRESH_GAP = 20.0
# Folds must meet for that, and do it early so that they need go apart only once.
BUNDLE_REFRESH_GAP = 300.0
# That is not even looked into where this times the norm of the coefficients is under tol.
LIKELY_ERROR = 1e-5
# Where it is over the gap, a refresh also follows rounds that have cost this many times as much,
# and this share of all that went before.
REFRESH_PATIENCE = 4.0
REFRESH_SPACING = 0.15
# A fit goes on in float64 after so many refreshes in a row have failed to halve the error, or
# after one that fails to and finds it at this share of the gap.
FUTILE_REFRESHES = 3
SWAMPING_ERROR = 0.33
# A held-out score is corrected if it could be this many tol off. Below that, 99% are within one.
HELD_OUT_DOUBT = 10.0
# An error of this share of |w|^2 is removed from the objective, if that adds little to the fit.
OBJECTIVE_ERROR = 1e-6
FOLD_OBJECTIVE_ERROR = 2e-5  # Only a scorer sees a fold's.
ROUGH_OBJECTIVE_ERROR = 1e-4  # This much from quantised sums is removed at any price.
SPARE_SHARE = 0.03
SPARE_CYCLES = 2e6

# ---- The start of a nu machine

# Each instalment scans the rows, so beyond the fewest their number grows only with the cube root
# of the cycles that the mass takes to sum for a row.
FEWEST_INSTALMENTS = 7
INSTALMENTS = 0.7

# ---- The working set

# Up to this many variables, selection and shrinking cost more than they save.
WHOLE_PROBLEM = 160
# Newcomers are this share of the number whose block would cost as much as the rest of the round.
# A round scans each active row, and each entry of the block is moved, mirrored and read.
NEWCOMER_BALANCE = 0.45
FEWEST_NEWCOMERS = 64
SCAN_CYCLES = 30.0
BLOCK_CYCLES = 2.0
# If after these rounds this share of the outsiders still violates and has room, they enter at once.
# A large block is slow to scan, so that takes dear values: so many rows a cycle that keeping saves.
TRIAL_ROUNDS = 2
VIOLATING_SHARE = 0.7
ROWS_PER_CYCLE = 350.0
# The whole block of this many rows costs no more than a few small rounds would.
UNTRIED_ROWS = 600
# Violators past this share of the gap are drawn by lot, their keys up to this much apart.
URGE_CEILING = 0.12
URGE_NOISE = 1.5
# When the free variables alone fill the cache, this share of it may turn over in a round, and only
# to admit those that violate by these shares of the gap and of tol.
RENEWED_SHARE = 0.25
CROWDED_URGE = 0.05
CROWDED_TOL = 0.4
# A variable at a bound stays while within this share of the shrinking distance: it often returns.
IDLE_SHARE = 0.15

# ---- Neighbourhoods

# They take over from this many free variables, whose block would outgrow the processor's cache,
NEIGHBOURHOOD_FREE = 800
# if those would fill this share of one,
NEIGHBOURHOOD_SHARE = 0.7
# if a kernel value costs at most this for each of its bytes, about what caching it does,
NEIGHBOURHOOD_CYCLES = 1.5
# if the mean value is at most this, since under a wider kernel each upsets the last too much,
NEIGHBOURHOOD_REACH = 0.2
# if a row's values, less their mean, have squares that sum to this, so that it has near neighbours,
NEIGHBOURHOOD_SQUARES = 4.0
# and if their variance is this share of their squared mean. In many dimensions all are as near.
NEIGHBOURHOOD_CONTRAST = 0.7
# Times the root of the active rows: its block then costs a quarter of carrying its moves to them.
NEIGHBOURHOOD_SIZE = 12.0

# ---- Solving a block

# A block is solved to this share of the round's gap, since outsiders will upset anything finer.
# A neighbourhood waits longer for its next turn. With no outsiders, the limit is what float32
# gradients resolve. The last goal leaves room for rounding under tol.
ROUND_REDUCTION = 0.17
NEIGHBOURHOOD_REDUCTION = 0.03
WHOLE_REDUCTION = 1e-4
FINAL_REDUCTION = 0.8
# Each neighbourhood settles around an offset of its own, so they need more room to agree.
NEIGHBOURHOOD_FINAL = 0.4
# This share of tol is taken off each drop in gradient when a partner is chosen. Or else duplicate
# rows trade large amounts over their rounding, and each trade makes more of it.
IGNORED_DROP = 0.15
# Over-relaxation between identical rows. It saves steps until momentum starts.
OVERSHOOT = 0.8
# Momentum starts after this many steps for each variable of the block. It then pushes after each
# sweep, which has the least steps and more for each free variable.
EARLY_STEPS = 0.4
LEAST_SWEEP = 48
SWEEP = 0.17
# After n sweeps, a push is n / (n + this) of the last sweep's move.
MOMENTUM_DELAY = 2.0
# A block still unsolved after this many steps for each variable gives way to a new round.
STEPS_PER_VARIABLE = 200
# Pivoting takes over when SMO has spent this share of its estimate, which is on the high side.
PIVOT_PATIENCE = 0.5
MAX_BASIS = 1536  # its factor takes 19 MB
# A small problem with this few free variables is finished exactly, for a few microseconds.
EXACT_FINISH_FREE = 12
# With no more variables than that, SMO first gets only this many steps. They give a textbook
# example's round numbers to the last bit.
TRIAL_STEPS = 2
# A step, for each variable of the block.
STEP_CYCLES = 2.0
# From this many variables, SMO takes long enough for the other threads to work beside it.
OVERLAP_BLOCK = 1000
# While they have nothing to do, it stops to look after this many steps for each variable.
LOOK_STEPS = 0.08

# ---- Shrinking

# A row leaves when this share of the gap inside its bound. Closer, too many must come back.
SHRINK_DISTANCE = 0.28
# Smaller batches are not worth remembering the coefficients for.
LEAST_SHRINK = 0.15
# A batch is looked at again once this many times that cost has been spent without it.
RESTORE_PATIENCE = 24.0
# Work ahead for a batch starts once this share of the rows that stayed then have left too.
SETTLED_SHARE = 0.5

# ---- Giving up

# Rounds that neither narrow the gap nor raise the objective, and checks that fail to halve it.
IDLE_ROUNDS = 50
FAILED_CHECKS = 4
# With C=inf, a score with terms this large is rounding noise at the default tol.
UNBOUNDED_SCORE = 1e12
# A nu-SVC margin under this is a C of over its inverse: the classes are not being separated.
LEAST_NU_MARGIN = 1e-7

# ---- Many problems

# Problems run side by side on up to this many shares of the cache, if a share holds one row in
# this many, and if no problem is this much of all the work: it would finish alone on few threads.
CACHE_SHARES = 4
ROWS_PER_CACHED_ROW = 6
DOMINANT_SHARE = 0.4
# Problems are handed to a thread in runs of about this cost, guessed from so many support vectors.
RUN_CYCLES = 2e6
TYPICAL_SOURCES = 500
# Rows of class pairs and calibration folds formulated at a time, at up to 320 bytes each.
BATCH_ROWS = 2**18
# A search has more memory for the folds that it solves together. They must each train on this share
# of the rows that any of them does, or the values that only some need cost more than sharing saves.
SEARCH_ROWS = 2**20
FOLD_OVERLAP = 0.65
# Carrying moves to the scores of several folds costs this many times as much as to one's.
SHARED_UPDATE_COST = 1.3
# Going apart must save this much on a round, to repay filling the folds' own caches.
APART_CYCLES = 1e6
# Folds go apart only while their gap is this many times that of their next meeting, each with this
# share of the cache. Dear values are always worth sharing.
APART_GAP = 3.0
APART_CACHE_SHARE = 0.08
# A refresh then also costs a meeting, so they wait this many times as long for one.
APART_PATIENCE = 4.0
# The share of the kernel matrix that one solve computes, for judging whether to tabulate it.
PASSES_A_SOLVE = 0.2
# With over this share of its mass at C, a start is scaled to the new C. That throws its free
# variables far off, so with less it is scaled only part of the way, and from here not at all.
FOLLOWING_MASS = 0.88
STAYING_MASS = 0.4
# Calibration needs decision values only to a few hundredths, which float32 gives unchecked while a
# score's terms are under this size.
CALIBRATION_TOL = 0.03
UNCHECKED_TERM = 50.0
# A fold trains without the rows beyond this margin in the full fit: few would come into play.
CALIBRATION_MARGIN = 1.4

# ---- Prediction

# A block of rows holds at most about 8 MB of values.
PREDICTION_BLOCK_VALUES = 2**20
PREDICTION_BLOCK_ROWS = 2**15
# By precision, for each term and all in the same direction: four float32 roundings, or several
# standard deviations of a quantised value's error.
PREDICTION_ROUNDING = {4: 2.0**-22, 2: 2.0**-15}
# Margins on the share of that which errors reach by chance, and on the share measured.
RANDOM_MARGIN = 1.5
MEASURED_MARGIN = 10.0
# With a bound over this, in margins, a quantised pass leaves too many votes in doubt.
VOTING_ERROR = 0.8
# Multiply-adds under which float64 is over before float32 has been set up and checked.
SMALL_PREDICTION_WORK = 1e6
WIDENED_VALUES = 2**15  # float32 values turned into float64 at a time, to stay in L2
