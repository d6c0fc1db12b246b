"""What a read of a project value costs from Redis's cache, against the same read without it.

python -m benchmarks.values DATABASE_URL REDIS_URL
"""

import argparse
import statistics
import time
import uuid

from wellkept import Memory, Settings

SIZES = (100, 10_000, 1_000_000)
READS = 200


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("redis")
    given = parser.parse_args()
    tenant = f"benchmark-{uuid.uuid4().hex}"

    def open_memory(**settings):
        chosen = Settings(scrub_on_erase=False, **settings)
        return Memory(given.database, embedder=None, redis=given.redis, settings=chosen)

    with open_memory() as cached, open_memory(project_value_cache=0) as direct:
        stores = [memory.user("u", tenant, project="p").values for memory in (cached, direct)]
        print("| Bytes | Cached, ms | Direct, ms | Ratio |\n|---|---|---|---|")
        for size in SIZES:
            stores[0].set("k", "x" * size, lifetime="project")
            rounds = [[timed_read(store) for store in stores] for _ in range(READS)]
            hit, plain = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {size:,} | {hit:.2f} | {plain:.2f} | {hit / plain:.1f} |")
        cached.erase_tenant(tenant)


def timed_read(store):
    start = time.perf_counter()
    store.get("k")
    return (time.perf_counter() - start) * 1000


if __name__ == "__main__":
    main()
