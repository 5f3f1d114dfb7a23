"""Simulates households until a law is broken: `python -m tests.simulation`."""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from tests.simulation.runs import STEPS_IN_A_RUN, report, run, steps_of


def attempt(seed):
    failure, _ = run(steps_of(seed))
    return seed, failure and failure.steps_done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=50_000, help=f"in all, {STEPS_IN_A_RUN} to a seed")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--jobs", type=int, default=2)
    args, done, began_s = parser.parse_args(), 0, time.monotonic()
    seeds = range(args.seed, args.seed + max(1, args.steps // STEPS_IN_A_RUN))
    with ProcessPoolExecutor(args.jobs) as pool:
        for seed, failed_after in pool.map(attempt, seeds):
            done += failed_after or STEPS_IN_A_RUN
            if failed_after:
                pool.shutdown(cancel_futures=True)
                sys.exit(f"A law was broken after {done:,} steps.\n{report(seed)}")
            if done % 20_000 == 0:
                print(f"{done:,} steps", flush=True)
    print(f"{done:,} steps over {len(seeds):,} seeds passed, in {time.monotonic() - began_s:.0f} s.")


if __name__ == "__main__":
    main()
