"""The constants of the linear models."""

# Choosing a solver. Costs are in passes over X.

GRAM_VALUES = 12.5e6  # the Hessian and its factor may hold this many (100 MB), or as many as X
MOST_GRAM_PASSES = 5000  # beyond this, conjugate gradients win even on ill-conditioned data
FACTORS_IF_SMOOTH = 8  # the usual numbers of Cholesky factors in a fit
FACTORS_OTHERWISE = 30
NEWTON_AT_ONCE = 50  # coordinate descent needs about this many passes even on easy data
# Newton's cost by conjugate gradients: low only for a smooth loss on more rows than weights.
EASY_CONJUGATE_PASSES = 60
HARD_CONJUGATE_PASSES = 10_000
DESCENT_SHARE = 0.5  # of Newton's cost, which descent gets while it is on course to finish in that
TRIAL_SHARE = 0.2  # of its allowance, which it gets in any case, since it leaves a good start
LONGEST_TRIAL = 100
COLUMNS_SHARE_OF_GRAM = 0.25  # if X is this much smaller than the Hessian, L1 first tries without
COLUMN_ITERATIONS = 15  # for so many iterations, which is enough on easy data
MOST_COMPRESSED_DENSITY = 0.15  # a CSR copy of such a dense X is a quarter of its size at most
FEWEST_COMPRESSED_VALUES = 100_000  # below this, making the copy costs more than it saves

# Problems run side by side while their arrays fit in the larger of these. Others share threads.
WORKING_BYTES = 64e6
WORKING_SHARE_OF_X = 0.5
FEWEST_SHARED_CYCLES = 1e5  # in a pass for every problem; less would not repay starting a thread

# Accuracy. The weights' error goes as the root of the duality gap, so a small problem, on which
# more iterations cost little, aims at tol squared. The aim rises with size to this share of tol.
LOOSEST_AIM = 0.5
LARGE_PROBLEM = 1e6  # stored values
LEAST_AIM = 1e-15  # rounding hides any smaller gap
PATIENCE = 12  # iterations without progress, and more in a long fit; the gap often rises a while
OUTLIER_SPREADS = 10  # targets further out than this do not loosen the stopping test

# Starting Newton's method from a sample of the rows.

SAMPLE_STEP = 8  # all the samples together then cost a seventh of one pass per step
SAMPLE_WEIGHT = 3  # less than the step: at full weight a sample overfits its rare features
FEWEST_SAMPLED = 300
SAMPLED_PER_WEIGHT = 3  # a smaller sample is separable, and so harder than the whole
SAMPLE_GAP = 0.1  # solving a sample better brings it no nearer to the whole
SAMPLED_START_GAP = 0.015  # a guess at such a start's gap, which sets the first sharpness

# Newton's method. Times change little when any of these is doubled or halved.

FIRST_SHARPNESS = 0.9  # below 1, every hinge is curved at w = 0: the first step is least squares
SHARPENING = 3.0  # more would empty the curved pieces at each recentring
NEARLY_SOLVED = 0.3  # recentre once a step promises less than this share of the smoothing's gap
ROUGHLY_SOLVED = 0.01  # and this share of the objective, which is the less on separable data
SETTLED = 1.0  # and of the strain; or else the step would move the duals more than they have moved
FAST_GAIN = 30  # a recentring that gains this much needs no sharpening, which magnifies rounding
MOST_RECENTRINGS = 50  # the sharpness has by then outrun float64
FIRST_TRAVEL = 0.3  # how far the scores are expected to move from a given start, in margins
OWN_REACH = 1.5  # a term is near within this many of its own last moves, plus the mean move
LARGEST_NEAR_SHARE = 0.5  # a larger near set saves too little to repay gathering it
NEAR_ATTEMPTS = 3  # each with a quarter of the reach of the one before
NEAR_ACCURACY = 1e-3  # near steps end when one promises this share of what the first did
NEAR_SMOOTHING_ACCURACY = 0.01  # or this share of the smoothing's gap
MOST_NEAR_STEPS = 20  # a set that needs more was probably the wrong one
FLAT_ENOUGH = 0.05  # the relative error of a line search
MOST_PROBES = 50  # enough to cross the range of a float; 2 or 3 is usual

# Steps.

DAMPING = 1e-14  # of the Hessian's diagonal, added so that rounding cannot make it indefinite
MOST_CANCELLATION = 1e8  # the Hessian is rebuilt once removing rows has cost this much precision
SPARSE_PRODUCT_COST = 10  # of a scattered multiply-add, against a dense vectorised one
COLUMNS_PER_BAND = 160  # each band of the Hessian packs the rows again, so bands must be wide
GRADIENT_SHARE = 0.1  # an iterative step ends with this share of its first residual
DIAGONAL_SHARE = 0.1  # of the loss's diagonal in the preconditioner; all of it harms wide data
MOST_CONJUGATE_STEPS = 500
MOST_LASSO_SWEEPS = 200
GRAM_LASSO_ACCURACY = 1e-3  # tighter than GRADIENT_SHARE, since these sweeps never touch X

# Coordinate descent.

OVERSHOOT = 1.3  # steps past the optimum of a dual with no ridge; it undoes correlation sooner
SHRINK_SHARE = 0.1  # of the largest violation; bold, since each survey restores what was wronged
GAIN_PER_SURVEY = 100  # survey once the gap seems to have fallen by this factor
PASSES_PER_SURVEY = 4  # or after this much work; a survey costs one pass
