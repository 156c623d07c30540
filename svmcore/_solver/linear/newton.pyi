from svmcore._solver.linear.problem import Goal, Problem, Solution
from svmcore._solver.linear.steps import Stepper

def solve_by_newton(
    problem: Problem, stepper: Stepper, start: Solution, goal: Goal
) -> Solution: ...
