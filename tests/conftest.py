from hypothesis import settings

import bench  # noqa: F401  (It lets an installed svmcore win over the sources.)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
