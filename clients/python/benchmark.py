"""Times the Python harness on a usual number of locks and on ten times as many."""

from collections.abc import Callable
from statistics import median
from timeit import repeat

from locksim import LockSim

SIZES = (3000, 30_000)


def millis(work: Callable[[], object]) -> float:
    return 1000 * median(repeat(work, number=1, repeat=5))


def measure(locks: int) -> dict[str, float]:
    with LockSim() as sim:
        pipeline = sim.cluster().pipeline()
        for number in range(locks):
            pipeline.set(f"lock:{number}", "owner", nx=True, ex=3600)
        pipeline.execute()
        assert len(sim.locks()) == locks
        return {
            "Start and close": millis(lambda: LockSim().close()),
            "`advance`": millis(lambda: sim.advance(1)),
            "`verify`": millis(sim.verify),
            "`locks`": millis(sim.locks),
            "`history`": millis(sim.history),
        }


if __name__ == "__main__":
    usual, large = map(measure, SIZES)
    print("## Python harness\n")
    print("| Work, in ms | {:,} locks | {:,} locks | Growth |\n|---|--:|--:|--:|".format(*SIZES))
    for name, small in usual.items():
        print(f"| {name} | {small:.2f} | {large[name]:.2f} | {large[name] / small:.1f}x |")
